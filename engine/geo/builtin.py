"""The city lists that need no upload."""

from ..errors import UserError
from .cities import CityList
from .shipped import shipped_table

BUILTIN = {
    "world": "Cities of over 100,000 people, largest first (GeoNames)",
    "us": "The 93 US cities of Bhandari, Anastasopoulos and Pfoser (2023)",
}


def builtin_list(name: str) -> CityList:
    if name not in BUILTIN:
        raise UserError(f"There is no built-in city list {name!r}. Choose from: {', '.join(BUILTIN)}.")
    return CityList(name, shipped_table(name))
