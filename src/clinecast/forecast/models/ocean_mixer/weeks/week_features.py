"""Every feature of weeks by name, with its function and the quantities that it takes.

Model files hold these names, so a released name never changes its meaning or its scaling.

Recipes start from the fields of `cycle.Split`, and from "starts", "leads" and
"variables". "close." and "broad." are means of the anchors, and "partner." is the other variable.
"""

from collections.abc import Callable
from operator import mul, sub
from typing import Any

import numpy as np

from clinecast.core.time_axis import DAYS_IN_WEEK, WeekAxis
from clinecast.forecast.models.ocean_mixer.features import (
    interactions,
    neighbours,
    setting,
    variability,
)
from clinecast.forecast.models.ocean_mixer.features.catalogue import Recipes
from clinecast.forecast.models.ocean_mixer.features.recipe import Recipe
from clinecast.forecast.models.ocean_mixer.history import Anomalies
from clinecast.forecast.models.ocean_mixer.weeks import curves, recent, regression
from clinecast.forecast.models.ocean_mixer.weeks.refits import (
    WEEKS_IN_YEAR,
    at_starts,
    at_targets,
    of_refit,
    until_refit,
)
from clinecast.nets.arrays import Array, like

_NEIGHBOURS = ("close", "broad")
_WEEKLY_HALF_LIVES_DAYS = (2500, 700, 200, 60, 20, 7, 2)
_DAILY_HALF_LIVES_DAYS = (1.5, 0.5)
_OWN_TERMS, _OTHER_TERMS = slice(len(regression.OWN_WEEKS)), slice(len(regression.OWN_WEEKS), None)


def _by_start(function: Callable[..., Array], *arguments: str, **settings: Any) -> Recipe:
    """For a function that answers by refit."""
    return Recipe(
        lambda starts, *values: of_refit(function(*values, **settings), starts),
        "starts",
        *arguments,
    )


def _fading_means(source: str, *, daily: bool) -> Recipes:
    """From the slowest to the fastest, each of which falls back on the one before."""
    signals: dict[float, str] = dict.fromkeys(_WEEKLY_HALF_LIVES_DAYS, "weekly")
    signals |= dict.fromkeys(_DAILY_HALF_LIVES_DAYS if daily else (), "daily")
    recipes: Recipes = {}
    for days, signal in signals.items():
        slower = list(recipes)[-1:]
        recipes[f"{source}fading_mean_{days}d"] = Recipe(
            recent.fading_mean, source + signal, "starts", *slower, half_life_days=days
        )
    return recipes


def _history(weekly: recent.Signal) -> Anomalies:
    return Anomalies(until_refit(weekly.anomaly), until_refit(weekly.seen), WEEKS_IN_YEAR)


def _smoothed(weekly: recent.Signal, history: Anomalies) -> Anomalies:
    return neighbours.smoothed(until_refit(weekly.anomaly), until_refit(weekly.seen), history)


def _unit_anomaly(weekly: recent.Signal) -> Array:
    return neighbours.unit_anomaly(until_refit(weekly.anomaly))


def _swapped(statistic: Array, variables: int) -> Array:
    return neighbours.from_partner(statistic, 1, variables)


def _lead_years(weeks: Array, leads: int) -> Array:
    return like(np.arange(1, leads + 1)[:, None, None] * WeekAxis.step_years, weeks)


_CURVES = {
    "season_detail": Recipe(curves.season_mean, "history", width_weeks=1),
    "close.season_detail": Recipe(curves.season_mean, "close.history", width_weeks=1),
    **{
        f"{source}season_mean_{years}y": Recipe(
            curves.season_mean, f"{source}history", width_weeks=4, half_life_years=years
        )
        for source in ("", "close.")
        for years in (1, 6)
    },
    "slow_cycle_noise": Recipe(curves.cycle_noise, "amplitudes", "history", numbers=(1, 2)),
    "fast_cycle_noise": Recipe(curves.cycle_noise, "amplitudes", "history", numbers=(3, 4)),
    "trend": Recipe(curves.trend, "history"),
    "tide": Recipe(curves.tide, "history"),
    "season_tide": Recipe(curves.season_tide, "history", days_later=0),
    "season_tide_on_last_day": Recipe(curves.season_tide, "history", days_later=3),
    "season_spread": Recipe(curves.season_spread, "history").scaled(2),
    "season_volatility": Recipe(curves.season_spread, "changes.history").scaled(2),
    "close.season_spread": Recipe(curves.season_spread, "close.history").scaled(2),
    "season_years": Recipe(curves.season_years, "history").scaled(offset=-2),
    "cycle": Recipe(curves.cycle_shape, "amplitudes", weeks_before=0),
    "cycle_8w_before": Recipe(curves.cycle_shape, "amplitudes", weeks_before=8),
}
"""A line here gives the features "start.x" and "target.x"."""

_FADING_MEANS = {
    **_fading_means("", daily=True),
    **_fading_means("close.", daily=True),
    **_fading_means("broad.", daily=False),
    **_fading_means("partner.", daily=True),
}

BY_STEP = {
    "window": Recipe(recent.window, "weekly", "starts"),
    "window_seen": Recipe(recent.window_seen, "weekly", "starts"),
    "close.window": Recipe(recent.window, "close.weekly", "starts"),
    "daily_window": Recipe(recent.window, "daily", "starts"),
}
"""Features on (slot of the window, start, series)."""

BY_SERIES = {
    "is_salinity": Recipe(of_refit, "salinity_flags", "starts"),
    **_FADING_MEANS,
    **{f"abs.{name}": Recipe(interactions.magnitude, name) for name in _FADING_MEANS},
    **{f"start.{name}": Recipe(at_starts, name, "starts") for name in _CURVES},
    **{
        f"{source}variogram_{lag}w": _by_start(
            variability.variogram, f"{source}history", lag_steps=lag
        ).scaled(offset=0.5)
        for source in ("", "close.")
        for lag in (1, 2, 4, 8, 16, 32, 52)
    },
    **{
        statistic.__name__: _by_start(statistic, "history")
        for statistic in (variability.annual_variance_share, variability.kurtosis)
    },
    "kpss": _by_start(variability.kpss, "history").scaled(0.5, offset=1.5),
    "skewness": _by_start(variability.skewness, "history").scaled(3),
    "record_length": _by_start(variability.record_length, "history").scaled(offset=-2),
    "cycle_size": _by_start(curves.cycle_size, "amplitudes").scaled(offset=-1),
    **{
        f"{name}_size": _by_start(curves.curve_size, name).scaled(0.5, offset=2.5)
        for name in ("trend", "tide", "season_tide", "season_detail")
    },
    **{
        f"daily_roughness_{lag}d": Recipe(
            recent.roughness, "daily", "starts", lag=lag, half_life_days=30
        ).scaled(offset=1)
        for lag in (1, 2, 5)
    },
    **{
        f"weekly_roughness_{days}d": Recipe(
            recent.roughness, "weekly", "starts", lag=1, half_life_days=days
        ).scaled(offset=1)
        for days in (30, 200)
    },
    **{
        f"{signal}_seen_{days}d": Recipe(recent.share_seen, signal, "starts", half_life_days=days)
        for signal, half_lives in (
            ("daily", (0.5, 30)),
            ("weekly", (2, 20, 200)),
            ("close.weekly", (2, 60)),
        )
        for days in half_lives
    },
    "skew_alignment": Recipe(interactions.skew_alignment, "skewness", "fading_mean_2d"),
    "level_agreement": Recipe(interactions.level_agreement, "fading_mean_7d", "fading_mean_200d"),
    "neighbour_agreement": Recipe(
        interactions.level_agreement, "fading_mean_7d", "broad.fading_mean_7d"
    ),
    "abs.change_correlation": _by_start(interactions.magnitude, "change_correlation").scaled(2),
    "partner_agreement": _by_start(mul, "change_correlation", "partner_correlation").scaled(3),
    **{
        f"partner.variogram_{lag}w": Recipe(_swapped, f"variogram_{lag}w", "variables")
        for lag in (1, 8, 32)
    },
    **{
        f"{kind}_correlation": _by_start(
            neighbours.mean_correlation, "correlation", f"{kind}_weights"
        ).scaled(2, offset=-1)
        for kind in _NEIGHBOURS
    },
    **{
        f"{kind}_concentration": _by_start(neighbours.concentration, f"{kind}_weights").scaled(
            0.5, offset=1
        )
        for kind in _NEIGHBOURS
    },
}
"""Features on (start, series)."""

BY_LEAD = {
    "constant": Recipe(setting.constant),
    **{
        f"lead_decay_{weeks}w": Recipe(
            setting.lead_decay, "lead_years", e_folding_years=weeks * WeekAxis.step_years
        ).scaled(2)
        for weeks in (1, 3, 8, 24)
    },
    **{f"target.{name}": Recipe(at_targets, name, "starts", "leads") for name in _CURVES},
    **{
        f"regression_{name}": Recipe(
            regression.prediction, "terms", weights, "starts", "leads", part=part
        )
        for name, weights, part in (
            ("on_own", "coefficients", _OWN_TERMS),
            ("on_others", "coefficients", _OTHER_TERMS),
            ("in_season", "season_departures", slice(None)),
        )
    },
    **{
        f"explained_{name}": _by_start(
            regression.explained, moments, weights, "leads", part=part
        ).scaled(3)
        for name, moments, weights, part in (
            ("by_own", "moments", "coefficients", _OWN_TERMS),
            ("by_others", "moments", "coefficients", _OTHER_TERMS),
            ("in_season", "season_moments", "season_departures", slice(None)),
        )
    },
    "trend_rise": Recipe(sub, "target.trend", "start.trend").scaled(4),
    "autocorrelation": _by_start(regression.autocorrelation, "moments", "leads").scaled(2),
    "season_autocorrelation": _by_start(
        regression.autocorrelation, "season_moments", "leads"
    ).scaled(2),
}
"""Features on (lead, start, series)."""

_INTERMEDIATES = {
    **_CURVES,
    "lead_years": Recipe(_lead_years, "weeks", "leads"),
    "weekly": Recipe(recent.signal, "weeks", per_week=1),
    "daily": Recipe(recent.signal, "days", per_week=DAYS_IN_WEEK),
    "history": Recipe(_history, "weekly"),
    "changes": Recipe(recent.changes, "weekly"),
    "changes.history": Recipe(_history, "changes"),
    # Neighbours
    "weekly_anchors": Recipe(recent.signal, "anchors.weeks", per_week=1),
    "daily_anchors": Recipe(recent.signal, "anchors.days", per_week=DAYS_IN_WEEK),
    "unit_anomaly": Recipe(_unit_anomaly, "weekly"),
    "unit_anchors": Recipe(_unit_anomaly, "weekly_anchors"),
    "any_correlation": Recipe(neighbours.correlation, "unit_anchors", "unit_anomaly"),
    "correlation": Recipe(
        recent.of_same_variable, "any_correlation", "anchors.salinity_flags", "salinity_flags"
    ),
    "correlation_with_others": Recipe(neighbours.correlation_with_others, "correlation"),
    "close_weights": Recipe(neighbours.close_weights, "correlation_with_others"),
    "broad_weights": Recipe(neighbours.broad_weights, "correlation_with_others"),
    **{
        f"{kind}.{signal}": Recipe(recent.of_neighbours, f"{signal}_anchors", f"{kind}_weights")
        for kind in _NEIGHBOURS
        for signal in ("weekly", "daily")
    },
    "close.history": Recipe(_smoothed, "close.weekly", "history"),
    "partner_correlation": Recipe(neighbours.partner_correlation, "unit_anomaly", "variables"),
    "unit_changes": Recipe(_unit_anomaly, "changes"),
    # Quick changes show how the variables heave together. The rest is water mass, and lasts.
    "change_correlation": Recipe(neighbours.partner_correlation, "unit_changes", "variables"),
    **{
        f"partner.{signal}": Recipe(recent.of_partner, signal, "change_correlation", "variables")
        for signal in ("weekly", "daily")
    },
    # Regressions
    "terms": Recipe(regression.terms, "weekly", "broad.weekly", "partner.weekly"),
    "moments": Recipe(regression.moments, "terms", in_season=False),
    "season_moments": Recipe(regression.moments, "terms", in_season=True),
    "coefficients": Recipe(regression.coefficients, "moments"),
    "season_departures": Recipe(regression.season_departures, "season_moments", "coefficients"),
}

RECIPES = BY_STEP | BY_SERIES | BY_LEAD | _INTERMEDIATES
