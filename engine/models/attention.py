"""Attention over a cache that beams and samples share, for any stock transformers model.

The model is given one flat run of tokens, so its matrix products see no padding. Each token belongs to
one row of each of two caches: the stem that its prompt shares with others, and the prompt's own row.
A new beam or sample is a new slot in that row, and a mask shows it its ancestors. Nothing is reordered.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

ATTENTION = "mentalmap_shared"


class Cache:
    """Keys and values [rows, kv heads, slots, head size] by layer.

    Room is doubled as needed up to `capacity`, since most answers end long before the token budget.
    """

    def __init__(self, rows: int, capacity: int) -> None:
        self.rows, self.capacity, self.used = rows, capacity, 0
        self.layers: dict[torch.nn.Module, tuple[Tensor, Tensor]] = {}

    def write(self, layer: torch.nn.Module, keys: Tensor, values: Tensor) -> None:
        """Fill the newest slots."""
        if layer not in self.layers:
            self.layers[layer] = (self._with_room(keys), self._with_room(values))
            return
        old_keys, old_values = self.layers[layer]
        if old_keys.shape[2] < self.used:
            self.layers[layer] = (self._with_room(old_keys), self._with_room(old_values))
        for stored, new in zip(self.layers[layer], (keys, values), strict=True):
            stored[:, :, self.used - new.shape[2] : self.used] = new

    def read(self, layer: torch.nn.Module) -> tuple[Tensor, Tensor]:
        keys, values = self.layers[layer]
        return keys[:, :, : self.used], values[:, :, : self.used]

    def keep(self, rows: Tensor) -> None:
        """Drop all other rows."""
        self.rows = len(rows)
        for layer in list(self.layers):
            keys, values = self.read(layer)
            del self.layers[layer]
            self.write(layer, keys[rows.to(keys.device)], values[rows.to(keys.device)])

    def _with_room(self, filled: Tensor) -> Tensor:
        rows, heads, slots, size = filled.shape
        roomy = filled.new_empty(rows, heads, min(2 * self.used, self.capacity), size)
        roomy[:, :, :slots] = filled
        return roomy


@dataclass
class View:
    """How the tokens of one forward pass see one cache."""

    cache: Cache
    row: Tensor  # [tokens]
    rank: Tensor  # [tokens], a token's place among those of its row
    width: int  # the most tokens in one row
    hidden: Tensor  # [tokens, slots], true where a token may not look

    def spread(self, flat: Tensor) -> Tensor:
        """[tokens, kv heads, ...] to [rows, kv heads, width, ...], with zeros where a row has fewer."""
        grid = flat.new_zeros(self.cache.rows, flat.shape[1], self.width, *flat.shape[2:])
        grid[self.row, :, self.rank] = flat
        return grid

    def multiply(self, flat: Tensor, by_row: Tensor) -> Tensor:
        """Each token's [kv heads, group, a] times its row's [kv heads, a, b]."""
        # A group's query heads are folded into the token axis, so keys and values are never repeated.
        product = self.spread(flat).flatten(2, 3) @ by_row
        return product.unflatten(2, (self.width, -1))[self.row, :, self.rank]


def shared_attention(
    layer: torch.nn.Module,
    query: Tensor,  # [1, heads, tokens, head size]
    key: Tensor,  # [1, kv heads, tokens, head size]
    value: Tensor,
    attention_mask: None,  # transformers builds none for an attention without a mask function
    *,
    views: list[View],  # the tokens are stored in the last
    scaling: float | None = None,
    softcap: float | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    own = views[-1]
    own.cache.write(layer, own.spread(key[0].transpose(0, 1)), own.spread(value[0].transpose(0, 1)))
    keys, values = zip(*(view.cache.read(layer) for view in views), strict=True)

    scaling = query.shape[-1] ** -0.5 if scaling is None else scaling
    query = (query[0] * scaling).transpose(0, 1).unflatten(1, (key.shape[1], -1))
    scores = torch.cat([view.multiply(query, k.mT) for view, k in zip(views, keys, strict=True)], dim=-1)
    if softcap is not None:
        scores = torch.tanh(scores / softcap) * softcap
    hidden = torch.cat([view.hidden for view in views], dim=-1)
    scores.masked_fill_(hidden[:, None, None], -torch.inf)  # [tokens, kv heads, group, slots]

    weights = scores.softmax(dim=-1).split([view.cache.used for view in views], dim=-1)
    output, *others = (view.multiply(w, v) for view, w, v in zip(views, weights, values, strict=True))
    return sum(others, output).flatten(1, 2)[None], None


AttentionInterface.register(ATTENTION, shared_attention)
