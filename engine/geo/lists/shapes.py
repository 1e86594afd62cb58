"""Turns a map format's geometry into a latitude and a longitude column."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pyproj import Transformer
from pyproj.exceptions import ProjError

from ...errors import UserError
from .grid import Table
from .vocabulary import GEOMETRY_LAT, GEOMETRY_LON

Vertices = Sequence[tuple[float, float]]  # x, y


def with_geometry(table: Table, shapes: Sequence[Vertices], crs: str | None = None) -> Table:
    """Adds each shape's point, or the middle of its bounds, in WGS84 degrees."""
    x, y = np.array([_middle(shape) for shape in shapes], dtype=float).T
    if np.isnan(x).all():
        return table
    notes = list(table.notes)
    if crs:
        try:
            transformer = Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
        except ProjError as error:
            raise UserError("The coordinate system is unknown. Export the file as WGS84.") from error
        x, y = np.array(transformer.transform(x.tolist(), y.tolist()))
        if transformer.source_crs and transformer.source_crs.is_projected:
            notes.append(f"Reprojected from {transformer.source_crs.name}.")
    if extended := sum(len(set(shape)) > 1 for shape in shapes):
        notes.append(f"Lines and areas are placed at the middle of their bounds ({extended:,} of the rows).")
    columns = {
        name: [repr(angle) if math.isfinite(angle) else "" for angle in angles.tolist()]
        for name, angles in ((GEOMETRY_LAT, y), (GEOMETRY_LON, x))
    }
    return replace(table, cells=table.cells.assign(**columns), notes=tuple(notes))


def _middle(shape: Vertices) -> tuple[float, float]:
    if not shape:
        return math.nan, math.nan
    xs, ys = zip(*shape, strict=True)
    return (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2
