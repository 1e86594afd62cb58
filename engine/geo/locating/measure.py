"""A measure between the cities of a list, as a matrix and as a list of pairs."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...errors import UserError
from ..distance import Floats, distance_km, to_vectors

Kind = Literal["distance", "similarity", "dissimilarity"]
"""Kilometres; counts that fall with distance ("near", co-occurrence); counts that rise ("far from")."""

Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

_LARGEST_VALUE, _DECIMALS = 1e12, 6  # so that squares of wild answers neither overflow nor vanish
_DISTANCES_PER_CITY = 128  # more cost time and add next to nothing


class Pairs(NamedTuple):
    """Ordered pairs of cities that have a value."""

    first: Ints
    second: Ints
    value: Floats
    km: Floats
    heading: Floats  # [2, 2, pairs]: at the first and the second city, east and north towards the other

    def where(self, chosen: Flags) -> "Pairs":
        return Pairs._make(np.compress(chosen, column, axis=-1) for column in self)


@dataclass(frozen=True)
class Measure:
    lat: Floats
    lon: Floats
    values: Floats  # [n, n]; row = prompt city; NaN where there is no value, as on the diagonal
    kind: Kind

    @classmethod
    def checked(cls, lat: ArrayLike, lon: ArrayLike, values: ArrayLike, kind: Kind) -> Self:
        """An infinite or negative value counts as no answer."""
        lat, lon, values = (np.array(part, dtype=float) for part in (lat, lon, values))
        if kind not in get_args(Kind):
            raise UserError(f"Unknown kind of measure {kind!r}: choose from {', '.join(get_args(Kind))}.")
        if lat.ndim != 1 or lon.shape != lat.shape or values.shape != lat.shape * 2:
            raise UserError("Give one latitude, one longitude, and one row and column of values per city.")
        if not ((np.abs(lat) <= 90) & np.isfinite(lon)).all():
            raise UserError("Every city needs a latitude between -90 and 90, and a longitude.")
        values[np.isinf(values) | (values < 0) | np.eye(len(lat), dtype=bool)] = np.nan
        return cls(lat, lon, values.clip(max=_LARGEST_VALUE).round(_DECIMALS), kind)

    def __len__(self) -> int:
        return len(self.lat)

    def among(self, cities: Ints) -> "Measure":
        return Measure(self.lat[cities], self.lon[cities], self.values[np.ix_(cities, cities)], self.kind)

    def thinned(self) -> "Measure":
        """A sample of a long list's distances. Counts stay whole: the few that are not zero say it all."""
        answered = ~np.isnan(self.values)
        if self.kind != "distance" or len(self) <= _DISTANCES_PER_CITY:
            return self
        share = _DISTANCES_PER_CITY / (answered | answered.T).sum(axis=1).clip(1)
        kept = np.random.default_rng(0).random(answered.shape) < np.maximum.outer(share, share)
        return Measure(self.lat, self.lon, np.where(kept, self.values, np.nan), self.kind)

    def partners(self, city: int) -> Ints:
        """The cities that have a value with this one, in either direction."""
        return np.flatnonzero(~(np.isnan(self.values[city]) & np.isnan(self.values[:, city])))

    def pairs(self) -> Pairs:
        first, second = np.nonzero(~np.isnan(self.values))
        km = distance_km(self.lat[first], self.lon[first], self.lat[second], self.lon[second])
        heading = np.stack([self._heading(first, second), self._heading(second, first)])
        return Pairs(first, second, self.values[first, second], km, heading)

    def _heading(self, start: Ints, end: Ints) -> Floats:
        compass = np.stack([to_vectors(0 * self.lat, self.lon + 90), to_vectors(self.lat + 90, self.lon)])
        heading = (compass[:, start] * to_vectors(self.lat, self.lon)[end]).sum(axis=-1)
        return heading / np.hypot(*heading).clip(1e-12)
