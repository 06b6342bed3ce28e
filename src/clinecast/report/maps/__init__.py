"""Projections, coasts, and the map in which the reader picks what is shown."""
