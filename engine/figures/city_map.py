"""A city list on the map."""

import pandas as pd
import pydeck

from ..experiments.naming import city_labels
from .deck import base_map, dots, positions, tip
from .extent import Extent
from .markers import MOST_DRAWN, sparseness
from .palette import CERTAINTY, rgb

MAP_HEIGHT = 460


def city_map(table: pd.DataFrame, doubtful: pd.Index | None = None) -> pydeck.Deck:
    """The rows that have a position; of a very long list, an even selection."""
    placed = table.dropna(subset=["lat", "lon"])
    extent = Extent.around(placed["lat"], placed["lon"])
    placed = placed.iloc[:: len(placed) // MOST_DRAWN + 1]
    in_doubt = placed.index.isin([] if doubtful is None else doubtful)
    radius = 2 + 3 * sparseness(len(placed))
    layers = []
    for (name, colour), part in zip(CERTAINTY.items(), (placed[~in_doubt], placed[in_doubt]), strict=True):
        labelled = zip(positions(part["lat"], part["lon"]), city_labels(part, "full"), strict=True)
        rows = [{"at": at, "tip": tip(label)} for at, label in labelled]
        layers.append(dots(name, rows, radius, get_fill_color=rgb(colour)))
    return base_map(layers, extent, height=MAP_HEIGHT)
