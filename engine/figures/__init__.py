"""Scores in; a pydeck, folium or plotly object out."""
