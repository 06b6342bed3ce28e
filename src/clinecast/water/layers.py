"""Every layer of every profile in a Record, a Track or a single cast."""

import gsw
import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.record import label, temperature_kind
from clinecast.water.batches import layer_arrays
from clinecast.water.criteria import SHELF_DEPTH_M, TEMPERATURE, Criteria
from clinecast.water.layer_attrs import ON_LEVELS, describe
from clinecast.water.threshold_depths import DEEPEST_START_M


def layers(record: xr.Dataset, criteria: Criteria | None = None) -> xr.Dataset:
    """The layer variables alone, on the dimensions of `temperature`; lazy if that is."""
    criteria = criteria or Criteria()
    temperature, kind = record["temperature"], temperature_kind(record)
    vertical = vertical_dim(record)
    levels = record[vertical].to_numpy()
    if not (np.diff(levels) > 0).all():
        raise InputError(f"Expected {vertical} to increase, found {levels}. Use open_record.")
    has_salinity = "salinity" in record
    attributes = describe(criteria, levels=len(levels), has_salinity=has_salinity)
    if not attributes:
        raise InputError(
            f"{label(record)}: expected two or more levels, found one. A layer lies between "
            "levels, and sound speed and density need salinity, so there is nothing to find."
        )

    def field(name: str) -> xr.Variable:
        variable = record.variables.get(name, xr.Variable((), np.nan)).to_base_variable()
        split = variable.chunks and vertical in variable.dims
        return variable.chunk({vertical: -1}) if split else variable

    def of_block(degc: np.ndarray, salt: np.ndarray, *place: np.ndarray) -> tuple[np.ndarray, ...]:
        found = layer_arrays(
            degc,
            salt if has_salinity else None,
            *place,
            levels=levels,
            in_dbar=vertical == "pressure",
            kind=kind,
            criteria=criteria,
        )
        return tuple(found.values())

    results = xr.apply_ufunc(
        of_block,
        *map(field, ("temperature", "salinity", "lat", "lon", "sea_floor_depth")),
        input_core_dims=[[vertical], [vertical] if has_salinity else [], [], [], []],
        output_core_dims=[[vertical] if name in ON_LEVELS else [] for name in attributes],
        dask="parallelized",
        output_dtypes=[np.float32] * len(attributes),
        keep_attrs=False,
    )
    variables = {}
    for (name, attrs), variable in zip(attributes.items(), results, strict=True):
        variable.attrs = attrs
        variables[name] = variable.transpose(*temperature.dims, ..., missing_dims="ignore")
    return xr.Dataset(variables, temperature.coords)


def limits(record: xr.Dataset, criteria: Criteria) -> list[str]:
    """What the user should know of the layers that this input supports."""
    notes, levels = [], record[vertical_dim(record)].values
    if len(levels) == 1:
        return [
            "There is one level, and a layer needs two: only sound speed and density are given."
        ]
    if "salinity" not in record:
        notes.append(
            "No salinity, so sound speed, the duct, density, the halocline and the pycnocline are "
            "left out, and the mixed layer is by temperature."
        )
    if levels[0] > DEEPEST_START_M:
        notes.append(
            f"The levels start below {DEEPEST_START_M:g} m, so the mixed layer and the surface "
            "duct are unknown, and a shallower thermocline would be missed."
        )
    maybe_shelf = levels[-1] <= SHELF_DEPTH_M and "sea_floor_depth" not in record.variables
    if maybe_shelf and criteria.critical_gradient is None:
        notes.append(
            f"The sea floor is unknown, so a thermocline needs {TEMPERATURE.ocean_per_m} degC/m. "
            f"For the value usual on shelves, give `critical_gradient={TEMPERATURE.shelf_per_m}`."
        )
    return notes


def as_record(water: xr.Dataset) -> xr.Dataset:
    """A Track as one column through time, on depths; an undated Record with a time of its own."""
    if "pressure" not in water.dims:
        return water if "time" in water.dims else water.expand_dims("time")
    depth_m = -gsw.z_from_p(water["pressure"].values, np.nan_to_num(water["lat"].mean()))
    column = water.swap_dims(profile="time").rename(pressure="depth").assign_coords(depth=depth_m)
    column.encoding = water.encoding
    return column


def vertical_dim(record: xr.Dataset) -> str:
    """`depth` in a Record, `pressure` in a Track."""
    dims = record["temperature"].dims
    for name in ("depth", "pressure"):
        if name in dims:
            return name
    raise InputError(f"Expected temperature on depth or pressure, found it on {dims}.")
