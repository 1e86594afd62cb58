"""Countries, without opening the gazetteer."""

import pandas as pd

from .shipped import shipped_table


def countries() -> pd.DataFrame:
    """`name, continent, lat, lon` by ISO alpha-2 code. The point is the mean of the country's towns."""
    return shipped_table("countries").set_index("code")
