"""The small tables that ship with the engine, made by scripts/build_tables.py."""

from pathlib import Path

import pandas as pd

DATA = Path(__file__).parent / "data"


def shipped_table(name: str) -> pd.DataFrame:
    # "NA" is Namibia and "Nan" is a town, so no text stands for a missing value.
    return pd.read_csv(DATA / f"{name}.csv", na_filter=False)
