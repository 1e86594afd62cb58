import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.geo import mentions
from engine.geo.mentions import find_mention, is_complete, resolve, towns_named


def read(text, **options):
    place = resolve(find_mention(text), **options)
    return place if isinstance(place, str) else place.label


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" Paris.", "Paris, Île-de-France, France"),
        (" Paris, Texas.", "Paris, Texas, United States"),
        (" Portland, Ore.", "Portland, Oregon, United States"),
        (" Portland, ME.", "Portland, Maine, United States"),
        ("\nSt. Louis, Missouri.\n\nReno", "St. Louis, Missouri, United States"),
        (" the city of Troy, New York, and", "Troy, New York, United States"),
        (" Dallas, Houston and Austin.", "Dallas, Texas, United States"),
        (" Boston on Monday", "Boston, Massachusetts, United States"),
        (" Newcastle upon Tyne.", "Newcastle upon Tyne, England, United Kingdom"),
        (" Rio de Janeiro, Brazil.", "Rio de Janeiro, Brazil"),
        (" São Paulo is", "São Paulo, Brazil"),
        (" The Hague.", "The Hague, South Holland, Netherlands"),
        (" Chicago's airport", "Chicago, Illinois, United States"),
        (" Texas.", "Texas, United States (region)"),
        (" New York.", "New York City, New York, United States"),
        (" Augusta, Maine on the coast", "Augusta, Maine, United States"),
        (" Montgomery.", "Montgomery, Alabama, United States"),
        (" Oklahoma.", "Oklahoma, United States (region)"),
        (" Montana.", "Montana, United States (region)"),
        (" Washington.", "Washington, District of Columbia, United States"),
        (" Brasília, Brazil.", "Brasília, Federal District, Brazil"),
        (" Lee's Summit, Missouri.", "Lee's Summit, Missouri, United States"),
        (" 東京", "Tokyo, Japan"),
        (" Asia.", mentions.UNKNOWN),
        (" perfect.", mentions.NO_PLACE),
        (" 5,000 feet", mentions.NO_PLACE),
        (" Lake Qwertyuiop.", mentions.UNKNOWN),
        (" Chicago, Portugal.", mentions.WRONG_AREA),
    ],
)
def test_reading_a_place(text, expected):
    assert read(text) == expected


def test_a_name_that_the_budget_may_have_cut_is_not_guessed():
    assert read(" Santa Fe, New Mex", cut_off=True) == read(" San", cut_off=True) == mentions.CUT_OFF
    assert read(" Santa Fe, New Mexico", cut_off=True) == "Santa Fe, New Mexico, United States"


@pytest.mark.parametrize(
    ("text", "complete"),
    [
        (" Reno.", True),
        (" Reno\n", True),
        (" Reno,", False),
        (" St.", False),
        (" Washington, D.", False),
        ("\n", False),
    ],
)
def test_the_stop_rule(text, complete):
    assert is_complete(text) is complete


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [" Reno", " St.", " Louis", ",", ".", " Nevada", " the", " of", "\n", " D.C.", "é", " 5"]
        ),
        max_size=8,
    )
)
def test_stopping_early_changes_no_mention(pieces):
    prefixes = ["".join(pieces[:length]) for length in range(len(pieces) + 1)]
    stopped, whole = (
        find_mention(text) for text in (next(filter(is_complete, prefixes), prefixes[-1]), prefixes[-1])
    )
    assert (stopped and stopped[:2]) == (whole and whole[:2])


def test_namesakes_are_told_apart_by_area():
    assert len(towns_named("Springfield")) > 10
    assert {town.region for town in towns_named("springfield, IL, USA")} == {"Illinois"}
