"""A seasonal linear inverse model: next month's state is a linear map of this month's.

The map changes with the time of year, as in the recharge oscillator of Zhao et al. (2024). It also
reads a fading mean of the past months, which stands in for heat stored below the surface.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from clinecast.core.months import MONTHS_IN_YEAR
from clinecast.forecast.climate.gap_filling import conditioned_on_seen, equal_rows
from clinecast.forecast.climate.seasonal_anomalies import fading_mean
from clinecast.forecast.seasons import harmonics

_MEMORY_HALF_LIFE_MONTHS = 6
_MEMORY_DECAY = 0.5 ** (1 / _MEMORY_HALF_LIFE_MONTHS)
_RIDGES_MONTHS = np.array([20, 80, 400, 80, 400, 100])
"""Hold the map near plain persistence: its mean, the cosines of the year and half-year, their
sines, and the memory. A component of less weight is held more firmly."""
_CYCLES = harmonics(2 * np.pi * np.arange(MONTHS_IN_YEAR) / MONTHS_IN_YEAR, 2)


@dataclass(frozen=True)
class Trajectory:
    """The state through time, on (month, component), with no gaps."""

    months: np.ndarray
    state: np.ndarray
    memory: np.ndarray

    @classmethod
    def of(cls, months: np.ndarray, state: np.ndarray) -> Self:
        return cls(months, state, fading_mean(state, _MEMORY_HALF_LIFE_MONTHS))

    def __getitem__(self, rows: slice | np.ndarray) -> "Trajectory":
        return Trajectory(self.months[rows], self.state[rows], self.memory[rows])

    def followed_by(self, state: np.ndarray) -> "Trajectory":
        """Each month's next, whose state this is."""
        memory = _MEMORY_DECAY * self.memory + (1 - _MEMORY_DECAY) * state
        return Trajectory(self.months + 1, state, memory)

    @property
    def terms(self) -> np.ndarray:
        """On (month, term): all that the map reads."""
        seasonal = _CYCLES[self.months % MONTHS_IN_YEAR, :, None] * self.state[:, None]
        return np.concatenate([seasonal.reshape(len(self.state), -1), self.memory], 1)


@dataclass(frozen=True)
class InverseModel:
    operator: np.ndarray
    """On (term, component)."""

    @classmethod
    def fit(cls, trajectory: Trajectory, seen: np.ndarray, weights: np.ndarray) -> Self:
        """Each component is fitted to the months in which it was `seen`, and not to filled ones."""
        terms, ridge = trajectory[:-1].terms, np.diag((_RIDGES_MONTHS[:, None] / weights).ravel())
        before, after = trajectory.state[:-1] * seen[1:], trajectory.state[1:]
        operator = np.zeros((terms.shape[1], len(weights)))
        np.fill_diagonal(operator, (before * after).sum(0) / ((before**2).sum(0) + 1))
        unexplained = (after - terms @ operator) * seen[1:]
        whole, products = terms.T @ terms + ridge, terms.T @ unexplained
        for rows, columns in equal_rows(seen[1:].T):
            gram = whole - terms[~rows].T @ terms[~rows]
            operator[:, columns] += np.linalg.solve(gram, products[:, columns])
        return cls(operator)

    def forecast(self, starts: Trajectory, leads: int) -> np.ndarray:
        """On (start, lead in months, component)."""
        states = []
        for _ in range(leads):
            starts = starts.followed_by(starts.terms @ self.operator)
            states.append(starts.state)
        return np.stack(states, 1)

    def continued(self, past: Trajectory, later: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The months that follow `past`, with their gaps filled by a Kalman filter.

        Also the covariance of each month's errors, which grows while a predictor is silent.
        """
        count = later.shape[1]
        residuals = past.state[1:] - past[:-1].terms @ self.operator
        noise, mean_map = residuals.T @ residuals / len(residuals), self.operator[:count]
        states, errors = later.copy(), np.zeros((len(later), count, count))
        now, error = past[-1:], np.zeros((count, count))
        for month, state in enumerate(states):
            if not (seen := ~np.isnan(state)).all():
                expected = (now.terms @ self.operator)[0]
                slopes, remaining = conditioned_on_seen(mean_map.T @ error @ mean_map + noise, seen)
                state[~seen] = expected[~seen] + (state - expected)[seen] @ slopes
                errors[month][np.ix_(~seen, ~seen)] = remaining
            now, error = now.followed_by(state[None]), errors[month]
        return states, errors
