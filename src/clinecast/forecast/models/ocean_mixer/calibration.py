"""Corrects the width of intervals, by lead and season, from the errors known at each start."""

import numpy as np

from clinecast.forecast.distribution import COVERAGE

LOOK_BACK_YEARS = 6
_HALF_LIFE_YEARS = 2.0
# The network's own widths count for as much as this many years of the record's errors.
_PRIOR_YEARS = 1.0
_PRIOR_YEARS_BY_GROUP = 10.0
_LOG_FACTORS = np.linspace(-1, 1, 21, dtype=np.float32)


def width_factors(excess: np.ndarray, tried: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Factors for the half-widths of a year's leads, on (start, lead).

    `excess` is the log of each error over its half-width, NaN in gaps, on (start, lead, series)
    for the forecasts from the steps `tried`.
    """
    per_year = excess.shape[1]
    leads = np.arange(1, per_year + 1)
    counts = np.isfinite(excess).sum(2)
    # A soft edge keeps a rounding difference in one error from moving the answer.
    gapless = np.nan_to_num(excess, nan=9, posinf=9, neginf=-9)
    held = np.stack([((x - gapless) * 10 + 0.5).clip(0, 1).sum(2) for x in _LOG_FACTORS], 2)
    factors = np.empty((len(starts), per_year), np.float32)
    for row, start in enumerate(starts):
        recent = slice(*np.searchsorted(tried, [start - LOOK_BACK_YEARS * per_year, start]))
        age = start - tried[recent, None] - leads
        weights = (age >= 0) * (counts[recent] > 0) * 0.5 ** (age / per_year / _HALF_LIFE_YEARS)
        years = weights.sum() / per_year**2
        by_lead = np.broadcast_to(leads == leads[:, None, None], (per_year, *age.shape))
        by_season = (age + leads[:, None, None]) % per_year == 0
        groups = weights * np.concatenate([np.ones((1, *age.shape)), by_lead, by_season])
        totals = np.tensordot(groups, counts[recent], 2)
        shares = np.tensordot(groups, held[recent], 2) / np.maximum(totals, 1e-9)[:, None]
        needed = np.array([np.interp(COVERAGE, share, _LOG_FACTORS) for share in shares])
        departures = np.where(totals > 0, needed - needed[0], 0)[1:].reshape(2, -1).sum(0)
        overall = needed[0] * years / (years + _PRIOR_YEARS)
        factors[row] = np.exp(overall + departures * years / (years + _PRIOR_YEARS_BY_GROUP))
    return factors
