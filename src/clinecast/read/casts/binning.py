"""Casts at fixed stations into a Record: onto levels, screened, and into regular steps."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.averaging import PARTIAL_ENDS_NOTE, whole_steps
from clinecast.core.coverage import Tally, covered_in_part, quarter_bits
from clinecast.core.dates import SECOND, YEAR
from clinecast.core.days import are_daily, whole_days
from clinecast.core.errors import InputError
from clinecast.core.months import (
    DAY,
    mid_month,
    month_numbers,
    month_start,
    position_in_step,
    step_stamps,
)
from clinecast.core.record import ATTRS, MEASURED, TEMPERATURE_KINDS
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
from clinecast.read.reading import ReadOptions

SHORT_SPAN = np.timedelta64(62, "D")
"""Casts that span no more than this are one survey, and keep their own times and depths."""
_LONGEST_DEPLOYMENT = np.timedelta64(364, "D")
OPENING_MONTHS = 18
"""The step and the levels are chosen from this many first months with casts."""
MOST_VALUES = 200_000_000
_LOGGED_QUARTERS = 3
"""Of a month: values every ten days reach this many."""
_EVEN_SHARE = 0.6
"""Of the gaps between a logger's days, at least this share are alike."""


def bin_casts(
    casts: Casts, heads: pd.DataFrame, home: pd.DataFrame, options: ReadOptions, name: str
) -> xr.Dataset:
    """`heads` has a row a cast, and `home` the position of each station."""
    place, times = home.index.get_indexer(pd.Index(heads["station"])), heads["time"].to_numpy()
    cast = heads.index.get_indexer(pd.Index(casts.rows["number"]))
    rows = casts.rows[["depth", *MEASURED]].assign(number=cast, place=place[cast], time=times[cast])
    dated = not np.isnat(times).any()
    short = not dated or (times.max() - times.min() <= SHORT_SPAN and not options.step)
    months = np.unique(month_numbers(times)) if dated else np.zeros(1, int)
    opening_end = month_start(months[:OPENING_MONTHS][-1] + 1) - 1
    early = times <= opening_end
    binned = not (
        short or options.every_cast or (not options.step and _is_deployment(casts, times))
    )
    repeats = ["cast"] if "cast" in options.names else []
    check_replicates(casts.rows, repeats if binned else ["number"], name)
    logged = binned and _is_logged(times[early], place[early])
    is_unlabelled = (home.index == "1").all() and home["lat"].isna().all()
    if binned and dated and is_unlabelled and not repeats:
        check_same_days(casts.rows, logged, name)
    if options.levels:
        levels = given_levels(options.levels)
    elif binned:
        levels = (sensor_levels if logged else survey_levels)(rows, opening_end)
    else:
        levels = own_levels(rows)
    by_days = options.step == "week" or (
        binned and options.keeps_days and _ends_with_daily_logger(times, place)
    )
    position = None
    if binned and by_days:
        stamps = whole_days(np.unique(times))
        step = np.searchsorted(stamps + DAY, times, side="right")
    elif binned:
        step_months = int(options.step or _usual_step(times[early], place[early]))
        if logged:
            stamps, step, position = _calendar_steps(times, step_months)
        else:
            stamps, step, position = _nearest_steps(times, early, step_months)
        casts.notes.append(
            f"Binned {len(heads):,} casts into the nearest of {len(stamps):,} steps of "
            f"{step_months} month{'s' * (step_months > 1)}, "
            f"at {len(levels.depth_m)} level{'s' * (len(levels.depth_m) > 1)}."
        )
    else:
        stamps, step = np.unique(times, return_inverse=True)
    in_steps = (step >= 0) & (step < len(stamps))
    if not in_steps.all() and not by_days:
        casts.notes.append(PARTIAL_ENDS_NOTE)
    shape = (len(stamps), len(home), len(levels.depth_m))
    if max(np.prod(shape, dtype=float), len(heads) * shape[2]) > MOST_VALUES:
        raise InputError(
            f"{name}: expected at most {MOST_VALUES:,} values, found {shape[0]:,} times, "
            f"{shape[1]:,} stations and {shape[2]:,} levels. Use `step`, `levels` or `period`."
        )
    cell = (step * len(home) + place)[in_steps]
    surveyed = binned and not logged and not by_days
    record, used = {}, np.zeros(len(cell), bool)
    for role in [role for role in MEASURED if rows[role].notna().any()]:
        values, spikes = _cast_values(role, rows, times, levels)
        values = values[in_steps]
        # A logger's days range far wider than the monthly means that this compares them with.
        if surveyed:
            odd = unlike_earlier_years(
                role, values, _means(values, cell, shape), step, place, 12 // step_months
            )
            values[odd], spikes = np.nan, spikes + int(odd.sum())
        if spikes:
            casts.notes.append(f"Dropped {spikes:,} spikes and impossible values of {role}.")
        used |= np.isfinite(values).any(axis=1)
        means = _means(values, cell, shape)
        if (
            position is not None
            and (partial := _partly_covered(values, cell, position[in_steps], shape)).any()
        ):
            means[partial] = np.nan
            casts.notes.append(
                f"Dropped {partial.sum():,} mean{'s' * int(partial.sum() > 1)} of {role} whose "
                "sensor covers the step only in part."
            )
        means = means.astype(np.float32).transpose(0, 2, 1).copy()
        record[role] = xr.Variable(("time", "depth", "station"), means, ATTRS[role])
    record["temperature"].attrs["standard_name"] = TEMPERATURE_KINDS[casts.kind]
    if surveyed:
        late_s = np.where(used, (times - stamps[step]) / SECOND, np.nan)
        late = _means(late_s[:, None], cell, (*shape[:2], 1))[..., 0].round().astype("m8[s]")
        observed = stamps[:, None] + late
        record["observed_time"] = xr.Variable(("time", "station"), observed, ATTRS["observed_time"])
    if heads["floor"].notna().any():
        first = heads.dropna(subset="floor").sort_values("time").groupby("station").head(5)
        floor_m = first.groupby("station")["floor"].median().reindex(home.index).to_numpy()
        record["sea_floor_depth"] = xr.Variable("station", floor_m, ATTRS["sea_floor_depth"])
    _note_unused(casts, rows["depth"].to_numpy(), levels)
    coords = {"depth": ("depth", levels.depth_m), "station": ("station", home.index.to_numpy(str))}
    coords |= {"time": ("time", stamps.astype("datetime64[s]"))} if dated else {}
    coords |= {n: ("station", home[n].to_numpy()) for n in ("lat", "lon") if home[n].notna().any()}
    dataset = xr.Dataset(record, {n: (*c, ATTRS[n]) for n, c in coords.items()})
    return dataset if dated else dataset.isel(time=0)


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


def _is_deployment(casts: Casts, times: np.ndarray) -> bool:
    """Whether moored sensors logged side by side, for too short a time to forecast from."""
    in_step = 2 * len(np.unique(times)) <= len(times) or casts.rows["station"].nunique() == 1
    return bool(
        casts.rows["moored"].mean() > 0.5 and in_step and np.ptp(times) < _LONGEST_DEPLOYMENT
    )


def _usual_step(times: np.ndarray, place: np.ndarray) -> int:
    """Months between visits to a station, from one to three."""
    visits = pd.DataFrame({"place": place, "month": month_numbers(times)}).drop_duplicates()
    gaps = visits.sort_values("month").groupby("place")["month"].diff().dropna()
    return int(np.clip(gaps.median(), 1, 3)) if len(gaps) else 1


def _is_logged(times: np.ndarray, place: np.ndarray) -> bool:
    """Whether most stations report evenly all through their months, as ships do not."""
    days = times.astype("datetime64[D]")
    visits = pd.DataFrame({"place": place, "day": days.astype(int), "month": month_numbers(days)})
    visits["quarter"] = quarter_bits(position_in_step(days, 1))
    visits = visits.drop_duplicates().sort_values("day")
    quarters = visits.groupby(["place", "month"])["quarter"].nunique()
    all_through = quarters.groupby("place").quantile(0.5, "higher") >= _LOGGED_QUARTERS
    gaps = visits.groupby("place")["day"].diff()
    is_usual = gaps == gaps.groupby(visits["place"]).transform("median")
    evenly = is_usual.groupby(visits["place"]).mean() >= _EVEN_SHARE
    return bool((all_through & evenly).mean() > 0.5)


def _ends_with_daily_logger(times: np.ndarray, place: np.ndarray) -> bool:
    """A logger may have followed a survey."""
    late = times > times.max() - YEAR
    return are_daily(np.unique(times)) and _is_logged(times[late], place[late])


class _Steps(NamedTuple):
    stamps: np.ndarray
    step: np.ndarray
    """Of each cast."""
    position: np.ndarray
    """Of each cast in its step, from 0 to 1."""


def _calendar_steps(times: np.ndarray, step_months: int) -> _Steps:
    """The steps of `average_steps`. The casts of a partial first or last one lie outside them."""
    first, last = whole_steps(np.unique(times), step_months)
    step = month_numbers(times) // step_months - first
    return _Steps(step_stamps(first, last, step_months), step, position_in_step(times, step_months))


def _nearest_steps(times: np.ndarray, early: np.ndarray, step_months: int) -> _Steps:
    """Steps centred on the months in which the opening surveys fell."""
    months = month_numbers(times) + position_in_step(times, 1) - 0.5
    turn = np.angle(np.exp(2j * np.pi * months[early] / step_months).sum()) / (2 * np.pi)
    phase = round(turn * step_months) % step_months
    whole, position = np.divmod((months - phase) / step_months + 0.5, 1)
    step = whole.astype(np.int64)
    stamps = mid_month(np.arange(step.min(), step.max() + 1) * step_months + phase)
    return _Steps(stamps, step - step.min(), position)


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
