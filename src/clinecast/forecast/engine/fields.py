"""Names and describes what a block's forecast holds."""

import numpy as np
import xarray as xr

from clinecast.forecast.distribution import COVERAGE, Distribution
from clinecast.forecast.layers.member_layers import MemberLayers, forecast_attributes
from clinecast.forecast.panel import Days, Panel
from clinecast.forecast.standing import Standing
from clinecast.water.layer_attrs import Attributes

Fields = dict[str, xr.Variable]
"""float32, each with a `place` dimension."""

DAY_NUMBERS = "days since 1970-01-01"
"""The units of dates in `Fields`."""
DIFFERENCE_UNITS = {"temperature": "K", "salinity": "1"}
_SEARCHED_DAYS = 366
_DIMS = ("init", "lead", "place", "depth")


def distribution_fields(
    panel: Panel, forecast: Distribution, normal: np.ndarray, attrs: Attributes
) -> Fields:
    """Each variable's mean, interval and anomaly from `normal`. `attrs` are the Record's."""
    fields = {}
    for name in panel.variables:
        mean, lower, upper = (panel.pick(name, part) for part in forecast)
        fields[name] = xr.Variable(_DIMS, mean, attrs[name])
        for end, values in (("lower", lower), ("upper", upper)):
            meaning = f"{end} end of the central {COVERAGE:.0%} interval of the step's mean {name}"
            fields[f"{name}_{end}"] = _field(_DIMS, values, meaning, attrs[name]["units"])
        anomaly, meaning = mean - panel.pick(name, normal), f"{name} minus its seasonal mean"
        fields[f"{name}_anomaly"] = _field(_DIMS, anomaly, meaning, DIFFERENCE_UNITS[name])
    for field in fields.values():
        field.attrs["cell_methods"] = "time: mean"
    return fields


def predictor_fields(panel: Panel, change: np.ndarray) -> Fields:
    """How far the predictors moved each mean."""
    return {
        f"{name}_from_predictors": _field(
            _DIMS,
            panel.pick(name, change),
            f"{name} minus its forecast without the predictors",
            DIFFERENCE_UNITS[name],
        )
        for name in panel.variables
    }


def day_range_fields(panel: Panel, of_days: Distribution, attrs: Attributes) -> Fields:
    """The range that a single day of each step is likely to lie in."""
    return {
        f"{name}_day_{end}": _field(
            _DIMS,
            panel.pick(name, values),
            f"{end} end of the central {COVERAGE:.0%} range of {name} on single days of the step",
            attrs[name]["units"],
        )
        for name in panel.variables
        for end, values in (("lower", of_days.lower), ("upper", of_days.upper))
    }


def last_observed_fields(panel: Panel, standing: Standing, starts: np.ndarray) -> Fields:
    """How old each series' newest value was at each start."""
    days = panel.axis.stamps(np.arange(len(panel.values))).astype("datetime64[D]").astype("f4")
    last_day = np.where(standing.years > 0, days[standing.last_step], np.nan)
    if panel.days:
        last_day = _last_days_with_values(panel.days, panel.last_known_days(starts), last_day)
    return {
        f"{name}_last_observed": _field(
            ("init", "place", "depth"),
            panel.pick(name, last_day),
            f"last step or day up to the start at which {name} was observed",
            DAY_NUMBERS,
        )
        for name in panel.variables
    }


def _last_days_with_values(days: Days, until: np.ndarray, of_steps: np.ndarray) -> np.ndarray:
    """As day numbers on (start, ...), for each date `until`. A longer silence keeps `of_steps`."""
    found, day_numbers = of_steps.copy(), days.dates.astype("f4")
    for start, row in enumerate(days.rows(until)):
        recent = slice(max(row + 1 - _SEARCHED_DAYS, 0), max(row + 1, 0))
        newest_first = ~np.isnan(days.values[recent][::-1])
        if len(newest_first):
            latest = day_numbers[recent][::-1][newest_first.argmax(0)]
            found[start] = np.where(newest_first.any(0), latest, found[start])
    return found


def member_fields(panel: Panel, members: np.ndarray, attrs: Attributes) -> Fields:
    """Of `members` on (member, start, lead, place, depth, variable)."""
    return {
        f"{name}_members": _field(
            ("member", *_DIMS),
            panel.pick(name, members),
            f"{name} of profiles drawn at random",
            attrs[name]["units"],
        )
        for name in panel.variables
    }


def layer_fields(layers: MemberLayers) -> Fields:
    """The thermocline and the other layers, with sound speed and density where known."""
    found, block = layers.variables(), layers.block
    described = forecast_attributes(
        layers.criteria, levels=len(block.depth_m), has_salinity=block.has_salinity
    )
    return {
        name: xr.Variable(_DIMS[: found[name].ndim], found[name], attrs)
        for name, attrs in described.items()
    }


def _field(dims: tuple[str, ...], values: np.ndarray, long_name: str, units: str) -> xr.Variable:
    return xr.Variable(dims, values, {"long_name": long_name, "units": units})
