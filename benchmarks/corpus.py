"""How fast a corpus is counted. Run: python -m benchmarks.corpus"""

import gzip
import io
import json
import lzma
import time

import numpy as np

from engine.geo.builtin import builtin_list
from engine.geo.corpus import count_mentions

WORDS, REPEATS = 700_000, 8
WORDS_PER_MENTION = 100  # news names a city about this often; the web at large, far less


def documents(names: list[str]) -> list[str]:
    """Zipf-distributed words, some capitalised or accented, in 8 paragraphs of 50 words a document."""
    generator = np.random.default_rng(0)
    letters = list("eeeeettttaaaooiinnsshhrrdlcumwfgypbvké")
    lexicon = ["".join(generator.choice(letters, size)) for size in generator.integers(2, 9, 20_000)]
    lexicon[::8] = [word.title() for word in lexicon[::8]]
    words = np.array(lexicon, dtype=object)[generator.zipf(1.1, WORDS) % len(lexicon)]
    mentions = generator.random(WORDS) < 1 / WORDS_PER_MENTION
    words[mentions] = generator.choice(names, mentions.sum())
    return ["\n".join(" ".join(line) + "." for line in lines) for lines in words.reshape(-1, 8, 50)]


def main() -> None:
    for cities in ("us", "world"):
        names = builtin_list(cities).table["name"].tolist()[:1000]
        texts = documents(names)
        plain = "\n\n".join(texts).encode()
        files = {
            "plain text": plain,
            "no line breaks": plain.replace(b"\n", b" "),
            "JSON Lines": "".join(json.dumps({"text": text}) + "\n" for text in texts).encode(),
            "gzip": gzip.compress(plain, 6),
            "xz": lzma.compress(plain, preset=1),
        }
        for form, content in files.items():
            start = time.perf_counter()
            count_mentions([io.BytesIO(content) for _ in range(REPEATS)], names)
            speed = REPEATS * len(plain) / 1e6 / (time.perf_counter() - start)
            print(f"{len(names):>6,} names, {form:<16}{speed:6.0f} MB of text a second")


if __name__ == "__main__":
    main()
