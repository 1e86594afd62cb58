"""Table 2 of the paper: does a model name what is close, or what its training text names?"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def rank_correlations(
    km: ArrayLike,
    generations: Mapping[str, ArrayLike],
    co_occurrence: ArrayLike | None = None,
    occurrence: ArrayLike | None = None,
) -> pd.DataFrame:
    """Spearman's coefficients over ordered pairs, with a column for each phrase of `generations`.

    `occurrence` is [n]; the rest are [n, n], with a row for each prompt city and NaN for a pair to skip.
    Rows whose corpus counts are not given are left out. A coefficient is NaN where a side never varies.
    """
    km = np.asarray(km, dtype=float)
    two_cities = ~np.eye(len(km), dtype=bool)

    def spearman(a: ArrayLike, b: ArrayLike) -> float:
        pairs = np.column_stack([np.broadcast_to(side, two_cities.shape)[two_cities] for side in (a, b)])
        return float(pd.DataFrame(pairs).corr("spearman").to_numpy()[0, 1])

    causes: dict[str, ArrayLike | None] = {
        "Distance": km,
        "Co-occurrence": co_occurrence,
        "Prompt city": None if occurrence is None else np.asarray(occurrence)[:, None],
        "Generated city": occurrence,
    }
    rows = {
        f"{name} and generation": [spearman(cause, counts) for counts in generations.values()]
        for name, cause in causes.items()
        if cause is not None
    }
    if co_occurrence is not None:
        rows["Distance and co-occurrence"] = [spearman(km, co_occurrence)] * len(generations)
    return pd.DataFrame.from_dict(rows, orient="index", columns=list(generations))
