"""Batches cut from real oceans, from no later than weights may learn.

Sources: NOAA's ERSST v5 and GODAS sea level, and the pool's records. See docs/data.md for credit.
"""

import os
from functools import cache
from pathlib import Path

import numpy as np
import xarray as xr

from benchmarks.skill.protocol import POOL, last_training_step, load_panel
from benchmarks.weights.examples import RECORDS_A_BATCH, Batch
from benchmarks.weights.simulated_seas import (
    STENCIL,
    STEPS_MONTHS,
    chosen,
    drawn_shape,
    drawn_years,
    points_at,
)
from clinecast.forecast.models.ocean_mixer.features.setting import Points
from clinecast.simulate.anomalies import SPIN_UP_MONTHS, MonthlySea

LAST_YEAR_LEARNT = 2000
LEAST_SST_SPREAD_DEGC = 0.15
"""Under ice, ERSST is all but constant."""
BOX_CELLS = (1, 12)
"""The least and the most that a box reaches from its centre."""


class Field:
    """A global monthly grid up to the last year learnt, as standardised departures."""

    def __init__(self, file, name, least_spread=0.0):
        path = Path(os.environ["CLINECAST_DATA"], "climate", file)
        grid = xr.open_dataset(path)[name].sel(time=slice(str(LAST_YEAR_LEARNT)))
        self.lat_deg, self.lon_deg = grid.lat.values, grid.lon.values
        by_year = grid.values.astype("f4").reshape(-1, 12, *grid.shape[1:])
        cycle = by_year.mean(0)
        self.spread = (by_year - cycle).std((0, 1))
        self.wet = self.spread > least_spread
        self.cycle = np.moveaxis(cycle - cycle.mean(0), 0, -1)
        self.anomaly = np.moveaxis((by_year - cycle).reshape(grid.shape), 0, -1).copy()
        self.years = len(by_year)
        self._rows, self._columns = np.nonzero(self.wet)
        area = np.cos(np.radians(self.lat_deg))[self._rows].astype(float)
        self._chances = np.cumsum(area / area.sum())

    def boxes(self, rng, places):
        """Rows and columns, each on (record, place), of wet cells near a centre for each record."""
        centres = np.searchsorted(self._chances, rng.random((RECORDS_A_BATCH, 1)))
        centre = np.stack([self._rows[centres], self._columns[centres]])
        reach = np.exp(rng.uniform(*np.log(BOX_CELLS), (RECORDS_A_BATCH, 1)))
        cells = centre + (rng.uniform(-1, 1, (2, RECORDS_A_BATCH, places)) * reach).round()
        cells = self.wrapped(*cells.astype(int))
        return np.where(self.wet[*cells], cells, centre)

    def wrapped(self, rows, columns):
        return np.stack([rows.clip(0, len(self.lat_deg) - 1), columns % len(self.lon_deg)])

    def nearest(self, lat_deg, lon_deg):
        return (
            abs(self.lat_deg - lat_deg[..., None]).argmin(-1),
            abs(self.lon_deg - lon_deg[..., None]).argmin(-1),
        )

    def months(self, rng, count):
        """On (record, month): a run of months for each record, counted back from the end."""
        return -rng.integers(count, 12 * self.years + 1, (RECORDS_A_BATCH, 1)) + np.arange(count)

    def at(self, cells, months):
        """Anomalies on (record, month, place), in the field's units."""
        return self.anomaly[cells[0][:, None], cells[1][:, None], months[..., None]]

    def cycle_at(self, cells, months):
        return self.cycle[cells[0][:, None], cells[1][:, None], months[..., None] % 12]

    def standardised(self, cells, months):
        return self.at(cells, months) / self.spread[*cells][:, None]


@cache
def sst():
    return Field("ersst5.nc", "sst", LEAST_SST_SPREAD_DEGC)


@cache
def sea_level():
    return Field("godas_ssh.nc", "ssh")


def station_batch(rng):
    """Real surface anomalies force a simulated column, which is sampled as a survey would."""
    field, shape, step_months = sst(), drawn_shape(rng), chosen(rng, STEPS_MONTHS)
    places, depths, variables = shape
    with_heave = depths > 1 and rng.random() < 0.3
    span = sea_level() if with_heave else field
    count = 12 * drawn_years(rng, span.years - 2) + SPIN_UP_MONTHS
    months, cells = span.months(rng, count), field.boxes(rng, places)
    lat_deg, lon_deg = field.lat_deg[cells[0]], field.lon_deg[cells[1]]
    sea = MonthlySea(rng, RECORDS_A_BATCH, count, shape)

    real = field.standardised(cells, months)[..., sea.place]
    if with_heave:
        heave = np.nan_to_num(span.standardised(span.nearest(lat_deg, lon_deg), months))
        turn = sea.depth * sea.uniform(0.8, 2)
        real = np.cos(turn.clip(max=1.4)) * real + np.sin(turn) * heave[..., sea.place]
    if variables == 2:
        # Another sea's anomalies stand for salinity, with either sign, as it has no warming.
        other = field.standardised(field.boxes(rng, places), span.months(rng, count))
        salty = other[..., sea.place] * np.sign(sea.normal(1, 1)) + real * 0.4 * sea.normal(1, 1)
        real = np.where(sea.variable == 1, salty, real)
    monthly = real + sea.weather() * sea.log_uniform(0.05, 0.7)
    if depths > 1:
        below = sea.respond(monthly, np.float32(0))
        monthly = np.where(sea.chance(0.5) & (sea.depth > 0), below, monthly)
    cycle = (field.cycle_at(cells, months) / field.spread[*cells][:, None])[..., sea.place]
    cycle = np.where(sea.variable == 1, sea.seasonal_cycle(), cycle * np.exp(-sea.depth * sea.uniform(0, 3)))
    observed, whole = sea.sampled(monthly + cycle, step_months)
    points = points_at(rng, lat_deg[:, sea.place], lon_deg[:, sea.place], shape)
    return Batch(observed, whole, points, months[:, :1] % 12, step_months, variables)


def grid_batch(rng, field, depth_m):
    """Cells as they are, each with the four around it."""
    places, step_months = rng.choice([1, 10, 50]), chosen(rng, {1: 0.9, 2: 0.05, 3: 0.05})
    months, cells = field.months(rng, 12 * drawn_years(rng, field.years)), field.boxes(rng, places)

    def values(offset):
        moved = field.wrapped(*(cells + offset[:, None, None]))
        monthly = field.at(moved, months) + field.cycle_at(moved, months)
        return monthly.reshape(RECORDS_A_BATCH, -1, step_months, places).mean(2)

    own, around = values(STENCIL[0]), None
    if places > 1:
        around = np.stack([values(to) for to in STENCIL[1:] * rng.choice([1, 2, 3, 3])])
    where = np.broadcast_arrays(field.lat_deg[cells[0]], field.lon_deg[cells[1]], depth_m, 0)
    return Batch(own, own, Points(*np.float32(where)), months[:, :1] % 12, step_months, 1, around)


def sst_batch(rng):
    return grid_batch(rng, sst(), 0.0)


def sea_level_batch(rng):
    """Sea level stands for the temperature of the thermocline."""
    return grid_batch(rng, sea_level(), rng.uniform(50, 300, (RECORDS_A_BATCH, 1)))


@cache
def learnt_part(name):
    """A record's training years, up to the last year learnt."""
    panel = load_panel(name)
    years = panel.axis.year(np.arange(len(panel.values)))
    return panel.until(min(last_training_step(panel), np.sum(years <= LAST_YEAR_LEARNT) - 1))


def record_batch(rng, names=tuple(POOL)):
    """Cuts of one record: some of its places, over some of its years."""
    panels = [learnt_part(name) for name in names]
    years = np.array([len(panel.values) // panel.axis.per_year for panel in panels])
    usable_years = (years - 4).clip(min=0)
    number = rng.choice(len(panels), p=usable_years / usable_years.sum())
    panel, axis = panels[number], panels[number].axis
    steps = drawn_years(rng, years[number]) * axis.per_year
    count = min(rng.choice([1, 4, 12]), len(panel.lat_deg))
    variables = len(panel.variables) if rng.random() < 0.8 else 1
    firsts = rng.integers(0, len(panel.values) - steps + 1, RECORDS_A_BATCH)
    places = np.stack([rng.permutation(len(panel.lat_deg))[:count] for _ in firsts])
    values = np.stack(
        [
            panel.values[first : first + steps, some, :, :variables].reshape(steps, -1)
            for first, some in zip(firsts, places, strict=True)
        ]
    )
    place, level, variable = np.indices((count, len(panel.depth_m), variables)).reshape(3, -1)
    where = panel.lat_deg[places[:, place]], panel.lon_deg[places[:, place]], panel.depth_m[level]
    points = Points(*np.float32(np.broadcast_arrays(*where, variable)))
    first_month = axis.first_month + firsts[:, None] * axis.step_months
    return Batch(values, values, points, first_month % 12, axis.step_months, variables)
