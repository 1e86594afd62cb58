"""The pair tables that Bhandari, Anastasopoulos and Pfoser published, as matrices."""

import hashlib
import io
import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from engine.geo.builtin import builtin_list

FOLDER = "prabin525/spatial-llm/46dd0f7dbead1fcd84ed86c45c5e9334dc7822a2"
FILES = {
    "cities": (
        "spatial-awareness/cities.pkl",
        "c9c24a8c09c9668c660f3fe96d3ca4d15f7283880d6ed7d5ae409b8c2a2041d8",
    ),
    "llama": (
        "coor-prediction-from-distance/cities.pkl",
        "316105b4966f9dd773f94187c66380f7258e836b3a4f2dddd2c443322590fdde",
    ),
    "opt": (
        "coor-prediction-from-distance/cities_opt.pkl",
        "aaca45c59d6660ca2c7dc214e14733e3bb6b240975435cc6a198dc20af5d7d0f",
    ),
}


class PairTable(NamedTuple):
    lat: np.ndarray
    lon: np.ndarray
    divisions: list[str]
    measures: dict[str, np.ndarray]  # under the authors' column names


@cache
def published_pairs(model):
    cities, pairs = _read("cities"), _read(model).set_index(["a_name", "b_name"])
    names = cities["name"].tolist()
    measures = {column: pairs[column].unstack().loc[names, names].to_numpy(float) for column in pairs}
    by_state = builtin_list("us").table.groupby("region")["division"].first()
    divisions = [by_state[name.split(", ")[1].removesuffix(" State")] for name in names]
    divisions[names.index("El Paso, Texas")] = ""  # the authors left it out
    return PairTable(cities["lat"].to_numpy(float), cities["lng"].to_numpy(float), divisions, measures)


def _read(name):
    relative, sha256 = FILES[name]
    mirror = os.environ.get("MENTALMAP_MIRROR")
    if not mirror or not (path := Path(mirror, FOLDER, relative)).exists():
        pytest.skip("MENTALMAP_MIRROR names no folder with the published pair tables")
    content = path.read_bytes()
    assert hashlib.sha256(content).hexdigest() == sha256, "a pickle is code: read only the known one"
    return pd.read_pickle(io.BytesIO(content))
