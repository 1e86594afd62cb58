"""Bringing in the answers of a model that was asked elsewhere."""

import streamlit as st

from engine.errors import UserError
from engine.runs import store

from .text import literal


def answer_import_button() -> None:
    if st.button("Import answers", icon=":material/post_add:"):
        _dialog()


@st.dialog("Answers from any model", width="large")
def _dialog() -> None:
    from engine.runs.outside import answer_columns, answers_as_run

    from .draft_editor import column_choices, uploaded_draft

    st.write(
        "A table with the columns name, lat, lon and answer. To get one with the prompts in it, "
        "choose **New run** on the Coordinates page and save the prompts."
    )
    try:
        if not (draft := uploaded_draft("answers")):
            return
        draft = column_choices("answers", draft)
        columns, found = list(draft.cells.columns), answer_columns(draft)
        left, right = st.columns(2)
        column = left.selectbox(
            "Column of answers", columns, columns.index(found[0]) if len(found) == 1 else None
        )
        model = right.text_input("The model's name", draft.name, max_chars=200)
        skip = False
        if unplaced := len(draft.rows) - len(draft.settled()):
            skip = st.checkbox(f"Leave out the {unplaced:,} rows that have no certain position")
        ready = column and model.strip() and not draft.questions and (skip or not unplaced)
        if st.button("Score and keep", type="primary", disabled=not ready):
            result, _ = answers_as_run(draft, model.strip(), column, skip_unresolved=skip)
            st.switch_page("pages/coordinates.py", query_params={"run": store.add(result).id})
    except UserError as problem:
        st.error(literal(str(problem)))
