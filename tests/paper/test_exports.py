import csv
import io
import json

import pandas as pd
import pyogrio
import pytest

from engine.paper.exhibit import to_latex
from engine.paper.exports import EXPORTS
from tests.support import AWKWARD_NAMES, awkward_runs


@pytest.fixture(params=range(3), ids=["coordinates", "nearfar", "locate"])
def result(request):
    return awkward_runs()[request.param]


def name_in(row):
    return row.get("prompt_city") or row["name"]


def test_csv_keeps_names_and_defuses_formulas(result):
    rows = list(csv.DictReader(io.StringIO(EXPORTS["csv"].write(result).decode("utf-8-sig"))))
    assert {name_in(row).removeprefix("'") for row in rows} == set(AWKWARD_NAMES)
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row.values())


def test_geojson_is_read_by_gdal(result):
    data = EXPORTS["geojson"].write(result)
    features = json.loads(data, parse_constant=pytest.fail)["features"]
    assert {name_in(feature["properties"]) for feature in features} == set(AWKWARD_NAMES)
    info = pyogrio.read_info(data, force_total_bounds=True)
    table = result.scores.table
    assert info["features"] == len(table)
    assert info["total_bounds"] == (
        table["lon"].min(),
        table["lat"].min(),
        table["lon"].max(),
        table["lat"].max(),
    )


def test_latex_escapes_text_and_aligns_numbers():
    table = pd.DataFrame({"Run (%)": ["a_b & {c} \\"], "km": [1234.0], "none": [float("nan")]})
    assert to_latex(table).splitlines()[:5] == [
        r"\begin{tabular}{lrr}",
        r"\toprule",
        r"Run (\%) & km & none \\",
        r"\midrule",
        r"a\_b \& \{c\} \textbackslash{} & 1,234 &  \\",
    ]
