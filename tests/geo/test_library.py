import pandas as pd
import pytest

from engine.errors import UserError
from engine.geo import library
from engine.geo.cities import CityList
from engine.geo.library import forget, keep, kept_lists, open_cities
from engine.geo.lists.choices import Columns


def some(name, count=3):
    return CityList(name, open_cities("us").table.head(count), ("a note",))


@pytest.mark.parametrize("name", ["trip", "../../up", "CON", "a/b\\c:*?", "東京", "x" * 400])
def test_a_list_is_kept_under_any_name(name, home):
    keep(some(name))
    assert kept_lists() == {name: 3}
    assert [file.parent.name for file in home.parent.rglob("*.parquet")] == ["city-lists"]
    pd.testing.assert_frame_equal(open_cities(name).table, some(name).table)
    assert open_cities(name).notes == ("a note",)
    forget(name)
    with pytest.raises(UserError, match="neither a file nor a city list"):
        open_cities(name)


def test_a_list_is_replaced_only_on_request():
    keep(some("trip"))
    for name in ("trip", "world", " "):
        with pytest.raises(UserError):
            keep(some(name, 5))
    keep(some("trip", 5), replace=True)
    assert kept_lists() == {"trip": 5}


def test_a_damaged_list_leaves_the_others_usable(home):
    keep(some("bad"))
    next(home.rglob("*.parquet")).write_bytes(b"junk")
    keep(some("good"))
    assert kept_lists() == {"good": 3}
    with pytest.raises(UserError, match="damaged"):
        open_cities("bad")


def test_a_newer_format_is_refused(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(library, "FORMAT", library.FORMAT + 1)
        keep(some("trip"))
    with pytest.raises(UserError, match="newer"):
        open_cities("trip")


def test_a_file_opens_with_its_options(tmp_path):
    path = tmp_path / "visits.csv"
    path.write_text("city,next\nOslo,Springfield\nRome,Qqqzzz\n")
    assert open_cities(str(path)).name == "visits"
    cities = open_cities(str(path), Columns(name="next"), accept_guesses=True, skip_unresolved=True)
    assert cities.table["name"].tolist() == ["Springfield"]
