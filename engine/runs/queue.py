"""Handing runs to the worker. The queue is the store itself: the runs whose status is active."""

import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator

from filelock import FileLock, Timeout

from .. import paths
from ..errors import UserError
from ..experiments.experiment import Experiment, Spec
from ..geo.cities import CityList
from ..mode import refuse_in_demo
from ..models.catalog import Precision, find_checkpoint
from . import library, store
from .record import Result, Run, cities_to_json, run_id

POLL_SECONDS = 0.2
WORKER_COMMAND = [sys.executable, "-P", "-m", "mentalmap.engine.runs.worker"]
_MOST_ERRORS = 3

_launched: deque[subprocess.Popen[bytes]] = deque(maxlen=_MOST_ERRORS)


def submit(
    experiment: Experiment,
    spec: Spec,
    cities: CityList,
    model: str,
    precision: Precision = "auto",
    *,
    again: bool = False,
) -> Run:
    """Queue a run. The same request finds its earlier run, and resumes it if it was left unfinished."""
    refuse_in_demo()
    if not len(cities):
        raise UserError("The city list is empty.")
    checkpoint = find_checkpoint(model)
    settings = spec.model_dump(mode="json")
    identity = run_id(
        experiment.name, settings, cities_to_json(cities), checkpoint.name, checkpoint.revision, precision
    )
    if again or not library.has_run(identity):
        run = Run(
            id=identity,
            experiment=experiment.name,
            spec=settings,
            cities=cities.name,
            model=checkpoint.name,
            revision=checkpoint.revision,
            parameters=checkpoint.parameters,
            precision=precision,
            total=len(experiment.questions(spec, cities)),
        )
        store.add(Result(run, cities, []), replaces=lambda _: again)
    return resume(identity)


def resume(run_id: str) -> Run:
    if library.read_run(run_id).status != "done":
        store.update(
            run_id, lambda run: run.status in ("cancelled", "failed"), status="queued", error="", starts=0
        )
    return poll(run_id)


def cancel(run_id: str) -> Run:
    """Stop a run, keeping its answers."""
    if library.read_run(run_id).active:
        store.update(run_id, lambda run: run.active, status="cancelled")
    return library.read_run(run_id)


def poll(run_id: str) -> Run:
    """The run as it stands. If it waits for a worker and there is none, after a crash say, start one."""
    run = library.read_run(run_id)
    if run.active:
        _ensure_worker()
    return run


def watch(run_id: str) -> Iterator[Run]:
    """The run at short intervals, ending with its first state that is not active."""
    while (run := poll(run_id)).active:
        yield run
        time.sleep(POLL_SECONDS)
    yield run


def worker_lock() -> FileLock:
    """Held by the worker while it lives; the system frees it if the worker is killed."""
    return FileLock(paths.home() / "worker.lock")


def _ensure_worker() -> None:
    if _launched and _launched[-1].poll() is None:
        return
    # A kill has a negative code, and the run counts those itself.
    if len(_launched) >= _MOST_ERRORS and all(process.returncode > 0 for process in _launched):
        _launched.clear()
        raise UserError(f"The worker cannot work. Is the disk full? See {paths.home() / 'worker.log'}.")
    try:
        with worker_lock().acquire(blocking=False):
            pass
    except Timeout:
        return
    with (paths.home() / "worker.log").open("ab") as log:
        _launched.append(
            subprocess.Popen(
                WORKER_COMMAND, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )
        )
