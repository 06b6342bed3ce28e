"""Brings up to date a model file from before files listed their features."""

from typing import Any

from clinecast.forecast.models.forecaster import Arrays

_SOURCES = ("", "close.", "broad.", "regional.")
_SHARED = ("close.", "regional.")
_LEVELS = ("fading_mean_0.15y", "fading_mean_0.4y", "fading_mean_1.5y", "fading_mean_6y", "trend")
_VARIABILITY = (
    "variogram_1_step",
    "variogram_2_step",
    "variogram_0.5y",
    "variogram_1y",
    "variogram_2y",
    "variogram_4y",
    "annual_variance_share",
    "kpss",
    "seasonal_kpss",
    "kurtosis",
    "log_variance",
    "recent_volatility_1y",
    "recent_volatility_4y",
    "volatility",
)
_SEASON_STATISTICS = (
    "chained_autocorrelation",
    "start_autocorrelation",
    "annual_autocorrelation",
    "spread_over_start",
    "spread_over_typical",
    "recent_amplitude",
)
_SEASON_PREDICTORS = (
    "season_fading_mean_2y",
    "season_fading_mean_8y",
    "season_last_year",
    "adjacent_seasons_fading_mean_8y",
    "outlier_bias",
    "climatology_noise",
    "regression_all_seasons",
    "regression_near_seasons",
    "regression_same_season",
    "shared_season_mean",
)


def _each(prefixes: tuple[str, ...], *names: str) -> list[str]:
    return [prefix + name for prefix in prefixes for name in names]


_PREDICTORS = [
    *_each((*_SOURCES, "partner."), "previous_anomaly", "last_anomaly"),
    *_each(_SOURCES, *_LEVELS),
    "newest_anomaly",
    "partner.fading_mean_1.5y",
]

RELEASED_FEATURES = {
    "window": [*_each((*_SOURCES, "partner."), "window"), "window_seen"],
    "setting": [
        "globe_z",
        "globe_x",
        "globe_y",
        "log_depth",
        "is_salinity",
        "start_sine",
        "start_cosine",
    ],
    "statistics": [
        *_VARIABILITY,
        *_each(_SHARED, *_each(("", "smoothed."), *_VARIABILITY)),
        *_each(_SOURCES, "skew_alignment"),
        *_each(_SOURCES, "level_agreement"),
        "newest_age",
        "record_length",
        "abs.partner_correlation",
        "close_correlation",
        "broad_correlation",
        "close_concentration",
        "broad_concentration",
        "regional_correlation",
        *_each(_SHARED, "seen_at_start"),
        *_each(("abs.",), *_PREDICTORS),
        "step_length",
    ],
    "predictors": _PREDICTORS,
    "lead_code": [
        "constant",
        "lead_decay_0.08y",
        "lead_decay_0.2y",
        "lead_decay_0.5y",
        "lead_length",
        "lead_cosine",
        "lead_step_length",
    ],
    "lead_statistics": [
        *_SEASON_STATISTICS,
        *_each(_SHARED, *_SEASON_STATISTICS, "explained_variance"),
        "standard_error",
    ],
    "lead_predictors": [
        *_each(_SOURCES, *_SEASON_PREDICTORS),
        "rescaled_newest_anomaly",
        "rescaled_fading_mean_1.5y",
        "persistence_by.chained_autocorrelation",
        "persistence_by.close.chained_autocorrelation",
        "persistence_by.close.start_autocorrelation",
    ],
}
"""What those files read, in their order. This never changes."""

_INPUT_COUNTS = {"channels", "place", "habits", "predictors", "lead_habits", "lead_predictors"}
"""Among their sizes, in place of the list."""


def migrated(description: dict[str, Any], weights: Arrays) -> tuple[dict[str, Any], Arrays]:
    """A model's state in today's form, whichever release saved it."""
    if "features" in description:
        return description, weights
    sizes = {name: size for name, size in description["sizes"].items() if name not in _INPUT_COUNTS}
    renamed = {name.replace("read_habits.", "read_statistics."): x for name, x in weights.items()}
    return {"sizes": sizes, "features": RELEASED_FEATURES}, renamed
