"""Smooth curves through noisy points: straight between evenly spaced knots, with a penalty on bending."""

from dataclasses import dataclass

import numpy as np

from ..distance import Floats

_MOST_KNOTS = 8
_POINTS_PER_KNOT = 100
_STIFFNESS = 4.0  # in points of average weight


@dataclass(frozen=True)
class Curve:
    """Beyond its first and last knot it goes straight on."""

    start: float
    step: float
    heights: Floats

    def __call__(self, x: Floats) -> Floats:
        # A sum of hinges: with few knots it is quicker than looking each segment up, and keeps x's precision.
        slope, *bends = np.diff(np.diff(self.heights) / self.step, prepend=0).tolist()
        y = float(self.heights[0]) + slope * (x - self.start)
        for knot, bend in enumerate(bends, 1):
            y += bend * np.maximum(x - (self.start + knot * self.step), 0)
        return y

    def slope(self, x: Floats) -> Floats:
        segment = ((x - self.start) / self.step).astype(np.intp).clip(0, len(self.heights) - 2)
        return np.diff(self.heights)[segment] / self.step


class Smoother:
    """Fits curves over the same x again and again, as reweighted least squares does."""

    def __init__(self, x: Floats) -> None:
        knots = int(np.clip(len(x) // _POINTS_PER_KNOT, 2, _MOST_KNOTS))
        self._start, self._step = float(x.min()), max(float(np.ptp(x)), 1e-3) / (knots - 1)
        position = (x - self._start) / self._step
        self._basis = (1 - np.abs(position - np.arange(knots)[:, None])).clip(0)  # [knots, points]
        self._overlap = self._basis[:-1] * self._basis[1:]
        rise, bend = (np.diff(np.eye(knots), order, axis=0) for order in (1, 2))
        self._penalty = _STIFFNESS * bend.T @ bend + 1e-9 * rise.T @ rise  # level, if x never varies

    def fit(self, y: Floats, weights: Floats) -> tuple[Curve, Floats]:
        """The curve, and its height at each x."""
        # Each point touches two knots, so the normal equations are tridiagonal and their rows sum simply.
        beside = np.diag(self._overlap @ weights, 1)
        normal = beside + beside.T
        normal += np.diag(self._basis @ weights - normal.sum(axis=1))
        heights = np.linalg.solve(normal + self._penalty * weights.mean(), self._basis @ (weights * y))
        return Curve(self._start, self._step, heights), heights @ self._basis
