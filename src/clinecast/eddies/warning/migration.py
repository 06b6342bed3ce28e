"""Opens the model files of clinecast 0.1.0, which do not list the features that they read."""

from typing import Any

_FEATURES_OF_0_1_0 = (
    "thickening",
    "thinning",
    "held_thickening",
    "held_thinning",
    "thickening_signal_to_noise",
    "thinning_signal_to_noise",
    "tracked_change",
    "tracked_held_change",
    "tracked_signal_to_noise",
    "lobe_sums",
    "sampled_share",
    "temperature_anomaly",
    "background_scatter",
    "background_stratification",
    "cast_age",
    "cast_distance",
)


def with_feature_names(model: str, settings: dict[str, Any]) -> dict[str, Any]:
    """A model file's settings. Only the default network has a choice of features."""
    if model != "tsmixer" or "features" in settings:
        return settings
    return settings | {"features": list(_FEATURES_OF_0_1_0)}
