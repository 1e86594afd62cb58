"""What Mental Map is, on a map, and the ways in."""

import streamlit as st

from engine.experiments.statistics import km
from engine.figures.coordinate_maps import marker_map
from engine.figures.deck import HEIGHT
from engine.figures.extent import WORLD
from engine.figures.palette import ERROR_CLASSES
from engine.runs.library import list_runs
from pages.parts.results import open_run
from pages.parts.text import legend, literal

CITIES_SHOWN = 1500

WAYS_IN = [
    (
        "pages/coordinates.py",
        "Explore the map",
        "Click any city for the exact prompt and answer, or ask a model yourself.",
    ),
    ("pages/runs.py", "Manage runs", "Follow, resume, export and import what models have answered."),
]

st.title("How does a language model picture the world?")

run = next(run for run in list_runs("coordinates") if run.origin != "live" and run.cities == "world")
table = open_run(run).scores.table.head(CITIES_SHOWN)
st.markdown(
    f"We asked **{literal(run.model_name)}** where the world's {len(table):,} largest cities are. "
    "Each line runs from a city to where the model put it; "
    f"half of its answers are within **{km(table['error_km'].median())}**."
)

left, right = st.columns([3, 1])
with left:
    st.pydeck_chart(marker_map(table, WORLD), height=HEIGHT, key="home-map")
    legend(ERROR_CLASSES, "Dots are cities, rings are answers. Cities: GeoNames (CC BY 4.0).")
with right:
    for page, label, description in WAYS_IN:
        with st.container(border=True, gap=None):
            st.page_link(page, label=f"**{label}**")
            st.caption(description)
