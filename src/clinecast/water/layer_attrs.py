"""Names, units and CF attributes of everything that `layers` gives."""

from typing import Any

import numpy as np

from clinecast.water.criteria import DENSITY, SALINITY, TEMPERATURE, Criteria, Threshold

Attributes = dict[str, dict[str, Any]]

ON_LEVELS = ("temperature_gradient", "sound_speed", "density", "sigma_theta")


def describe(criteria: Criteria, *, levels: int, has_salinity: bool) -> Attributes:
    """The attributes of each variable that these inputs support, in the order of output."""
    of_seawater = {
        "sound_speed": _variable("sound speed (TEOS-10)", "m s-1", "speed_of_sound_in_sea_water"),
        "density": _variable("in-situ density (TEOS-10)", "kg m-3", "sea_water_density"),
        "sigma_theta": _variable("potential density anomaly", "kg m-3", "sea_water_sigma_theta"),
    }
    if levels == 1:
        return of_seawater if has_salinity else {}
    by_temperature = _variable(
        f"mixed layer depth, by {TEMPERATURE.least_change} degC of change from 10 m",
        "m",
        "ocean_mixed_layer_thickness_defined_by_temperature",
    )
    by_density = _variable(
        f"mixed layer depth, by {DENSITY.least_change} kg m-3 of increase from 10 m",
        "m",
        "ocean_mixed_layer_thickness_defined_by_sigma_theta",
    )
    inversion = _cline("inversion", "K m-1", criteria.temperature, criteria)
    variables = {
        **_cline("thermocline", "K m-1", criteria.temperature, criteria),
        "thermocline_present": _flag("whether the profile has a thermocline", "absent present"),
        "thermocline_critical_gradient": _variable("critical gradient used here", "K m-1"),
        **_cline("second_thermocline", "K m-1", criteria.temperature, criteria),
        **{name: inversion[name] for name in inversion if not name.endswith(("span", "depth"))},
        "temperature_gradient": _variable(
            "change of temperature with depth, from this level to the next valid one", "K m-1"
        ),
        "isotherm_depth": _variable(f"depth of the {criteria.isotherm_degc:g} degC isotherm", "m"),
        "mixed_layer_depth": by_density if has_salinity else by_temperature,
        "mixed_layer_depth_by_temperature": by_temperature,
        "mixed_to_deepest_level": _flag(
            "whether mixed_layer_depth is only the deepest level, and so a lower limit",
            "base_found mixed_throughout",
        ),
    }
    if not has_salinity:
        return variables
    return variables | {
        **of_seawater,
        "sonic_layer_depth": _variable("depth of the surface duct, 0 where there is none", "m"),
        "duct_cutoff_frequency": _variable("lowest frequency that the surface duct traps", "Hz"),
        "sound_speed_minimum_depth": _variable("depth of the level of slowest sound", "m"),
        **_cline("halocline", "m-1", SALINITY, criteria),
        **_cline("pycnocline", "kg m-4", DENSITY, criteria),
    }


def _cline(name: str, units: str, threshold: Threshold, criteria: Criteria) -> Attributes:
    layer = name.replace("_", " ")
    rule = f"critical gradient {threshold.shelf_per_m:g} {units}"
    if threshold.shelf_per_m != threshold.ocean_per_m:
        rule += f" where the sea floor is known to lie within 200 m, else {threshold.ocean_per_m:g}"
    comment = {"comment": f"{rule}; bounds by {criteria.bounds}; missing where there is no {layer}"}
    return {
        f"{name}_top": _variable(f"depth of the top of the {layer}", "m") | comment,
        f"{name}_bottom": _variable(f"depth of the bottom of the {layer}", "m") | comment,
        f"{name}_span": _variable(f"thickness of the {layer}", "m") | comment,
        f"{name}_strength": _variable(f"mean gradient across the {layer}", units) | comment,
        f"{name}_depth": _variable(f"depth of the steepest gradient in the {layer}", "m") | comment,
    }


def _variable(long_name: str, units: str, standard_name: str = "") -> dict[str, Any]:
    named = {"standard_name": standard_name} if standard_name else {}
    return {"long_name": long_name, "units": units, **named}


def _flag(long_name: str, meanings: str) -> dict[str, Any]:
    values = np.array([0, 1], "f4")
    return {"long_name": long_name, "flag_values": values, "flag_meanings": meanings}
