"""Choosing, or counting, the corpus that a table compares a model with."""

import streamlit as st

from engine.errors import UserError
from engine.geo.cities import CityList
from engine.geo.corpus import Mentions, count_mentions
from engine.mode import is_demo
from engine.runs.corpora import Corpus, corpora_for, keep_corpus

from .text import literal
from .url import url_choice


def pick_corpus(cities: CityList) -> Mentions | None:
    corpora = corpora_for(cities)
    chosen = None
    if corpora:
        chosen = url_choice(
            "Corpus", "corpus", {title: title for title in corpora}, next(iter(corpora)), width=320
        )
    else:
        st.caption(
            "For the rows on word counts, count a corpus, or fetch the authors' counts on the Paper page."
        )
    if not is_demo():
        with st.popover("Count a corpus", icon=":material/upload:"):
            _count_form(cities)
    return corpora[chosen] if chosen else None


def _count_form(cities: CityList) -> None:
    files = st.file_uploader("Text or JSON Lines, plain, gzip or xz", accept_multiple_files=True)
    st.caption("For a larger corpus, use `mentalmap count`.")
    if st.button("Count", disabled=not files, type="primary"):
        names, title = cities.table["name"].tolist(), ", ".join(file.name for file in files)
        try:
            keep_corpus(Corpus(title, names, count_mentions(files, names)))
        except UserError as problem:
            st.error(literal(str(problem)))
        else:
            st.query_params["corpus"] = title
            st.rerun()
