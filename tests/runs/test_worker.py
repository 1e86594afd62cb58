"""The queue with a real worker process and a tiny model."""

import sys

import pytest

import engine
from engine.api import first_cities
from engine.experiments.coordinates import Coordinates, CoordinatesSpec
from engine.geo.builtin import builtin_list
from engine.runs import library, queue, store
from tests.support import answered, city_list, end_workers, wait_for, workers


def submit(model, count, **options):
    cities = first_cities(builtin_list("world"), count)
    return queue.submit(Coordinates(), CoordinatesSpec(max_tokens=12), cities, model, "float32", **options).id


def texts(result):
    return [(a.about, a.prompt, [c.text for c in a.completions]) for a in result.answers]


def test_a_cancelled_then_killed_run_ends_as_an_unbroken_one(tiny_model, home):
    run_id = submit(tiny_model, 1500)
    wait_for(lambda: queue.poll(run_id).done)
    kept = queue.cancel(run_id)
    assert kept.status == "cancelled" and 0 < kept.done < 1500

    queue.resume(run_id)
    wait_for(lambda: queue.poll(run_id).done > kept.done)
    end_workers(home)
    assert library.read_run(run_id).active
    broken = engine.finish(run_id)

    assert library.read_run(submit(tiny_model, 1500)) == broken.run  # asking again is free
    unbroken = engine.finish(submit(tiny_model, 1500, again=True))
    assert unbroken.run.created > broken.run.created
    assert texts(broken) == texts(unbroken)
    assert [answer.about["city"] for answer in broken.answers] == list(range(1500))
    assert len(workers(home)) == 1


def test_one_place_overtakes_a_long_run_and_the_worker_exits_when_idle(tiny_model, home, monkeypatch):
    monkeypatch.setenv("MENTALMAP_IDLE_SECONDS", "1")
    long = submit(tiny_model, 6000)
    wait_for(lambda: queue.poll(long).done)
    assert engine.finish(submit(tiny_model, 1)).run.provenance["dtype"] == "float32"
    overtaken = library.read_run(long)
    assert overtaken.active
    wait_for(lambda: queue.poll(long).done > overtaken.done)
    library.delete_run(long)
    wait_for(lambda: not workers(home))
    assert not library.has_run(long)


def test_runs_that_cannot_work_fail_with_a_reason():
    cities = city_list(("A", 0, 0))
    store.add(answered(cities, [], "a" * 12, status="running", starts=3))
    store.add(answered(cities, [], "b" * 12, status="queued", model="/no/such/folder"))
    with pytest.raises(engine.UserError, match="keeps being killed"):
        engine.finish("a" * 12)
    assert "neither a folder" in list(queue.watch("b" * 12))[-1].error


def test_a_worker_that_cannot_start_is_reported(monkeypatch):
    monkeypatch.setattr(queue, "WORKER_COMMAND", [sys.executable, "-c", "raise SystemExit(1)"])
    store.add(answered(city_list(("A", 0, 0)), [], status="queued"))
    with pytest.raises(engine.UserError, match="worker cannot work"):
        engine.finish("0123456789ab")


def test_a_run_cancelled_while_its_model_loads_makes_way(tiny_model):
    run_id = submit(tiny_model, 30)
    wait_for(lambda: queue.poll(run_id).status == "loading")
    queue.cancel(run_id)
    assert engine.finish(submit(tiny_model, 20)).run.done == 20
    assert library.read_run(run_id).done == 0
