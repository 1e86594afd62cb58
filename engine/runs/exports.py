"""A run, or its prompts, as a file for other programs."""

import json
from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from ..experiments.experiment import Experiment, Spec
from ..geo.cities import CityList
from ..models.prompts import plain_text
from ..spreadsheet import to_csv_file
from . import archive
from .record import Result


class Export(NamedTuple):
    label: str
    mime: str
    write: Callable[[Result], bytes]


def to_geojson(table: pd.DataFrame) -> bytes:
    """A point for each row at its `lat` and `lon`, with every column as a property."""
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    features = [
        {
            "type": "Feature",
            "geometry": None
            if row["lat"] is None
            else {"type": "Point", "coordinates": [row["lon"], row["lat"]]},
            "properties": row,
        }
        for row in rows
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False).encode()


EXPORTS = {
    "csv": Export("Table (CSV)", "text/csv", lambda result: to_csv_file(result.scores.table)),
    "geojson": Export(
        "Points (GeoJSON)", "application/geo+json", lambda result: to_geojson(result.scores.table)
    ),
    "zip": Export("Whole run, to import", "application/zip", archive.to_bytes),
}


def prompt_table(experiment: Experiment, spec: Spec, cities: CityList) -> pd.DataFrame:
    """A row for each prompt, with an empty `answer` for a model elsewhere to fill in."""
    questions = experiment.questions(spec, cities)
    about = pd.DataFrame([question.about for question in questions])
    table = cities.table.loc[about.pop("city"), ["name", "region", "country", "lat", "lon"]]
    table = table.reset_index(drop=True).join(about)
    return table.assign(prompt=[plain_text(question.prompt) for question in questions], answer="")
