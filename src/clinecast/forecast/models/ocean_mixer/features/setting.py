"""Where a series lies, and when and how far ahead it is forecast."""

import math
from typing import NamedTuple

import numpy as np

from clinecast.forecast.models.ocean_mixer.history import History
from clinecast.nets.arrays import Array, like, namespace

_RADIANS_PER_DEGREE = math.pi / 180
_SURFACE_LAYER_M = 10.0
"""Depths much above this are all alike; below it, only their ratios matter."""


class Points(NamedTuple):
    """What each series is. Arrays are on (start, series), and NaN where the record does not say."""

    lat_deg: Array
    lon_deg: Array
    depth_m: Array
    is_salinity: Array


def globe_x(points: Points) -> Array:
    """cos(lat) cos(lon). With y and z it gives a position that has no jump at the date line."""
    xp = namespace(points.lat_deg)
    return _or_zero(xp.cos(_radians(points.lat_deg)) * xp.cos(_radians(points.lon_deg)))


def globe_y(points: Points) -> Array:
    """cos(lat) sin(lon)."""
    xp = namespace(points.lat_deg)
    return _or_zero(xp.cos(_radians(points.lat_deg)) * xp.sin(_radians(points.lon_deg)))


def globe_z(points: Points) -> Array:
    """sin(lat)."""
    return _or_zero(namespace(points.lat_deg).sin(_radians(points.lat_deg)))


def log_depth(points: Points) -> Array:
    """log(1 + depth / 10 m) / 2 - 1, which is zero near 64 m. Memory grows with depth."""
    xp = namespace(points.depth_m)
    return _or_zero(xp.log1p(xp.clip(points.depth_m, min=0) / _SURFACE_LAYER_M) / 2 - 1)


def is_salinity(points: Points) -> Array:
    """One for salinity, which the weather does not damp as it does temperature; else zero."""
    return points.is_salinity


def start_sine(phase: Array) -> Array:
    """Of the start's time of year. With the cosine, it has no jump at New Year."""
    return namespace(phase).sin(phase)


def start_cosine(phase: Array) -> Array:
    """Of the start's time of year."""
    return namespace(phase).cos(phase)


def step_years(history: History) -> float:
    """The length of a step. The mean over a longer one holds less weather."""
    return 1 / history.per_year


def lead_years(history: History, leads: int) -> Array:
    """How far ahead each lead is, on (lead, 1, 1)."""
    return like(np.arange(1, leads + 1)[:, None, None] / history.per_year, history.anomaly)


def constant() -> float:
    """One: the part of a predictor's weight that is the same at every lead."""
    return 1.0


def lead_decay(lead_years: Array, e_folding_years: float) -> Array:
    """exp(-lead / e-folding time): how red noise forgets."""
    return namespace(lead_years).exp(-lead_years / e_folding_years)


def lead_cosine(lead_years: Array) -> Array:
    """cos(2 pi lead). A winter's anomaly, buried through the summer, returns after a year."""
    return namespace(lead_years).cos(2 * math.pi * lead_years)


def _radians(degrees: Array) -> Array:
    return degrees * _RADIANS_PER_DEGREE


def _or_zero(values: Array) -> Array:
    xp = namespace(values)
    return xp.where(xp.isnan(values), 0.0, values)
