"""Series less their seasonal mean and trend, as fitted on their earlier rows."""

import numpy as np

from clinecast.core.nan_math import without_gaps

_SEASON_FOCUS = 2.0
"""In a season's spread, one that is three months away weighs e to the -2."""
_SPREAD_PRIOR_ROWS = 3
"""A season's variance is drawn towards the whole year's, as if by so many values."""
_TINY = 1e-12


class SeasonalAnomalies:
    """Arrays are on (row, series) with zero in gaps, or on (season, series)."""

    def __init__(self, values: np.ndarray, seasons: np.ndarray, fitted: int) -> None:
        """Nothing is fitted on any row but the first `fitted`. `seasons` count from 0."""
        self.seasons, self.fitted = seasons, fitted
        self._in_season = np.eye(seasons.max() + 1)[seasons[:fitted]].T
        seen = ~np.isnan(values)
        self._counts = self._in_season @ seen[:fitted]
        sums = self._in_season @ without_gaps(values[:fitted])
        # A lone value is its own mean, and shows no anomaly.
        self.normal = sums / np.where(self._counts > 1, self._counts, np.nan)
        departures = values - self.normal[seasons]
        self.seen = ~np.isnan(departures)
        self.values = without_gaps(departures.astype(np.float32))
        self.count = self.seen[:fitted].sum(0)

    def standardise(self) -> np.ndarray:
        """Divide by a spread midway between each season's and the year's, and give that spread."""
        squares, per_year = self._in_season @ self.values[: self.fitted] ** 2, len(self.normal)
        overall = squares.sum(0) / self.count.clip(min=1) + _TINY
        apart = np.subtract.outer(np.arange(per_year), np.arange(per_year))
        nearby = np.exp(_SEASON_FOCUS * (np.cos(2 * np.pi * apart / per_year) - 1))
        seasonal = (nearby @ squares + _SPREAD_PRIOR_ROWS * overall) / (
            nearby @ self._counts + _SPREAD_PRIOR_ROWS
        )
        spread = (seasonal * overall) ** 0.25
        self.values /= spread[self.seasons]
        return np.asarray(spread)

    def trend(self) -> np.ndarray:
        """The least-squares line, on every row."""
        rows, known = np.arange(len(self.values)), slice(self.fitted)
        from_middle = rows[:, None] - rows[known] @ self.seen[known] / self.count.clip(min=1)
        products = rows[known] @ self.values[known]
        squares = np.einsum("rs,rs,rs->s", from_middle[known], from_middle[known], self.seen[known])
        return np.asarray(from_middle * (products / (squares + _TINY)), np.float32)

    def detrended(self) -> np.ndarray:
        return np.asarray(self.values - self.trend() * self.seen)


def fading_mean(values: np.ndarray, half_life_rows: float) -> np.ndarray:
    """At each row, of that row and those before it, counting zeros before the first."""
    kept = 0.5 ** (1 / half_life_rows)
    # Importing SciPy's filters would take longer than all these loops do.
    means = np.multiply(values, 1 - kept, order="C")
    for row in range(1, len(means)):
        means[row] += kept * means[row - 1]
    return means
