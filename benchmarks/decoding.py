"""Prompts a second: the shared-cache decoder, `generate()` at its best batch size, and CTranslate2 int8.

    python -m benchmarks.decoding [--workload few-shot] [--peer generate]

Every contender gets the same prompts and token budget, never stops early, and has a process of its own.
"""

import argparse
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from engine import paths
from engine.experiments.coordinates import Coordinates, CoordinatesSpec
from engine.geo.builtin import builtin_list
from engine.geo.cities import CityList
from engine.models.catalog import CPU_DEFAULT, find_checkpoint
from engine.models.decoder import Decoder
from engine.models.decoding import Ending
from engine.models.hardware import best_device, best_dtype
from engine.models.interface import Beams, Decoding, Samples
from engine.models.local import LocalModel
from engine.models.prompts import base_text
from engine.models.stems import Tokens, shared_stems

DECODINGS: dict[str, Decoding] = {
    "zero-shot": Beams(5, 24),
    "few-shot": Beams(5, 16),
    "samples": Samples(50, 8, top_k=100, temperature=0.9, seed=0),
}
_NEAR_EXAMPLES = (
    "Boise, Idaho is near Idaho Falls, Idaho.\n\nTampa, Florida is near Miami, Florida.\n\n"
    "Toledo, Ohio is near Detroit, Michigan.\n\n"
)

Contender = Callable[[Sequence[Tokens]], Any]


def prompts(model: str, workload: str) -> list[Tokens]:
    if workload == "samples":
        us = builtin_list("us").table.sample(32, random_state=0)
        texts = [f"{_NEAR_EXAMPLES}{city.name}, {city.region} is near" for city in us.itertuples()]
    else:
        cities = CityList(
            "sample", builtin_list("world").table.sample(256, random_state=0, ignore_index=True)
        )
        spec = CoordinatesSpec(shots=3 if workload == "few-shot" else 0)
        texts = [base_text(question.prompt) for question in Coordinates().questions(spec, cities)]
    return [tuple(tokens) for tokens in AutoTokenizer.from_pretrained(model)(texts)["input_ids"]]


def ours(model: str, decoding: Decoding) -> tuple[Contender, list[int]]:
    decoder = Decoder(LocalModel.load(find_checkpoint(model)).network)
    ending = Ending(frozenset(), decoding.max_tokens, lambda _: False)
    return lambda batch: decoder.decode(batch, decoding, ending), [decoder.batch_size(decoding)]


def generate(model: str, decoding: Decoding) -> tuple[Contender, list[int]]:
    device = best_device()
    network: Any = AutoModelForCausalLM.from_pretrained(model, dtype=best_dtype(device), device_map=device)
    settings: dict[str, Any] = {"num_beams": decoding.width}
    if isinstance(decoding, Samples):
        settings = {"do_sample": True, "top_k": decoding.top_k, "temperature": decoding.temperature}

    def run(batch: Sequence[Tokens]) -> Any:
        length = max(map(len, batch))
        return network.generate(
            torch.tensor([(0,) * (length - len(p)) + p for p in batch], device=device),
            attention_mask=torch.tensor(
                [[0] * (length - len(p)) + [1] * len(p) for p in batch], device=device
            ),
            min_new_tokens=decoding.max_tokens,
            max_new_tokens=decoding.max_tokens,
            num_return_sequences=decoding.width,
            pad_token_id=0,
            **settings,
        )

    sequences = (25, 50, 100) if device.type == "cpu" else (160, 320, 640, 1280)
    return run, sorted({max(1, count // decoding.width) for count in sequences})


def ctranslate2(model: str, decoding: Decoding) -> tuple[Contender, list[int]]:
    from ctranslate2 import Generator
    from ctranslate2.converters import TransformersConverter

    folder = paths.cache() / "ctranslate2" / model
    if not (folder / "model.bin").exists():
        TransformersConverter(model).convert(str(folder), quantization="int8", force=True)
    generator = Generator(
        str(folder), best_device().type, compute_type="int8", intra_threads=torch.get_num_threads()
    )
    pieces: Any = AutoTokenizer.from_pretrained(model).convert_ids_to_tokens
    settings: dict[str, Any] = {"beam_size": decoding.width}
    if isinstance(decoding, Samples):
        settings = {"sampling_topk": decoding.top_k, "sampling_temperature": decoding.temperature}

    def run(batch: Sequence[Tokens]) -> Any:
        # Its best case: a cached static prompt, and prompts of one length, so that it prefills them at once.
        stem, length = min(shared_stems(batch), key=len), min(map(len, batch))
        return generator.generate_batch(
            [pieces(p[len(stem) :][len(p) - length :]) for p in batch],
            static_prompt=pieces(stem) or None,
            include_prompt_in_result=False,
            min_length=decoding.max_tokens,
            max_length=decoding.max_tokens,
            num_hypotheses=decoding.width,
            **settings,
        )

    return run, [max(2, count // decoding.width) for count in (150, 300)]


CONTENDERS = {"ours": ours, "generate": generate, "ctranslate2": ctranslate2}


def measure(contender: str, model: str, workload: str) -> tuple[float, int, float]:
    """Prompts a second at the best batch size, that size, and the peak memory in GB."""
    asked = prompts(model, workload)
    run, sizes = CONTENDERS[contender](model, DECODINGS[workload])
    run([asked[-1][-3:]])  # warm up
    rates = {}
    for size in sizes:
        batch = asked[:size]
        started = time.perf_counter()
        run(batch)
        rates[len(batch)] = len(batch) / (time.perf_counter() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e9 / 1024
    )
    best = max(rates, key=rates.__getitem__)
    return rates[best], best, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=CPU_DEFAULT)
    parser.add_argument("--workload", action="append", choices=DECODINGS)
    parser.add_argument("--peer", action="append", choices=["generate", "ctranslate2"])
    arguments = parser.parse_args()
    print(f"{arguments.model} on {best_device()} in {best_dtype(best_device())}")
    for workload in arguments.workload or DECODINGS:
        rates = {}
        for contender in ["ours", *(arguments.peer or ["generate", "ctranslate2"])]:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                rates[contender], batch, peak = process.submit(
                    measure, contender, arguments.model, workload
                ).result()
            print(
                f"{workload:10} {contender:12} {rates[contender]:6.2f} prompts/s  batch {batch:3}  "
                f"peak {peak:4.1f} GB  ours is {rates['ours'] / rates[contender]:.1f}x",
                flush=True,
            )


if __name__ == "__main__":
    main()
