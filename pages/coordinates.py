"""Where a model says each city is."""

import streamlit as st

from engine.experiments.coordinates import Coordinates
from engine.experiments.naming import city_labels
from engine.figures.coordinate_charts import error_boxes, error_histogram
from engine.figures.coordinate_maps import error_heatmap, marker_map
from engine.figures.deck import HEIGHT
from engine.figures.extent import Extent
from engine.figures.markers import MOST_DRAWN
from engine.figures.palette import ERROR_CLASSES
from engine.runs.record import Result
from pages.parts.ask_one import ask_one_box, ask_one_panel
from pages.parts.city_choice import choose_clicked_city, pick_city
from pages.parts.coordinate_details import city_answer, city_table, headline_figures
from pages.parts.exhibits import show_chart
from pages.parts.experiment_page import experiment_header, open_tab
from pages.parts.results import run_details
from pages.parts.text import legend, literal
from pages.parts.url import url_choice, url_switch


def map_and_city(result: Result) -> None:
    table, cities = result.scores.table, result.cities.table
    left, right = st.columns([5, 2])
    with right:
        labels = dict(zip(table.index, city_labels(table, "full"), strict=True))
        chosen = pick_city(labels, default=next(iter(labels)) if len(labels) == 1 else None)
        if chosen is None:
            st.caption(
                "Click a city on the map, or find it here, to see the exact prompt and the raw answer."
            )
        else:
            city_answer(result, chosen)
    with left:
        with st.container(horizontal=True, vertical_alignment="center"):
            heatmap = url_switch("View", "view", {"markers": "Markers", "heatmap": "Heatmap"}) == "heatmap"
            globe = url_switch("Projection", "projection", {"flat": "Flat", "globe": "Globe"}) == "globe"
            continents = {name: name for name in sorted(set(table["continent"]))}
            only = url_choice(
                "Continent", "continent", continents, index=None, placeholder="All continents", width=190
            )
        shown = table[table["continent"] == only] if only else table
        # From the whole list, so that the view holds still while answers come in.
        frame = shown if only else cities
        extent = Extent.around(frame["lat"], frame["lon"])
        if len(table) == len(cities) == 1:
            extent = Extent.around(
                table[["lat", "predicted_lat"]].iloc[0], table[["lon", "predicted_lon"]].iloc[0]
            )
        if heatmap:
            deck, note = (
                error_heatmap(shown, extent, globe=globe),
                "The median error of the cities in each cell.",
            )
        else:
            deck, note = (
                marker_map(shown, extent, globe=globe, chosen=chosen),
                "Dots are cities, rings are answers.",
            )
            note += f" The first {MOST_DRAWN:,} are drawn." if len(shown) > MOST_DRAWN else ""
        key = f"map-{result.run.id}-{globe}-{only}"
        st.pydeck_chart(deck, height=HEIGHT, key=key, on_select=lambda: choose_clicked_city(key))
        legend(ERROR_CLASSES, note)


def error_charts(result: Result) -> None:
    table = result.scores.table
    left, right = st.columns(2)
    with left:
        st.markdown("**How large the errors are**")
        show_chart(error_histogram(table), "errors", "histogram")
        if len(reasons := table.loc[table["no_answer"] != "", "no_answer"].value_counts()):
            st.caption("No answer: " + "; ".join(f"{why}, {count:,}" for why, count in reasons.items()) + ".")
    with right:
        own = [column for column in result.cities.own_groupings() if column in table]
        labels = {column: f"Error by {column}" for column in ["continent", "country", "region", *own]}
        by = url_choice("Group by", "by", labels, "continent", width=260) or "continent"
        show_chart(error_boxes(table, by), f"error by {by}", "boxes")


result = experiment_header(Coordinates(), limit=200, extra=ask_one_box)
ask_one_panel()
st.markdown(
    f"Where **{literal(result.run.model_name)}** says each city is, coloured by how far off it is. "
    f"Cities: {literal(result.run.cities)}."
)
map_and_city(result)
if result.answers:
    headline_figures(result.scores)
    tab = open_tab(["Errors", "Cities", "Run details"])
    if tab == "Errors":
        error_charts(result)
    elif tab == "Cities":
        city_table(result.scores.table)
    else:
        run_details(result.run)
