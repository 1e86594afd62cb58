"""Where a model says each city is."""

import pandas as pd
import streamlit as st

from engine.experiments.coordinates import Coordinates
from engine.experiments.naming import city_labels
from engine.figures.coordinate_charts import error_boxes, error_histogram
from engine.figures.coordinate_maps import error_heatmap, marker_map
from engine.figures.deck import HEIGHT, MOST_DRAWN
from engine.figures.extent import Extent
from engine.figures.palette import ERROR_CLASSES
from engine.geo.cities import CORE_COLUMNS
from engine.runs.library import list_runs
from engine.runs.record import Result
from pages.parts.ask_one import ask_one_box, ask_one_panel
from pages.parts.city_choice import choose_clicked_city, pick_city
from pages.parts.coordinate_details import city_answer, city_table, headline_figures
from pages.parts.new_run import new_run_button, new_run_panel
from pages.parts.progress import run_progress
from pages.parts.results import download_menu, open_run, pick_run, run_details
from pages.parts.text import legend, literal


def choice(label: str, options: list[str]) -> str:
    return st.segmented_control(
        label,
        options,
        default=options[0],
        required=True,
        key=label.lower(),
        bind="query-params",
        label_visibility="collapsed",
    )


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
            heatmap = choice("View", ["Markers", "Heatmap"]) == "Heatmap"
            globe = choice("Projection", ["Flat", "Globe"]) == "Globe"
            continents = sorted(set(table["continent"]))
            only = st.selectbox(
                "Continent",
                continents,
                None,
                placeholder="All continents",
                key="continent",
                bind="query-params",
                label_visibility="collapsed",
                width=190,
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


def error_charts(table: pd.DataFrame, list_columns: list[str]) -> None:
    left, right = st.columns(2)
    with left:
        st.markdown("**How large the errors are**")
        st.plotly_chart(error_histogram(table))
        if len(reasons := table.loc[table["no_answer"] != "", "no_answer"].value_counts()):
            st.caption(
                "No answer: " + "; ".join(f"{reason}, {count:,}" for reason, count in reasons.items()) + "."
            )
    with right:
        own = [c for c in list_columns if c in table and c not in CORE_COLUMNS and table[c].nunique() <= 200]
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**Error by**", width="content")
            by = st.selectbox(
                "Group by",
                ["continent", "country", "region", *own],
                key="by",
                bind="query-params",
                label_visibility="collapsed",
                width=200,
            )
        st.plotly_chart(error_boxes(table, by))


experiment = Coordinates()
with st.container(horizontal=True, vertical_alignment="center"):
    st.title(experiment.title, width="content")
    run = pick_run(list_runs(experiment.name))
    ask_one_box()
    if run:
        download_menu(run)
    new_run_button(experiment)
ask_one_panel()
new_run_panel(experiment, limit=200)

if run:
    run_progress(run)
    result = open_run(run)
    st.markdown(
        f"Where **{literal(run.model_name)}** says each city of *{literal(run.cities)}* is, "
        "coloured by how far off it is."
    )
    map_and_city(result)
    if result.answers:
        headline_figures(result.scores)
        errors, cities, details = st.tabs(["Errors", "Cities", "Run details"], key="tab", bind="query-params")
        if errors.open:
            with errors:
                error_charts(result.scores.table, list(result.cities.table.columns))
        elif cities.open:
            with cities:
                city_table(result.scores.table)
        else:
            with details:
                run_details(result)
