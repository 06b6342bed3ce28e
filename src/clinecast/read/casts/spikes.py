"""Finds values in casts that no sea produced, from the cast itself and from earlier years."""

import numpy as np
import pandas as pd

from clinecast.read.vocabulary.units import PLAUSIBLE

SPIKE = {"temperature": 8.0, "salinity": 2.0}
"""How far a sample may stand beyond both its neighbours. Wider than Argo's 6 degC and 0.9, because
bottles lie far apart and cold intermediate layers are real."""
UNUSUAL = {"temperature": 3.0, "salinity": 1.0}
_PASSES = 4
_DEVIATIONS = 5.0
_FEWEST_YEARS = 6
_PLUME = 10.0
"""River water can freshen the top level alone by this much."""
_FEWEST_BINS = 20
_LEAP_BINS = 5
_LIGHTER_KG_M3 = 0.3


def false_depths(rows: pd.DataFrame) -> np.ndarray:
    """The samples far below a cast's even bins, if they would float: spikes of pressure made them.

    Salinity that is computed from too high a pressure comes out too low.
    """
    cast = rows["number"]
    step_m = rows["depth"].groupby(cast).diff()
    bin_m = step_m.groupby(cast).transform("median")
    is_bin = (step_m > 0) & (step_m < 1.5 * bin_m)
    in_run = is_bin & is_bin.groupby(cast).shift(fill_value=False)
    runs_above = in_run.groupby(cast).cumsum()
    below_bins = (runs_above == in_run.groupby(cast).transform("sum")) & ~in_run
    leaps = below_bins & (runs_above >= _FEWEST_BINS) & (step_m > _LEAP_BINS * bin_m)
    if not leaps.any():
        return np.zeros(len(rows), bool)
    import gsw

    possible = rows["temperature"].between(*PLAUSIBLE["temperature"])
    density = gsw.sigma0(gsw.SR_from_SP(rows["salinity"]), rows["temperature"].where(possible))
    is_below_leap = leaps.groupby(cast).cummax()
    last_bin = density.where(~is_below_leap).groupby(cast).transform("last")
    floats = last_bin - density.groupby(cast).transform("last") > _LIGHTER_KG_M3
    return np.asarray(is_below_leap & floats)


def spikes_in_casts(role: str, cast: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Impossible values and lone spikes, among samples in order of cast and depth."""
    low, high = PLAUSIBLE[role]
    bad = (values < low) | (values > high)
    for _ in range(_PASSES):
        good = np.flatnonzero(~bad)
        step = np.where(np.diff(cast[good]) == 0, np.diff(values[good]), 0.0)
        height = np.minimum(np.abs(step[:-1]), np.abs(step[1:]))
        stands_out = (step[:-1] * step[1:] < 0) & (height > SPIKE[role])
        # A good sample between two spikes stands out too, so only the first of a run goes at once.
        bad[good[1:-1]] = stands_out & ~np.roll(np.append(stands_out, False), 1)[:-1]
    return bad


def unlike_earlier_years(
    role: str, values: np.ndarray, means: np.ndarray, step: np.ndarray, place: np.ndarray, year: int
) -> np.ndarray:
    """Values on (cast, level) far from both their season's past and the levels beside them.

    `means` is on (step, place, level), and `year` is in steps. A warm or fresh year moves
    neighbouring levels together, and a displaced thermocline lies between them: both are kept.
    """
    years = -(-len(means) // year) + 1
    past = np.full((years * year, *means.shape[1:]), np.nan)
    past[year : year + len(means)] = means
    past = past.reshape(years, year, *means.shape[1:])

    def so_far(terms: np.ndarray) -> np.ndarray:
        return np.nancumsum(terms, axis=0)[step // year, step % year, place]

    count = so_far(np.isfinite(past))
    mean = so_far(past) / np.maximum(count, 1)
    spread = np.sqrt(np.maximum(so_far(past**2) / np.maximum(count, 1) - mean**2, 0))
    anomaly = values - mean
    odd = (count >= _FEWEST_YEARS) & (
        abs(anomaly) > np.maximum(_DEVIATIONS * spread, UNUSUAL[role])
    )
    for row, level in np.argwhere(odd):
        seen = np.flatnonzero(np.isfinite(values[row]))
        beside = [*seen[seen < level][-1:], *seen[seen > level][:1]]
        sign = np.sign(anomaly[row, level])
        stands_out = (sign * (values[row, level] - values[row, beside]) > UNUSUAL[role]).all()
        alone = (sign * anomaly[row, beside] < abs(anomaly[row, level]) / 3).all()
        plume = role == "salinity" and level == seen[0] and -_PLUME < anomaly[row, level] < 0
        odd[row, level] = bool(beside) and stands_out and alone and not plume
    return odd
