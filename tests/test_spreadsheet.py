import csv
import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.spreadsheet import to_csv, unguard


def cells(table):
    return list(csv.reader(io.StringIO(to_csv(table), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "@@=x", "+A1", "-2+3", " =1", "\t=1", "\r=1", "-33.9, 151.2"])
def test_a_formula_is_defused_in_cells_and_headers(text):
    assert cells(pd.DataFrame({text: [text]})) == [[f"'{text}"]] * 2


def test_numbers_and_ordinary_text_are_left_alone():
    table = pd.DataFrame({"a": [-1.5, None], "b": ["-33.87", "'s-Hertogenbosch"], "c": ["x =1", None]})
    assert cells(table)[1:] == [["-1.5", "-33.87", "x =1"], ["", "'s-Hertogenbosch", ""]]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text("'=+-@ \t\r\n\",a1.", max_size=6), min_size=1, max_size=4))
def test_what_is_written_is_read_back(texts):
    header, *rows = cells(pd.DataFrame({"row": 0, "text": texts}))
    assert unguard(pd.DataFrame(rows, columns=header))["text"].tolist() == texts
