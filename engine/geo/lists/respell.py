"""Suggests towns for a name that the gazetteer does not have."""

from functools import lru_cache

from rapidfuzz import fuzz, process

from ..gazetteer import gazetteer
from ..names import fold

SURE_SIMILARITY = 85  # of 100: one wrong letter in seven
_LEAST_SIMILARITY = 70
_MOST_TOWNS = 30_000
_MOST_SUGGESTIONS = 5


def similar_towns(name: str, country_rows: tuple[int, ...]) -> list[tuple[int, float]]:
    """The closest names among the largest towns of those countries, or of all: (row, similarity)."""
    rows, names = _towns(country_rows)
    found = process.extract(
        fold(name), names, scorer=fuzz.ratio, score_cutoff=_LEAST_SIMILARITY, limit=_MOST_SUGGESTIONS
    )
    return [(rows[at], similarity) for _, similarity, at in found]


@lru_cache(maxsize=64)
def _towns(country_rows: tuple[int, ...]) -> tuple[list[int], list[str]]:
    places = gazetteer().places
    chosen = (places["kind"] == "town") & (places["country_row"].isin(country_rows) | (not country_rows))
    names = places["name"][chosen].head(_MOST_TOWNS)
    return names.index.tolist(), [fold(name) for name in names.tolist()]
