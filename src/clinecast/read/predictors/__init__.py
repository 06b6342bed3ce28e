"""Reads predictors: grids of sea surface temperature or sea level, and tables of indices."""
