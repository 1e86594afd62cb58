"""Beam search and top-k sampling on a forest, with the rules of transformers' `generate()`."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from transformers import PreTrainedModel

from .forest import Forest
from .interface import Beams, Decoding, Finish, Samples
from .stems import Tokens


class Hypothesis(NamedTuple):
    tokens: Tokens
    finish: Finish
    logprob: float | None


@dataclass(frozen=True)
class Ending:
    """When a hypothesis is over."""

    end_tokens: frozenset[int]
    max_tokens: int
    is_complete: Callable[[Tokens], bool]

    def of(self, tokens: Tokens) -> Finish | None:
        if tokens[-1] in self.end_tokens:
            return "end"
        if self.is_complete(tokens):
            return "complete"
        return "length" if len(tokens) == self.max_tokens else None


class _Tip(NamedTuple):
    prompt: int
    tokens: Tokens
    logprob: float
    parent: int


@torch.inference_mode()
def decode(
    network: PreTrainedModel,
    prompts: Sequence[Tokens],
    decoding: Decoding,
    ending: Ending,
) -> list[list[Hypothesis]]:
    """Each prompt's hypotheses. Random draws follow from the seed and the prompt, whatever the batch."""
    forest = Forest(network, prompts, spare_slots=decoding.width * (decoding.max_tokens - 1))
    if isinstance(decoding, Samples):
        return _sample(forest, decoding, ending, prompts)
    return _search(forest, decoding, ending, len(prompts))


def _search(forest: Forest, beams: Beams, ending: Ending, count: int) -> list[list[Hypothesis]]:
    # Spare candidates take the place of those that end. Greedy decoding has no second choice.
    pool = 1 if beams.width == 1 else beams.width * max(2, 1 + len(ending.end_tokens))
    finished: list[list[Hypothesis]] = [[] for _ in range(count)]
    tips = [_Tip(prompt, (), 0.0, -1) for prompt in range(count)]
    logits = forest.prefill()
    while True:
        best = logits.float().log_softmax(dim=-1).topk(pool)
        logprobs = best.values + best.values.new_tensor([tip.logprob for tip in tips])[:, None]
        candidates: dict[int, list[tuple[float, int, int]]] = defaultdict(list)
        for parent, (scores, tokens) in enumerate(zip(logprobs.tolist(), best.indices.tolist(), strict=True)):
            candidates[tips[parent].prompt] += [(-s, parent, t) for s, t in zip(scores, tokens, strict=True)]

        children: list[_Tip] = []
        for prompt, choices in candidates.items():
            ranked = [
                _Tip(prompt, (*tips[parent].tokens, token), -cost, parent)
                for cost, parent, token in sorted(choices)[:pool]
            ]
            children += _advance(ranked, finished[prompt], beams, ending)
        if not (tips := children):
            return finished
        logits = forest.step([tip.parent for tip in tips], [tip.tokens[-1] for tip in tips])


def _advance(ranked: list[_Tip], finished: list[Hypothesis], beams: Beams, ending: Ending) -> list[_Tip]:
    """File one prompt's candidates that end, and return its next beams: none once it is settled."""

    def merit(beam: _Tip | Hypothesis) -> float:
        return (beam.logprob or 0.0) / len(beam.tokens) ** beams.length_penalty

    running = []
    for place, tip in enumerate(ranked):
        finish = ending.of(tip.tokens)
        if finish is None:
            running.append(tip)
            if len(running) == beams.width:
                break
        elif place < beams.width:
            finished.append(Hypothesis(tip.tokens, finish, tip.logprob))
    finished[:] = sorted(finished, key=merit, reverse=True)[: beams.width]
    settled = running and len(finished) == beams.width and merit(running[0]) <= merit(finished[-1])
    return [] if settled else running


def _sample(
    forest: Forest, samples: Samples, ending: Ending, prompts: Sequence[Tokens]
) -> list[list[Hypothesis]]:
    """Every sample draws its own tokens, but samples that agree so far share one tip."""
    shape = (samples.width, samples.max_tokens)
    draws = np.concatenate([np.random.default_rng([samples.seed, *p]).random(shape) for p in prompts])
    results: dict[int, Hypothesis] = {}
    tips = [_Tip(prompt, (), 0.0, -1) for prompt in range(len(prompts))]
    live = np.arange(len(draws))
    tip_of = live // samples.width
    logits = forest.prefill()
    for step in range(samples.max_tokens):
        logits = logits.float()
        best = logits.topk(min(samples.top_k, logits.shape[-1]))
        cumulative = (best.values / samples.temperature).softmax(dim=-1).cumsum(dim=-1).cpu().numpy()
        logprobs = (best.values - logits.logsumexp(dim=-1, keepdim=True)).cpu().numpy()
        tokens = best.indices.cpu().numpy()
        choice = (cumulative[tip_of, :-1] <= draws[live, step, None]).sum(axis=-1)

        takers = defaultdict(list)
        for sample, parent, pick in zip(live.tolist(), tip_of.tolist(), choice.tolist(), strict=True):
            takers[parent, pick].append(sample)
        children, followers = [], []
        for (parent, pick), group in takers.items():
            tip = tips[parent]
            grown = (*tip.tokens, int(tokens[parent, pick]))
            logprob = tip.logprob + float(logprobs[parent, pick])
            if finish := ending.of(grown):
                results.update(dict.fromkeys(group, Hypothesis(grown, finish, logprob)))
            else:
                children.append(_Tip(tip.prompt, grown, logprob, parent))
                followers.append(group)
        if not (tips := children):
            break
        live = np.concatenate(followers)
        tip_of = np.repeat(np.arange(len(tips)), [len(group) for group in followers])
        logits = forest.step([tip.parent for tip in tips], [tip.tokens[-1] for tip in tips])
    starts = range(0, len(draws), samples.width)
    return [[results[start + sample] for sample in range(samples.width)] for start in starts]
