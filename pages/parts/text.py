"""Showing text that came from a user or a model."""

import html
import re
from collections.abc import Mapping

import streamlit as st


def literal(text: str) -> str:
    """For wherever Streamlit reads Markdown."""
    # The zero-width joiner also stops what an escape does not: links, emoji codes and arrows.
    return re.sub(r"[!-/:-@\[-`{-~]", lambda mark: "\\" + mark[0] + "\u2060" * (mark[0] in ":-<>@"), text)


def legend(colours: Mapping[str, str], note: str = "") -> None:
    keys = "".join(
        f'<span><span style="color: {colour}">⬤</span>&nbsp;{html.escape(label)}</span>'
        for label, colour in colours.items()
    )
    style = "display: flex; flex-wrap: wrap; gap: 0.1rem 1rem; font-size: 0.87rem"
    st.html(f'<div style="{style}">{keys}<span style="opacity: 0.7">{html.escape(note)}</span></div>')
