"""Corrects the width of intervals, by lead and season, from the errors known at each start."""

import numpy as np

from clinecast.forecast.distribution import COVERAGE

LOOK_BACK_YEARS = 6
"""Three half-lives. Older errors would cost as much to find, and count for little."""
_HALF_LIFE_YEARS = 2.0
_PRIOR_YEARS = 1.0
"""The network's own widths count for as much as this many years of the record's errors."""
_PRIOR_YEARS_BY_GROUP = 10.0
"""The same for the departure of one lead or season, which has far fewer errors to go by."""
_LOG_FACTORS, _LOG_FACTOR_STEP = np.linspace(-1, 1, 21, retstep=True, dtype=np.float32)
"""The corrections that are tried."""


def width_factors(
    excess: np.ndarray,
    tried: np.ndarray,
    starts: np.ndarray,
    per_year: int,
    look_back_years: int = LOOK_BACK_YEARS,
    by_season: bool = True,
) -> np.ndarray:
    """Factors for the half-widths, on (start, lead).

    `excess` is the log of each error over its half-width, NaN in gaps, on (start, lead, series)
    for the forecasts from the steps `tried`.
    """
    leads = np.arange(1, excess.shape[1] + 1)
    counts, held = np.isfinite(excess).sum(2), _errors_held(excess)
    factors = np.empty((len(starts), len(leads)), np.float32)
    for row, start in enumerate(starts):
        recent = slice(*np.searchsorted(tried, [start - look_back_years * per_year, start]))
        age_steps = start - tried[recent, None] - leads
        known = (age_steps >= 0) & (counts[recent] > 0)
        weights = known * 0.5 ** (age_steps / per_year / _HALF_LIFE_YEARS)
        years = weights.sum() / per_year / len(leads)

        (overall,) = _needed(weights[None], counts[recent], held[recent], 0.0)
        same_lead = leads == leads[:, None, None]
        same_season = (age_steps + leads[:, None, None]) % per_year == 0
        departures = sum(
            _needed(weights * group, counts[recent], held[recent], overall) - overall
            for group in ((same_lead, same_season) if by_season else (same_lead,))
        )
        factors[row] = np.exp(
            overall * years / (years + _PRIOR_YEARS)
            + departures * years / (years + _PRIOR_YEARS_BY_GROUP)
        )
    return factors


def _errors_held(excess: np.ndarray) -> np.ndarray:
    """How many errors the interval would hold with each correction, on (start, lead, factor)."""
    excess = np.where(np.isnan(excess), np.inf, excess) / float(_LOG_FACTOR_STEP)
    # A soft edge, one step wide, keeps a rounding difference in one error from moving the answer.
    edges = (_LOG_FACTORS / _LOG_FACTOR_STEP + 0.5).tolist()
    return np.stack([(edge - excess).clip(0, 1).sum(2) for edge in edges], 2)


def _needed(
    weights: np.ndarray, counts: np.ndarray, held: np.ndarray, default: float
) -> np.ndarray:
    """The log factor that gives the intended coverage, for each group's weights on the errors."""
    flat = weights.reshape(len(weights), -1)
    totals, inside = flat @ counts.ravel(), flat @ held.reshape(-1, len(_LOG_FACTORS))
    return np.array(
        [
            np.interp(COVERAGE * total, row, _LOG_FACTORS) if total else default
            for total, row in zip(totals, inside, strict=True)
        ]
    )
