"""What a value says about a distance, learnt from pairs of known cities."""

from typing import Protocol

import numpy as np

from ..distance import Floats
from .curve import Smoother
from .measure import Ints, Pairs

_ROUNDS = 6  # of reweighted least squares


class Evidence(Protocol):
    score: Floats
    """For each known pair, the slope of its log-likelihood per km."""
    information: Floats
    """The variance that the model expects of that slope."""

    def log_likelihood(self, km: Floats, blur_km: float, partners: Ints, values: Floats) -> Floats:
        """For each place, from its km [places, partners] and the city's row and column [2, partners]."""


class Distances:
    """An answer scatters, with heavy tails, around a curve of the true distance.

    Both are taken as square roots, which evens out errors that grow with the distance.
    """

    _FREEDOM = 3  # of Student's t
    _LEAST_VARIANCE = 1e-6  # a scatter of 100 m at 2,500 km

    def __init__(self, pairs: Pairs) -> None:
        true, answer = np.sqrt(pairs.km), np.sqrt(pairs.value)
        smoother = Smoother(true)
        # Start from medians, which wild answers cannot move.
        expected = true * np.median(answer) / max(float(np.median(true)), 1e-3)
        variance = float(np.median(np.square(answer - expected))) + self._LEAST_VARIANCE
        # A line passes through two pairs whatever they say, so few pairs understate the scatter.
        spare_pairs = max(len(true) - 4, 1)
        for _ in range(_ROUNDS):
            trust = (self._FREEDOM + 1) / (self._FREEDOM + np.square(answer - expected) / variance)
            self._mean, expected = smoother.fit(answer, trust)
            variance = float(trust @ np.square(answer - expected)) / spare_pairs + self._LEAST_VARIANCE
        slope = self._mean.slope(true)
        self._variance, self._gain = variance, np.abs(slope).mean()
        rise = slope / (2 * true.clip(1))  # of the expected answer, per km
        self.score = trust * (answer - expected) / variance * rise
        self.information = (self._FREEDOM + 1) / (self._FREEDOM + 3) * np.square(rise) / variance

    def log_likelihood(self, km: Floats, blur_km: float, partners: Ints, values: Floats) -> Floats:
        expected = self._mean(np.sqrt(km, dtype=np.float32))  # good to a few metres, and twice as quick
        answered = ~np.isnan(values)
        # A cell's centre is off for all answers at once, so the blur grows with their number.
        blur = answered.sum() * (self._gain * blur_km) ** 2 / (8 * (km.mean(axis=0) + blur_km + 1))
        scale = (self._FREEDOM * (self._variance + blur)).astype(np.float32)
        misfit = np.zeros(len(km))
        for answer, is_given in zip(np.sqrt(np.nan_to_num(values), dtype=np.float32), answered, strict=True):
            misfit += np.log1p(np.square(answer - expected) / scale) @ is_given
        return -(self._FREEDOM + 1) / 2 * misfit


class Counts:
    """A count is Poisson, with the rate: activity of the prompt city × popularity of the other × decay.

    Models repeat themselves, so fifty mentions are not fifty witnesses: counts enter as square roots.
    """

    _PRIOR_COUNT = 1.0  # draws the activity and popularity of a rarely named city towards 1

    def __init__(self, pairs: Pairs, cities: int, spacing_km: float) -> None:
        self._offset_km = spacing_km / 4  # keeps the decay finite at no distance
        count, x = np.sqrt(pairs.value), np.log(pairs.km + self._offset_km)
        self._farthest = x.max()
        smoother = Smoother(x)
        ends = pairs.first, pairs.second
        totals = [np.bincount(end, count, cities) + self._PRIOR_COUNT for end in ends]
        count += self._PRIOR_COUNT / len(count)  # keeps the rate above zero
        self._factors = np.ones((2, cities))  # activity, popularity
        rate = np.full_like(x, count.mean())
        log_decay = np.log(rate)
        for _ in range(_ROUNDS):
            self._log_decay, improved = smoother.fit(log_decay + count / rate - 1, rate)
            improved = improved.clip(-30, log_decay + 2)  # Newton's method overshoots from below
            rate *= np.exp(improved - log_decay)
            log_decay = improved
            for factor, end, total in zip(self._factors, ends, totals, strict=True):
                rate /= factor[end]
                factor[:] = total / (np.bincount(end, rate, cities) + self._PRIOR_COUNT)
                rate *= factor[end]
        self._highest = log_decay.max() + 2
        rise = self._log_decay.slope(x) / (pairs.km + self._offset_km)
        # Each pair helped to fit the factors of its two cities, which flatters it: undo that, as a jackknife.
        left = [1 - rate / (np.bincount(end, rate, cities)[end] + self._PRIOR_COUNT) for end in ends]
        self.score = (count - rate) / np.prod(left, axis=0) * rise
        self.information = rate * np.square(rise)
        self._information_per_count = self.information.sum() / rate.sum()

    def log_likelihood(self, km: Floats, blur_km: float, partners: Ints, values: Floats) -> Floats:
        x = np.log(km + self._offset_km).clip(max=self._farthest)
        log_decay = self._log_decay(x).clip(-30, self._highest)
        counts = np.sqrt(np.nan_to_num(values))
        rates = np.exp(log_decay) @ (self._factors[::-1, partners] * ~np.isnan(values)).T  # [places, 2]
        # The city's own activity and popularity are unknown, and integrated out.
        own = np.log(rates + self._PRIOR_COUNT) @ (counts.sum(axis=1) + self._PRIOR_COUNT)
        blur = 1 + self._information_per_count * counts.sum() * blur_km**2
        return (log_decay @ counts.sum(axis=0) - own) / blur
