"""Batches cut from NOAA's ERSST v5 and GODAS sea level, from no later than weights may learn."""

from functools import cache

import numpy as np
import xarray as xr

from benchmarks.skill.protocol import LAST_ERSST_TRAINING_YEAR, SEA_LEVEL_DEGC_PER_M, climate_path
from benchmarks.weights.examples import RECORDS_A_BATCH, Batch
from benchmarks.weights.simulated_seas import (
    STENCIL,
    STEPS_MONTHS,
    chosen,
    drawn_points,
    drawn_shape,
    drawn_years,
    points_at,
)
from clinecast.simulate.anomalies import SPIN_UP_MONTHS, MonthlySea

LEAST_SST_SPREAD_DEGC = 0.15
"""Under ice, ERSST is all but constant."""
BOX_CELLS = (1, 12)
"""The least and the most that a box reaches from its centre."""
HEAVED_SHARE = 0.3
"""Of the columns: those whose deeper water follows the sea level."""
GRID_PLACES = (1, 10, 50)
GRID_STEPS_MONTHS = {1: 0.9, 2: 0.05, 3: 0.05}
CELLS_APART = {1: 0.25, 2: 0.25, 3: 0.5}
"""From a cell to those around it. A small grid has them closer."""
THERMOCLINE_M = (50, 300)
REAL_SHARE_OF_SPREAD = 0.85
"""Simulated weather and noise make up the rest of a station's."""


class GlobalField:
    """A monthly grid up to the last year learnt. Cells are rows and columns on (record, place)."""

    def __init__(self, file, name, least_spread=0.0, degc_a_unit=1.0):
        with xr.open_dataset(climate_path(file)) as dataset:
            grid = dataset[name].sel(time=slice(LAST_ERSST_TRAINING_YEAR)).load()
        self.lat_deg, self.lon_deg = grid.lat.values, grid.lon.values
        by_year = degc_a_unit * grid.values.astype("f4").reshape(-1, 12, *grid.shape[1:])
        self.years, cycle = len(by_year), by_year.mean(0)
        self.spread = (by_year - cycle).std((0, 1))
        self.wet = self.spread > least_spread
        self._cycle = np.moveaxis(cycle - cycle.mean(0), 0, -1)
        self._anomaly = np.moveaxis((by_year - cycle).reshape(grid.shape), 0, -1).copy()
        self._wet_cells = np.stack(np.nonzero(self.wet))
        area = np.cos(np.radians(self.lat_deg, dtype=float))[self._wet_cells[0]]
        self._chances = area / area.sum()

    def boxes(self, rng, places):
        """Wet cells near a centre for each record."""
        drawn = rng.choice(len(self._chances), (RECORDS_A_BATCH, 1), p=self._chances)
        centres = self._wet_cells[:, drawn]
        reach = np.exp(rng.uniform(*np.log(BOX_CELLS), (RECORDS_A_BATCH, 1)))
        offsets = rng.uniform(-1, 1, (2, RECORDS_A_BATCH, places)) * reach
        cells = self.moved(centres, offsets.round().astype(int))
        return np.where(self.wet[*cells], cells, centres)

    def moved(self, cells, offsets):
        rows, columns = cells + offsets
        return np.stack([rows.clip(0, len(self.lat_deg) - 1), columns % len(self.lon_deg)])

    def nearest(self, other, cells):
        """To the `cells` of another field."""
        rows = abs(self.lat_deg - other.lat_deg[cells[0], None]).argmin(-1)
        return np.stack([rows, abs(self.lon_deg - other.lon_deg[cells[1], None]).argmin(-1)])

    def months(self, rng, count):
        """On (record, month): a run of months for each record, counted back from the end."""
        return np.arange(count) - rng.integers(count, 12 * self.years + 1, (RECORDS_A_BATCH, 1))

    def anomaly(self, cells, months):
        """On (record, month, place), in degrees."""
        return self._anomaly[*cells[:, :, None], months[..., None]]

    def cycle(self, cells, months):
        return self._cycle[*cells[:, :, None], months[..., None] % 12]

    def in_spreads(self, cells, months):
        return self.anomaly(cells, months) / self.spread[*cells][:, None]


@cache
def sst():
    return GlobalField("ersst5.nc", "sst", LEAST_SST_SPREAD_DEGC)


@cache
def sea_level():
    return GlobalField("godas_ssh.nc", "ssh", degc_a_unit=SEA_LEVEL_DEGC_PER_M)


def station_batch(rng):
    """Real anomalies force simulated columns, which are sampled as a survey would."""
    shape, step_months = drawn_shape(rng), chosen(rng, STEPS_MONTHS)
    places, depths, variables = shape
    is_heaved = depths > 1 and rng.random() < HEAVED_SHARE
    shortest = sea_level() if is_heaved else sst()
    count = 12 * drawn_years(rng, shortest.years - SPIN_UP_MONTHS // 12) + SPIN_UP_MONTHS
    months, cells = shortest.months(rng, count), sst().boxes(rng, places)
    sea = MonthlySea(rng, RECORDS_A_BATCH, count, shape)

    real = sst().in_spreads(cells, months)[..., sea.place]
    if is_heaved:
        heave = np.nan_to_num(sea_level().in_spreads(sea_level().nearest(sst(), cells), months))
        # With depth, the anomaly turns from the surface's to the thermocline's.
        turn = sea.depth * sea.uniform(0.8, 2)
        real = np.cos(turn.clip(max=1.4)) * real + np.sin(turn) * heave[..., sea.place]
    if variables == 2:
        # Another sea's anomalies stand for salinity, with either sign, so that it has no warming.
        other = sst().in_spreads(sst().boxes(rng, places), shortest.months(rng, count))
        salt = other[..., sea.place] * np.sign(sea.normal(1, 1)) + real * 0.4 * sea.normal(1, 1)
        real = np.where(sea.variable == 1, salt, real)
    monthly = real + sea.weather() * sea.log_uniform(0.05, 0.7)
    if depths > 1:
        lagging = sea.respond(monthly, swings=np.float32(0))
        monthly = np.where(sea.chance(0.5) & (sea.depth > 0), lagging, monthly)
    unit_degc = REAL_SHARE_OF_SPREAD * sst().spread[*cells][:, None, sea.place]
    observed, whole = sea.sampled(monthly, step_months, unit_degc)
    points = drawn_points(rng, shape)
    return Batch(observed, whole, points, months[:, :1] % 12, step_months, variables)


def grid_batch(rng, field, depth_m):
    """Cells as they are, each with the four around it."""
    places, step_months = rng.choice(GRID_PLACES), chosen(rng, GRID_STEPS_MONTHS)
    months, cells = field.months(rng, 12 * drawn_years(rng, field.years)), field.boxes(rng, places)

    def values(offset):
        moved = field.moved(cells, offset[:, None, None])
        monthly = field.anomaly(moved, months) + field.cycle(moved, months)
        return monthly.reshape(RECORDS_A_BATCH, -1, step_months, places).mean(2)

    own, around = values(STENCIL[0]), None
    if places > 1:
        around = np.stack([values(side) for side in STENCIL[1:] * chosen(rng, CELLS_APART)])
    points = points_at(depth_m, np.zeros((RECORDS_A_BATCH, places)))
    return Batch(own, own, points, months[:, :1] % 12, step_months, 1, around)


def sst_batch(rng):
    return grid_batch(rng, sst(), 0.0)


def sea_level_batch(rng):
    """Sea level stands for the temperature of the thermocline."""
    return grid_batch(rng, sea_level(), rng.uniform(*THERMOCLINE_M, (RECORDS_A_BATCH, 1)))
