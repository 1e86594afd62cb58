"""Joins coordinates that are spread over columns of degrees, minutes, seconds and hemisphere."""

import pandas as pd

from .vocabulary import header_score, words

_PARTS = (
    {"d", "deg", "degree", "degrees"},
    {"m", "min", "minute", "minutes"},
    {"s", "sec", "second", "seconds"},
)
_AXES = {"lat": ("latitude", {"N", "S"}), "lon": ("longitude", {"E", "W", "O"})}


def join_split_angles(cells: pd.DataFrame) -> pd.DataFrame:
    """Puts one "latitude" column in place of LatD, LatM, LatS and NS, and likewise for longitude."""
    for axis, (name, letters) in _AXES.items():
        labels = [label for label in cells.columns if header_score(label, axis)]
        degrees, *fractions = (
            next((each for each in labels if part & set(words(each))), "") for part in _PARTS
        )
        parts = [degrees, *filter(None, fractions)] if degrees and fractions[0] else labels[:1]
        if not parts or (name in cells.columns and name not in parts):
            continue
        following = cells.columns[max(map(list(cells.columns).index, parts)) + 1 :][:1]
        parts += [each for each in following if _holds_only(cells[each], letters)]
        if len(parts) > 1:
            joined = cells[parts[0]].str.cat(cells[parts[1:]], sep=" ")
            cells = cells.drop(columns=parts).assign(**{name: joined})
    return cells


def _holds_only(column: pd.Series, letters: set[str]) -> bool:
    values = {value.strip().upper() for value in column.unique()} - {""}
    return bool(values) and values <= letters
