"""The paper's examples: three years of z-scored values at one point in, the next year out."""

from typing import NamedTuple

import numpy as np

from clinecast.core.nan_math import ratio, without_gaps
from clinecast.core.track import within_half_turn
from clinecast.forecast.models.baselines import Climatology
from clinecast.forecast.models.forecaster import Arrays
from clinecast.forecast.panel import Panel

WINDOW_YEARS = 3
SETTING_CHANNELS = 5
"""Season (sine, cosine), latitude, longitude and depth."""
VALIDATION_SHARE = 0.2
MOST_TRAINING, MOST_VALIDATION = 32_768, 4096
# A series that has hardly varied so far would turn its first change into a huge z-score.
_LEAST_SPREAD, _MOST_Z = 1e-3, 10


class WindowExamples(NamedTuple):
    """What a model learns from, or is validated on."""

    inputs: np.ndarray
    """(example, step, channel): each variable, whether each was observed, then the setting."""
    targets: np.ndarray
    """(example, lead, variable); NaN where not observed."""
    half_widths: np.ndarray
    """Of climatology's interval about each target, in the same z-scores."""


def place_bounds(panel: Panel) -> np.ndarray:
    """Centre and half-range of the latitudes, longitudes and depths, on (2, 3)."""
    bounds = np.zeros((2, 3), np.float32)
    for axis, values in enumerate((panel.lat_deg, panel.lon_deg, panel.depth_m)):
        if len(known := values[np.isfinite(values)]):
            if axis == 1:
                known = known[0] + within_half_turn(known - known[0])
            bounds[:, axis] = (known.min() + known.max()) / 2, np.ptp(known) / 2
    return bounds


class Windows:
    """Every window of a Panel, scaled by the steps up to `last_step`.

    A point is one depth at one place. A window is named by its start, the last step that it holds,
    and its point. Gaps are flagged, and hold the seasonal mean so that no model meets a jump.
    """

    def __init__(self, panel: Panel, last_step: int, bounds: np.ndarray, summary: Arrays) -> None:
        self.panel, self.last_step, self.per_year = panel, last_step, panel.axis.per_year
        self.length = WINDOW_YEARS * self.per_year
        steps, _, depths, self.variables = panel.values.shape
        values = panel.values.reshape(steps, -1, self.variables)
        self.points = np.flatnonzero(~np.isnan(values[: last_step + 1]).all((0, 2)))
        values = values[:, self.points]

        known = values[: last_step + 1]
        counts = (~np.isnan(known)).sum(0).astype(np.float32)
        self.mean = ratio(without_gaps(known).sum(0), counts)
        variance = ratio(without_gaps((known - self.mean) ** 2).sum(0), counts)
        self.spread = np.maximum(np.sqrt(variance), _LEAST_SPREAD)
        self.z = ((values - self.mean) / self.spread).clip(-_MOST_Z, _MOST_Z)

        year = Climatology().predict(panel, summary, np.array([last_step]), self.per_year)
        normal, _, upper = (
            part.reshape(self.per_year, -1, self.variables)[:, self.points] for part in year
        )
        self._normal = without_gaps((normal - self.mean) / self.spread)
        self._half_width = (upper - normal) / self.spread

        place, level = np.divmod(self.points, depths)
        (lat, lon, depth), half_range = bounds
        offsets = [panel.lat_deg[place] - lat, within_half_turn(panel.lon_deg[place] - lon)]
        offsets.append(panel.depth_m[level] - depth)
        self._places = without_gaps(ratio(np.stack(offsets, 1), half_range)).clip(-1, 1)

    def inputs(self, starts: np.ndarray, points: np.ndarray) -> np.ndarray:
        """On (example, step, channel), for the window at each start and point."""
        steps = starts[:, None] + np.arange(1 - self.length, 1)
        values = self._values(steps, points, len(self.z) - 1)
        seen = ~np.isnan(values)
        values = np.where(seen, values, self._normal[self._in_year(steps), points[:, None]])
        phase = self.panel.axis.season(steps)[..., None] * (2 * np.pi / self.per_year)
        place = self._places[points, None].repeat(self.length, 1)
        channels = [values, seen, np.sin(phase), np.cos(phase), place]
        return np.concatenate(channels, 2, dtype=np.float32)

    def half_widths(self, starts: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Climatology's, on (example, lead, variable); NaN for a season never observed."""
        return self._half_width[
            self._in_year(self.panel.axis.targets(starts, self.per_year)), points[:, None]
        ]

    def examples(
        self, chosen: np.ndarray, last_target: int, most: int, seed: int
    ) -> WindowExamples:
        """A seeded draw of the whole windows `chosen`, on (start, point), that have a target."""
        seen = np.cumulative_sum(
            ~np.isnan(self.z[: last_target + 1]).all(2), axis=0, dtype=np.int32
        )
        starts = np.arange(self.length - 1, last_target)
        ahead = seen[np.minimum(starts + self.per_year, last_target)] - seen[starts]
        rows, points = np.nonzero(chosen[starts] & (ahead > 0) & (seen[starts] > 0))
        drawn = np.random.default_rng(seed).permutation(len(rows))[:most]
        starts, points = starts[rows[drawn]], points[drawn]
        targets = self._values(self.panel.axis.targets(starts, self.per_year), points, last_target)
        return WindowExamples(
            self.inputs(starts, points), targets, self.half_widths(starts, points)
        )

    def split_in_time(self, seed: int) -> tuple[WindowExamples, WindowExamples]:
        """Training and validation examples. Every validation target follows all training ones."""
        observed = np.flatnonzero(~np.isnan(self.z[: self.last_step + 1]).all((1, 2)))
        held = max(round(VALIDATION_SHARE * np.ptp(observed)), self.per_year)
        border = max(observed[-1] - held, 0)
        later = np.broadcast_to(np.arange(len(self.z))[:, None] >= border, self.z.shape[:2])
        return (
            self.examples(~later, border, MOST_TRAINING, seed),
            self.examples(later, self.last_step, MOST_VALIDATION, seed),
        )

    def _values(self, steps: np.ndarray, points: np.ndarray, last: int) -> np.ndarray:
        values = self.z[steps.clip(0, last), points[:, None]]
        values[(steps < 0) | (steps > last)] = np.nan
        return values

    def _in_year(self, steps: np.ndarray) -> np.ndarray:
        return (steps - self.last_step - 1) % self.per_year
