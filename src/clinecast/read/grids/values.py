"""Stored numbers to degC and practical salinity: flags, units and land."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.lazy import Part, on_demand, take
from clinecast.core.record import ATTRS, TEMPERATURE_KINDS
from clinecast.read.grids.decoding import unpacked
from clinecast.read.grids.quality import Flag, flags_of, note_dropped
from clinecast.read.grids.roles import Roles
from clinecast.read.grids.stored import Stored, first_values
from clinecast.read.reading import ReadOptions
from clinecast.read.vocabulary import units

_PROBE_VALUES = 2_000_000
_LEAST_LAND_SHARE = 0.02


@dataclass
class _Decoder:
    raw: xr.Variable
    packing: dict[Hashable, Any]
    conversion: units.Conversion
    zero_on_land: list[xr.Variable]
    """A zero is land, and not a measurement, where all of these are zero too."""

    def __call__(self, part: Part) -> np.ndarray:
        values = unpacked(take(self.raw, part), self.packing)
        if self.zero_on_land and (land := values == 0).any():
            for other in self.zero_on_land:
                land &= unpacked(take(other, part), other.attrs) == 0
            np.copyto(values, np.nan, where=land)
        return units.measured(values, self.conversion)


def measured_values(
    stored: Stored,
    roles: Roles,
    options: ReadOptions,
    zeros_may_be_land: bool = False,
    axis_flags: Sequence[Flag] = (),
) -> dict[str, xr.Variable]:
    """Temperature and salinity, lazy and on the file's own dimensions.

    Absolute Salinity keeps its standard name, since converting it takes depths and positions.
    `axis_flags` are those of the times and depths, which condemn the values that lie there.
    """
    variables = {}
    for role, name in roles.measured.items():
        raw, where = stored.variables[name], stored.where(name)
        unit = options.units.get(role) or stored.attr(name, "units")
        unit = unit or stored.meaning(name).unit
        packing = dict(raw.attrs)
        # POP's salinity may be in the g/kg that it states and still carry a scale of 0.001.
        if unit == "gram/kilogram" and raw.dtype.kind == "f" and packing.get("scale_factor", 1) < 1:
            del packing["scale_factor"]
        on_land = _zero_on_land(stored, roles, name) if zeros_may_be_land else []
        decoder = _Decoder(raw, packing, units.conversion(role, unit, where), on_land)
        if not unit and role == "temperature":
            stored.notes.append(f"Assumed degC for {name}, which states no unit.")
        attrs = {**ATTRS[role], "standard_name": _standard_name(stored, roles, role, unit)}
        layout = dict.fromkeys(raw.dims, 1) | raw.encoding.get("preferred_chunks", {})
        layout |= {dim: max(sizes) for dim, sizes in raw.chunksizes.items()}
        encoding = {"preferred_chunks": layout, "stored_as": name, "stored_unit": unit}
        if not raw.size:
            raise InputError(f"{where}: expected values, found none. Check the download.")
        values = on_demand(raw.sizes, decoder, attrs, encoding)
        flags = flags_of(stored, name, options, whole_rows=True)
        flags += [flag for flag in axis_flags if set(flag.bad.dims) <= set(raw.dims)]
        for flag in flags:
            note_dropped(stored, name, flag, values)
        read = partial(_without, values, [flag.bad for flag in flags])
        variables[role] = on_demand(raw.sizes, read, attrs, encoding) if flags else values
    return variables


def check_values(variable: xr.Variable, role: str, where: str) -> None:
    """Refuse a variable whose first values show that its unit is not what it says."""
    values = first_values(variable, variable.encoding["preferred_chunks"], _PROBE_VALUES)
    units.check_plausible(role, values, variable.encoding["stored_unit"], where)


def _zero_on_land(stored: Stored, roles: Roles, name: str) -> list[xr.Variable]:
    """Water is never 0 degC and fresh at once. Alone, a land cell is zero at the bottom too."""
    raw = stored.variables[name]
    if others := [stored.variables[n] for n in roles.measured.values() if n != name]:
        return others
    axes = {*stored.dims(roles.vertical), *stored.dims(roles.time)}
    gridded = any(size > 1 for dim, size in raw.sizes.items() if dim not in axes)
    if not gridded or "featureType" in stored.attrs:
        return []
    times = [dim for dim in stored.dims(roles.time) if dim in raw.dims]
    first = raw.isel(dict.fromkeys(times, 0))
    if roles.vertical and stored.variables[roles.vertical].size > 1:
        levels = np.abs(stored.variables[roles.vertical].values.ravel())
        return [raw.isel(dict.fromkeys(stored.dims(roles.vertical), int(levels.argmax()))), first]
    # On one level, only their number tells land from polar water that was rounded to zero.
    numbers = stored.sample(name) if raw.dtype.kind == "f" else np.empty(0)
    if np.count_nonzero(numbers == 0) > _LEAST_LAND_SHARE * numbers.size:
        return [first, raw.isel(dict.fromkeys(times, -1))]
    return []


def _standard_name(stored: Stored, roles: Roles, role: str, unit: str) -> str:
    name = roles.measured[role]
    standard, found = stored.attr(name, "standard_name"), stored.meaning(name)
    kind = found.kind if found.role == role else ""
    if role == "temperature":
        known = standard in TEMPERATURE_KINDS.values()
        return standard if known else TEMPERATURE_KINDS[kind or "in_situ"]
    if standard == "sea_water_reference_salinity":
        return standard
    teos = roles.temperature and "conservative" in _standard_name(stored, roles, "temperature", "")
    in_grams = units.is_grams_per_kilogram(unit) and "practical" not in standard
    if kind == "absolute" or (teos and in_grams):
        return "sea_water_absolute_salinity"
    if in_grams:
        stored.notes.append(f"Took {name} as practical salinity: it is not called absolute.")
    return ATTRS[role]["standard_name"]


def _without(values: xr.Variable, flags: list[xr.Variable], part: Part) -> np.ndarray:
    kept = take(values, part)
    for bad in flags:
        np.copyto(kept, np.nan, where=take(bad, part))
    return kept
