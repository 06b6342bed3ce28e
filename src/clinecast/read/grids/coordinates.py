"""Finds the variables that say where, when and at what depth a file's values lie."""

import re
from collections.abc import Hashable

import numpy as np

from clinecast.core.errors import InputError
from clinecast.read.grids.heights import is_above_bed, is_raised
from clinecast.read.grids.stored import Stored
from clinecast.read.vocabulary.title_words import Meaning
from clinecast.read.vocabulary.titles import variable_meaning
from clinecast.read.vocabulary.units import is_unit, spelling

_CF_ROLES = {"station": "timeseries_id", "cast": "profile_id", "platform": "trajectory_id"}
_COMPASS = {"lat": ("north", "n", "south"), "lon": ("east", "e", "west")}
NOT_THE_VALUE = re.compile(
    r"_(lower|upper|anomaly|error|err|uncertainty|std|sd|min|max|members|qc|flag|bnds|bounds)$",
    re.I,
)
_DEPTH_ATTRS = ("sensor_depth", "instrument_depth", "nominal_depth", "instrument_nominal_depth")
_LENGTH = re.compile(r"\[?\s*-?(\d+\.?\d*|\.\d+)\s*\]?\s*(m|met(?:er|re)s?|cm)?\.?", re.I)
_SWING_M, _SWING_SHARE, _ATMOSPHERE_M = 5.0, 0.2, 10.0
"""How far a moored sensor's measured depth usually lies from its nominal one, at most."""


class CoordinateFinder:
    """`chosen` holds the names that the user gave, by role."""

    def __init__(self, stored: Stored, chosen: dict[str, str]) -> None:
        self.stored, self.chosen = stored, chosen
        self.meanings = {name: stored.meaning(name, by_values=True) for name in stored.variables}

    def filled_first(self, names: list[str]) -> list[str]:
        """An adjusted variable, or a second sensor's, is often there but left blank."""
        alike = [name for name in names if self.stored.dims(name) == self.stored.dims(names[0])]
        if len(alike) < 2:
            return names
        counts = {name: self.stored.sample(name).size for name in alike}
        best = next(name for name in alike if counts[name] >= max(counts.values()) / 2)
        return list(dict.fromkeys([best, *names]))

    def own_depth(self, name: str) -> float | None:
        """The depth that a variable's own title, attributes or scalar coordinate give it."""
        stored = self.stored
        if self.meanings[name].depth_m == 0 and stored.variables[name].ndim > 2:
            return 0.0
        stated = [_metres(stored.attr(name, key)) for key in (*_DEPTH_ATTRS, "depth")]
        for other in stored.attr(name, "coordinates").split():
            is_depth = self.meanings.get(other, Meaning("")).role == "depth"
            if is_depth and stored.variables[other].size == 1:
                stated += np.abs(stored.sample(other)).tolist()
        stated.append(self.meanings[name].depth_m)
        return next((depth for depth in stated if depth is not None), None)

    def file_depth(self) -> float | None:
        attrs = {key.lower(): value for key, value in self.stored.attrs.items()}
        stated = [_metres(attrs.get(key)) for key in (*_DEPTH_ATTRS, "inst_depth", "depth")]
        top, bottom = (_metres(attrs.get(f"geospatial_vertical_{end}")) for end in ("min", "max"))
        in_metres = is_unit(str(attrs.get("geospatial_vertical_units", "m")), "depth")
        stated.append(top if top == bottom and in_metres else None)
        return next((depth for depth in stated if depth is not None), None)

    def vertical(self, main: str) -> str | None:
        for role in ("depth", "pressure"):
            if role in self.chosen:
                return self._named(role)
        names = self.axes("depth", main) + self.axes("pressure", main)
        if height := self.height_above_bed(main):
            # Beside the heights of sensors, a water depth is the whole column's.
            apart = [n for n in names if self.stored.dims(n) != self.stored.dims(height)]
            names = [n for n in names if n not in apart or self.meanings[n].kind != "water"]
        names = self.filled_first([name for name in names if self._is_depth_axis(name)] or names)
        sizes = {name: self.stored.variables[name].size for name in names}
        single = [name for name in names if sizes[name] == 1 and self.stored.sample(name).size]
        varying = [name for name in names if sizes[name] > 1]
        if single and varying:
            return single[0] if self._stays_at(single[0], varying[0]) else varying[0]
        return next(iter(single + varying), None)

    def height_above_bed(self, main: str) -> str | None:
        stored = self.stored
        beside = (n for n in stored.variables if set(stored.dims(n)) <= set(stored.dims(main)))
        return next((name for name in beside if is_above_bed(stored, name)), None)

    def _is_depth_axis(self, name: str) -> bool:
        """Not a height, nor the numbers of the levels, which give way to any other vertical."""
        stored = self.stored
        has_unit = stored.attr(name, "units") not in ("", "1")
        is_index = stored.variables[name].dtype.kind in "iu" and not has_unit
        is_height = is_raised(stored, name) and "depth" not in stored.description(name)
        return not (is_height or (is_index and not re.match("(?i)dep|pres", name)))

    def _stays_at(self, nominal: str, measured: str) -> bool:
        """Whether a sensor that logs its own depth is moored at its nominal one."""
        if self.stored.dims(measured) == (measured,) and self.meanings[measured].role == "depth":
            return False
        nominal_m = abs(self.stored.sample(nominal)[0])
        apart_m = np.abs(np.abs(self.stored.sample(measured)) - nominal_m)
        swing_m = max(_SWING_M, _SWING_SHARE * nominal_m)
        allowed_m = swing_m + _ATMOSPHERE_M * self.is_pressure(measured)
        if not apart_m.size:
            return True
        low, middle, high = np.percentile(apart_m, [25, 50, 75])
        is_profile = "profile" in self.stored.feature
        return bool(middle <= allowed_m and high - low <= swing_m / 2 and not is_profile)

    def is_pressure(self, name: str) -> bool:
        stored = self.stored
        if "pressure" in self.chosen and "depth" not in self.chosen:
            return True
        # EPIC's moorings give their one depth in metres, under the unit of a cast's axis.
        if stored.attr(name, "epic_code") and stored.variables[name].shape == (1,):
            return False
        unit = stored.attr(name, "units")
        return is_unit(unit, "pressure") or self.meanings[name].role == "pressure"

    def axes(self, role: str, main: str) -> list[str]:
        """The variables that could be a coordinate of `main`, the best first."""
        stored = self.stored
        if role in self.chosen:
            return [self._named(role)]
        own, listed = set(stored.dims(main)), stored.attr(main, "coordinates").split()
        merits = {}
        for name, variable in stored.variables.items():
            is_text = variable.dtype.kind == "S"
            if name == main or NOT_THE_VALUE.search(name) or (is_text and role != "time"):
                continue
            found = self.meanings[name]
            is_axis = variable.dims == (name,) and name in own
            declared = self._declares(name, role, name in own or name in listed)
            if not (declared or (found.role == role and found.sure)):
                continue
            if not self._fits(variable.dims[: -1 if is_text else None], own, role):
                continue
            if role in ("depth", "pressure") and not self._is_vertical(name, main):
                continue
            # On a curvilinear grid the true positions are 2-D, and the axes only nominal.
            spread = variable.ndim if role in ("lat", "lon") else is_axis
            by_name = variable_meaning(name) or Meaning("")
            usual = by_name.role == role and by_name.sure
            rank = by_name.rank if usual else 0
            merits[name] = (not is_text, spread, declared, usual, name in listed, rank, -len(name))
        return sorted(merits, key=merits.__getitem__, reverse=True)

    def _is_vertical(self, name: str, main: str) -> bool:
        """Not the sea floor, the height of an anemometer or the pressure of the air."""
        stored, about = self.stored, self.stored.description(name)
        if name in stored.dims(main) or name in stored.attr(main, "coordinates").split():
            return self.meanings[name].role != "floor"
        if re.search(r"floor|bathymetr|\bair\b|sea level pressure", about):
            return False
        if stored.variables[name].size == 1:
            is_height = re.search("height|altitude|water depth", about) and "depth" not in name
            return not is_height and self.meanings[name].kind != "water"
        if self.meanings[main].depth_m == 0:
            return False
        positions = [n for n, found in self.meanings.items() if found.role in ("lat", "lon")]
        horizontal = {dim for position in positions for dim in stored.dims(position)}
        return len(stored.dims(name)) < 2 or not horizontal >= set(stored.dims(name))

    def _fits(self, dims: tuple[Hashable, ...], own: set[Hashable], role: str) -> bool:
        # OceanSITES gives latitude and longitude dimensions of their own.
        alone = role in ("lat", "lon") and dims in (("LATITUDE",), ("LONGITUDE",))
        beside = [dim for dim in dims if dim not in own and self.stored.sizes[dim] > 1]
        return self.stored.is_ragged or alone or not beside

    def _declares(self, name: str, role: str, is_coordinate: bool) -> bool:
        def attr(key: str) -> str:
            return self.stored.attr(name, key)

        standard = variable_meaning("", standard_name=attr("standard_name"))
        if standard and standard.role == role:
            return True
        if role == "time":
            dated = " since " in attr("units") or self.stored.variables[name].dtype.kind == "M"
            return attr("axis") == "T" or (dated and is_coordinate)
        if role == "depth":
            upright = attr("cartesian_axis") == "Z" or attr("positive") != ""
            return attr("axis") == "Z" or (upright and is_coordinate)
        in_degrees = attr("units").lower().startswith("deg")
        return in_degrees and spelling(attr("units")) in _COMPASS.get(role, ())

    def label(self, role: str) -> str | None:
        if role in self.chosen:
            return self._named(role)
        cf_roles = {name: self.stored.attr(name, "cf_role") for name in self.stored.variables}
        declared = [name for name, cf_role in cf_roles.items() if cf_role == _CF_ROLES[role]]
        by_name = {name: variable_meaning(name) for name in cf_roles if not cf_roles[name]}
        named = [name for name, found in by_name.items() if found and found.role == role]
        if role == "station" and {"site_code", "platform_code"} & set(self.stored.attrs):
            # IMOS numbers the one series of every file 1.
            ids = {name: self.stored.variables[name] for name in declared}
            declared = [n for n, v in ids.items() if v.size > 1 or v.dtype.kind not in "iuf"]
        # TAO's ST_6020 is no station.
        return next(iter(declared + [name for name in named if not re.search(r"\d", name)]), None)

    def spelt_as(self, wanted: str) -> str | None:
        alike = [name for name in self.stored.variables if name.lower() == wanted.lower()]
        return wanted if wanted in alike else next(iter(alike), None)

    def _named(self, role: str) -> str:
        if name := self.spelt_as(self.chosen[role]):
            return name
        raise InputError(
            f"{self.stored.name}: expected {self.chosen[role]!r}, which `names` gives for {role}, "
            f"found {', '.join(self.stored.variables)[:300]}."
        )


def _metres(value: object) -> float | None:
    length = _LENGTH.fullmatch(str(value).strip())
    return float(length[1]) / (100 if length[2] == "cm" else 1) if length else None
