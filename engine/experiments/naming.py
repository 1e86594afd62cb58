"""How a city is written in a prompt."""

from typing import Literal

import pandas as pd

Naming = Literal["auto", "name", "region", "country", "full"]


def city_labels(table: pd.DataFrame, naming: Naming) -> list[str]:
    """'Albany', 'Albany, New York', 'Albany, United States' or all three.

    `auto` adds what tells a city from its namesakes: the region in a list from one country; otherwise the
    country, and the region too where the list has the name twice in that country.
    """
    always, never = pd.Series(True, table.index), pd.Series(False, table.index)
    if naming != "auto":
        with_region = always if naming in ("region", "full") else never
        with_country = always if naming in ("country", "full") else never
    elif table["country"].nunique() == 1:
        with_region, with_country = always, table["region"] == ""
    else:
        with_region = table.duplicated(["name", "country"], keep=False) | (table["country"] == "")
        with_country = always
    parts = table["name"], table["region"].where(with_region, ""), table["country"].where(with_country, "")
    return [", ".join(filter(None, row)) for row in zip(*(part.tolist() for part in parts), strict=True)]
