"""Averages a Record into whole steps of calendar months."""

from functools import partial
from itertools import pairwise

import numpy as np
import xarray as xr

from clinecast.core.chunking import in_blocks
from clinecast.core.coverage import ALL_QUARTERS, LOOKBACK_STEPS, quarter_bits
from clinecast.core.dates import DAY_S
from clinecast.core.lazy import on_demand, take
from clinecast.core.months import DAY, month_numbers, month_start, position_in_step, step_stamps
from clinecast.core.record import ATTRS, usual_spacing_days, variables, with_note
from clinecast.core.step_means import step_means
from clinecast.core.wild_readings import find_wild_readings
from clinecast.core.wording import counted

PARTIAL_ENDS_NOTE = "Dropped a first or last step that the input covers only in part."
_FINE_SPACING_DAYS = 11
_MOST_BYTES_SEARCHED = 256e6


def average_steps(record: xr.Dataset, months: int = 1, *, keeps_days: bool = False) -> xr.Dataset:
    """Means over whole steps of `months` calendar months. A step with no values is NaN.

    Input that covers only part of its first or last step loses that step, whose mean would lean
    towards one end of the season. So does each series in any step that it `covered_in_part`.
    Input that is large, or in Dask blocks, gives a lazy result. If the caller `keeps_days` to
    forecast from, the notes say so.
    """
    times = record.time.values
    step = month_numbers(times) // months
    observed_times = times[with_values(record)]
    first, last = whole_steps(observed_times, months)
    edges = np.searchsorted(step, np.arange(first, last + 2))
    stamps = step_stamps(first, last, months)
    position = position_in_step(times, months)
    bits = quarter_bits(position)
    has_loggers = (np.bitwise_or.reduceat(bits, np.unique(step, True)[1]) == ALL_QUARTERS).any()
    # A large grid is not read just to count its gaps.
    in_memory = variables(record) if has_loggers and _is_small(record) else []
    sources = {name: record[name].variable.transpose("time", ...).compute() for name in in_memory}
    means = lazy_means(record.assign(sources), edges, stamps, position if has_loggers else None)
    gaps = {}
    for name, source in sources.items():
        held = [~np.isnan(source.values[start:end]).all(0) for start, end in pairwise(edges)]
        gaps[name] = int((np.isnan(means.variables[name].load().values) & held).sum())
    if "observed_time" in record:
        late = (record.observed_time - record.time) / DAY + (record.time - times[0]) / DAY
        whole = {dim: np.arange(size) for dim, size in late.sizes.items()}
        days = step_means(
            late.variable, edges, None, {**whole, "time": np.arange(len(stamps))}, float
        )
        observed = times[0] + (days * DAY_S).astype("timedelta64[s]")
        means["observed_time"] = (late.dims, observed, ATTRS["observed_time"])
    span = "months" if months == 1 else f"steps of {months} months"
    means = with_note(means, f"Averaged {len(times):,} times into {len(stamps):,} {span}.")
    if keeps_days:
        means = _with_notes_of_ends(means, observed_times, first, last, months)
    elif (first, last) != (step[0], step[-1]):
        means = with_note(means, PARTIAL_ENDS_NOTE)
    means = with_note(means, *(partial_means_note(n, name) for name, n in gaps.items() if n))
    return sized_like(record, means)


def partial_means_note(count: int, name: str) -> str:
    return f"Dropped {counted(count, 'mean')} of {name} whose sensor covers the step only in part."


def _with_notes_of_ends(
    means: xr.Dataset, times: np.ndarray, first: int, last: int, months: int
) -> xr.Dataset:
    """`first` and `last` are the whole steps of `months` among `times`."""
    opening, closing = month_numbers(times[[0, -1]]) // months
    if opening < first:
        means = with_note(means, "Dropped a first step that the input covers only in part.")
    if closing > last:
        means = with_note(
            means,
            f"The input ends on {str(times[-1])[:10]}, partway through a step. A forecast begins "
            "with that step, and every model but the baselines reads its days so far.",
        )
    return means


def lazy_means(
    record: xr.Dataset,
    edges: np.ndarray,
    stamps: np.ndarray,
    position: np.ndarray | None = None,
    fewest: int = 1,
) -> xr.Dataset:
    """The Record on `stamps`, with the `step_means` of its variables, yet to be read."""
    means = record.drop_dims("time").assign_coords(time=("time", stamps, ATTRS["time"]))
    for name, array in record.data_vars.items():
        if "time" in array.dims and name != "observed_time":
            source = array.variable.transpose("time", ...)
            sizes = {**source.sizes, "time": len(stamps)}
            layout = {**source.encoding.get("preferred_chunks", {}), "time": 1}
            encoding = {**source.encoding, "preferred_chunks": layout}
            read = partial(step_means, source, edges, position, fewest=fewest)
            means[name] = on_demand(sizes, read, source.attrs, encoding)
    return means


def sized_like(record: xr.Dataset, means: xr.Dataset) -> xr.Dataset:
    """The `lazy_means` of a small Record in memory, and those of one in blocks in blocks."""
    means.encoding = record.encoding
    if record.temperature.chunks:
        return in_blocks(means)
    return means.load() if _is_small(record) else means


def without_wild_readings(record: xr.Dataset) -> xr.Dataset:
    """A logger's Record, ready to be averaged. A large grid's means are screened as any are."""
    if not _is_small_logger(record):
        return record
    encoding, times = record.encoding, record.time.values
    for name in variables(record):
        readings = record[name].variable.transpose("time", ...).compute()
        wild = find_wild_readings(name, readings.values, month_numbers(times))
        if count := int(wild.sum()):
            kept = readings.copy(data=np.where(wild, np.nan, readings.values))
            record = record.assign({name: kept})
            latest = tuple(np.argwhere(wild)[-1])
            record = with_note(
                record,
                f"Dropped {counted(count, f'wild {name} reading')} before averaging; the "
                f"latest was {readings.values[latest]:.4g} on {str(times[latest[0]])[:10]}.",
            )
    record.encoding = encoding
    return record


def whole_steps(times: np.ndarray, months: int) -> tuple[int, int]:
    """The first and last step of `months` calendar months that increasing times cover whole."""
    month = month_numbers(times)
    (first, last), (before, after) = np.divmod(month[[0, -1]], months)

    def is_partial(nearby: np.ndarray, missing: np.timedelta64, missing_months: int) -> bool:
        spacing_days = usual_spacing_days(times[np.isin(month, nearby)])
        if spacing_days <= _FINE_SPACING_DAYS:
            return bool(missing / DAY > spacing_days + 2)
        return bool(spacing_days <= 31 and missing_months)

    # Each end goes by its own spacing: a logger may follow a survey, or a survey a logger.
    present = np.unique(month)
    start, end = month_start([first * months, (last + 1) * months])
    starts_late = is_partial(present[:LOOKBACK_STEPS], times[0] - start, before)
    ends_early = is_partial(present[-LOOKBACK_STEPS:], end - times[-1], months - 1 - after)
    whole = int(first + starts_late), int(last - ends_early)
    return whole if whole[0] <= whole[1] else (int(first), int(last))


def with_values(record: xr.Dataset) -> slice:
    """Daily or weekly times without the blank ones at either end, which cover nothing.

    Searching a large input could mean reading all of it; its series are still judged one by one.
    """
    count = record.sizes["time"]
    if not _is_small_logger(record):
        return slice(None)

    def has_values(rows: np.ndarray) -> np.ndarray:
        sources = [record[name].variable for name in variables(record)]
        parts = [take(v, {"time": rows}, v.transpose("time", ...).dims) for v in sources]
        return np.any([np.isfinite(part).reshape(len(rows), -1).any(1) for part in parts], 0)

    reach = 1
    while True:
        opening, closing = np.arange(min(reach, count)), np.arange(max(count - reach, 0), count)
        opening, closing = opening[has_values(opening)], closing[has_values(closing)]
        if opening.size and closing.size:
            return slice(opening[0], closing[-1] + 1)
        if reach >= count:
            return slice(None)
        reach *= 8


def _is_small_logger(record: xr.Dataset) -> bool:
    """Whether it has several times to a month, and can be read whole."""
    return usual_spacing_days(record.time.values) <= _FINE_SPACING_DAYS and _is_small(record)


def _is_small(record: xr.Dataset) -> bool:
    return record.temperature.nbytes <= _MOST_BYTES_SEARCHED
