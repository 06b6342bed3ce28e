"""Batches of synthetic records, in the layouts, steps and lengths that users bring."""

import numpy as np

from benchmarks.weights.examples import RECORDS_A_BATCH, Batch
from clinecast.forecast.models.ocean_mixer.features.setting import Points
from clinecast.forecast.models.ocean_mixer.history import LONGEST_YEARS
from clinecast.simulate.anomalies import SPIN_UP_MONTHS, MonthlySea

LAYOUTS = {
    (1, 1): 0.06,
    (1, 5): 0.14,
    (1, 14): 0.2,
    (12, 1): 0.06,
    (4, 8): 0.2,
    (10, 4): 0.18,
    (20, 4): 0.16,
}
"""Places and depths, and the chance of drawing them."""
STEPS_MONTHS = {1: 0.55, 2: 0.33, 3: 0.12}
BOTH_VARIABLES_SHARE = 0.7
SHORT_SHARE = 0.35
SHORT_YEARS, LONG_YEARS = (4, 15), (15, LONGEST_YEARS + 4)
DEEPEST_M = (20, 1800)
MOST_GRID_PLACES = 12
GRID_SHARE = 0.2
"""Of the layouts that have from four to so many places."""
STENCIL = np.array([(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)])
"""A cell, and the four around it."""


class SimulatedGrid(MonthlySea):
    """Its places, followed by those on each side of them."""

    def __init__(self, rng, count, months, shape):
        super().__init__(rng, count, months, (len(STENCIL) * shape[0], *shape[1:]))
        centres = self.position[:, :2, : self.series // len(STENCIL)]
        apart = self.log_uniform(0.03, 0.6)
        self.position[:, :2] = np.concatenate([centres + apart * to[:, None] for to in STENCIL], 2)


def chosen(rng, chances):
    """One key of a table of chances."""
    return list(chances)[rng.choice(len(chances), p=list(chances.values()))]


def drawn_shape(rng):
    """Places, depths and variables."""
    return *chosen(rng, LAYOUTS), 1 + int(rng.random() < BOTH_VARIABLES_SHARE)


def drawn_years(rng, most_years=LONG_YEARS[1]):
    low, high = SHORT_YEARS if rng.random() < SHORT_SHARE else LONG_YEARS
    return int(rng.integers(min(low, most_years), min(high, most_years + 1)))


def simulated_batch(rng):
    shape, step_months = drawn_shape(rng), chosen(rng, STEPS_MONTHS)
    months = 12 * drawn_years(rng) + SPIN_UP_MONTHS
    is_grid = 4 <= shape[0] <= MOST_GRID_PLACES and rng.random() < GRID_SHARE
    sea = (SimulatedGrid if is_grid else MonthlySea)(rng, RECORDS_A_BATCH, months, shape)
    observed, whole = sea.record(step_months)
    around = None
    if is_grid:
        observed, *sides = np.split(observed, len(STENCIL), axis=-1)
        whole, around = whole[..., : observed.shape[-1]], np.stack(sides)
    points, first_month = drawn_points(rng, shape), rng.integers(0, 12, (RECORDS_A_BATCH, 1))
    return Batch(observed, whole, points, first_month, step_months, shape[2], around)


def drawn_points(rng, shape):
    """Evenly spaced depths for each record, which its values do not depend on."""
    _, level, variable = np.indices(shape).reshape(3, -1)
    deepest_m = np.exp(rng.uniform(*np.log(DEEPEST_M), (RECORDS_A_BATCH, 1)))
    return points_at(deepest_m * level / max(level.max(), 1), variable)


def points_at(depth_m, is_salinity):
    """With no position, as the network reads none."""
    return Points(*np.float32(np.broadcast_arrays(np.nan, np.nan, depth_m, is_salinity)))
