"""The files that a run can be saved as."""

from collections.abc import Callable
from typing import NamedTuple

from ..geo.geojson import to_geojson
from ..runs import archive
from ..runs.record import Result
from ..spreadsheet import to_csv_file


class Export(NamedTuple):
    label: str
    mime: str
    write: Callable[[Result], bytes]


def _report(result: Result) -> bytes:
    from .report import run_report  # brings in plotly and folium

    return run_report(result).encode()


EXPORTS = {
    "csv": Export("Table (CSV)", "text/csv", lambda result: to_csv_file(result.scores.table)),
    "geojson": Export(
        "Points (GeoJSON)", "application/geo+json", lambda result: to_geojson(result.scores.table)
    ),
    "html": Export("Report with maps (HTML)", "text/html", _report),
    "zip": Export("Whole run, to import", "application/zip", archive.to_bytes),
}
