"""Tables of places as GeoJSON."""

import json

import pandas as pd


def to_geojson(table: pd.DataFrame) -> bytes:
    """A point for each row at its `lat` and `lon`, with every column as a property."""
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    features = [
        {
            "type": "Feature",
            "geometry": None
            if row["lat"] is None
            else {"type": "Point", "coordinates": [row["lon"], row["lat"]]},
            "properties": row,
        }
        for row in rows
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False).encode()
