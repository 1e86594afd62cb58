"""The engine of Mental Map."""
