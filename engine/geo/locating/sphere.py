"""Fit one city on the globe, with the known cities held where they are."""

from collections.abc import Iterator

import numpy as np

from ..distance import EARTH_RADIUS_KM, Floats, distance_km, to_degrees, to_vectors
from .cells import LEVEL, Posterior, explore, great_circle_km
from .evidence import Counts, Distances, Evidence
from .measure import Ints, Measure, Pairs

FEWEST_PAIRS = 3  # between known cities, to learn from

_PAIRS_IN_ALL_FOLDS = 1_000_000  # up to 100 cities, each has a fold of its own
_FEWEST_FOLDS = 10
_MOST_LANDMARKS = 128
_SMALL_AREA_KM = 500  # across; the ellipsoid does not matter to a vaguer fit


def posteriors(measure: Measure, cities: Ints) -> Iterator[tuple[int, Posterior]]:
    """Where each of these cities may be. One that leaves too few pairs to learn from is skipped.

    Each fold of cities is placed with what the pairs outside that fold teach.
    """
    pairs = measure.pairs()
    folds = max(_FEWEST_FOLDS, _PAIRS_IN_ALL_FOLDS // max(len(pairs.km), 1))
    fold_of = np.arange(len(measure)) % folds
    for fold in np.unique(fold_of[cities]):
        is_known = fold_of != fold
        known_pairs = pairs.where(is_known[pairs.first] & is_known[pairs.second])
        if len(known_pairs.km) >= FEWEST_PAIRS:
            locator = _Locator(measure, np.flatnonzero(is_known), known_pairs)
            for city in cities[fold_of[cities] == fold]:
                yield int(city), locator.posterior(city)


class _Locator:
    def __init__(self, measure: Measure, known: Ints, pairs: Pairs) -> None:
        self._measure = measure
        landmarks = np.random.default_rng(0).permutation(known)[:_MOST_LANDMARKS]
        self._landmarks = to_vectors(measure.lat[landmarks], measure.lon[landmarks])
        to_nearest = np.sort(great_circle_km(self._landmarks, self._landmarks))[:, 1]
        self._spacing_km = max(float(to_nearest.mean()), 1)
        self._evidence: Evidence = (
            Distances(pairs) if measure.kind == "distance" else Counts(pairs, len(measure), self._spacing_km)
        )
        self._overconfidence = _overconfidence(self._evidence, pairs, len(measure))

    def posterior(self, city: int) -> Posterior:
        measure = self._measure
        partners = measure.partners(city)
        values = np.stack([measure.values[city, partners], measure.values[partners, city]])
        lat, lon = measure.lat[partners], measure.lon[partners]
        vectors = to_vectors(lat, lon)

        def log_density(places: Floats, blur_km: float) -> Floats:
            km = great_circle_km(places, vectors)
            if np.ptp(places, axis=0).max() < _SMALL_AREA_KM / EARTH_RADIUS_KM:
                # Over a small area, geodesics differ from great circles by one amount for each partner.
                km = (km + distance_km(*to_degrees(places[0]), lat, lon) - km[0]).clip(0)
            likelihood = self._evidence.log_likelihood(km, blur_km, partners, values)
            return self._log_prior(places, blur_km) + likelihood / self._overconfidence

        return explore(log_density)

    def _log_prior(self, places: Floats, blur_km: float) -> Floats:
        """Cities lie near other cities. The tails are heavy, so that good evidence finds one anywhere."""
        reach = np.hypot(2 * self._spacing_km, blur_km) / EARTH_RADIUS_KM
        nearness = 1 / (1 + 2 * (1 - places @ self._landmarks.T) / reach**2)
        return np.log((nearness * nearness * nearness).sum(axis=1))


def _overconfidence(evidence: Evidence, pairs: Pairs, cities: int) -> float:
    """By how much to weaken the likelihood, so that a region of 90% would hold 90% of the known cities.

    A model that misplaces a city errs in all its answers about it, so they count for less than their number.
    Each known city gets a score test of its true position, which is chi-squared if errors are independent.
    """
    ends = np.concatenate([pairs.first, pairs.second])
    east, north = np.concatenate(pairs.heading, axis=1)
    score, information = np.tile(evidence.score, 2), np.tile(evidence.information, 2)
    pull_east, pull_north = (np.bincount(ends, score * part, cities) for part in (east, north))
    ee, en, nn = (np.bincount(ends, information * part, cities) for part in (east**2, east * north, north**2))
    determinant = ee * nn - en**2
    tested = determinant > 1e-9 * (ee + nn) ** 2
    if not tested.any():
        return 1
    statistic = (nn * pull_east**2 - 2 * en * pull_east * pull_north + ee * pull_north**2)[tested]
    reached = np.quantile(statistic / determinant[tested], LEVEL, method="weibull")
    return max(1, float(reached / (-2 * np.log(1 - LEVEL))))
