"""Every feature by name, with the function that computes it and the quantities that it takes.

Model files hold these names, so a released name never changes its meaning or its scaling. To
change a feature, add another.

Recipes start from the quantities that `inputs.Given` lists. "close.x", "broad.x" and "regional.x"
are means of x over the anchors, and "partner.x" is what the other variable's x says.
"""

from collections.abc import Iterable
from operator import attrgetter, itemgetter

from clinecast.forecast.models.ocean_mixer.features import (
    interactions,
    neighbours,
    patterns,
    setting,
    state,
    target_season,
    travel,
    variability,
)
from clinecast.forecast.models.ocean_mixer.features.recipe import OF_ANCHORS, Recipe

Recipes = dict[str, Recipe]

_NEIGHBOURS = ("close", "broad")
_MEANS = ("close.", "broad.", "regional.")
_SOURCES = ("", *_MEANS)
_FOCUSES = {
    "all_seasons": patterns.ALL_SEASONS,
    "near_seasons": patterns.NEAR_SEASONS,
    "same_season": patterns.SAME_SEASON,
}
_WHOLE_PAST_YEARS = 1e3
"""A half-life so long that no year of a record fades."""


def _means(names: Iterable[str], *, signed: bool) -> Recipes:
    """The close, broad and regional mean of each quantity."""
    means = {}
    for name in names:
        of_anchors = OF_ANCHORS + name
        for kind in _NEIGHBOURS:
            weights = f"{kind}_weights" if signed else f"{kind}_absolute_weights"
            means[f"{kind}.{name}"] = Recipe(neighbours.weighted_mean, of_anchors, weights)
        means[f"regional.{name}"] = Recipe(
            neighbours.regional_mean, of_anchors, "anchors.regional_weights", "variable_flags"
        )
    return means


def _means_in(table: str, names: Iterable[str]) -> Recipes:
    """Each quantity's row in the means of its `table`, which are far quicker taken at once."""
    return {
        mean + name: Recipe(itemgetter(row), mean + table)
        for row, name in enumerate(names)
        for mean in _MEANS
    }


def _from_partner(name: str) -> Recipe:
    return Recipe(neighbours.from_partner, name, "partner_correlation", "variables")


def _variability(prefix: str, series: str) -> Recipes:
    """The statistics that are taken both of a series and of its smoothed form."""
    changes, overall = f"{prefix}changes", f"{prefix}volatility"
    recipes = {
        **{
            f"variogram_{lag}_step": Recipe(variability.variogram, series, lag_steps=lag)
            for lag in (1, 2)
        },
        **{
            f"variogram_{lag}y": Recipe(variability.variogram_in_years, series, lag_years=lag)
            for lag in (0.5, 1, 2, 4)
        },
        "annual_variance_share": Recipe(variability.annual_variance_share, series),
        "kpss": Recipe(variability.kpss, series).scaled(0.5, offset=1),
        "seasonal_kpss": Recipe(variability.seasonal_kpss, series).scaled(offset=2),
        "kurtosis": Recipe(variability.kurtosis, series),
        "log_variance": Recipe(variability.log_variance, series),
        "volatility": Recipe(
            variability.volatility, changes, series, half_life_years=_WHOLE_PAST_YEARS
        ),
        **{
            f"recent_volatility_{years}y": Recipe(
                variability.recent_volatility, changes, series, overall, half_life_years=years
            )
            for years in (1, 4)
        },
    }
    return {prefix + name: recipe for name, recipe in recipes.items()}


# A line in one of these four tables also gives that feature's close, broad and regional means.
# Predictors change sign with the anomalies, and statistics do not.

_PREDICTORS = {
    **{
        f"fading_mean_{years}y": Recipe(state.fading_mean, "history", half_life_years=years)
        for years in (0.15, 0.4, 1.5, 6)
    },
    "trend": Recipe(state.trend, "history"),
    "newest_anomaly": Recipe(state.newest_anomaly, "window", "window_seen"),
    "skewness": Recipe(variability.skewness, "history").scaled(3),
}

_STATISTICS = {
    **_variability("", "history"),
    **_variability("smoothed.", "smoothed"),
    "record_length": Recipe(variability.record_length, "history").scaled(offset=-2.5),
    "newest_age": Recipe(state.newest_age, "window_seen", "step_years"),
    "seen_at_start": Recipe(state.step_before, "window_seen", steps=0),
}

_LEAD_PREDICTORS = {
    **{
        f"season_fading_mean_{years}y": Recipe(
            target_season.fading_mean, "history", half_life_years=years
        ).at_targets()
        for years in (2, 8)
    },
    "season_last_year": Recipe(target_season.last_year, "history").at_targets(),
    "adjacent_seasons_fading_mean_8y": Recipe(
        target_season.adjacent_fading_mean, "history", half_life_years=8
    ).at_targets(),
    "outlier_bias": Recipe(target_season.outlier_bias, "history").at_targets().scaled(4),
    "climatology_noise": Recipe(target_season.climatology_noise, "history").at_targets().scaled(4),
    **{
        f"regression_{name}": Recipe(patterns.regression, f"anchors.weights_{name}", "history")
        for name in _FOCUSES
    },
    "shared_season_mean": Recipe(
        patterns.regression, "anchors.shared_season_weights", "history"
    ).scaled(2),
}

_LEAD_STATISTICS = {
    "chained_autocorrelation": Recipe(
        target_season.chained_autocorrelation, "history", "leads"
    ).scaled(2),
    "start_autocorrelation": Recipe(target_season.start_autocorrelation, "history", "leads").scaled(
        2
    ),
    "annual_autocorrelation": (
        Recipe(target_season.annual_autocorrelation, "history").at_targets().scaled(2)
    ),
    "spread_over_start": Recipe(target_season.spread_over_start, "history").at_targets(),
    "spread_over_typical": Recipe(target_season.spread_over_typical, "history").at_targets(),
    "recent_amplitude": Recipe(target_season.recent_amplitude, "history").at_targets().scaled(2),
    "standard_error": Recipe(target_season.standard_error, "history").at_targets(),
    "explained_variance": Recipe(
        patterns.explained_variance, "anchors.whitened_state", "history", "leads"
    ).scaled(3),
}

BY_STEP = {
    "window": Recipe(state.window, "anomaly", "history"),
    "window_seen": Recipe(state.window, "seen", "history"),
    **{
        f"{mean}window": Recipe(
            neighbours.mean_of_seen, f"{mean}window_with_gaps", f"{mean}window_seen"
        )
        for mean in _MEANS
    },
    "partner.window": _from_partner("window"),
}
"""Features on (step of the window, start, series)."""

_ALL_PREDICTORS = {
    **_PREDICTORS,
    **_means_in("predictors", _PREDICTORS),
    **{f"partner.{name}": _from_partner(name) for name in _PREDICTORS},
    **{
        source + name: Recipe(state.step_before, f"{source}window", steps=steps)
        for source in (*_SOURCES, "partner.")
        for name, steps in (("last_anomaly", 0), ("previous_anomaly", 1))
    },
}

BY_SERIES = {
    "globe_x": Recipe(setting.globe_x, "points"),
    "globe_y": Recipe(setting.globe_y, "points"),
    "globe_z": Recipe(setting.globe_z, "points"),
    "log_depth": Recipe(setting.log_depth, "points"),
    "is_salinity": Recipe(setting.is_salinity, "points"),
    "start_sine": Recipe(setting.start_sine, "phase"),
    "start_cosine": Recipe(setting.start_cosine, "phase"),
    "step_length": Recipe(setting.step_years, "history").scaled(12, offset=-2),
    "curvature": Recipe(travel.curvature, "shapes"),
    "warming": Recipe(state.warming, "mean_age", "mean_spread", "is_salinity"),
    "warming_alignment": Recipe(interactions.level_agreement, "warming", "regional.trend"),
    **_ALL_PREDICTORS,
    **{f"abs.{name}": Recipe(interactions.magnitude, name) for name in _ALL_PREDICTORS},
    **_STATISTICS,
    **_means_in("statistics", _STATISTICS),
    **{
        f"{source}skew_alignment": Recipe(
            interactions.skew_alignment, f"{source}skewness", f"{source}fading_mean_0.15y"
        )
        for source in _SOURCES
    },
    **{
        f"{source}level_agreement": Recipe(
            interactions.level_agreement, f"{source}fading_mean_0.15y", f"{source}fading_mean_1.5y"
        )
        for source in _SOURCES
    },
    "abs.partner_correlation": Recipe(interactions.magnitude, "partner_correlation"),
    **{
        f"{kind}_correlation": Recipe(
            neighbours.mean_correlation, "correlation", f"{kind}_weights"
        ).scaled(2, offset=-1)
        for kind in _NEIGHBOURS
    },
    **{
        f"{kind}_concentration": Recipe(neighbours.concentration, f"{kind}_weights").scaled(
            0.5, offset=1
        )
        for kind in _NEIGHBOURS
    },
    "regional_correlation": Recipe(
        neighbours.regional_correlation, "correlation", "anchors.regional_weights", "variable_flags"
    ).scaled(2),
}
"""Features on (start, series)."""

BY_LEAD = {
    "constant": Recipe(setting.constant),
    **{
        f"lead_decay_{years}y": Recipe(
            setting.lead_decay, "lead_years", e_folding_years=years
        ).scaled(2)
        for years in (0.08, 0.2, 0.5)
    },
    "lead_length": Recipe(setting.lead_years, "history", "leads").scaled(2, offset=-1),
    "lead_cosine": Recipe(setting.lead_cosine, "lead_years"),
    "lead_step_length": Recipe(setting.step_years, "history").scaled(6, offset=-1),
    **_LEAD_PREDICTORS,
    **_means_in("lead_predictors", _LEAD_PREDICTORS),
    **_LEAD_STATISTICS,
    **_means_in("lead_statistics", _LEAD_STATISTICS),
    "advection": Recipe(travel.advection, "responses", "shapes").scaled(2),
    "diffusion": Recipe(travel.diffusion, "responses", "shapes").scaled(2),
    "response_size": Recipe(travel.response_size, "responses").scaled(4),
    "rescaled_newest_anomaly": Recipe(
        target_season.rescaled_from_start, "newest_anomaly", "history"
    ).at_targets(),
    "rescaled_fading_mean_1.5y": Recipe(
        target_season.rescaled_from_year, "fading_mean_1.5y", "history"
    ).at_targets(),
    # The gain undoes that of the autocorrelation.
    **{
        f"persistence_by.{name}": Recipe(
            interactions.damped_persistence, "newest_anomaly", name
        ).scaled(0.5)
        for name in (
            "chained_autocorrelation",
            "close.chained_autocorrelation",
            "close.start_autocorrelation",
        )
    },
}
"""Features on (lead, start, series)."""

_INTERMEDIATES = {
    "anomaly": Recipe(attrgetter("anomaly"), "history"),
    "seen": Recipe(attrgetter("seen"), "history"),
    "step_years": Recipe(setting.step_years, "history"),
    "lead_years": Recipe(setting.lead_years, "history", "leads"),
    "mean_spread": Recipe(target_season.mean_spread, "history"),
    "mean_age": Recipe(state.mean_age, "history"),
    "changes": Recipe(variability.changes, "history"),
    # Neighbours
    "unit_anomaly": Recipe(neighbours.unit_anomaly, "anomaly"),
    "partner_correlation": Recipe(neighbours.partner_correlation, "unit_anomaly", "variables"),
    "correlation": Recipe(neighbours.correlation, "anchors.unit_anomaly", "unit_anomaly"),
    "correlation_with_others": Recipe(neighbours.correlation_with_others, "correlation"),
    "close_weights": Recipe(neighbours.close_weights, "correlation_with_others"),
    "broad_weights": Recipe(neighbours.broad_weights, "correlation_with_others"),
    **{f"{kind}_absolute_weights": Recipe(abs, f"{kind}_weights") for kind in _NEIGHBOURS},
    "variable_flags": Recipe(neighbours.variable_flags, "is_salinity"),
    "regional_weights": Recipe(neighbours.regional_weights, "variable_flags", "anomaly"),
    "window_with_gaps": BY_STEP["window"],
    "predictors": Recipe(neighbours.stacked, *_PREDICTORS),
    "statistics": Recipe(neighbours.stacked, *_STATISTICS),
    "lead_predictors": Recipe(neighbours.stacked, *_LEAD_PREDICTORS),
    "lead_statistics": Recipe(neighbours.stacked, *_LEAD_STATISTICS),
    **_means(["anomaly", "window_with_gaps", "predictors", "lead_predictors"], signed=True),
    **_means(["seen", "window_seen", "mean_spread", "statistics", "lead_statistics"], signed=False),
    "smoothed": Recipe(neighbours.smoothed, "close.anomaly", "close.seen", "history"),
    "smoothed.changes": Recipe(variability.changes, "smoothed"),
    # The cells around
    "shapes": Recipe(travel.shapes, "around", "history"),
    "responses": Recipe(travel.responses, "shapes", "history", "leads"),
    # Patterns, which only the anchors have
    "patterns": Recipe(patterns.leading_patterns, "correlation"),
    "regional_state": Recipe(patterns.regional_state, "history", "patterns"),
    "whitened_state": Recipe(patterns.whitened_state, "regional_state", "history"),
    "shared_season_weights": Recipe(patterns.shared_season_weights, "history").at_targets(),
    **{
        f"weights_{name}": Recipe(
            patterns.regression_weights, "regional_state", "history", "leads", focus=focus
        )
        for name, focus in _FOCUSES.items()
    },
}
"""What features are made of. Those that a summary holds have the start as last axis but one."""

RECIPES = BY_STEP | BY_SERIES | BY_LEAD | _INTERMEDIATES
