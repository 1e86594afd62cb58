"""Choosing the cities of a new run."""

import streamlit as st

from engine.api import first_cities
from engine.geo.builtin import BUILTIN
from engine.geo.cities import CityList
from engine.geo.library import open_cities

from .text import literal


def pick_cities(key: str, suggested: str, limit: int | None) -> CityList:
    wide, narrow = st.columns([3, 1])
    names = list(BUILTIN)
    name = wide.selectbox("Cities", names, names.index(suggested), key=f"{key}-cities")
    limit = narrow.number_input("Only the first", 1, value=limit, placeholder="all", key=f"{key}-limit")
    whole = open_cities(name)
    cities = first_cities(whole, limit)
    st.caption(literal(f"{BUILTIN[name]}: {len(cities):,} of {len(whole):,}."))
    return cities
