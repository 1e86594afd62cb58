"""The city that a page is about: one choice, kept in the URL, made in a list, on a map or in a table."""

from collections.abc import Mapping

import streamlit as st


def choose_city(row: int | None) -> None:
    if row is None:
        st.query_params.pop("city", None)
    else:
        st.query_params["city"] = str(row)


def choose_clicked_city(map_key: str) -> None:
    """For a pydeck map whose rows have a `city`."""
    for objects in st.session_state[map_key]["selection"]["objects"].values():
        if objects and "city" in objects[0]:
            choose_city(objects[0]["city"])


def pick_city(labels: Mapping[int, str], default: int | None = None) -> int | None:
    wanted = {str(row): row for row in labels}.get(st.query_params.get("city", ""), default)
    # Streamlit tells options apart by their labels.
    rows: dict[str, int] = {}
    for row, label in labels.items():
        rows[f"{label} (row {row + 1})" if label in rows else label] = row
    st.session_state["pick-city"] = next((label for label, row in rows.items() if row == wanted), None)
    st.selectbox(
        "City",
        rows,
        index=None,
        placeholder="Find a city",
        key="pick-city",
        on_change=lambda: choose_city(rows.get(st.session_state["pick-city"])),
        label_visibility="collapsed",
    )
    return wanted
