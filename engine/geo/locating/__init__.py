"""Place cities from what a model says about pairs of them (Bhandari et al. 2023, sections 5 and 6)."""

from .cells import Region
from .correlations import rank_correlations
from .layout import layout
from .measure import Kind
from .placement import Method, Placement, locate, random_error_km

__all__ = [
    "Kind",
    "Method",
    "Placement",
    "Region",
    "layout",
    "locate",
    "random_error_km",
    "rank_correlations",
]
