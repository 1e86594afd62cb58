"""Small stand-ins and helpers that several test folders use."""

import subprocess
import sys
import time

import pandas as pd
import psutil

from engine.experiments.coordinates import Coordinates, CoordinatesSpec
from engine.experiments.experiment import Answer
from engine.geo.cities import CityList
from engine.models.interface import Completion
from engine.runs.record import Result, Run

SMALL_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
AWKWARD_NAMES = ["<b>x</b> {{7*7}} =1+1 *a*", "@@=1+1", "=SUM(1,2)", "a {{ b `c` ${d} $& {tip} \\"]


def city_list(*rows, name="test"):
    """From (name, lat, lon) or (name, lat, lon, region, country, code)."""
    padded = [(*row, "", "", "")[:6] for row in rows]
    table = pd.DataFrame(padded, columns=["name", "lat", "lon", "region", "country", "country_code"])
    return CityList(name, table[["name", "region", "country", "lat", "lon", "country_code"]])


def answered(cities, texts, run_id="0123456789ab", **record):
    """A coordinates run whose answers are written by the test."""
    answers = [Answer({"city": row}, f"prompt {row}", (Completion(text),)) for row, text in enumerate(texts)]
    defaults = {"status": "done" if len(texts) == len(cities) else "cancelled", "model": "test/model"}
    run = Run(
        id=run_id,
        experiment=Coordinates.name,
        spec=CoordinatesSpec().model_dump(),
        cities=cities.name,
        total=len(cities),
        done=len(texts),
        **defaults | record,
    )
    return Result(run, cities, answers)


def mentalmap(*arguments, **options):
    command = [
        sys.executable,
        "-P",
        "-c",
        "from mentalmap.engine.cli import main; main()",
        *map(str, arguments),
    ]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


def workers(home):
    """The worker processes that serve this test's home, and no others."""
    found = []
    for process in psutil.process_iter(["cmdline"]):
        if "mentalmap.engine.runs.worker" in (process.info["cmdline"] or []):
            try:
                if process.environ().get("MENTALMAP_HOME") == str(home):
                    found.append(process)
            except psutil.Error:
                continue
    return found


def end_workers(home):
    running = workers(home)
    for process in running:
        process.kill()
    psutil.wait_procs(running, timeout=5)
