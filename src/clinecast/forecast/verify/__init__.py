"""Scores forecasts against what was observed."""
