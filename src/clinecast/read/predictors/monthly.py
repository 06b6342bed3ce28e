"""From dated rows of a predictor to its monthly means."""

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.core.months import MONTHS_IN_YEAR, month_numbers, month_text
from clinecast.core.predictor import FEWEST_YEARS, INDICES, Predictor
from clinecast.core.wording import counted

_NINES = [-9.9, -9.99, -9.999, -1000, -32767, -32768, 32767] + [
    sign * (whole + part)
    for sign in (-1, 1)
    for whole in (99, 999, 9999, 99999)
    for part in (0, 0.9, 0.99, 0.999)
]
"""Undeclared marks of a gap. HadISST gives ice -1000. A true value lost to one is only a gap."""
_LEAST_FLOAT_FILL = 1e19
"""The warm water volume, in cubic metres, is the largest index: 3e15."""
_LEAST_SHARE_OF_MONTH = 0.75
"""Of the usual count of its rows. The mean of a few days would show the seasonal cycle."""
_LARGEST_JUMP = 10
"""Over the upper quartile of a grid's changes in a year. Sea level off Peru has reached six."""


def without_fills(values: np.ndarray) -> np.ndarray:
    """As float32, with NaN for what files write in a gap."""
    values = np.where(abs(values) < _LEAST_FLOAT_FILL, values, np.nan).astype(np.float32)
    return np.where(np.isin(values, np.array(_NINES, np.float32)), np.nan, values)


def by_month(
    name: str,
    kind: str,
    times: np.ndarray,
    values: np.ndarray,
    centres_deg: np.ndarray | None = None,
) -> Predictor:
    """The Predictor of `values` on (time, box or index), whose `times` are in any order.

    `centres_deg` holds the latitudes of the boxes, and then their longitudes.
    """
    filled = ~np.isnat(times) & ~np.isnan(values).all(1)
    times, values = times[filled], values[filled]
    months = month_numbers(times)
    counts = pd.Series(times).groupby(months).nunique()
    whole = counts.index[counts >= np.floor(_LEAST_SHARE_OF_MONTH * counts.median())]
    running = int((np.diff(whole) == 1).sum()) + 1 if len(whole) else 0
    if running < FEWEST_YEARS * MONTHS_IN_YEAR:
        apart = int(np.median(np.diff(whole))) if len(whole) > 1 else 1
        found = counted(running, "such month")
        raise InputError(
            f"{name}: expected predictors with {FEWEST_YEARS} years or more of values, month after "
            f"month, found {f'values {apart} months apart' if apart > 1 else found}. Give a longer "
            "monthly or daily record. A folder or a quoted glob joins the files of one grid."
        )
    means = pd.DataFrame(values).groupby(months).mean().loc[whole]
    if kind != INDICES:
        _check_steady(name, means)
    means = means.reindex(range(whole[0], whole[-1] + 1))
    seen = means.notna().any().to_numpy()
    centres = () if centres_deg is None else centres_deg[:, seen]
    return Predictor(name, kind, means.to_numpy(np.float32)[:, seen], int(whole[0]), *centres)


def _check_steady(name: str, means: pd.DataFrame) -> None:
    """Refuse a grid, on (month, box), whose unit or base changes on the way."""
    change = means.groupby(means.index % MONTHS_IN_YEAR).diff().abs().median(axis=1)
    usual = change[change > 0].quantile(0.75)
    if len(jumps := change[change > _LARGEST_JUMP * usual]):
        raise InputError(
            f"{name}: expected a grid in one unit and from one base, found that in "
            f"{month_text(jumps.index[0])} it jumps by {jumps.iloc[0]:.3g} from the year before, "
            f"where {usual:.2g} is usual. Do not join anomalies to raw values, or unlike units."
        )
