"""How many markers a map draws, how large, and what they say."""

import math

MOST_DRAWN = 10_000  # more markers than this stall a browser


def sparseness(count: int) -> float:
    """1 for a few markers, falling towards 0 for thousands, which must be small and faint."""
    return min(200 / max(count, 1), 1)


def verdict_of(error_km: float) -> str:
    return "no answer" if math.isnan(error_km) else f"{error_km:,.0f} km off"
