"""Sums over the first axis, in the forms that are quickest in NumPy."""

import numpy as np

from clinecast.nets.arrays import Array, like, namespace

_MOST_HALVINGS = 30
"""Older steps count for nothing: their weights would be denormal numbers, which are very slow."""


def weighted_sum(weights: np.ndarray, values: Array) -> Array:
    """`weights @ values`, for constant weights on (step,) or (row, step)."""
    xp = namespace(values)
    flat = like(weights, values) @ xp.reshape(values, (values.shape[0], -1))
    return xp.reshape(flat, (*weights.shape[:-1], *values.shape[1:]))


def total(values: Array) -> Array:
    """The plain sum. As a matrix product it takes half the time."""
    return weighted_sum(np.ones(values.shape[0], np.float32), values)


def sum_of_products(first: Array, second: Array) -> Array:
    """The sum of `first * second`, without an array to hold the products."""
    return namespace(first).einsum("i...,i...->...", first, second)


def sum_of_squares(values: Array) -> Array:
    return sum_of_products(values, values)


def ages_years(steps: int, per_year: int) -> np.ndarray:
    """How long before the last of `steps` each one lies."""
    return np.arange(steps - 1, -1, -1) / per_year


def fading_weights(steps: int, per_year: int, half_life_years: float) -> np.ndarray:
    """One for the last of `steps`, and half as much for each half-life before it."""
    halvings = ages_years(steps, per_year) / half_life_years
    return np.exp2(-halvings) * (halvings < _MOST_HALVINGS)


def fading_sum(values: Array, per_year: int, half_life_years: float) -> Array:
    """The sum with `fading_weights`, of values that come `per_year` times a year."""
    weights = fading_weights(values.shape[0], per_year, half_life_years)
    counted = slice(-np.count_nonzero(weights), None)
    return weighted_sum(weights[counted], values[counted])


def product_by_start(rows: Array, columns: Array) -> Array:
    """A matrix product for each start: (..., start, k) by (k, start, n) gives (..., start, n)."""
    xp, swap = namespace(rows), (1, 0, 2)
    stacked = xp.reshape(rows, (-1, *rows.shape[-2:]))
    product = xp.permute_dims(stacked, swap) @ xp.permute_dims(columns, swap)
    return xp.reshape(xp.permute_dims(product, swap), (*rows.shape[:-1], -1))
