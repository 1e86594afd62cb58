"""Gathering what several runs and a corpus say about the pairs of one city list."""

from ..experiments.nearfar_scores import NearFarScores
from ..experiments.pair_measures import PairMeasures
from ..geo.cities import CityList
from ..geo.corpus import Mentions
from . import library
from .record import Result, Run


def pair_measures(
    cities: CityList,
    nearfar: Result | None = None,
    locate: Result | None = None,
    corpus: Mentions | None = None,
) -> PairMeasures:
    generations = {}
    if nearfar:
        scores: NearFarScores = nearfar.scores
        generations = {phrase: scores.counts(phrase) for phrase in scores.phrases}
    return PairMeasures(cities, generations, locate.scores.distances if locate else None, corpus)


def companion(result: Result, experiment: str) -> Result | None:
    """The fullest run of another experiment by the same model on the same cities; zero-shot last."""

    def could_be(run: Run) -> bool:
        return (run.model, run.cities) == (result.run.model, result.run.cities) and run.done > 0

    for run in sorted(
        filter(could_be, library.list_runs(experiment)),
        key=lambda run: (run.spec.get("shots") == 0, -run.done),
    ):
        other = library.load_run(run.id)
        if other.cities.table[["lat", "lon"]].equals(result.cities.table[["lat", "lon"]]):
            return other
    return None
