"""Opens the model files of clinecast 0.1.0, which do not name the inputs that they read."""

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
_INPUTS_OF_0_1_0: dict[str, dict[str, Any]] = {
    "tsmixer": {"features": list(_FEATURES_OF_0_1_0), "signal": "thickness"},
    "threshold": {"signal": "thickness"},
}


def with_named_inputs(model: str, settings: dict[str, Any]) -> dict[str, Any]:
    """A model file's settings, with what its version took for granted."""
    return _INPUTS_OF_0_1_0.get(model, {}) | settings
