"""Count how often a corpus names each city, and each pair of cities together, in constant memory."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, Implementation
from numpy.typing import NDArray

from ..errors import UserError
from .corpus_files import Source, read_chunks

Unit = Literal["document", "line"]

_BREAKS = {"document": re.compile(rb"\n[ \t\r]*+\n"), "line": re.compile(rb"\n")}
_CHARACTER_BYTES = 4  # at most, in UTF-8


class Mentions(NamedTuple):
    occurrence: NDArray[np.int64]  # [n]: mentions of each name
    co_occurrence: NDArray[np.int64]  # [n, n]: documents or lines that hold both; 0 between equal names


def count_mentions(
    sources: Source | Iterable[Source],
    names: Sequence[str],
    unit: Unit = "document",
    on_progress: Callable[[int], None] | None = None,
) -> Mentions:
    """Count names as whole words, in their own case. Of those that overlap, the first and longest counts.

    A document is a record of JSON Lines, or the text between blank lines. Equal names get equal counts.
    `on_progress` gets the number of bytes read so far, as stored, to compare with the files' sizes.
    """
    if unit not in _BREAKS:
        raise UserError(f"Unknown unit {unit!r}: choose from {', '.join(_BREAKS)}.")
    spellings = [" ".join(name.split()) for name in names]
    index = {name: number for number, name in enumerate(dict.fromkeys(filter(None, spellings)))}
    if not index:
        raise UserError("There are no names to count.")
    counter = _Counter([name.encode() for name in index], _BREAKS[unit])
    bytes_read = 0

    def on_read(size: int) -> None:
        nonlocal bytes_read
        bytes_read += size
        if on_progress:
            on_progress(bytes_read)

    for source in _listed(sources):
        counter.count(read_chunks(source, keep_lines=unit == "line", on_read=on_read))
    np.fill_diagonal(counter.together, 0)
    rows = [index.get(name, len(index)) for name in spellings]
    return Mentions(np.array(counter.mentions)[rows], counter.together[np.ix_(rows, rows)])


def _listed(sources: Source | Iterable[Source]) -> Iterable[Source]:
    is_one = isinstance(sources, str | os.PathLike) or hasattr(sources, "read")
    return [sources] if is_one else sources  # type: ignore[list-item, return-value]


class _Counter:
    def __init__(self, names: list[bytes], unit_break: re.Pattern[bytes]) -> None:
        self._matcher = BytesAhoCorasick(names, implementation=Implementation.DFA)
        self._unit_break = unit_break
        self._margin = max(map(len, names)) + _CHARACTER_BYTES
        self._in_unit: set[int] = set()
        size = len(names) + 1  # the last stays zero, for blank names
        self.mentions = [0] * size
        self.together = np.zeros((size, size), dtype=np.int64)

    def count(self, chunks: Iterable[bytes]) -> None:
        """The end of each chunk waits for the next, which may complete a name, a word or a blank line."""
        text, done = b"", 0
        for chunk in chunks:
            text += chunk
            if (trimmed := text.rstrip(b" \t\r")).endswith(b"\n"):
                text = trimmed  # so that a blank line of any length fits in the margin
            done = self._scan(text, done, len(text) - self._margin)
            dropped = max(0, done - _CHARACTER_BYTES)
            text, done = text[dropped:], done - dropped
        self._scan(text, done, len(text))
        self._end_unit()

    def _scan(self, text: bytes, done: int, limit: int) -> int:
        """Count what starts from `done` and before `limit`; return how far that got."""
        for start, end, name in self._whole_words(text):
            if done <= start < limit:
                if self._in_unit and self._unit_break.search(text, done, start):
                    self._end_unit()
                self.mentions[name] += 1
                self._in_unit.add(name)
                done = end
        if self._in_unit and (found := self._unit_break.search(text, done)) and found.start() < limit:
            self._end_unit()
        return max(done, limit)

    def _whole_words(self, text: bytes) -> Iterator[tuple[int, int, int]]:
        """Leftmost, then longest. All overlaps are needed: "New York Cityscape" still holds "New York"."""
        matches = self._matcher.find_matches_as_indexes(text, overlapping=True)
        for name, start, end in sorted(matches, key=lambda match: (match[1], -match[2])):
            before, after = text[max(0, start - _CHARACTER_BYTES) : start], text[end : end + _CHARACTER_BYTES]
            if not (
                _joins_word(after.decode(errors="replace")[:1])
                or _joins_word(before.decode(errors="replace")[-1:])
            ):
                yield start, end, name

    def _end_unit(self) -> None:
        if len(self._in_unit) > 1:
            names = np.array(list(self._in_unit))
            self.together[names[:, None], names] += 1
        self._in_unit.clear()


@lru_cache(maxsize=4096)
def _joins_word(character: str) -> bool:
    """Letters, digits and accents do, but for the wide scripts of East Asia, which put no space by a name."""
    if not character or unicodedata.east_asian_width(character) == "W":
        return False
    return unicodedata.category(character)[0] in "LNM"
