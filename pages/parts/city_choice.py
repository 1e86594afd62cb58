"""The city that a page is about: one choice, kept in the URL, made in a list, on a map or in a table."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from engine.geo.distance import distance_km

from .url import url_choice


def pick_city(labels: Mapping[int, str], default: int | None = None) -> int | None:
    clearable: dict[str, Any] = {"index": None} if default is None else {}
    return url_choice("City", "city", labels, default, placeholder="Find a city", **clearable)


def choose_city(row: int) -> None:
    st.query_params["city"] = str(row)


def choose_clicked_city(map_key: str) -> None:
    """For a pydeck map whose rows have a `city`."""
    for objects in st.session_state[map_key]["selection"]["objects"].values():
        if objects and "city" in objects[0]:
            choose_city(objects[0]["city"])


def choose_nearest_city(cities: pd.DataFrame, lat: float, lon: float) -> None:
    choose_city(cities.index[int(distance_km(lat, lon, cities["lat"], cities["lon"]).argmin())])
