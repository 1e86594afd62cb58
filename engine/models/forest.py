"""A batch of prompts and the continuations that branch from them, grown one forward pass at a time."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import PreTrainedModel

from .attention import Cache, View
from .stems import Tokens, shared_stems

Indexes = NDArray[np.int64]


class Forest:
    """`prefill` makes one tip for each prompt; each `step` replaces the tips with children of them."""

    def __init__(self, network: PreTrainedModel, prompts: Sequence[Tokens], spare_slots: int) -> None:
        self._network = network
        stem_of_prompt = shared_stems(prompts)
        stem_numbers = {stem: number for number, stem in enumerate(dict.fromkeys(stem_of_prompt))}
        self._stems = list(stem_numbers)
        self._stem_lengths = np.array([len(stem) for stem in self._stems])
        self._tails = [prompt[len(stem) :] for prompt, stem in zip(prompts, stem_of_prompt, strict=True)]
        self._stem_cache = Cache(len(self._stems), int(self._stem_lengths.max()))
        self._cache = Cache(len(prompts), max(map(len, self._tails)) + spare_slots)
        # For each tip: its stem, its cache row, its position, and the slots of its row that it sees.
        self._stem = np.array([stem_numbers[stem] for stem in stem_of_prompt])
        self._row = np.arange(len(prompts))
        self._position = np.array([len(prompt) - 1 for prompt in prompts])
        self._sees = np.arange(self._cache.capacity) < np.array([len(tail) for tail in self._tails])[:, None]

    def prefill(self) -> Tensor:
        """The logits [prompts, vocabulary] that follow the prompts."""
        if self._stem_cache.capacity:
            tokens, _, offset, view = self._pack(self._stems, self._stem_cache)
            self._forward(tokens, offset, [view], logits_to_keep=1)
        tokens, row, offset, view = self._pack(self._tails, self._cache)
        stem = self._stem[row]
        ends = np.cumsum([len(tail) for tail in self._tails]) - 1
        views = [*self._stem_views(stem), view]
        return self._forward(tokens, self._stem_lengths[stem] + offset, views, self._tensor(ends))

    def step(self, parents: Sequence[int], tokens: Sequence[int]) -> Tensor:
        """The logits [new tips, vocabulary] after adding each token to the tip that is its parent."""
        parent = np.array(parents)
        self._stem, self._row, self._sees = self._stem[parent], self._row[parent], self._sees[parent]
        self._position = self._position[parent] + 1
        self._drop_finished_rows()
        rank = _ranks(self._row)
        self._sees[np.arange(len(parent)), self._cache.used + rank] = True
        self._cache.used += int(rank.max()) + 1
        view = self._view(self._cache, self._row, rank, ~self._sees[:, : self._cache.used])
        return self._forward(np.array(tokens), self._position, [*self._stem_views(self._stem), view], 0)

    def _drop_finished_rows(self) -> None:
        # A finished row costs only attention, so the copy waits until it halves that.
        live, renumbered = np.unique(self._row, return_inverse=True)
        if len(live) <= self._cache.rows // 2:
            self._cache.keep(self._tensor(live))
            self._row = renumbered

    def _pack(self, texts: Sequence[Tokens], cache: Cache) -> tuple[Indexes, Indexes, Indexes, View]:
        """Texts end to end: the tokens, their rows and offsets, and a causal view of an empty cache."""
        row = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
        offset = _ranks(row)
        cache.used = int(offset.max()) + 1
        view = self._view(cache, row, offset, np.arange(cache.used) > offset[:, None])
        return np.array([token for text in texts for token in text]), row, offset, view

    def _stem_views(self, stem: Indexes) -> list[View]:
        if not self._stem_cache.used:
            return []
        beyond_stem = np.arange(self._stem_cache.used) >= self._stem_lengths[stem, None]
        return [self._view(self._stem_cache, stem, _ranks(stem), beyond_stem)]

    def _view(self, cache: Cache, row: Indexes, rank: Indexes, hidden: NDArray[np.bool_]) -> View:
        return View(cache, self._tensor(row), self._tensor(rank), int(rank.max()) + 1, self._tensor(hidden))

    def _forward(
        self, tokens: Indexes, positions: Indexes, views: list[View], logits_to_keep: int | Tensor
    ) -> Tensor:
        output = self._network(
            input_ids=self._tensor(tokens)[None],
            position_ids=self._tensor(positions)[None],
            use_cache=False,
            logits_to_keep=logits_to_keep,
            views=views,
        )
        return output.logits[0]

    def _tensor(self, array: NDArray) -> Tensor:
        return torch.from_numpy(array).to(self._network.device)


def _ranks(groups: Indexes) -> Indexes:
    """Each item's place among the items of its group: [7, 3, 7] gives [0, 0, 1]."""
    order = np.argsort(groups, kind="stable")
    ranks = np.empty_like(groups)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return ranks
