"""How long the gaps between a platform's casts should be, and how a wrong one came to be wrong."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from clinecast.core.dates import MEAN_YEAR_DAYS

LONGEST_PERIOD = 6
"""Casts, after which a programmed schedule repeats."""
_REPEATS = 3
NEIGHBOURS = 2 * LONGEST_PERIOD * _REPEATS + 1
_USUAL_GAP_DAYS = 0.5
_ON_TIME_DAYS = 10 / 1440
LATE_DAYS = 4 / 24
# What a reading of the dates costs. Each cast that it moves adds 1.
_OFF_SCHEDULE_COST = 1.0
JUMP_COST = 30.0
_YEARS_COST, _DAYS_COST, _HOURS_COST = -1.0, 0.0, 1.5


@dataclass(frozen=True)
class Cadence:
    """What each step from a cast to the next should take, in days, going by those around it."""

    casts: np.ndarray
    usual: np.ndarray
    longest: np.ndarray
    programmed: np.ndarray
    """On (step, guess): gaps that would carry on a repeating pattern, or NaN."""
    shares_stamps: bool
    """Whether equal times are the rule, as in a table that gives only dates."""

    @classmethod
    def of(cls, days: np.ndarray, number: np.ndarray, *, counted: bool) -> Self:
        casts, gaps = np.diff(number), np.diff(days)
        each = pd.Series(np.where(gaps > 0, gaps / casts, np.nan))
        # A lone gap has nothing to be set against but an ITP's habit.
        known = each if len(each) > 1 else pd.Series([_USUAL_GAP_DAYS])
        around = known.rolling(NEIGHBOURS, min_periods=1, center=True)
        usual = around.quantile(0.5, interpolation="lower").to_numpy() * casts
        longest = around.quantile(0.85, interpolation="lower").to_numpy() * casts + LATE_DAYS
        margin = LONGEST_PERIOD * _REPEATS
        single = np.pad(np.where(casts == 1, each, np.nan), margin, constant_values=np.nan)
        periods = np.outer(np.arange(1, LONGEST_PERIOD + 1), [-1, 1]).ravel()
        lags = np.outer(periods, np.arange(1, _REPEATS + 1))
        lagged = single[np.arange(len(gaps))[:, None, None] + margin + lags]
        repeats = (np.ptp(lagged, axis=-1) < _ON_TIME_DAYS) & (casts == 1)[:, None]
        programmed = np.where(repeats, lagged[..., 0], np.nan)
        shares_stamps = not counted or (gaps == 0).mean() > 0.2
        return cls(casts, usual, longest, programmed, shares_stamps)

    def runs_back(self, gaps: np.ndarray) -> np.ndarray:
        return gaps < 0 if self.shares_stamps else gaps <= 0

    def on_time(self, gaps: np.ndarray, steps: slice | int = slice(None)) -> np.ndarray:
        return (np.abs(self.programmed[steps] - gaps[..., None]) < _ON_TIME_DAYS).any(axis=-1)

    def cost(self, gaps: np.ndarray, steps: slice | int = slice(None)) -> np.ndarray:
        jump = self.runs_back(gaps) | (gaps > self.longest[steps])
        return np.where(jump, JUMP_COST, _OFF_SCHEDULE_COST * ~self.on_time(gaps, steps))

    def errors(self, gap: float, step: int, *, latest: bool) -> tuple[np.ndarray, np.ndarray]:
        """By how much a `gap` may be too long, the likeliest first, and the cost of each."""
        guesses = np.append(self.programmed[step], self.usual[step])
        guesses = np.unique(guesses[np.isfinite(guesses)])
        whole = np.unique(np.round(gap - guesses)[:, None] + [-1, 0, 1])
        whole = whole[(whole != 0) & (gap - whole > _ON_TIME_DAYS)]
        whole = whole[np.argsort(np.abs(gap - whole - self.usual[step]))]
        errors = np.append(whole, gap - guesses)
        # After the latest cast there is no second gap to tell a wrong day from a wrong hour.
        costs = np.full(len(errors), _OFF_SCHEDULE_COST / 2 if latest else _HOURS_COST)
        costs[: len(whole)] = _DAYS_COST
        costs += self.cost(gap - errors, step)
        # Whole years are no coincidence, whatever gap they leave; leap days make them uneven.
        years, uneven = is_years(errors), np.abs((errors + 1) % MEAN_YEAR_DAYS - 1)
        costs[years] = (np.minimum(costs, _OFF_SCHEDULE_COST) + _YEARS_COST + uneven / 10)[years]
        order = np.argsort(costs, kind="stable")
        return errors[order], costs[order]


def is_years(days: np.ndarray) -> np.ndarray:
    years = np.round(days / MEAN_YEAR_DAYS)
    return (years != 0) & (days % 1 == 0) & (np.abs(days - years * MEAN_YEAR_DAYS) < 1)
