"""Showing text that came from a user or a model."""

import re
from collections.abc import Mapping

import streamlit as st

from engine.figures.palette import legend_html


def literal(text: str) -> str:
    """For wherever Streamlit reads Markdown."""
    # The zero-width joiner also stops what an escape does not: links, emoji codes and arrows.
    return re.sub(r"[!-/:-@\[-`{-~]", lambda mark: "\\" + mark[0] + "\u2060" * (mark[0] in ":-<>@"), text)


def legend(colours: Mapping[str, str], note: str = "") -> None:
    st.html(legend_html(colours, note))
