"""Opens a city list by name or from a file."""

from pathlib import Path

import pandas as pd

from ..errors import UserError
from .builtin import BUILTIN, builtin_list
from .cities import CORE_COLUMNS, CityList


def open_cities(source: str) -> CityList:
    """The built-in list of that name, or the `name,lat,lon` CSV file at that path."""
    if source in BUILTIN:
        return builtin_list(source)
    path = Path(source).expanduser()
    if not path.is_file():
        raise UserError(f"{source!r} is neither a file nor a city list. Lists: {', '.join(BUILTIN)}.")
    table = pd.read_csv(path, na_filter=False)
    if not {"name", "lat", "lon"} <= set(table.columns):
        raise UserError(f"{path.name} needs the columns name, lat and lon.")
    columns = list(dict.fromkeys([*CORE_COLUMNS, *table.columns]))
    return CityList(path.stem, table.reindex(columns=columns, fill_value=""))
