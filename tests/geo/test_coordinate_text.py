import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.geo.coordinate_text import Angle, read_angle, read_point


@pytest.mark.parametrize(
    ("cell", "degrees", "axis"),
    [
        ("48.85", 48.85, None),
        ("  +7 ", 7, None),
        ("−33.9", -33.9, None),
        ("–33.9°", -33.9, None),
        ("-33,9", -33.9, None),
        ("48,857", 48.857, None),
        ("-.5", -0.5, None),
        ("1e-05", 0.00001, None),
        ("33.9 S", -33.9, "lat"),
        ("33.9s", -33.9, "lat"),
        ("S 33.9", -33.9, "lat"),
        ("W58.5", -58.5, "lon"),
        ("-58.5° W", -58.5, "lon"),
        ("58.5 degrees west", -58.5, "lon"),
        ("33.9\u00a0°\u00a0(S)", -33.9, "lat"),
        ("12°30′36″N", 12.51, "lat"),
        ("12º 30’ 36” South", -12.51, "lat"),
        ("12°30'36''E", 12.51, "lon"),
        ("12d30m36s", 12.51, None),
        ("12d30m36sS", -12.51, "lat"),
        ("12 deg 30 min 36 sec W", -12.51, "lon"),
        ("12 30 36 N", 12.51, "lat"),
        ("12:30:36W", -12.51, "lon"),
        ("N 12 30.6", 12.51, "lat"),
        ("12°30,6'", 12.51, None),
        ("12°30 N", 12.5, "lat"),
        ("-0° 30'", -0.5, None),
        ("12°59'60\"", 13, None),
    ],
)
def test_reads_a_cell(cell, degrees, axis):
    assert read_angle(cell) == (pytest.approx(degrees), axis)


@pytest.mark.parametrize(
    "cell",
    ["", "N", "nan", "inf", "1e+999", "Paris", "12 km", "12:30", "1,234,567", "1.2.3", "12°75'", "N 12 S"],
)
def test_refuses_a_cell_that_is_no_angle(cell):
    assert read_angle(cell) is None


@pytest.mark.parametrize(
    ("cell", "first", "second"),
    [
        ("48.85, 2.35", (48.85, None), (2.35, None)),
        ("48.85,2.35", (48.85, None), (2.35, None)),
        ("48,2.35", (48, None), (2.35, None)),
        ("(48.85 -2.35)", (48.85, None), (-2.35, None)),
        ("48,85; 2,35", (48.85, None), (2.35, None)),
        ("48,85, 2,35", (48.85, None), (2.35, None)),
        ("48.85 2.35 E", (48.85, None), (2.35, "lon")),
        ("2.35 W / 48.85 N", (-2.35, "lon"), (48.85, "lat")),
        ("N48.85E2.35", (48.85, "lat"), (2.35, "lon")),
        ("12°30′N45°15′W", (12.5, "lat"), (-45.25, "lon")),
        ("12°30' 45°15'", (12.5, None), (45.25, None)),
        ("12 30 S 45 15 E", (-12.5, "lat"), (45.25, "lon")),
    ],
)
def test_reads_a_point_in_the_order_written(cell, first, second):
    assert read_point(cell) == (Angle(*first), Angle(*second))


@pytest.mark.parametrize("cell", ["", "48.85", "48,85", "12°30'", "10-20", "1.2.3", "1, 2, 3", "Paris, 2.35"])
def test_refuses_a_cell_that_is_no_point(cell):
    assert read_point(cell) is None


@settings(derandomize=True, deadline=None)
@given(
    arcseconds=st.integers(0, 180 * 3600),
    marks=st.sampled_from(["°'\"", "°′″", "º’”", "dms"]),
    space=st.sampled_from(["", " "]),
    letter=st.sampled_from("NSEW"),
)
def test_degrees_minutes_and_seconds_round_trip(arcseconds, marks, space, letter):
    parts = arcseconds // 3600, arcseconds // 60 % 60, arcseconds % 60
    cell = space.join([*(f"{part}{mark}" for part, mark in zip(parts, marks, strict=True)), letter])
    assert read_angle(cell).degrees * 3600 == pytest.approx(-arcseconds if letter in "SW" else arcseconds)
