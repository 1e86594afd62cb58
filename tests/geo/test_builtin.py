import json

import numpy as np
import pytest

from engine.errors import UserError
from engine.geo.builtin import BUILTIN, builtin_list
from engine.geo.cities import CORE_COLUMNS
from engine.geo.countries import countries
from engine.paths import STATIC


@pytest.mark.parametrize("name", BUILTIN)
def test_a_builtin_list_is_complete(name):
    table = builtin_list(name).table
    assert tuple(table.columns[:6]) == CORE_COLUMNS
    assert not table.isna().any(axis=None)
    assert table["population"].is_monotonic_decreasing
    assert table["country_code"].isin(countries().index).all()


def test_world_names_regions_as_people_do():
    world = builtin_list("world").table.drop_duplicates("name").set_index("name")
    assert world.loc[["Munich", "Shenzhen", "Giza"], "region"].tolist() == ["Bavaria", "Guangdong", "Giza"]
    assert world.loc["Windhoek", "country_code"] == "NA"


def test_us_has_montpelier_in_vermont():
    us = builtin_list("us").table.set_index("name")
    assert len(us) == 93
    assert us.loc["Montpelier", ["region", "division"]].tolist() == ["Vermont", "New England"]
    assert us.loc["Montpelier", "lat"] == pytest.approx(44.26, abs=0.02)


def test_an_unknown_list_names_the_known_ones():
    with pytest.raises(UserError, match="world, us"):
        builtin_list("mars")


def test_a_country_across_the_antimeridian_has_its_centre_there():
    assert abs(countries().loc["FJ", "lon"]) > 175
    assert countries().loc["NA", ["name", "continent"]].tolist() == ["Namibia", "Africa"]


def outlines(file):
    for feature in json.loads((STATIC / file).read_text())["features"]:
        for polygon in feature["geometry"]["coordinates"]:
            yield feature["properties"]["code"], [np.array(ring) for ring in polygon]


def encloses(ring, lat, lon):
    (x0, y0), (x1, y1) = ring[:-1].T, ring[1:].T
    crosses = (y0 > lat) != (y1 > lat)
    at = x0[crosses] + (lat - y0[crosses]) * (x1 - x0)[crosses] / (y1 - y0)[crosses]
    return (at > lon).sum() % 2


@pytest.mark.parametrize("file", ["world.json", "us-states.json"])
def test_outlines_are_closed_and_draw_no_bands(file):
    for _, rings in outlines(file):
        for ring in rings:
            assert (ring[0] == ring[-1]).all()
            assert np.abs(ring[:, 0]).max() <= 180
            assert np.abs(np.diff(ring[:, 0])).max() < 60


@pytest.mark.parametrize(
    ("lat", "lon", "codes"),
    [(-22.6, 17.1, ["NA"]), (67, -178, ["RU"]), (-80, 30, ["AQ"]), (-29.6, 28.2, ["LS"]), (66, 0, [])],
)
def test_a_point_lies_in_its_country_only(lat, lon, codes):
    found = [code for code, rings in outlines("world.json") if sum(encloses(r, lat, lon) for r in rings) % 2]
    assert found == codes
