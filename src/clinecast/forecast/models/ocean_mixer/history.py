"""Splits what each series knew at a start into its seasonal cycle and its anomalies.

Arrays here are on (time, start, series). Time is whole years, aligned so that its last step is the
start. Seasons are therefore counted from the start: the first is that of lead 1, and the last is
the start's own.
"""

import numpy as np

from clinecast.forecast.models.ocean_mixer.sums import fading_sum, sum_of_products, sum_of_squares
from clinecast.nets.arrays import Array, namespace, zero_in_gaps

LONGEST_YEARS = 60
"""Bounds the cost of a start. Pretraining holds records of every length up to this."""
_SHORTEST_YEARS = 5
"""Holds the longest lag that a feature takes. A shorter record is padded with gaps."""
_SPREAD_PRIOR_YEARS = 4
"""A season's spread is drawn to its neighbours', as if they were so many more years of its own."""
_SMALLEST_SPREAD = 1e-4
"""In the variable's units. Below any instrument's noise; lets a constant series be divided."""
_LARGEST_ANOMALY = 8.0
"""In spreads. Keeps one spike from ruling every sum that holds it."""
_VARIANCE_FLOOR = 1e-3
"""Keeps ratios to the variance finite for a constant series."""
_CAST_DATE_HALF_LIFE_YEARS = 3.0
"""Survey calendars change, so only the last few years tell when the next cast will be."""
_CAST_DATE_PERSISTENCE = 0.5
"""The next cast is expected halfway between its stamp and the dates of recent years."""


class Anomalies:
    """Standardised anomalies with gaps, and the sums that most features need."""

    def __init__(self, anomaly: Array, seen: Array, per_year: int) -> None:
        xp = namespace(anomaly)
        self.anomaly = anomaly
        """Zero in gaps."""
        self.seen = seen
        """One where there is a value, and zero in gaps."""
        self.per_year = per_year
        self.season_counts = xp.sum(by_year(seen, per_year), axis=0)
        """How many years saw each season, on (season, start, series)."""
        self.count = xp.clip(xp.sum(self.season_counts, axis=0), min=1)
        """Of all values, on (start, series). At least one, so that it can divide."""
        self.variance = sum_of_squares(anomaly) / self.count + _VARIANCE_FLOOR


class History(Anomalies):
    """Anomalies, and the seasonal mean and spread that turn them back into values."""

    def __init__(self, anomaly: Array, seen: Array, climatology: Array, spread: Array) -> None:
        super().__init__(anomaly, seen, per_year=climatology.shape[0])
        self.climatology = climatology
        """On (season, start, series), like `spread`; zero for a season never seen."""
        self.spread = spread


def by_year(values: Array, per_year: int) -> Array:
    """View (time, ...) as (year, season, ...)."""
    return namespace(values).reshape(values, (-1, per_year, *values.shape[1:]))


def at_targets(by_season: Array, leads: int) -> Array:
    """From (season, ...) to (lead, ...): each lead gets the season that it falls in."""
    years = -(-leads // by_season.shape[0])
    if years > 1:
        by_season = namespace(by_season).concat([by_season] * years)
    return by_season[:leads]


def adjacent_sum(by_season: Array) -> Array:
    """For each season, the sum of the one before and the one after."""
    xp = namespace(by_season)
    return xp.roll(by_season, 1, axis=0) + xp.roll(by_season, -1, axis=0)


def steps_back(starts: np.ndarray, per_year: int) -> int:
    """The steps in as many whole years as hold the usable past of every start."""
    # The first year is left blank, as it is for earlier starts, so that all are treated alike.
    years = int(starts.max()) // per_year + 2
    return min(max(years, _SHORTEST_YEARS), LONGEST_YEARS) * per_year


def align(values: np.ndarray, starts: np.ndarray, steps: int, columns: np.ndarray) -> np.ndarray:
    """From (time, series), the `steps` up to each start; NaN before the record begins.

    `columns` chooses series, on (start, series).
    """
    past = np.empty((steps, *columns.shape), np.float32)
    for row, (start, chosen) in enumerate(zip(starts, columns, strict=True)):
        blank = max(steps - start - 1, 0)
        past[:blank, row] = np.nan
        past[blank:, row] = values[start + 1 - steps + blank : start + 1].take(chosen, axis=1)
    return past


def filled_and_seen(values: Array) -> tuple[Array, Array]:
    """`values` with zero in the gaps, and one where they have none."""
    xp = namespace(values)
    return zero_in_gaps(values), xp.astype(~xp.isnan(values), values.dtype)


def split_seasons(past: Array, per_year: int, late_years: Array | None = None) -> History:
    """Separate the seasonal cycle from the anomalies, using nothing but `past`.

    `late_years` says how long after its step's stamp each value was measured.
    """
    xp = namespace(past)
    anomaly, seen = filled_and_seen(by_year(past, per_year))
    counts = xp.sum(seen, axis=0)
    climatology = xp.sum(anomaly, axis=0) / xp.clip(counts, min=1)
    anomaly -= climatology
    anomaly *= seen

    if late_years is not None:
        late = by_year(zero_in_gaps(late_years), per_year)
        of_anomaly, of_climatology = cast_date_corrections(late, seen, climatology, counts)
        anomaly += of_anomaly
        climatology += of_climatology

    bias = missed_years_bias(anomaly, seen, counts)
    climatology -= bias
    anomaly += bias
    anomaly *= seen

    spread = seasonal_spread(anomaly, counts)
    anomaly /= spread
    anomaly = xp.clip(anomaly, -_LARGEST_ANOMALY, _LARGEST_ANOMALY)
    return History(
        xp.reshape(anomaly, past.shape), xp.reshape(seen, past.shape), climatology, spread
    )


def cast_date_corrections(
    late_years: Array, seen: Array, climatology: Array, counts: Array
) -> tuple[Array, Array]:
    """What to add to the anomalies, and to the climatology, for casts off their usual dates.

    A cast taken late in a warming season is warm for no reason that will last. Each anomaly is
    moved along the seasonal cycle to its season's mean date, and the climatology from that date
    to the one expected for the next cast. The first two arguments are on (year, season, ...).
    """
    xp = namespace(seen)
    rate = seasonal_rate(climatology, counts)
    usual = sum_of_products(late_years, seen) / xp.clip(counts, min=1)
    delay = late_years - usual
    delay *= seen
    # One more year, on the usual date, steadies a season that was seldom seen of late.
    recent_years = fading_sum(seen, 1, _CAST_DATE_HALF_LIFE_YEARS) + 1
    recent = usual + fading_sum(delay, 1, _CAST_DATE_HALF_LIFE_YEARS) / recent_years
    expected = _CAST_DATE_PERSISTENCE * recent
    return -rate * delay, rate * (expected - usual)


def seasonal_rate(climatology: Array, counts: Array) -> Array:
    """The cycle's change per year, by central differences; zero beside a season never seen."""
    xp = namespace(climatology)
    change = xp.roll(climatology, -1, axis=0) - xp.roll(climatology, 1, axis=0)
    known = adjacent_sum(xp.clip(counts, max=1)) == 2
    return xp.where(known, change * (climatology.shape[0] / 2), 0.0)


def missed_years_bias(anomaly: Array, seen: Array, counts: Array) -> Array:
    """The mean anomaly of the years in which each season was seen.

    A season that was missed in the warm years would otherwise look cold for ever.
    """
    xp = namespace(anomaly)
    # One more step, with no anomaly, steadies a year that was seldom seen.
    year_means = xp.sum(anomaly, axis=1) / (xp.sum(seen, axis=1) + 1)
    return sum_of_products(year_means[:, None], seen) / xp.clip(counts, min=1)


def seasonal_spread(anomaly: Array, counts: Array) -> Array:
    """Each season's standard deviation, drawn to that of the two beside it and of the year."""
    xp = namespace(anomaly)
    squares = sum_of_squares(anomaly)
    freedom = xp.clip(counts - 1, min=0)
    overall = xp.sum(squares, axis=0) / xp.clip(xp.sum(freedom, axis=0), min=1)
    nearby = (adjacent_sum(squares) + overall) / (adjacent_sum(freedom) + 1)
    variance = (squares + _SPREAD_PRIOR_YEARS * nearby) / (freedom + _SPREAD_PRIOR_YEARS)
    return xp.clip(xp.sqrt(variance), min=_SMALLEST_SPREAD)
