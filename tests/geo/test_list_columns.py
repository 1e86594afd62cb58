import pytest

from engine.errors import UserError
from engine.geo.lists.choices import Columns
from engine.geo.lists.draft import draft_from_text


def read(text, **columns):
    return draft_from_text(text, columns=Columns(**columns))


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        (
            "codigo_ibge,nome,latitude,longitude,capital,codigo_uf\n2611606,Recife,-8.05,-34.88,1,26",
            ("nome", "", "", "latitude", "longitude"),
        ),
        (
            "nom_region;nom_departement;code_commune;nom_commune;coordonnees_gps\n"
            "Bretagne;Finistère;29019;Brest;48.39, -4.49\nBretagne;Morbihan;56260;Vannes;47.66, -2.76",
            ("nom_commune", "nom_region", "", "coordonnees_gps", "coordonnees_gps"),
        ),
        (
            "Land;Stadt;Fläche;Dichte\nBayern;München;31,7;47,9\nSachsen;Dresden;32,8;16,9",
            ("Stadt", "Land", "", "", ""),
        ),
        ("Stad;Land\nGent;België\nLyon;Frankrijk", ("Stad", "", "Land", "", "")),
        (
            "CountryName,CapitalName,CapitalLatitude,CapitalLongitude,CountryCode\nPeru,Lima,-12.05,-77.05,PE",
            ("CapitalName", "", "CountryName", "CapitalLatitude", "CapitalLongitude"),
        ),
        (
            "id,state_id,state_name,county_name,city,lng,lat\n1,TX,Texas,Travis,Austin,-97.7,30.3",
            ("city", "state_name", "", "lat", "lng"),
        ),
        (
            "7\tCA\tFresno\t12.5\t-119.8\t36.7\n8\tIN\tGary\t13.5\t-87.3\t41.6\n9\tGA\tMacon\t3.5\t-83.6\t32.8",
            ("column 3", "column 2", "", "column 6", "column 5"),
        ),
        ("country,lat,lon\nChad,15.4,18.7\nPeru,-9.2,-75.0", ("country", "", "", "lat", "lon")),
        ("City,2010,2020\nOslo,586860,693494", ("City", "", "", "", "")),
        ('name,answer\nOslo,"59.9, 10.7"\nRome,"41.9, 12.5"', ("name", "", "", "", "")),
        ("name,x,y\nOslo,597868.4,6642681.5\nBergen,297230.2,6700510.1", ("name", "", "", "", "")),
    ],
)
def test_roles(text, roles):
    draft = read(text)
    columns = draft.columns
    assert (columns.name, columns.region, columns.country, columns.lat, columns.lon) == roles
    assert not draft.questions


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("name,x,y\nMadrid,-3.7,40.4", None),
        ("name,x,y\nMadrid,40.4,-3.7", "swapped"),
        ("name,lat,lon\nMadrid,-3.7,40.4", "swapped"),
        ("name,lat,lon\nMadrid,40.4,3.7", "sign"),
        ("name,lat,lon\nMadrid,40°24′N,3°42′O", "sign"),
        ("name,lat,lon\nMadrid,3.7 W,40.4 N", "swapped"),
        ('name,where\nMadrid,"-3.7, 40.4"', "longitude first"),
        ("name,geom\nMadrid,POINT(-3.7 40.4)", None),
        ("name,lat,ns,lon,ew\nMadrid,40.4,N,3.7,W", None),
        (
            '"LatD", "LatM", "LatS", "NS", "LonD", "LonM", "LonS", "EW", "City"\n'
            '40, 24, 0, "N", 3, 42, 0, "W", "Madrid"',
            None,
        ),
    ],
)
def test_axes_are_checked_and_never_changed_silently(text, note):
    cities = read(text).finish()
    assert cities.table.loc[0, ["lat", "lon"]].tolist() == pytest.approx([40.4, -3.7])
    assert note in cities.notes[0] if note else not cities.notes


def test_labelled_axes_stand_when_the_names_are_unknown():
    cities = read("name,lat,lon\nqqa,0,5\nqqb,10,20\nqqc,-60,-30").finish()
    assert cities.table["lat"].tolist() == [0, 10, -60]


def test_axes_that_nothing_settles_are_asked_about():
    draft = read("name,x,y\nqqa,10.5,20.5\nqqb,11.5,21.5")
    assert len(draft.rows) == 2
    with pytest.raises(UserError, match="--lat-column and --lon-column"):
        draft.finish()
    assert draft.with_columns(lat="X", lon="3").finish().table["lat"].tolist() == [10.5, 11.5]
    assert draft.with_columns(lat="x").finish().table["lon"].tolist() == [20.5, 21.5]


def test_two_columns_of_towns_are_asked_about():
    draft = read("from\tto\tkm\nOslo\tRome\t2005\nLima\tQuito\t1330")
    with pytest.raises(UserError, match="--name-column"):
        draft.finish()
    assert draft.with_columns(name="to").finish().table["name"].tolist() == ["Rome", "Quito"]


def test_the_users_choice_stands_with_a_warning():
    cities = read("name,x,y\nMadrid,-3.7,40.4", lat="x", lon="y").finish()
    assert cities.table["lat"].tolist() == [-3.7]
    assert "swapped" in cities.notes[0]


def test_a_missing_column_lists_the_others():
    with pytest.raises(UserError, match="name, x, y"):
        read("name,x,y\nMadrid,-3.7,40.4", name="town")


def test_extra_columns_are_kept():
    table = (
        read("name,lat,lon,zip,size,team\nBoston,42.4,-71.1,02108,7,NA\nReno,39.5,-119.8,89501,,b")
        .finish()
        .table
    )
    assert table[["zip", "team"]].to_numpy().tolist() == [["02108", "NA"], ["89501", "b"]]
    assert table["size"].sum() == 7
