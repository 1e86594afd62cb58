"""How fast cities are located, on one core. Run: OMP_NUM_THREADS=1 python -m benchmarks.locating"""

import time
from collections.abc import Callable

import numpy as np

from engine.geo.builtin import builtin_list
from engine.geo.distance import distance_km
from engine.geo.locating import Kind, layout, locate


def timed(what: str, work: Callable[..., object], *arguments: object) -> None:
    start = time.process_time()
    work(*arguments)
    print(f"{what:<62}{time.process_time() - start:6.2f} s of CPU")


def benchmark(name: str, cities: int, partners: int, placed: int) -> None:
    lat, lon = builtin_list(name).table[["lat", "lon"]].to_numpy()[:cities].T
    generator = np.random.default_rng(0)
    km = distance_km(lat[:, None], lon[:, None], lat, lon)
    asked = np.where(generator.random(km.shape) < partners / cities, 1, np.nan)
    measures: dict[str, tuple[np.ndarray, Kind]] = {
        "true distances": (asked * km, "distance"),
        "noisy distances": (asked * km * generator.lognormal(0, 0.2, km.shape), "distance"),
        "counts": (asked * generator.poisson(30 * np.exp(-8 * km / np.median(km))), "similarity"),
    }
    for label, (values, kind) in measures.items():
        what = f"{cities:,} cities, {label}:"
        timed(f"{what} sphere, one", locate, lat, lon, values, kind, "sphere", None, [0])
        for method in ("sphere", "paper"):
            timed(f"{what} {method}, {placed}", locate, lat, lon, values, kind, method, None, range(placed))
        timed(f"{what} layout", layout, lat, lon, values, kind)


if __name__ == "__main__":
    timed("Import scikit-learn (once)", __import__, "sklearn.manifold")
    benchmark("us", cities=93, partners=93, placed=93)
    benchmark("world", cities=1000, partners=15, placed=100)  # 30 partners, counting both directions
