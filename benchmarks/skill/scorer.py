"""Scores any forecaster's months ahead in the same way, as sums by year that can be resampled.

Truth is the file as it is, so that screening cannot flatter a score. The reference is climatology:
the training years' seasonal mean, and a normal distribution with their spread. A missing forecast
counts as that.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import norm

from clinecast.core.nan_math import ratio
from clinecast.core.resampling import bootstrap_interval
from clinecast.forecast.distribution import COVERAGE
from clinecast.forecast.models.baselines import Climatology
from clinecast.forecast.seasons import seasonal_mean

LEVELS = np.arange(5, 100, 5) / 100
"""Of the quantiles that are scored: all of Chronos-2's own that are evenly spaced."""
_INTERVAL_LEVELS = [abs(LEVELS - (1 + side * COVERAGE) / 2).argmin() for side in (-1, 1)]


class Forecast(NamedTuple):
    point: np.ndarray
    """On (start, lead, place, depth, variable): the mean, or a peer's median."""
    quantiles: np.ndarray | None = None
    """The same behind an axis of `LEVELS`."""

    @classmethod
    def of_interval(cls, mean, lower, upper):
        """Half a normal curve on each side of the mean, through the ends of the 80% interval."""
        reach = (norm.ppf(LEVELS) / norm.ppf((1 + COVERAGE) / 2)).astype(np.float32)
        quantiles = [mean + r * (upper - mean if r > 0 else mean - lower) for r in reach]
        return cls(mean, np.stack(quantiles))


def crps(quantiles, observed):
    """Twice the integral of the pinball loss over the levels, by the trapezoid rule."""
    losses = (
        (observed - quantile) * (level - (observed < quantile))
        for level, quantile in zip(LEVELS, quantiles, strict=True)
    )
    # The loss is zero at levels 0 and 1, so the rule is a plain sum.
    return 2 * sum(losses) / (len(LEVELS) + 1)


class Truth:
    """What a case's forecasts are scored against."""

    def __init__(self, case):
        self.case, panel, climatology = case, case.panel, Climatology()
        summary = climatology.summarise(panel, case.starts)
        reference = climatology.predict(panel, summary, case.starts, case.leads)
        self.reference = Forecast.of_interval(*reference)
        self.observed = panel.values[case.targets]
        self.scored = np.isfinite(self.observed + reference.mean)
        self.spread = _training_spread(case)

    def sums_by_year(self, forecast):
        """For each scored variable, a table of sums with a row for each year that is forecast."""
        observed, reference = self.observed, self.reference
        missing = np.isnan(forecast.point)
        error = np.where(missing, reference.point, forecast.point) - observed
        quantiles = np.full_like(reference.quantiles, np.nan)
        if forecast.quantiles is not None:
            quantiles = np.where(missing, reference.quantiles, forecast.quantiles)
        lower, upper = quantiles[_INTERVAL_LEVELS]
        terms = {
            "values": self.scored,
            "square": error**2,
            "reference_square": (reference.point - observed) ** 2,
            "error_in_spreads": np.nan_to_num(ratio(error, self.spread)),
            "held": np.where(np.isnan(lower), np.nan, (lower <= observed) & (observed <= upper)),
            "crps": crps(quantiles, observed),
            "reference_crps": crps(reference.quantiles, observed),
        }
        panel = self.case.panel
        leads = slice(-panel.axis.per_year, None)
        by_forecast = {
            name: np.where(self.scored, term, 0)[:, leads].sum((2, 3), float)
            for name, term in terms.items()
        }
        years = panel.axis.year(self.case.targets)[:, leads].ravel()
        tables = {}
        for variable in self.case.variables:
            columns = {name: panel.pick(variable, x).ravel() for name, x in by_forecast.items()}
            table = pd.DataFrame(columns).groupby(years).sum(skipna=False)
            tables[variable] = table[table["values"] > 0]
        return tables


def _training_spread(case):
    """Each series' root mean square anomaly in the training years."""
    training = case.panel.values[: case.training_steps]
    anomalies = training - seasonal_mean(case.panel, len(training) - 1, np.arange(len(training)))
    return np.sqrt(ratio(np.nansum(anomalies**2, 0), np.isfinite(anomalies).sum(0, np.float32)))


# Each score takes the totals of some years.
def skill(totals):
    return 1 - totals["square"] / totals["reference_square"]


def coverage(totals):
    return totals["held"] / totals["values"]


def mean_error(totals):
    """Forecast minus observed, in units of each series' spread."""
    return totals["error_in_spreads"] / totals["values"]


def relative_crps(totals):
    return totals["crps"] / totals["reference_crps"]


def mean_score(score, rows):
    """Over `rows`, which are tables of sums by year."""
    return float(np.mean([score(row.sum(skipna=False)) for row in rows]))


def score_interval(score, rows, rival_rows=None):
    """The 95% interval of `mean_score`, or of its excess over a rival's, from whole years.

    A year is drawn for all rows at once, since one El Nino or warm year reaches many seas.
    """
    years = sorted({year for row in rows for year in row.index})

    def resampled(tables, times_drawn):
        totals = (table.reindex(years, fill_value=0).T @ times_drawn for table in tables)
        return np.mean([score(total.T) for total in totals], axis=0)

    def statistic(times_drawn):
        rival = resampled(rival_rows, times_drawn) if rival_rows else 0
        return resampled(rows, times_drawn) - rival

    return bootstrap_interval(statistic, len(years))
