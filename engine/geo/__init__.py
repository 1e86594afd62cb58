"""Distances, coordinate text, the gazetteer and city lists."""
