"""Stored numbers to degC and practical salinity: flags, units and land."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from clinecast.errors import InputError
from clinecast.lazy import Part, on_demand, take
from clinecast.read.grids.decoding import unpacked
from clinecast.read.grids.roles import Roles, is_absolute, kind_of_temperature
from clinecast.read.grids.stored import Stored
from clinecast.read.options import Options
from clinecast.read.vocabulary import units
from clinecast.record import ATTRS, TEMPERATURE_KINDS

BAD_FLAGS = (3, 4, 9)
"""Probably bad, bad and missing, alike in Argo, OceanSITES, IMOS, SeaDataNet, QARTOD and WOCE."""
_TAO_FLAGS = {"T_20": "QT_5020", "S_41": "QS_5041"}
_TAO_BAD_FLAGS = (0, 4, 5)
_FAILED = "bad|fail|suspect|questionable|missing|wrong"
_PROBE_VALUES = 2_000_000


def bad_flags(stored: Stored, name: str) -> tuple[xr.Variable, list[Any]] | None:
    """The quality flags of a variable and the flag values that condemn it, if it has any."""
    ancillary = re.split(r"[ ,]+", stored.attr(name, "ancillary_variables"))
    endings = ("_QC", "_qc", "_quality_control", "_qc_agg", "_flag", "_WODflag", "_SEADATANET_QC")
    candidates = [_TAO_FLAGS.get(name, ""), *(name + ending for ending in endings)]
    candidates += [other for other in ancillary if re.search("qc|flag|quality", other, re.I)]
    for other in candidates:
        flags = stored.variables.get(other)
        if flags is None or not set(flags.dims) <= set(stored.dims(name)):
            continue
        bad: list[Any] = list(_TAO_BAD_FLAGS if other in _TAO_FLAGS.values() else BAD_FLAGS)
        legend = stored.attr(other, "flag_definitions")
        legend = legend if legend in stored.variables else other
        meanings = stored.attr(legend, "flag_meanings").lower().split()
        values = re.findall(r"\d+", stored.attr(legend, "flag_values"))
        if meanings and len(meanings) == len(values):
            # The World Ocean Database names the test that failed.
            failed = "^(?!accepted)" if meanings[0] == "accepted" else _FAILED
            condemns = re.compile(failed).search
            bad = [int(v) for v, meaning in zip(values, meanings, strict=True) if condemns(meaning)]
        return flags, bad
    return None


def is_flagged(flags: np.ndarray, bad: list[Any]) -> np.ndarray:
    if flags.dtype.kind in "SUO":
        return np.isin(flags.astype("S1"), [str(flag).encode() for flag in bad])
    return np.isin(flags, bad)


@dataclass
class _Decoder:
    raw: xr.Variable
    packing: dict[Hashable, Any]
    conversion: units.Conversion
    flags: tuple[xr.Variable, list[Any]] | None
    witnesses: list[xr.Variable]
    """A zero is land, and not a measurement, where all of these are zero too."""

    def __call__(self, part: Part) -> np.ndarray:
        values = unpacked(take(self.raw, part), self.packing)
        if self.witnesses and (land := values == 0).any():
            for witness in self.witnesses:
                land &= unpacked(take(witness, part), witness.attrs) == 0
            np.copyto(values, np.nan, where=land)
        if self.flags:
            np.copyto(values, np.nan, where=is_flagged(take(self.flags[0], part), self.flags[1]))
        return units.measured(values, self.conversion)


def measured_values(
    stored: Stored, roles: Roles, options: Options, zeros_may_be_land: bool = False
) -> dict[str, xr.Variable]:
    """Temperature and salinity, lazy and on the file's own dimensions.

    Absolute Salinity keeps its standard name, since converting it takes depths and positions.
    """
    variables = {}
    for role, name in roles.measured.items():
        raw, where = stored.variables[name], f"{stored.name}, variable {name}"
        unit = options.units.get(role) or stored.attr(name, "units")
        packing = dict(raw.attrs)
        # POP's salinity may be in the g/kg that it states and still carry a scale of 0.001.
        if unit == "gram/kilogram" and raw.dtype.kind == "f" and packing.get("scale_factor", 1) < 1:
            del packing["scale_factor"]
        flags = bad_flags(stored, name)
        witnesses = _witnesses(stored, roles, name) if zeros_may_be_land else []
        decoder = _Decoder(raw, packing, units.conversion(role, unit, where), flags, witnesses)
        if not unit and role == "temperature":
            stored.notes.append(f"Assumed degC for {name}, which states no unit.")
        if flags:
            listed = ", ".join(map(str, flags[1]))
            stored.notes.append(f"Dropped any values of {name} that are flagged {listed}.")
        attrs = {**ATTRS[role], "standard_name": _standard_name(stored, roles, role, unit)}
        layout = dict.fromkeys(raw.dims, 1) | raw.encoding.get("preferred_chunks", {})
        layout |= {dim: max(sizes) for dim, sizes in raw.chunksizes.items()}
        encoding = {"preferred_chunks": layout, "stored_as": name, "stored_unit": unit}
        variables[role] = on_demand(raw.sizes, decoder, attrs, encoding)
        if not raw.size:
            raise InputError(f"{where}: expected values, found none. Check the download.")
    return variables


def first_values(variable: xr.Variable, stored_dims: Iterable[Hashable], most: int) -> np.ndarray:
    """Up to `most` values from the start of the file, whose slowest dimension is given first."""
    part, room = {}, most
    for dim in reversed([dim for dim in stored_dims if dim in variable.dims]):
        part[dim] = np.arange(min(variable.sizes[dim], max(room, 1)))
        room //= max(len(part[dim]), 1)
    return take(variable, part, variable.dims)


def check_values(variable: xr.Variable, role: str, where: str) -> None:
    """Refuse a variable whose first values show that its unit is not what it says."""
    values = first_values(variable, variable.encoding["preferred_chunks"], _PROBE_VALUES)
    units.check_plausible(role, values, variable.encoding["stored_unit"], where)


def _witnesses(stored: Stored, roles: Roles, name: str) -> list[xr.Variable]:
    """Water is never 0 degC and fresh at once. Alone, a land cell is zero at the bottom too."""
    raw = stored.variables[name]
    if others := [stored.variables[n] for n in roles.measured.values() if n != name]:
        return others
    ends = {dim: [0, -1] for axis in (roles.vertical, roles.time) for dim in stored.dims(axis)}
    gridded = sum(size > 1 for dim, size in raw.sizes.items() if dim not in ends) > 0
    if not gridded or "featureType" in stored.attrs or not roles.vertical:
        return []
    levels = np.abs(stored.variables[roles.vertical].values.ravel())
    deepest = dict.fromkeys(stored.dims(roles.vertical), int(levels.argmax()))
    return [
        raw.isel(deepest),
        *(raw.isel({d: 0}) for d in stored.dims(roles.time) if d in raw.dims),
    ]


def _standard_name(stored: Stored, roles: Roles, role: str, unit: str) -> str:
    name = roles.measured[role]
    standard, description = stored.attr(name, "standard_name"), stored.attr(name, "long_name")
    if role == "salinity":
        teos = roles.temperature and "conservative" in _standard_name(
            stored, roles, "temperature", ""
        )
        in_grams = units.is_grams_per_kilogram(unit) and "practical" not in standard
        if is_absolute(name, f"{standard} {description}") or (teos and in_grams):
            return "sea_water_absolute_salinity"
        if standard == "sea_water_reference_salinity":
            return standard
        if in_grams:
            stored.notes.append(f"Took {name} as practical salinity: it is not called absolute.")
        return ATTRS[role]["standard_name"]
    if standard in TEMPERATURE_KINDS.values():
        return standard
    return TEMPERATURE_KINDS[kind_of_temperature(name, description) or "in_situ"]
