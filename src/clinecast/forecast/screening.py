"""Finds wild values: those that no sea produced, and that would mislead a forecast.

A value is judged by its own place alone, so blocks do not matter, and by nothing later than the
first forecast that reads it. Real extremes build up over months, move neighbouring levels
together, or leave the column stable. Wild values do none of these, or are far larger.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clinecast.forecast.panel import Days, Panel


class Limits(NamedTuple):
    """For one variable, in its own units. Sizes are of anomalies."""

    possible: tuple[float, float]
    least_spike: float
    least_gross_error: float
    impossible_spike: float
    """A value this much further than usual beyond both neighbouring levels is always wild."""
    impossible_anomaly: float
    lighter: int
    """The sign of a change that makes water lighter."""


LIMITS = {
    "temperature": Limits(
        (-3.0, 45.0),
        least_spike=2.0,
        least_gross_error=6.0,
        impossible_spike=4.0,
        impossible_anomaly=20.0,
        lighter=1,
    ),
    "salinity": Limits(
        (-0.5, 70.0),
        least_spike=0.5,
        least_gross_error=3.0,
        impossible_spike=2.0,
        impossible_anomaly=30.0,
        lighter=-1,
    ),
}
LONE_DEVIATIONS = 5.0
"""For a value that the levels beside it do not share."""
GROSS_DEVIATIONS = 7.0
"""For any other."""
SHARED = 1 / 3
"""A neighbouring level shares an anomaly if it has this much of it."""
PLUME_DEPTH_M, PLUME_FRESHENING = 30.0, 10.0
"""A river in flood can freshen water this deep by this much."""
PLUME_DEVIATIONS = 20.0
"""For fresh water at the top level alone."""
BLANK, BLANK_DEVIATIONS = 0.0, 3.0
"""Exactly this is often written for a missing value, so it is believed only nearer the normal."""
_FEWEST_YEARS_FOR_A_MEDIAN = 3
_DOUBT_YEARS = 3
_UPPER_QUARTILE_DEVIATIONS = 1.15
"""Three quarters of a normal distribution lie within so many standard deviations of its mean."""


def screened(panel: Panel, last_training_step: int, suspects: np.ndarray | None = None) -> Panel:
    """`panel` with gaps for its wild values. `suspects` marks the only places that have any."""
    places = np.arange(panel.values.shape[1]) if suspects is None else np.flatnonzero(suspects)
    if not len(places):
        return panel
    some, values = panel.at(places), panel.values.copy()
    wild = np.zeros(values.shape, bool)
    wild[:, places] = find_wild_values(some, last_training_step)
    values[wild] = np.nan
    return replace(panel, values=values, days=panel.days and _days_outside(wild, panel.days, panel))


def _days_outside(wild: np.ndarray, days: Days, panel: Panel) -> Days:
    """`days`, with gaps all through the `wild` steps."""
    first_days = panel.axis.first_days(np.arange(len(wild) + 1))
    steps = np.searchsorted(first_days, days.dates, side="right") - 1
    within = (steps >= 0) & (steps < len(wild))
    values = days.values.copy()
    values[within] = np.where(wild[steps[within]], np.nan, values[within])
    return replace(days, values=values)


def find_wild_values(panel: Panel, last_training_step: int) -> np.ndarray:
    """True at the wild ones of `panel.values`.

    The training steps are judged together. Each later year is judged by the years before it.
    """
    wild = np.zeros_like(panel.values, bool)
    per_year, steps = panel.axis.per_year, len(panel.values)
    seasons = panel.axis.season(np.arange(steps))
    for name in panel.variables:
        limits, own_wild = LIMITS[name], panel.pick(name, wild)
        values = panel.pick(name).copy()
        own_wild[:] = out_of_range = impossible(values, limits)
        values[out_of_range] = np.nan
        for end in range(last_training_step + 1, steps + per_year, per_year):
            first = 0 if end == last_training_step + 1 else end - per_year
            normal, deviation = _usual(values[: first or end], seasons, per_year)
            judged = slice(max(first - per_year, 0), min(end, steps))
            found = _outliers(values[judged], seasons[judged], normal, deviation, panel, limits)
            own_wild[first:end] |= found[first - judged.start :]
    return wild


def impossible(values: np.ndarray, limits: Limits) -> np.ndarray:
    """True where no natural water has such a value."""
    return (values < limits.possible[0]) | (values > limits.possible[1])


def _usual(values: np.ndarray, seasons: np.ndarray, per_year: int) -> tuple[np.ndarray, np.ndarray]:
    """The median and a robust standard deviation, by season. `seasons` are those of the steps."""
    seasons = seasons[: len(values)]
    years = np.bincount(seasons).max()
    by_year = np.full((per_year, *values.shape[1:], years), np.nan, np.float32)
    for season in range(per_year):
        same_season = np.moveaxis(values[seasons == season], 0, -1)
        by_year[season, ..., : same_season.shape[-1]] = same_season
    count = (~np.isnan(by_year)).sum(-1)

    def ranked(rank: np.ndarray) -> np.ndarray:
        return np.take_along_axis(by_year, rank.clip(min=0)[..., None], -1)[..., 0]

    by_year.sort()
    normal = (ranked((count - 1) // 2) + ranked(count // 2)) / 2
    # Of two years, either may be the wild one, so the seasons beside them have a say.
    earlier, later = np.roll(normal, 1, 0), np.roll(normal, -1, 0)
    between = normal.clip(np.minimum(earlier, later), np.maximum(earlier, later))
    normal = np.where((count < _FEWEST_YEARS_FOR_A_MEDIAN) & ~np.isnan(between), between, normal)

    by_year -= normal[..., None]
    np.abs(by_year, out=by_year).sort()
    deviation = ranked(3 * (count - 1) // 4) / np.float32(_UPPER_QUARTILE_DEVIATIONS)
    beside = np.fmax(np.roll(deviation, 1, 0), np.roll(deviation, -1, 0))
    deviation = np.fmax(deviation, beside)
    # A few years seldom show how far a series can go.
    return normal, deviation * (1 + _DOUBT_YEARS / count.clip(min=1).astype(np.float32))


def _outliers(
    values: np.ndarray,
    seasons: np.ndarray,
    normal: np.ndarray,
    deviation: np.ndarray,
    panel: Panel,
    limits: Limits,
) -> np.ndarray:
    """`values` are on (time, place, depth), and `normal` and `deviation` on (season, ...)."""
    anomaly = values - normal[seasons]
    step, place, level = suspects = _suspects(values, anomaly, seasons, deviation, limits)
    own_deviation = deviation[seasons[step], place, level]
    allowed, may_last = _allowed_anomaly(
        values[step, place], anomaly[step, place], level, own_deviation, panel, limits
    )
    # A sensor that repeats itself is stuck, and has not followed the water anywhere.
    may_last &= values[suspects] != values[step - 1, place, level]
    large = abs(anomaly[suspects]) > allowed
    wild = np.zeros(values.shape, bool)
    if not large.any():
        return wild
    series, column = np.unique((place * values.shape[2] + level)[large], return_inverse=True)
    places, levels = np.divmod(series, values.shape[2])
    limit, patience = np.full((2, len(values), len(series)), np.inf, np.float32)
    limit[step[large], column] = allowed[large]
    patience[step[large], column] = np.where(may_last[large], panel.axis.per_year, np.inf)
    wild[:, places, levels] = _sudden(anomaly[:, places, levels], limit, patience)
    observed = ~np.isnan(values)
    # A cast that is wild at most levels, or blank at all, cannot be trusted at the others.
    blank = wild.any(2) & ((values == BLANK) == observed).all(2)
    return wild | (observed & (blank | (2 * wild.sum(2) > observed.sum(2)))[..., None])


def _suspects(
    values: np.ndarray,
    anomaly: np.ndarray,
    seasons: np.ndarray,
    deviation: np.ndarray,
    limits: Limits,
) -> tuple[np.ndarray, ...]:
    """The step, place and level of the few values that are worth a closer look."""
    sizeable = np.flatnonzero(abs(anomaly) > limits.least_spike)
    step, place, level = np.unravel_index(sizeable, values.shape)
    above, own, below = (anomaly.take(sizeable + shift, mode="clip") for shift in (-1, 0, 1))
    inner = (level > 0) & (level < values.shape[2] - 1)
    jagged = inner & (abs((below - own) - (own - above)) > limits.impossible_spike)
    usual = LONE_DEVIATIONS * deviation[seasons[step], place, level]
    large = abs(own) > np.minimum(usual, limits.least_gross_error)
    chosen = jagged | large | (values.take(sizeable) == BLANK)
    return step[chosen], place[chosen], level[chosen]


def _allowed_anomaly(
    profiles: np.ndarray,
    anomalies: np.ndarray,
    level: np.ndarray,
    deviation: np.ndarray,
    panel: Panel,
    limits: Limits,
) -> tuple[np.ndarray, np.ndarray]:
    """For each `level` of `profiles`, on (suspect, depth): how large its anomaly may be, and
    whether the water could have moved there for good."""
    rows, normals = np.arange(len(level)), profiles - anomalies
    value, anomaly = profiles[rows, level], anomalies[rows, level]
    sign, lighter = np.sign(anomaly), np.sign(anomaly) == limits.lighter
    beside = nearest_levels(~np.isnan(anomalies), level)
    has_above, has_below = exists = beside >= 0

    def protrusion(of: np.ndarray) -> np.ndarray:
        return np.where(exists, sign * (of[rows, level] - of[rows, beside]), np.inf).min(0)

    shared = (exists & (sign * anomalies[rows, beside] > SHARED * abs(anomaly))).any(0)
    lone = exists.any(0) & (protrusion(profiles) > limits.least_spike / 2) & ~shared
    # Light water on top, or dense water at the bottom, can really be confined to one level.
    spike = lone & np.where(lighter, has_above, has_below)
    plume = lighter & (limits.lighter < 0) & (panel.depth_m[level] <= PLUME_DEPTH_M)
    # Each case gives the deviations that an anomaly may have, and the size that it always may.
    cases = [
        (spike, LONE_DEVIATIONS, limits.least_spike),
        (plume & lone, PLUME_DEVIATIONS, limits.least_gross_error),
        (plume, GROSS_DEVIATIONS, PLUME_FRESHENING),
        (lone & has_above, GROSS_DEVIATIONS, limits.least_spike),
        (lone, LONE_DEVIATIONS, limits.least_gross_error),
        (np.True_, GROSS_DEVIATIONS, limits.least_gross_error),
    ]
    sizes = [np.maximum(count * deviation, least) for _case, count, least in cases]
    allowed = np.select([case for case, *_limit in cases], sizes)
    allowed = allowed.clip(max=limits.impossible_anomaly)
    allowed[_displaced(profiles, normals, level, limits) & ~lone] = np.inf

    usual_protrusion = np.where(has_above & has_below, protrusion(normals), np.inf).clip(min=0)
    beyond_doubt = protrusion(profiles) > usual_protrusion + limits.impossible_spike
    blank = (value == BLANK) & (abs(anomaly) > BLANK_DEVIATIONS * deviation)
    allowed[beyond_doubt | blank] = limits.least_spike
    return allowed, ~spike & ~beyond_doubt & (abs(anomaly) < limits.impossible_anomaly)


def _displaced(
    profiles: np.ndarray, normals: np.ndarray, level: np.ndarray, limits: Limits
) -> np.ndarray:
    """Whether the column usually holds such water at some depth, and it lies stably at `level`."""
    value, normal = (np.take_along_axis(each, level[:, None], 1) for each in (profiles, normals))
    sign = np.sign(value - normal)
    at_hand = (sign * (value - normals) <= limits.least_gross_error / 2).any(1)
    source = np.sign(level[:, None] - np.arange(profiles.shape[1])) == sign * limits.lighter
    return at_hand & ~(source & (sign * (value - profiles) > limits.least_spike)).any(1)


def nearest_levels(usable: np.ndarray, level: np.ndarray) -> np.ndarray:
    """On (2, profile): the nearest `usable` level above and below each `level`, or -1."""
    levels = np.arange(usable.shape[1])
    above = np.where(usable & (levels < level[:, None]), levels, -1).max(1)
    deeper = usable & (levels > level[:, None])
    return np.stack([above, np.where(deeper.any(1), deeper.argmax(1), -1)])


def _sudden(anomaly: np.ndarray, limit: np.ndarray, patience: np.ndarray) -> np.ndarray:
    """On (time, series): anomalies over their limit that jumped there from the last good one.

    A series that has stayed away for `patience` steps has really moved, and is believed again.
    """
    wild = np.zeros(anomaly.shape, bool)
    last_good, steps_away = np.zeros((2, anomaly.shape[1]))
    for step, now in enumerate(anomaly):
        wild[step] = (abs(now - last_good) > limit[step]) & (steps_away < patience[step])
        good = ~wild[step] & ~np.isnan(now)
        last_good = np.where(good, now, last_good)
        steps_away = np.where(good, 0, steps_away + wild[step])
    return wild
