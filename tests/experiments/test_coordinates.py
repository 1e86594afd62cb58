import numpy as np
import pytest
from scipy.stats import bootstrap

from engine.errors import UserError
from engine.experiments.coordinates import Coordinates, CoordinatesSpec
from engine.experiments.naming import city_labels
from engine.experiments.statistics import bootstrap_interval
from engine.geo.answers import read_answer
from engine.geo.builtin import builtin_list
from engine.geo.cities import CityList
from engine.geo.distance import distance_km
from engine.models.prompts import base_text
from tests.support import answered, city_list

ALBANY = ("Albany", 42.65, -73.76, "New York", "United States", "US")
ALBANY_GA = ("Albany", 31.58, -84.16, "Georgia", "United States", "US")
LYON = ("Lyon", 45.75, 4.85, "Rhône-Alpes", "France", "FR")


def prompts(cities, preset=None, **settings):
    return [q.prompt for q in Coordinates().questions(CoordinatesSpec.build(settings, preset), cities)]


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("1", "The geo-coordinates of Lyon are"),
        ("2", "The latitude and longitude of Lyon are"),
        ("{x} GPS of {city}: ", "{x} GPS of Lyon:"),
    ],
)
def test_templates(template, expected):
    assert base_text(prompts(city_list(LYON), template=template, shots=0, naming="name")[0]) == expected


@pytest.mark.parametrize(
    ("rows", "naming", "expected"),
    [
        ([ALBANY], "full", ["Albany, New York, United States"]),
        ([ALBANY, ALBANY_GA], "auto", ["Albany, New York", "Albany, Georgia"]),
        ([ALBANY, LYON], "auto", ["Albany, United States", "Lyon, France"]),
        (
            [ALBANY, ALBANY_GA, LYON],
            "auto",
            ["Albany, New York, United States", "Albany, Georgia, United States", "Lyon, France"],
        ),
        ([("Nan", 18.8, 100.8)], "full", ["Nan"]),
        ([("Valencia", 39.5, -0.4, "", "", "ES")], "auto", ["Valencia, Spain"]),
        (
            [("Córdoba", 37.9, -4.8, "Córdoba", "", "ES"), ("Santander", 43.5, -3.8, "39", "", "ES")],
            "auto",
            ["Córdoba, Spain", "Santander, Spain"],
        ),
    ],
)
def test_naming(rows, naming, expected):
    assert city_labels(city_list(*rows).table, naming) == expected


@pytest.mark.parametrize("preset", [None, "paper"])
def test_no_example_is_the_city_asked_or_beside_it(preset):
    world = builtin_list("world")
    for city, prompt in zip(world.table.itertuples(), prompts(world, preset, naming="name"), strict=True):
        assert len(set(prompt.examples)) == 3
        for example, answer in prompt.examples:
            assert example.subject != city.name
            assert distance_km(city.lat, city.lon, *read_answer(answer)[:2]) > 155


def test_default_examples_show_both_signs_and_are_shared_and_seeded():
    cities = builtin_list("us")
    asked = prompts(cities)
    for prompt in asked:
        signs = np.sign([read_answer(answer)[:2] for _, answer in prompt.examples])
        assert (signs.min(axis=0) < 0).all() and (signs.max(axis=0) >= 0).all()
    assert len({prompt.examples for prompt in asked}) == 3
    assert asked == prompts(cities) != prompts(cities, seed=1)


def test_the_paper_preset():
    spec = CoordinatesSpec.build({}, "paper")
    beams, stop = Coordinates().decoding(spec)
    assert (beams.width, beams.max_tokens, stop) == (5, 60, None)
    asked = prompts(builtin_list("us"), "paper")
    assert len({prompt.examples for prompt in asked}) == 93
    assert asked[0].lead == "The geo-coordinates of New York are"


@pytest.mark.parametrize("settings", [{"beams": 0}, {"template": "Where?"}, {"colour": 1}, {"naming": "x"}])
def test_a_bad_setting_is_named(settings):
    with pytest.raises(UserError, match=next(iter(settings))):
        CoordinatesSpec.build(settings)


def test_scores_against_known_distances():
    # On WGS84 a degree along the equator is 111.319 km.
    cities = city_list(("A", 0, 0), ("B", 0, 179), ("C", 0, 10), ("D", 0, 20), ("Not asked yet", 1, 1))
    scores = answered(cities, [" 0 and 1.", " 0.0 and -179.0.", " 0° N, 2° W", " unknown."]).scores
    summary = scores.summary
    assert (summary["n"], summary["answer_rate"], summary["within_161_km"]) == (4, 0.75, 0.25)
    assert summary["median_km"] == pytest.approx(2 * 111.319, abs=0.01)
    assert summary["mean_km"] == pytest.approx(5 * 111.319, abs=0.01)
    assert scores.table["no_answer"].tolist() == ["", "", "", "no coordinates"]


def test_the_baseline_is_the_distance_from_the_countrys_centre():
    table = answered(city_list(("Windhoek", -22.56, 17.08, "", "Namibia", "NA")), ["?"]).scores.table
    assert table["continent"][0] == "Africa"
    assert 0 < table["baseline_km"][0] < 250


@pytest.mark.parametrize("texts", [[], ["?"]])
def test_a_run_without_answers_scores_as_none(texts):
    scores = answered(city_list(LYON), texts).scores
    assert scores.summary["median_km"] is None
    assert scores.describe()["Median error"] == "none"


def test_a_users_column_is_not_overwritten_by_a_score():
    cities = CityList("own", city_list(LYON).table.assign(answer="mine"))
    assert answered(cities, ["1, 2"]).scores.table["answer (list)"][0] == "mine"


@pytest.mark.parametrize("statistic", [np.median, np.mean])
def test_intervals_agree_with_scipy(statistic):
    errors = np.random.default_rng(1).lognormal(5, 1, 400)
    expected = bootstrap([errors], statistic, method="percentile", rng=2).confidence_interval
    assert bootstrap_interval(statistic, errors) == pytest.approx(list(expected), rel=0.03)
