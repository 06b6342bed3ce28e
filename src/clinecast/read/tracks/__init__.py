"""Mends the clocks, positions and casts of a moving platform."""
