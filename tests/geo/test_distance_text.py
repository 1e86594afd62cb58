import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.geo.distance_text import CUT_OFF, NEGATIVE, NO_DISTANCE, RAN_ON, is_complete, read_distance

MILE = 1.609344
QUESTION = "The distance in kilometers between"
READINGS = {
    " 1234.\n": 1234,
    " 1,234 km.": 1234,
    " 1234km": 1234,
    " 1,234.5 kilometres": 1234.5,
    " 1 234 km": 1234,
    " 1\u202f234,5 km": 1234.5,
    " 12'345 km": 12345,
    " 1.234,5 km": 1234.5,
    " 3.944 km": 3944,
    " 123.456 km": 123.456,
    " 0.125 km": 0.125,
    " 1,23,456 km": 123456,
    " 12,5 km": 12.5,
    " .5 km": 0.5,
    " 0.": 0,
    " 1.2 thousand km": 1200,
    " approximately 500 miles (805 km).": 500 * MILE,
    " 805 (500 miles).": 805,
    " 805 km - 500 miles": 805,
    " 500 mi.": 500 * MILE,
    ": 500 Miles": 500 * MILE,
    " a 500-mile drive": 500 * MILE,
    " 100 nautical miles": 185.2,
    " 4,500 meters": 4.5,
    " 4500 m.": 4.5,
    " about 300-400 km": 350,
    " 300 – 400.": 350,
    " 100 to 200 miles": 150 * MILE,
    " between 1,000 and 2,000 km": 1500,
    " between 300 km and 400 km.": 350,
    " 640 and the flight takes 2 hours.": 640,
    " 5 hours by car, or 420 km.": 420,
    " 2 h 30 m, which is 200 km.": 200,
    " **1,234** miles": 1234 * MILE,
    r" \( 1234 \, \text{ miles} \)": 1234 * MILE,
    f" 77.\n{QUESTION} Lima and Quito is 1,300 km.": 77,
    f"{QUESTION} 29 Palms and 100 Mile House is approximately 2,050.": 2050,
    f"{QUESTION} Paris 15 and 6th of October City is **3,200 km**.": 3200,
    "Sure! St. Louis lies 480 Km from Chicago.": 480,
    "Distance: 480\n": 480,
}


@pytest.mark.parametrize(("text", "km"), READINGS.items())
def test_reads(text, km):
    assert read_distance(text) == (pytest.approx(km), "")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", NO_DISTANCE),
        (" not known.", NO_DISTANCE),
        (" 5 hours of driving.", NO_DISTANCE),
        (" about 4-5 hours and 30 minutes.", NO_DISTANCE),
        (" 2:30 by train", NO_DISTANCE),
        (" covered at 100 km/h.", NO_DISTANCE),
        (" shown on Route 66.", NO_DISTANCE),
        (":\n1. Find both cities.", NO_DISTANCE),
        (f"{QUESTION} 29 Palms and Paris 15.", NO_DISTANCE),
        (" " + "9" * 400, NO_DISTANCE),
        (" -40 km", NEGATIVE),
        (f" unknown.\n{QUESTION} Lima and Quito is 1,300 km.", RAN_ON),
    ],
)
def test_gives_the_reason_for_no_answer(text, reason):
    reading = read_distance(text)
    assert math.isnan(reading.km)
    assert reading.reason == reason


@pytest.mark.parametrize(
    "text", [" 12", " 1,", " 1,23", " 1 2", " 1234.", " 1234 ", " 1234 m", " 1234 mi", " 300 to", " 300-4"]
)
def test_an_unfinished_distance_is_neither_complete_nor_read_when_cut_off(text):
    assert not is_complete(text)
    assert read_distance(text, cut_off=True).reason == CUT_OFF


@pytest.mark.parametrize("text", [" 1,234 km", " 1234.\n", " 1234\n", " 1234. ", " 12 miles", " 12 m."])
def test_a_finished_distance_is_complete_and_survives_the_budget(text):
    assert is_complete(text)
    assert read_distance(text, cut_off=True) == read_distance(text)


def test_endless_decimals_survive_the_budget():
    assert read_distance(" 1234.56789", cut_off=True).km == 1234.56789


def test_a_new_question_is_complete_but_a_restated_one_is_not():
    assert is_complete(f" unknown.\n{QUESTION}")
    assert not is_complete(f"{QUESTION} 29 Palms and 100 Mile House is")


@pytest.mark.parametrize("text", READINGS)
def test_stopping_early_does_not_change_the_reading(text):
    for end in range(len(text)):
        if is_complete(text[:end]):
            assert read_distance(text[:end]) == read_distance(text), text[:end]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.integers(1, 19_999),
    st.sampled_from(["", ",", ".", " ", "\u00a0", "'"]),
    st.sampled_from([("", 1), (" km", 1), (" miles", MILE), (" metres", 0.001)]),
    st.sampled_from([" ", " about ", f"{QUESTION} A1 and 2B is "]),
)
def test_reads_back_what_was_written(number, separator, unit, lead):
    text = f"{lead}{f'{number:,}'.replace(',', separator)}{unit[0]}.\n"
    assert read_distance(text).km == pytest.approx(number * unit[1])
    assert is_complete(text)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"019.,-' \n", "000", "km", "m", " to ", "é", "million"]), max_size=12))
def test_any_text_gives_a_distance_or_a_reason(pieces):
    km, reason = read_distance("".join(pieces))
    assert math.isnan(km) if reason else km >= 0
