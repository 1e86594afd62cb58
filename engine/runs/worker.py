"""The one process that owns a model. It works through the queue and exits when idle."""

import gc
import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from filelock import Timeout

from .. import paths
from ..errors import UserError
from ..experiments.registry import find_experiment
from ..models.catalog import find_checkpoint
from . import library, store
from .queue import POLL_SECONDS, WORKER_COMMAND, worker_lock
from .record import Run

if TYPE_CHECKING:
    from ..models.local import LocalModel

IDLE_SECONDS = 180
MOST_STARTS = 3  # a run that kills its worker this often in a row is given up
QUICK_PROMPTS = 10  # a run this short is a user waiting at a page, and goes first

log = logging.getLogger(__name__)


class _Interrupted(Exception):
    """The run was cancelled or deleted, or must make way."""


class Worker:
    def __init__(self) -> None:
        self._model: LocalModel | None = None
        self._loaded: tuple[str, str, str] | None = None
        self._run: Run | None = None
        self._next_check = 0.0

    def serve(self, idle_seconds: float) -> None:
        idle_since = time.monotonic()
        while True:
            if run := _next_run():
                self._attempt(run)
                idle_since = time.monotonic()
            elif time.monotonic() - idle_since > idle_seconds:
                return
            else:
                time.sleep(POLL_SECONDS)

    def _attempt(self, run: Run) -> None:
        self._run = run
        # Written first, so that a worker which dies is counted. If the store cannot be written, nothing can
        # be done or recorded, and the error ends the worker.
        with suppress(store.UnknownRun):
            if not store.update(run.id, lambda now: now.active, status="loading", starts=run.starts + 1):
                return
        try:
            self._work(run)
        except (_Interrupted, store.UnknownRun):
            self._close(status="queued", starts=0)
        except UserError as error:
            self._close(status="failed", error=str(error))
        except Exception as error:
            log.exception("Run %s failed", run.id)
            details = f"Details are in {paths.home() / 'worker.log'}."
            self._close(
                status="failed", error=f"The run stopped on {type(error).__name__}: {error}. {details}"
            )

    def _work(self, run: Run) -> None:
        if run.starts >= MOST_STARTS:
            raise UserError(
                "The worker keeps being killed during this run, most likely for lack of memory. "
                "Free some or choose a smaller model, then resume."
            )
        result = store.load(run.id)
        started = time.perf_counter()
        model = self._load(run)
        provenance = model.provenance() | {"mentalmap": version("mentalmap")}
        load_seconds = run.load_seconds + time.perf_counter() - started
        self._save(status="running", provenance=provenance, load_seconds=load_seconds)

        done, started = result.run.done, time.perf_counter() - result.run.seconds
        for answers in find_experiment(run.experiment).ask(result.spec, result.cities, model, done):
            done += len(answers)
            status = "done" if done == run.total else "running"
            self._save(answers=answers, status=status, seconds=time.perf_counter() - started, starts=0)
        if done != run.total:
            raise UserError("This run was started by a version that asked other questions. Run it anew.")

    def _load(self, run: Run) -> "LocalModel":
        from ..models.local import LocalModel

        wanted = (run.model, run.revision, run.precision)
        if self._model is None or wanted != self._loaded:
            checkpoint = find_checkpoint(run.model, run.revision)
            if checkpoint.revision != run.revision:
                raise UserError(f"{run.model} has changed since this run began. Start a new run.")
            self._model = None
            gc.collect()
            with self._restarting_on_cancel(run):
                self._model, self._loaded = LocalModel.load(checkpoint, run.precision), wanted
            self._model.before_each_pass(self._check)
        return self._model

    @contextmanager
    def _restarting_on_cancel(self, run: Run) -> Iterator[None]:
        """A download has no step at which to stop, so the worker starts over instead. That frees its lock."""
        finished = threading.Event()

        def watch() -> None:
            while not finished.wait(1):
                with suppress(UserError):
                    if self._is_mine(store.read(run.id)):
                        continue
                os.execv(WORKER_COMMAND[0], WORKER_COMMAND)

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            finished.set()

    def _check(self) -> None:
        if time.monotonic() < self._next_check or self._run is None:
            return
        self._next_check = time.monotonic() + 0.5
        if not self._is_mine(store.read(self._run.id)):
            raise _Interrupted
        if not _is_quick(self._run) and (waiting := _next_run()) and _is_quick(waiting):
            raise _Interrupted

    def _is_mine(self, run: Run) -> bool:
        # Only a worker sets these, so a run that was cancelled, resumed or replaced shows another.
        return run.status in ("loading", "running")

    def _save(self, **changes: Any) -> None:
        if self._run is None or not store.update(self._run.id, self._is_mine, **changes):
            raise _Interrupted

    def _close(self, **changes: Any) -> None:
        with suppress(_Interrupted, store.UnknownRun):
            self._save(**changes)


def _is_quick(run: Run) -> bool:
    return run.total <= QUICK_PROMPTS


def _next_run() -> Run | None:
    waiting = [run for run in library.survey()[0] if run.active]
    return min(waiting, key=lambda run: (not _is_quick(run), run.created), default=None)


def main() -> None:
    idle_seconds = float(os.environ.get("MENTALMAP_IDLE_SECONDS", IDLE_SECONDS))
    with suppress(Timeout):  # another worker is serving
        while True:
            # The wait outlasts a page that takes the lock just to see whether it is free.
            with worker_lock().acquire(timeout=1):
                Worker().serve(idle_seconds)
            if not _next_run():  # one may have come while the lock was still held
                return


if __name__ == "__main__":
    main()
