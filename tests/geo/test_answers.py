import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.geo import answers
from engine.geo.answers import is_complete, read_answer

# Each of these places Lima at 12.25° S, 77.5° W.
FORMS = [
    " -12.25 and -77.5.",
    "-12.25, -77.5",
    ": −12.25 −77.5",
    " -12,25 and -77,5",
    " 12.25° S, 77.5° W",
    " -12.25° S, -77.5° W",
    " 77.5°W 12.25°S",
    " S 12.25, W 77.5",
    " S 12° 15' W 77° 30'",
    " 12°15′S 77°30′W",
    ": 12° 15' 0\" South, 77° 30' 0\" West and its original name is Lima.",
    " 12 15 00 S 77 30 00 W",
    " 12 degrees, 15 minutes south and 77 degrees, 30 minutes west",
    " 12.25 degrees south of the equator and 77.5 degrees west of Greenwich",
    " 12.25° south latitude and 77.5° west longitude",
    ": latitude -12.25, longitude -77.5.",
    ":\n\nLongitude:\n\n-77.5\n\nLatitude:\n\n-12.25",
    ": Lat. -12.25 and Long. -77.5",
    ": lng=-77.5&lat=-12.25",
    " (longitude, latitude): -77.5, -12.25",
    ":\nLatitude / Longitude : 12° 15' 0\" S / 77° 30' 0\" W",
    ":\nLatitude: 12° 15' 0\" S (12.25°)\nLongitude: 77° 30' 0\" W (77.5°)",
    ":\nLatitude: 12.25 S\nLongitude: 77.5 S",
    " -12.25 (12° 15' S), -77.5 (77° 30' W)",
    " -77.5 (longitude) and -12.25 (latitude)",
    " -12.25 latitude -77.5 longitude",
    ": -12.25° of latitude, -77.5° of longitude",
    " -12.25, -77.5 (Latitude) and -12.25",
    " .\nLima is located at the longitude of -77.5 and latitude of -12.25.",
    " . The latitude of Lima is -12.25 degrees and the longitude of Lima is -77.5 degrees.",
    ":\nLima, founded in 1535, has 9,751,000 people and lies at -12.25, -77.5.",
    " unknown to me.\nElevation: 154 m\nLatitude: -12.25\nLongitude: -77.5",
    "The geo-coordinates of Lima are -12.25, -77.5.",
    "\n\nThe geo-coordinates of the city of Lima, Lima Province, Peru are 12.25° S, 77.5° W.",
    "Sure! The latitude and longitude of **Lima** are approximately **12.25° S**, **77.5° W**.",
    " Sure! The geo-coordinates of Lima (Peru) are roughly (-12.25, -77.5).",
    "Lima is in Peru. The coordinates of the city are:\n\n- **Latitude:** -12.25\n- **Longitude:** -77.5",
    "1. Latitude: ~12.25°S\n2. Longitude: ~77.5°W",
    "**12.25°** S, **77.5°** W",
    "| Latitude | Longitude |\n|---|---|\n| -12.25 | -77.50 |",
    "| Longitude | Latitude |\n|---|---|\n| -77.50 | -12.25 |",
    " 12.25S77.5W",
    " south latitude 12.25 and west longitude 77.5",
    " as follows: approx. -12.25, -77.5",
    "Latitude: 12.25 (South)\nLongitude: 77.5 (West)",
    r"\(12.25^\circ \text{S}\), \(77.5^{\circ}\,\text{W}\)",
    '```json\n{\n  "longitude": -77.5,\n  "latitude": "-12.25"\n}\n```',
    '{"type": "Point", "coordinates": [-77.5, -12.25]}',
    "[-12.25, -77.5]",
    " -12.25 and -77.5.\n\nThe geo-coordinates of Quito are -0.22 and -78.5.",
]


def first_complete_prefix(text):
    return next((text[:end] for end in range(len(text) + 1) if is_complete(text[:end])), None)


@pytest.mark.parametrize("text", FORMS)
def test_reads_every_form(text):
    assert read_answer(text, city="Lima") == (-12.25, -77.5, "")


@pytest.mark.parametrize("text", FORMS)
def test_stops_on_every_form_and_never_too_early(text):
    prefix = first_complete_prefix(text + ".\nIt is")
    assert read_answer(prefix, city="Lima", cut_off=True) == (-12.25, -77.5, "")


@pytest.mark.parametrize(
    "text",
    [
        "",
        " not known.",
        ":\nLatitude:\n\nLongitude:\n\nThe population is 120,000 (2010).",
        " 12,500 and 13,000.",
        " unknown. It was founded in 1535, 1821 saw it freed.",
        " unknown. The population is 8.5, 9.7 with suburbs.",
        " . It is located 10.5 and 30.25 km from the sea.",
        " . It is situated at 154 m, 505 ft above the sea.",
        " . Temperatures range between 18° and 27°.",
        " . Today: 19.25°C, 24.75°C.",
        " . The time zone is UTC-5, UTC-4 in summer, or UTC +5:30.",
        " N1 3QE and E1 6AN.",
        " in North 24 Parganas, West 12 miles from Kolkata.",
        " hard to say. Take Highway 12 West, and then Route 5 North.",
        " given on pages 12 and 14.",
    ],
)
def test_other_numbers_are_no_coordinates(text):
    lat, lon, reason = read_answer(text, city="Lima")
    assert math.isnan(lat) and math.isnan(lon)
    assert reason == answers.NO_COORDINATES


@pytest.mark.parametrize("text", [" 12/05/2019", " 10:30", " 12-14", " 1\n2\n3", " 8.5 and 9.7 million"])
def test_opening_numbers_are_not_enough(text):
    assert read_answer(text).reason


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" -12.25.", answers.ONE_COORDINATE),
        (":\nLatitude: -12.25\nElevation: 154", answers.ONE_COORDINATE),
        (" 12.25° S (12° 15' S)", answers.ONE_COORDINATE),
        (" 12.25° S, 77.5° S", answers.ONE_COORDINATE),
        (" -97.5 and 12.25", answers.OUT_OF_RANGE),
        (" 12.25 and 180.5", answers.OUT_OF_RANGE),
        (" 12° 75' S, 77° 30' W", answers.OUT_OF_RANGE),
        ("The geo-coordinates of Quito are -0.22, -78.5.", answers.ANOTHER_PLACE),
        (" unknown. The coordinates of Quito are 0.22 S, 78.5 W.", answers.ANOTHER_PLACE),
        (" unknown.\n\nThe geo-coordinates of Quito are -0.22 and -78.5.", answers.RAN_ON),
        (" -12.25.\nThe latitude and longitude of Lima Duarte are -21.8 and -43.8.", answers.RAN_ON),
    ],
)
def test_says_why_there_is_no_answer(text, reason):
    assert read_answer(text, city="Lima").reason == reason


@pytest.mark.parametrize(
    ("city", "stated"),
    [
        ("São Paulo", "Sao Paulo"),
        ("Phnum Pénh", "Phnom Penh, Cambodia"),
        ("New York", "New York City"),
        ("St. Louis", "St. Louis, Missouri"),
        ("Vinh Long", "Vinh Long"),
        ("Washington, D.C.", "Washington, D.C."),
        ("", "Lima"),
    ],
)
def test_a_restatement_may_vary_the_name(city, stated):
    assert read_answer(f"The geo-coordinates of {stated} are 10.5, 106.", city=city) == (10.5, 106, "")


def test_a_second_try_does_not_count_since_a_decoder_would_not_have_waited_for_it():
    text = " in Peru.\nThe geo-coordinates of Lima are -12.25, -77.5."
    assert read_answer(text, city="Lima").reason == answers.RAN_ON


@pytest.mark.parametrize(
    "text", [" 48.85, 2.35", " 34.8 and -97.", " 27.7° N, 85.3°", " 27° 42' N, 85° 1", " 27.7° N, 85.3° We"]
)
def test_a_number_at_the_end_of_the_budget_is_cut_off(text):
    assert read_answer(text, cut_off=True).reason == answers.CUT_OFF
    assert read_answer(text).reason == ""


@pytest.mark.parametrize("text", [" 48.85, 2.35.", " 27.7° N, 85.3° E", " 10.83333, -67.0666666"])
def test_the_end_of_the_budget_is_harmless_once_the_position_is_fixed(text):
    assert read_answer(text, cut_off=True) == read_answer(text)


@pytest.mark.parametrize(
    ("needed", "rest"),
    [
        (" 27.70 and 85.32.", "\nThe"),
        (" 27.70, 85.32,", " which"),
        (" 27.70, 85.32 and ", "so on"),
        (" 34.8 and -97.\n", "The"),
        (" 34.8 and -97.5\n", "The"),
        (" 27.7° N, 85.3° E.", " It"),
        (" (27.7, 85.3)", "."),
        ('{"lat": 27.7, "lon": 85.3}', "\n"),
        (" unknown.\nThe geo-coordinates of", " Quito are"),
        (" .\nThe geo-coordinates of", " Quito are"),
        (":\nLatitude:\nLongitude:\nThe latitude and longitude of", " Quito are"),
        ("The geo-coordinates of Lima are unknown. The geo-coordinates of", " Quito are"),
    ],
)
def test_stops_at_the_earliest_safe_moment(needed, rest):
    assert first_complete_prefix(needed + rest) == needed


PIECES = [
    *["12", "7", "30", "45.5", "-8.25", "2010", ".", ",", ", ", " ", " ", " and ", "\n", "°", "'", '"', ":"],
    *["N", " S", " E", " W", "est", " degrees", " minutes", "m", " km", "(", ")", "**", "-", " it "],
    *["Latitude: ", " longitude", " latitude", ".\nThe geo-coordinates of Quito are "],
]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(
    opening=st.sampled_from(["", " 12.5, 7", " 12.5 and 7.5", " 12° 30' N, 7°", "Latitude: 12.5 "]),
    pieces=st.lists(st.sampled_from(PIECES), max_size=12),
)
def test_stopping_never_changes_the_reading(opening, pieces):
    text = opening + "".join(pieces)
    prefix = first_complete_prefix(text) or text
    assert repr(read_answer(prefix, city="Lima")) == repr(read_answer(text, city="Lima"))


@settings(derandomize=True, deadline=None)
@given(lat=st.floats(-90, 90), lon=st.floats(-180, 180), decimals=st.integers(0, 8))
def test_any_position_round_trips(lat, lon, decimals):
    expected = (round(lat, decimals), round(lon, decimals), "")
    assert read_answer(f" {lat:.{decimals}f} and {lon:.{decimals}f}.") == expected


@settings(derandomize=True, deadline=None)
@given(text=st.text(), cut_off=st.booleans())
def test_any_text_gives_a_position_or_a_reason(text, cut_off):
    lat, lon, reason = read_answer(text, city="Lima", cut_off=cut_off)
    assert bool(reason) != (abs(lat) <= 90 and abs(lon) <= 180)


@pytest.mark.parametrize("unit", ["1", "1.", "1 ", " ", "(1", "1° ", "latitude of ", "coordinates of "])
def test_long_repetitive_text_is_no_trouble(unit):
    assert read_answer("x " + unit * 20_000).reason
