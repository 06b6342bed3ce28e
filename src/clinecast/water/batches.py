"""Every layer of every profile in a block of plain arrays."""

import math

import numpy as np

from clinecast.core.cores import side_by_side
from clinecast.water.clines import Cline, presence
from clinecast.water.criteria import DENSITY, SALINITY, TEMPERATURE, Criteria
from clinecast.water.duct import find_duct
from clinecast.water.layer_attrs import ON_LEVELS, describe
from clinecast.water.profiles import Profiles, close_gaps, gap_order
from clinecast.water.seawater import Seawater, Setting
from clinecast.water.threshold_depths import isotherm_depth, mixed_layer

BATCH_VALUES = 2**18
"""Values worked on at once: enough to hide Python's cost, few enough to stay in the cache."""
_FEWEST_PROFILES = 512
"""Searches run level by level, so a batch of finely sampled profiles must still be wide."""


def batches(count: int, levels: int, profiles_each: int = 1) -> list[slice]:
    """Cut `count` things into runs that are worked on at once."""
    size = math.ceil(max(BATCH_VALUES // levels, _FEWEST_PROFILES) / profiles_each)
    return [slice(first, first + size) for first in range(0, count, size)]


def layer_arrays(
    temperature: np.ndarray,
    salinity: np.ndarray | None,
    lat_deg: np.ndarray,
    lon_deg: np.ndarray,
    sea_floor_m: np.ndarray,
    *,
    levels: np.ndarray,
    in_dbar: bool = False,
    kind: str,
    criteria: Criteria,
) -> dict[str, np.ndarray]:
    """The variables of `describe`, from values with `levels` (m, or dbar) last. Land is skipped.

    Position and sea floor broadcast against the other axes, and are NaN where unknown.
    """
    shape = temperature.shape[:-1]
    rows = temperature.reshape(-1, levels.size)
    results = {
        name: np.full(rows.shape if name in ON_LEVELS else len(rows), np.nan, "f4")
        for name in describe(criteria, levels=levels.size, has_salinity=salinity is not None)
    }
    wet = np.flatnonzero(~np.isnan(rows).all(1))
    sea_floor_m = np.broadcast_to(sea_floor_m, shape).ravel()
    if salinity is not None:
        salinity = np.broadcast_to(salinity, temperature.shape).reshape(rows.shape)

    lat_deg, lon_deg = np.broadcast_arrays(lat_deg, lon_deg)
    place = np.broadcast_to(np.arange(lat_deg.size).reshape(lat_deg.shape), shape).ravel()[wet]
    used, place = np.unique(place, return_inverse=True)
    setting = Setting.of(levels, lat_deg.ravel()[used], lon_deg.ravel()[used], in_dbar=in_dbar)

    def levels_first(values: np.ndarray) -> np.ndarray:
        return values.T.astype("f4", order="C")

    def fill(some: slice) -> None:
        batch, here = wet[some], setting.take(place[some])
        degc, floor_m, found = levels_first(rows[batch]), sea_floor_m[batch], {}
        if levels.size > 1:
            profiles = close_gaps(degc, here.depth_m)
            found = temperature_layers(profiles, floor_m, criteria)
            found["temperature_gradient"] = _gradient(degc, profiles)
        if salinity is not None:
            salt = levels_first(salinity[batch])
            water = Seawater(degc, salt, kind, here)
            speed, sigma_theta = water.sound_speed(), water.sigma_theta()
            found |= {"sound_speed": speed, "density": water.density(), "sigma_theta": sigma_theta}
            if levels.size > 1:
                found |= seawater_layers(salt, sigma_theta, speed, here.depth_m, floor_m, criteria)
        for name, values in results.items():
            values[batch] = found[name].T if name in ON_LEVELS else found[name]

    side_by_side(fill, batches(wet.size, levels.size))
    return {name: values.reshape(shape + values.shape[1:]) for name, values in results.items()}


def temperature_layers(
    profiles: Profiles, sea_floor_m: np.ndarray, criteria: Criteria
) -> dict[str, np.ndarray]:
    """The layers that need only temperature, each with one value a profile."""
    thermocline, second_step = criteria.thermocline_steps(profiles, sea_floor_m)
    inversion = criteria.cline(_negated(profiles), criteria.temperature, sea_floor_m)
    mixed_m, throughout = mixed_layer(profiles, TEMPERATURE.least_change, either_way=True)
    return {
        **_named("thermocline", thermocline),
        **_named("second_thermocline", second_step),
        **_named("inversion", inversion),
        "thermocline_present": presence(thermocline, profiles),
        "thermocline_critical_gradient": criteria.temperature.critical(sea_floor_m),
        "isotherm_depth": isotherm_depth(profiles, criteria.isotherm_degc),
        "mixed_layer_depth": mixed_m,
        "mixed_layer_depth_by_temperature": mixed_m,
        "mixed_to_deepest_level": throughout,
    }


def seawater_layers(
    salinity: np.ndarray,
    sigma_theta: np.ndarray,
    sound_speed: np.ndarray,
    depth_m: np.ndarray,
    sea_floor_m: np.ndarray,
    criteria: Criteria,
) -> dict[str, np.ndarray]:
    """The layers that need salinity too, from values on (level, profile)."""
    stratification = close_gaps(sigma_theta, depth_m)
    mixed_m, throughout = mixed_layer(stratification, DENSITY.least_change, either_way=False)
    halocline = criteria.cline(close_gaps(-salinity, depth_m), SALINITY, sea_floor_m)
    return {
        "mixed_layer_depth": mixed_m,
        "mixed_to_deepest_level": throughout,
        **find_duct(close_gaps(sound_speed, depth_m))._asdict(),
        **_named("halocline", halocline),
        **_named("pycnocline", criteria.cline(_negated(stratification), DENSITY, sea_floor_m)),
    }


def _gradient(degc: np.ndarray, profiles: Profiles) -> np.ndarray:
    """dT/dz from each level of `degc` to its next valid one."""
    gradient = np.full_like(degc, np.nan)
    gradient[:-1] = np.diff(profiles.values, axis=0) / np.diff(profiles.depth_m, axis=0)
    order = gap_order(degc)
    if order is not None:
        np.put_along_axis(gradient, order, gradient.copy(), 0)
    return gradient


def _negated(profiles: Profiles) -> Profiles:
    return Profiles(-profiles.values, profiles.depth_m)


def _named(layer: str, cline: Cline) -> dict[str, np.ndarray]:
    return {f"{layer}_{part}": values for part, values in cline._asdict().items()}
