"""The warning's features: how recent casts differ from a background of earlier ones.

Each is a function of a `CastWindow` that answers on (column, answer, step), in units that make it
about one in an eddy. Nothing in them tells one buoy or basin from another but the water's
stratification and scatter.

Model files list features by name. So a feature never changes: a better one gets a new name.
"""

from collections.abc import Callable, Sequence

from clinecast.eddies.warning.cast_window import CastWindow, band_means
from clinecast.nets.arrays import Array, namespace

_THICKENING_UNIT_M = 20.0
_SCATTER_UNIT_M = _THICKENING_UNIT_M / 3
_WARMING_UNIT_DEGC = 0.25
_DISTANCE_UNIT_KM = 5.0
_USUAL_LOG_KG_M4 = -5.0
"""Stratification of 0.007 kg/m4, as in the lower halocline."""
_LOG_STRATIFICATION_WEIGHT = 0.3
_SOFT_LIMIT = 3.0
"""No input exceeds this, so that one wild cast cannot swamp the network."""
_PINCH_WEIGHT = 0.7
"""The catalogue asks about half as much evidence again of a cyclone."""
_LEAST_SAMPLED_BANDS = 2


def thickening(window: CastWindow) -> Array:
    """The most that any layer has thickened: raised water above it, and lowered water below."""
    return _strongest(window.lens.balanced_m) / _THICKENING_UNIT_M


def thinning(window: CastWindow) -> Array:
    """The most that any layer has thinned: lowered water above it, and raised water below."""
    return _strongest(window.pinch.balanced_m) / _THICKENING_UNIT_M


def held_thickening(window: CastWindow) -> Array:
    """Thickening that the step before shows too, as an internal wave's would not."""
    return _strongest(window.lens.held_m) / _THICKENING_UNIT_M


def held_thinning(window: CastWindow) -> Array:
    """Thinning that the step before shows too."""
    return _strongest(window.pinch.held_m) / _THICKENING_UNIT_M


def thickening_signal_to_noise(window: CastWindow) -> Array:
    """The most that any layer has thickened, for the background's scatter at its depth."""
    return _strongest(window.lens.signal_to_noise)


def thinning_signal_to_noise(window: CastWindow) -> Array:
    """The same for thinning."""
    return _strongest(window.pinch.signal_to_noise)


def tracked_change(window: CastWindow) -> Array:
    """The past of the layer that has changed most now: whether it is growing or fading."""
    return _tracked(window, window.lens.balanced_m, window.pinch.balanced_m) / _THICKENING_UNIT_M


def tracked_held_change(window: CastWindow) -> Array:
    """As much of that layer's change as the step before shows too."""
    return _tracked(window, window.lens.held_m, window.pinch.held_m) / _THICKENING_UNIT_M


def tracked_signal_to_noise(window: CastWindow) -> Array:
    """That layer's change, for the background's scatter at its depth."""
    return _tracked(window, window.lens.signal_to_noise, window.pinch.signal_to_noise)


def lobe_sums(window: CastWindow) -> Array:
    """For each split from the top, the sum of a lens's two lobes, and then of a pinch's."""
    xp = namespace(window.found)
    sums_m = xp.stack([window.lens.lobe_sum_m, window.pinch.lobe_sum_m], axis=1)
    return xp.reshape(sums_m, (-1, *window.found.shape)) / _THICKENING_UNIT_M


def water_mass_lens(window: CastWindow) -> Array:
    """The plainest stretched layer of water from elsewhere."""
    return _strongest(window.water_mass.alone)


def held_water_mass_lens(window: CastWindow) -> Array:
    """As much of such a layer as the step before shows too."""
    return _strongest(window.water_mass.held)


def tracked_water_mass_lens(window: CastWindow) -> Array:
    """The past of the band in which such a layer is plainest now."""
    by_band = window.water_mass.alone
    is_strongest = by_band[..., :1] >= _strongest(by_band[..., :1])
    return _strongest(namespace(by_band).where(is_strongest, by_band, 0.0))


def water_mass_lenses(window: CastWindow) -> Array:
    """The plainest such layer in each band."""
    return window.water_mass.alone


def sampled_share(window: CastWindow) -> Array:
    """For each band, the share of its levels whose water was found in the background."""
    xp, displacement_m = namespace(window.found), window.displacement_m
    return band_means(xp.astype(~xp.isnan(displacement_m), displacement_m.dtype))


def temperature_anomaly(window: CastWindow) -> Array:
    """For each band, how much warmer it is than background water of the same density."""
    return band_means(window.warming_degc) / _WARMING_UNIT_DEGC


def background_scatter(window: CastWindow) -> Array:
    """For each band, how far density surfaces stray among the background's own casts."""
    return _at_every_step(window, window.scatter_m / _SCATTER_UNIT_M)


def background_stratification(window: CastWindow) -> Array:
    """For each band, the logarithm of the background's density gradient."""
    logarithm = namespace(window.found).log(window.stratification_kg_m4)
    return _at_every_step(window, (logarithm - _USUAL_LOG_KG_M4) * _LOG_STRATIFICATION_WEIGHT)


def cast_age(window: CastWindow) -> Array:
    """The square root of the cast's age in days."""
    return namespace(window.found).sqrt(window.age_days)[None]


def cast_distance(window: CastWindow) -> Array:
    """The square root of the cast's distance from the newest."""
    return namespace(window.found).sqrt(window.away_km / _DISTANCE_UNIT_KM)[None]


FEATURES: dict[str, Callable[[CastWindow], Array]] = {
    feature.__name__: feature
    for feature in (
        thickening,
        thinning,
        held_thickening,
        held_thinning,
        thickening_signal_to_noise,
        thinning_signal_to_noise,
        tracked_change,
        tracked_held_change,
        tracked_signal_to_noise,
        lobe_sums,
        water_mass_lens,
        held_water_mass_lens,
        tracked_water_mass_lens,
        water_mass_lenses,
        sampled_share,
        temperature_anomaly,
        background_scatter,
        background_stratification,
        cast_age,
        cast_distance,
    )
}


def network_inputs(window: CastWindow, names: Sequence[str]) -> Array:
    """The features called `names`, side by side on (answer, step, column); zero with no cast."""
    xp = namespace(window.found)
    columns = xp.concat([FEATURES[name](window) for name in names])
    limited = xp.tanh(columns / _SOFT_LIMIT) * (_SOFT_LIMIT * xp.astype(window.found, xp.float32))
    return xp.permute_dims(limited, (1, 2, 0))


def thickness_signal(window: CastWindow) -> Array:
    """The newest cast's strongest thickening or thinning, on (answer, 1)."""
    thicker, thinner = _of_newest(window, "thickening"), _of_newest(window, "thinning")
    return namespace(thicker).maximum(thicker, _PINCH_WEIGHT * thinner)


def water_mass_signal(window: CastWindow) -> Array:
    """The newest cast's plainest stretched layer of water from elsewhere, on (answer, 1)."""
    return _of_newest(window, "water_mass_lens")


SIGNALS = {"thickness": thickness_signal, "water-mass": water_mass_signal}
"""What a plain threshold can be set on. Model files name theirs."""
DEFAULT_SIGNAL = "water-mass"


def has_signal(window: CastWindow) -> Array:
    """For each answer, whether its newest cast could be set beside a background over some depth."""
    shares = _of_newest(window, "sampled_share")
    return namespace(shares).sum(shares, axis=-1) >= _LEAST_SAMPLED_BANDS


def _of_newest(window: CastWindow, name: str) -> Array:
    return network_inputs(window, [name])[:, 0]


def _strongest(by_split: Array) -> Array:
    return namespace(by_split).max(by_split, axis=0, keepdims=True)


def _tracked(window: CastWindow, of_lens: Array, of_pinch: Array) -> Array:
    """At every step, a measure of the split and polarity that are strongest in the newest cast."""
    xp = namespace(of_lens)
    newest_m = xp.concat([window.lens.balanced_m, window.pinch.balanced_m])[..., :1]
    is_strongest = newest_m >= _strongest(newest_m)
    return _strongest(xp.where(is_strongest, xp.concat([of_lens, of_pinch]), 0.0))


def _at_every_step(window: CastWindow, by_band: Array) -> Array:
    return namespace(by_band).broadcast_to(by_band, (by_band.shape[0], *window.found.shape))
