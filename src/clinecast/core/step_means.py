"""The means of a variable over steps of time, read a batch at a time."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr

from clinecast.core.coverage import LOOKBACK_STEPS, Tally, covered_in_part, quarter_bits
from clinecast.core.lazy import Part, take

BATCH_BYTES = 32e6


def step_means(
    source: xr.Variable,
    edges: np.ndarray,
    position: np.ndarray | None,
    part: Part,
    dtype: Any = np.float32,
    fewest: int = 1,
) -> np.ndarray:
    """Step k holds the times from `edges[k]` up to `edges[k + 1]`.

    Given each time's `position` in its step, a partly covered step is left as a gap. So is one
    with less than the `fewest` values.
    """
    shape = [len(index) for index in part.values()]
    steps = part["time"]
    means = np.full(shape, np.nan, dtype)
    recent: dict[int, Tally] = {}

    def tally(step: int) -> Tally:
        if step not in recent:
            alone = {**part, "time": np.array([step])}
            _total, recent[step] = next(_sums(source, edges, position, alone))
        return recent[step]

    sums = _sums(source, edges, position, part)
    for row, step in enumerate(steps):
        total, recent[step] = next(sums)
        kept = recent[step].values >= fewest
        if position is not None:
            kept &= ~covered_in_part(step, len(edges) - 1, tally)
        np.divide(total, recent[step].values, out=means[row, ...], where=kept)
        recent = {known: recent[known] for known in recent if known > step - LOOKBACK_STEPS}
    return means


def _sums(
    source: xr.Variable, edges: np.ndarray, position: np.ndarray | None, part: Part
) -> Iterator[tuple[np.ndarray, Tally]]:
    """The sum and the tally of each step of `part` in turn, read in batches of bounded size."""
    # The same sums and tallies take 3 times as long through xarray's groupby, and 4 through flox.
    shape = [len(index) for index in part.values()][1:]
    members = [np.arange(edges[step], edges[step + 1]) for step in part["time"]]
    rows = np.concatenate(members)
    batch = max(1, int(BATCH_BYTES / 4 / math.prod(shape)))
    values = np.empty(0)
    done = 0
    for own in members:
        total, position_sum = np.zeros(shape), np.zeros(shape, np.float32)
        count, quarters = np.zeros(shape, np.int32), np.zeros(shape, np.uint8)
        while len(own):
            if not len(values):
                values = take(source, {**part, "time": rows[done : done + batch]})
            size = min(len(own), len(values))
            seen = ~np.isnan(values[:size])
            total += values[:size].sum(0, float, where=seen)
            count += seen.sum(0, np.int32)
            if position is not None:
                when = position[own[:size]].astype(np.float32).reshape(-1, *[1] * len(shape))
                position_sum += (seen * when).sum(0)
                quarters |= np.bitwise_or.reduce(seen * quarter_bits(when), 0)
            values, own, done = values[size:], own[size:], done + size
        yield total, Tally.of(count, quarters, position_sum)
