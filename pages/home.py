"""What Mental Map is, on a map, and the ways in."""

import streamlit as st

from engine.experiments.statistics import km
from engine.figures.coordinate_maps import marker_map
from engine.figures.deck import HEIGHT
from engine.figures.extent import WORLD
from engine.figures.palette import ERROR_CLASSES
from engine.mode import is_demo
from engine.runs.library import showcase
from pages.parts.text import legend, literal

CITIES_SHOWN = 1500

WAYS_IN = {
    "coordinates": ("Explore the map", "Click a city for its prompt and answer, or ask a model."),
    "cities": ("Bring your own cities", "Upload or paste a list in any common format."),
    "paper": ("Present the paper", "Its tables and figures, from the authors' own answers."),
    "nearfar": ("Near and far", "Which places follow “Albany is near”?"),
    "locate": ("Locate", "Put a city back on the map from a model's distances."),
}

st.title("How does a language model picture the world?")

result = showcase()
run, table = result.run, result.scores.table.head(CITIES_SHOWN)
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
    for page, (label, description) in WAYS_IN.items():
        if not (page == "cities" and is_demo()):
            with st.container(border=True, gap=None):
                st.page_link(f"pages/{page}.py", label=f"**{label}**", icon=":material/arrow_forward:")
                st.caption(description)
