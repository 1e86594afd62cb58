"""The pair tables that Bhandari, Anastasopoulos and Pfoser published, as matrices."""

from functools import cache
from typing import NamedTuple

import numpy as np

from engine.runs import published
from tests.support import require_published

MODELS = {"llama": "LLaMA-13B", "opt": "OPT-13B"}


class PairTable(NamedTuple):
    lat: np.ndarray
    lon: np.ndarray
    divisions: list[str]
    measures: dict[str, np.ndarray]  # under the authors' column names


@cache
def published_pairs(model):
    require_published()
    cities = published.us_cities()
    lat, lon, divisions = (cities.table[column].to_numpy() for column in ("lat", "lon", "division"))
    return PairTable(lat, lon, divisions.tolist(), published.pair_table(MODELS[model], cities))
