"""Casts at fixed stations into a Record: put on levels, screened, and averaged by step."""

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.averaging import PARTIAL_ENDS_NOTE, partial_means_note
from clinecast.core.coverage import Tally, covered_in_part, quarter_bits
from clinecast.core.dates import SECOND
from clinecast.core.errors import InputError
from clinecast.core.months import MONTHS_IN_YEAR
from clinecast.core.record import ATTRS, MEASURED, TEMPERATURE_KINDS
from clinecast.core.wording import counted
from clinecast.read.casts.cast_steps import CastSteps, choose_steps, opening_end
from clinecast.read.casts.levels import (
    Levels,
    at_levels,
    given_levels,
    own_levels,
    sensor_levels,
    survey_levels,
)
from clinecast.read.casts.replicates import check_replicates, check_same_days
from clinecast.read.casts.samples import Casts
from clinecast.read.casts.spikes import spikes_in_casts, unlike_earlier_years
from clinecast.read.casts.stations import home_positions
from clinecast.read.reading import ReadOptions

MOST_VALUES = 200_000_000


def bin_casts(casts: Casts, metadata: pd.DataFrame, options: ReadOptions, name: str) -> xr.Dataset:
    """`metadata` has a row a cast."""
    home = home_positions(metadata)
    times = metadata["time"].to_numpy()
    place = home.index.get_indexer(pd.Index(metadata["station"]))
    cast = metadata.index.get_indexer(pd.Index(casts.rows["number"]))
    rows = casts.rows[["depth", *MEASURED]].assign(number=cast, place=place[cast], time=times[cast])
    steps = choose_steps(casts, times, place, options)
    _check_one_water(casts, steps, home, options, name)
    levels = _levels(rows, steps, options)
    stamps, step = steps.stamps, steps.step
    in_steps = (step >= 0) & (step < len(stamps))
    if steps.months:
        casts.notes.append(
            f"Binned {len(metadata):,} casts into the nearest of {len(stamps):,} steps of "
            f"{counted(steps.months, 'month')}, at {counted(len(levels.depth_m), 'level')}."
        )
        if not in_steps.all():
            casts.notes.append(PARTIAL_ENDS_NOTE)
    shape = (len(stamps), len(home), len(levels.depth_m))
    if max(np.prod(shape, dtype=float), len(metadata) * shape[2]) > MOST_VALUES:
        raise InputError(
            f"{name}: expected at most {MOST_VALUES:,} values, found {shape[0]:,} times, "
            f"{shape[1]:,} stations and {shape[2]:,} levels. Use `step`, `levels` or `period`."
        )

    cell = (step * len(home) + place)[in_steps]
    record, used = {}, np.zeros(len(cell), bool)
    for role in [role for role in MEASURED if rows[role].notna().any()]:
        values, spikes = _cast_values(role, rows, times, levels)
        values = values[in_steps]
        # A logger's days range far wider than the monthly means that this compares them with.
        if steps.kind == "survey":
            per_year = MONTHS_IN_YEAR // steps.months
            unscreened = _means(values, cell, shape)
            odd = unlike_earlier_years(role, values, unscreened, step, place, per_year)
            values[odd], spikes = np.nan, spikes + int(odd.sum())
        if spikes:
            casts.notes.append(f"Dropped {spikes:,} spikes and impossible values of {role}.")
        used |= np.isfinite(values).any(axis=1)
        means = _means(values, cell, shape)
        if steps.position is not None:
            partial = _partly_covered(values, cell, steps.position[in_steps], shape)
            means[partial] = np.nan
            if partial.any():
                casts.notes.append(partial_means_note(int(partial.sum()), role))
        means = means.astype(np.float32).transpose(0, 2, 1).copy()
        record[role] = xr.Variable(("time", "depth", "station"), means, ATTRS[role])
    record["temperature"].attrs["standard_name"] = TEMPERATURE_KINDS[casts.kind]
    if steps.kind == "survey":
        late_s = np.where(used, (times - stamps[step]) / SECOND, np.nan)
        late = _means(late_s[:, None], cell, (*shape[:2], 1))[..., 0].round().astype("m8[s]")
        observed = stamps[:, None] + late
        record["observed_time"] = xr.Variable(("time", "station"), observed, ATTRS["observed_time"])
    if metadata["floor"].notna().any():
        first = metadata.dropna(subset="floor").sort_values("time").groupby("station").head(5)
        floor_m = first.groupby("station")["floor"].median().reindex(home.index).to_numpy()
        record["sea_floor_depth"] = xr.Variable("station", floor_m, ATTRS["sea_floor_depth"])
    _note_unused(casts, rows["depth"].to_numpy(), levels)
    return _with_coordinates(record, stamps, levels.depth_m, home)


def _with_coordinates(
    record: dict[str, xr.Variable], stamps: np.ndarray, depth_m: np.ndarray, home: pd.DataFrame
) -> xr.Dataset:
    """Undated casts give a Record with no time."""
    dated = not np.isnat(stamps).any()
    coords = {"depth": ("depth", depth_m), "station": ("station", home.index.to_numpy(str))}
    coords |= {"time": ("time", stamps.astype("datetime64[s]"))} if dated else {}
    coords |= {n: ("station", home[n].to_numpy()) for n in ("lat", "lon") if home[n].notna().any()}
    dataset = xr.Dataset(record, {n: (*c, ATTRS[n]) for n, c in coords.items()})
    return dataset if dated else dataset.isel(time=0)


def _check_one_water(
    casts: Casts, steps: CastSteps, home: pd.DataFrame, options: ReadOptions, name: str
) -> None:
    """Refuse to average rows that seem to be of different places."""
    if steps.kind == "casts":
        check_replicates(casts.rows, ["number"], name)
    elif "cast" in options.names:
        check_replicates(casts.rows, ["cast"], name)
    else:
        check_replicates(casts.rows, [], name)
        is_unlabelled = (home.index == "1").all() and home["lat"].isna().all()
        if is_unlabelled:
            check_same_days(casts.rows, steps.is_logged, name)


def _levels(rows: pd.DataFrame, steps: CastSteps, options: ReadOptions) -> Levels:
    if options.levels:
        return given_levels(options.levels)
    if steps.kind == "casts":
        return own_levels(rows)
    choose = sensor_levels if steps.is_logged else survey_levels
    return choose(rows, opening_end(rows["time"].to_numpy()))


def _cast_values(
    role: str, rows: pd.DataFrame, times: np.ndarray, levels: Levels
) -> tuple[np.ndarray, int]:
    samples = rows.dropna(subset=role).sort_values(["number", "depth"])
    spike = spikes_in_casts(role, samples["number"].to_numpy(), samples[role].to_numpy())
    means = samples[~spike].groupby(["number", "depth"], sort=False)[role].mean()
    cast, depth_m = (means.index.get_level_values(level).to_numpy() for level in (0, 1))
    values = at_levels(cast, depth_m, means.to_numpy(), len(times), levels)
    if levels.since is not None:
        values[times[:, None] < levels.since] = np.nan
    return values, int(spike.sum())


def _partly_covered(
    values: np.ndarray, cell: np.ndarray, position: np.ndarray, shape: tuple[int, ...]
) -> np.ndarray:
    """On (step, place, level), from values on (cast, level)."""
    seen, when = ~np.isnan(values), position.astype(np.float32)[:, None]

    def by_cell(join: np.ufunc, terms: np.ndarray) -> np.ndarray:
        joined = np.zeros((shape[0] * shape[1], shape[2]), terms.dtype)
        join.at(joined, cell, terms)
        return joined.reshape(shape)

    tally = Tally.of(
        by_cell(np.add, seen.astype(np.int32)),
        by_cell(np.bitwise_or, seen * quarter_bits(when)),
        by_cell(np.add, seen * when),
    )
    by_step = [Tally(*parts) for parts in zip(*tally, strict=True)]
    return np.array([covered_in_part(k, shape[0], by_step.__getitem__) for k in range(shape[0])])


def _means(values: np.ndarray, cell: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The mean of the casts in each (step, place), by level."""
    means = np.full((shape[0] * shape[1], shape[2]), np.nan)
    found = pd.DataFrame(values, dtype=float).groupby(cell).mean()
    means[found.index] = found.to_numpy()
    return means.reshape(shape)


def _note_unused(casts: Casts, depth_m: np.ndarray, levels: Levels) -> None:
    above = np.searchsorted(levels.depth_m - levels.reach_m, depth_m, side="right") - 1
    between = (above < 0) | (depth_m > (levels.depth_m + levels.reach_m)[above])
    if between.any() and not levels.interpolate:
        casts.notes.append(
            f"Left out {between.sum():,} of {len(depth_m):,} samples that lie between the usual "
            "depths; `levels` chooses others."
        )
