"""How fast city lists are read and resolved. Run: python -m benchmarks.cities"""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine import paths
from engine.errors import UserError
from engine.geo.distance import distance_km
from engine.geo.gazetteer import gazetteer, open_gazetteer
from engine.geo.lists.draft import draft_from_file, draft_from_text
from engine.geo.lists.rows import Status


@contextmanager
def timed(what: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{what:<58}{time.perf_counter() - wall:6.2f} s  ({time.process_time() - cpu:.2f} s of CPU)")


def speed() -> None:
    with tempfile.TemporaryDirectory() as folder, timed("Build the gazetteer (once)"):
        open_gazetteer(Path(folder))
    towns = gazetteer().towns("all").table.sample(100_000, random_state=0)
    with timed("Open it warm"):
        open_gazetteer(paths.cache())
    names = towns["name"].tolist()
    with timed("Look up 100,000 names at once"):
        gazetteer().lookup(names)
    with timed("Find 10,000 names one by one"):
        for name in names[:10_000]:
            gazetteer().find(name)

    listed = towns.drop(columns="country_code")
    files = {
        "CSV": listed.to_csv(index=False).encode(),
        "Windows-1252, decimal commas": listed.to_csv(index=False, sep=";", decimal=",").encode(
            "cp1252", "replace"
        ),
        "JSON": listed.to_json(orient="records").encode(),
    }
    for kind, data in files.items():
        with timed(f"Read 100,000 rows: {kind}"):
            draft_from_file(data, "list").finish()
    with timed("Resolve 10,000 bare names"):
        draft_from_text("\n".join(names[:10_000]))
    with timed("Resolve 10,000 names, all misspelt"):
        draft_from_text("\n".join(f"{name}qx" for name in names[:10_000]))
    with timed("Refuse 2,000,000 rows"), suppress(UserError):
        draft_from_file(b"name,lat,lon\n" + b"Oslo,59.9,10.7\n" * 2_000_000, "list")


def accuracy() -> None:
    """Towns are drawn from the gazetteer itself, so this measures the choice between namesakes only."""
    print(f"\n{'Towns, by name':<44}{'rows':>6}{'matched':>9}{'of them right':>15}{'guesses right':>15}")
    for title, countries, population, columns in [
        ("World, over 100,000 people", [], 100_000, ["name"]),
        ("World, over 5,000 people", [], 5_000, ["name"]),
        ("World, over 5,000 people, with country", [], 5_000, ["name", "country"]),
        ("US, over 5,000 people", ["US"], 5_000, ["name"]),
        ("US, over 5,000 people, with state", ["US"], 5_000, ["name", "region"]),
    ]:
        towns = gazetteer().towns(title, country_codes=countries, min_population=population).table
        truth = towns.sample(2_000, random_state=0, ignore_index=True)
        rows = draft_from_text(truth[columns].to_csv(index=False)).rows
        is_right = distance_km(rows["lat"], rows["lon"], truth["lat"], truth["lon"]) < 25
        matched, guessed = rows["status"] == Status.MATCHED, rows["status"] == Status.GUESSED
        shares = f"{matched.mean():9.1%}{is_right[matched].mean():15.1%}{is_right[guessed].mean():15.1%}"
        print(f"{title:<44}{len(rows):6,}{shares}")


if __name__ == "__main__":
    speed()
    accuracy()
