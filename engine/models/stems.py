"""Finding the prefixes that prompts share, on token ids."""

from collections.abc import Sequence
from itertools import groupby

Tokens = tuple[int, ...]


def shared_stems(prompts: Sequence[Tokens]) -> list[Tokens]:
    """A stem for each prompt, chosen so that computing each distinct stem once saves the most tokens.

    A stem leaves out at least its prompt's last token, whose logits start the answer.
    """
    heads = sorted(prompt[:-1] for prompt in prompts)
    stem_of = dict(zip(heads, _best_stems(heads, 0)[1], strict=True))
    return [stem_of[prompt[:-1]] for prompt in prompts]


def _best_stems(heads: list[Tokens], depth: int) -> tuple[int, list[Tokens]]:
    """The tokens saved and the stems, for sorted heads known to agree on their first `depth` tokens."""
    if len(heads) == 1:
        return 0, [()]
    first, last = heads[0], heads[-1]
    while depth < len(first) and first[depth] == last[depth]:
        depth += 1
    together = depth * (len(heads) - 1), [first[:depth]] * len(heads)
    if first == last:
        return together
    branches = [
        _best_stems(list(branch), depth) for _, branch in groupby(heads, lambda head: head[depth : depth + 1])
    ]
    apart = sum(saved for saved, _ in branches), [stem for _, stems in branches for stem in stems]
    return together if together[0] >= apart[0] else apart
