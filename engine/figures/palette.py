"""Colours, which mean the same on every page and stay apart for colour-blind readers."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

SEA, LAND, BORDER = "#0d1726", "#222f42", "#3d4e66"
NEUTRAL = "#9aa5b1"
ACCENT = "#3b93d1"

CERTAINTY = {"placed": "#8fd3f0", "to check": "#f29a3b"}

ERROR_EDGES_KM = (25, 161, 500, 2000)
ERROR_CLASSES = {
    "up to 25 km": "#2f8fe0",
    "25 to 161 km": "#8fd3f0",
    "161 to 500 km": "#f5e26b",
    "500 to 2,000 km": "#f29a3b",
    "over 2,000 km": "#e0434b",
    "no answer": NEUTRAL,
}


def error_class(error_km: ArrayLike) -> NDArray[np.intp]:
    """Each error's place in ERROR_CLASSES."""
    errors = np.asarray(error_km, dtype=float)
    return np.where(np.isnan(errors), len(ERROR_CLASSES) - 1, np.searchsorted(ERROR_EDGES_KM, errors))


def rgb(colour: str) -> list[int]:
    return list(bytes.fromhex(colour.removeprefix("#")))
