"""A figure or table with all that is needed to show it, on a page or in a report."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape

import folium
import pandas as pd
import plotly.graph_objects as go

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",  # either would be taken as an argument of the line break before it
    "*": "{*}",
    "\n": " ",
}
_TABLE_STYLE = """
.figures { border-collapse: collapse; width: 100%; font-size: 0.93rem; font-variant-numeric: tabular-nums }
.figures :is(th, td) { border-bottom: 1px solid #8884; padding: 0.25em 0.6em; white-space: pre-wrap }
.figures .left { text-align: left } .figures .right { text-align: right }
.figures th { vertical-align: bottom }
.figures td:first-child:nth-last-child(n + 5) { white-space: pre }
"""


@dataclass(frozen=True)
class Panel:
    title: str
    content: folium.Map | go.Figure | pd.DataFrame
    caption: str = ""


@dataclass(frozen=True)
class Exhibit:
    title: str
    how_to_read: str
    panels: list[Panel]
    columns: int = 1
    map_height: int = 420
    legend: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def slug(title: str) -> str:
    """For file names and links."""
    return re.sub(r"\W+", "-", title.casefold()).strip("-")[:80]


def table_html(table: pd.DataFrame) -> str:
    """A table that wraps its text, in whatever colours surround it."""
    sides = ["right" if _is_numeric(table[column]) else "left" for column in table]

    def row(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(
            f'<{tag} class="{side}">{escape(str(cell))}</{tag}>'
            for side, cell in zip(sides, cells, strict=True)
        )

    body = "".join(row("td", cells) for cells in _as_text(table))
    return (
        f'<style>{_TABLE_STYLE}</style><table class="figures">{row("th", list(table.columns))}{body}</table>'
    )


def to_latex(table: pd.DataFrame) -> str:
    """A `tabular` for the booktabs package."""

    def line(cells: Sequence[object]) -> str:
        return " & ".join(str(cell).translate(str.maketrans(_LATEX)) for cell in cells) + r" \\"

    alignment = "".join("r" if _is_numeric(table[column]) else "l" for column in table)
    top = [f"\\begin{{tabular}}{{{alignment}}}", r"\toprule", line(list(table.columns)), r"\midrule"]
    return "\n".join([*top, *map(line, _as_text(table)), r"\bottomrule", "\\end{tabular}\n"])


def _as_text(table: pd.DataFrame) -> list[tuple[str, ...]]:
    """Row by row; a column's numbers all get two decimals, or none if they are whole."""

    def texts(column: pd.Series) -> list[str]:
        form = "{}"
        if _is_numeric(column):
            form = "{:z,.0f}" if (column.dropna() % 1 == 0).all() else "{:z,.2f}"
        return ["" if pd.isna(value) else form.format(value) for value in column.tolist()]

    return list(zip(*(texts(column) for _, column in table.items()), strict=True))


def _is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"
