"""Finds which variable is which: by the user's word, then CF metadata, then the vocabulary.

cf-xarray is not used here: it lists every candidate but ranks none, and needs a Dataset a file.
"""

import re
from dataclasses import dataclass, field

from clinecast.core.record import MEASURED
from clinecast.read.grids.coordinates import NOT_THE_VALUE, CoordinateFinder
from clinecast.read.grids.stored import Stored
from clinecast.read.vocabulary.units import is_unit

_NOT_WATER = re.compile(
    r"anomal|\b(t2m|d2m|tas|skt)\b|\b2 ?(m|metre|meter) temperature"
    r"|\bminus\b|standard (deviation|error)|number of observations"
)
_OTHER_THING = re.compile(r"air|ice|soil|dew|bottom|floor|error|deviation|internal")


@dataclass
class Roles:
    """The name of the variable in each role; None where the file has none."""

    temperature: str | None
    salinity: str | None
    vertical: str | None
    by_pressure: bool
    time: str | None
    lat: str | None
    lon: str | None
    station: str | None
    cast: str | None
    platform: str | None
    depth_m: float | None = None
    """With no `vertical`, the depth that a title or an attribute states."""
    rivals: dict[str, list[str]] = field(default_factory=dict)
    """For a variable that was chosen, those that it was chosen over."""

    @property
    def measured(self) -> dict[str, str]:
        names = {"temperature": self.temperature, "salinity": self.salinity}
        return {role: name for role, name in names.items() if name}

    @property
    def main(self) -> str:
        return next(iter(self.measured.values()))

    @property
    def read_as(self) -> list[str]:
        vertical = "pressure" if self.by_pressure else "depth"
        names = self.measured | {vertical: self.vertical, "time": self.time}
        over = {name: f" (over {', '.join(others)})" for name, others in self.rivals.items()}
        return [f"{role} = {name}{over.get(name, '')}" for role, name in names.items() if name]


def find_roles(stored: Stored, chosen: dict[str, str]) -> Roles | None:
    """None if the file holds neither temperature nor salinity."""
    return next(iter(find_sensors(stored, chosen)), None)


def find_sensors(stored: Stored, chosen: dict[str, str]) -> list[Roles]:
    """The roles once or, where each depth has a variable of its own, once for each depth."""
    finder = CoordinateFinder(stored, chosen)
    ranked = {role: _measured(finder, role) for role in MEASURED}
    best = _roles(finder, ranked)
    if best is None:
        return []
    one_level = not best.vertical or stored.variables[best.vertical].size == 1
    beside_time = set(stored.dims(best.main)) - set(stored.dims(best.time))
    if one_level and all(stored.sizes[dim] == 1 for dim in beside_time):
        depths = {name: finder.own_depth(name) for names in ranked.values() for name in names}
        distinct = sorted({depth for depth in depths.values() if depth is not None})
        by_depth = [
            {role: [n for n in names if depths[n] == depth] for role, names in ranked.items()}
            for depth in distinct
        ]
        if len(distinct) > 1:
            if unplaced := [name for name, depth in depths.items() if depth is None]:
                stored.notes.append(f"Dropped {', '.join(unplaced)}: no depth is stated.")
            return [roles for names in by_depth if (roles := _roles(finder, names, alone=True))]
    if ranked["salinity"] and not best.salinity:
        # A mooring may have fewer salinity sensors, on a depth axis of their own.
        apart = _roles(finder, ranked | {"temperature": []})
        levels = set(stored.dims(best.vertical))
        is_column = all(stored.sizes[dim] == 1 for dim in beside_time - levels)
        if apart and apart.vertical and apart.time and is_column:
            return [best, apart]
        stored.notes.append(
            f"Dropped {ranked['salinity'][0]}, which is not on the same points as {best.main}."
        )
    return [best]


def may_be_water(stored: Stored, name: str) -> bool:
    """Whether a variable is in degrees, and not said to be of something else."""
    about = stored.description(name)
    is_other = _NOT_WATER.search(about) or NOT_THE_VALUE.search(name) or _OTHER_THING.search(about)
    return is_unit(stored.attr(name, "units"), "temperature") and not is_other


def _roles(
    finder: CoordinateFinder, ranked: dict[str, list[str]], alone: bool = False
) -> Roles | None:
    """`alone` is for a sensor that has its own depth, whatever the file's may be."""
    stored = finder.stored
    main = next(iter(ranked["temperature"] + ranked["salinity"]), None)
    if main is None:
        return None
    depth_m = finder.own_depth(main)

    def lies_with_main(name: str) -> bool:
        same_points = stored.is_ragged or set(stored.dims(name)) == set(stored.dims(main))
        return same_points and (depth_m is None or finder.own_depth(name) in (None, depth_m))

    ranked = {role: list(filter(lies_with_main, names)) for role, names in ranked.items()}
    temperature, salinity = (next(iter(ranked[role]), None) for role in MEASURED)
    vertical = finder.vertical(main)
    if alone and vertical not in stored.attr(main, "coordinates").split():
        vertical = None
    by_pressure = vertical is not None and finder.is_pressure(vertical)
    time, lat, lon = (next(iter(finder.axes(r, main)), None) for r in ("time", "lat", "lon"))
    station, cast, platform = map(finder.label, ("station", "cast", "platform"))
    rivals = {names[0]: names[1:] for names in ranked.values() if names[1:]}
    depth_m = finder.file_depth() if depth_m is None else depth_m
    if vertical is None and depth_m is None:
        vertical = finder.height_above_bed(main)
    return Roles(
        *(temperature, salinity, vertical, by_pressure, time, lat, lon),
        *(station, cast, platform, depth_m, rivals),
    )


def _measured(finder: CoordinateFinder, role: str) -> list[str]:
    """The variables that hold a role, the best first."""
    stored = finder.stored
    if role in finder.chosen:
        return [name for name in [finder.spelt_as(finder.chosen[role])] if name]
    if role in stored.variables and stored.is_ours:
        return [role]
    ancillary = {other for name in stored.variables for other in stored.ancillary(name)}
    names = [
        name
        for name in stored.data_names
        if finder.meanings[name].role == role and stored.is_numeric(name)
        if name not in ancillary or stored.attr(name, "units")
        if _is_of_water(finder, name)
    ]

    def merit(name: str) -> tuple[object, ...]:
        # Surface and bottom fields often share the standard name, but have a dimension fewer.
        found, unit = finder.meanings[name], stored.attr(name, "units")
        fits = not unit or is_unit(unit, role)
        return stored.variables[name].ndim, fits, not found.kind, found.rank

    return finder.filled_first(sorted(names, key=merit, reverse=True))


def _is_of_water(finder: CoordinateFinder, name: str) -> bool:
    about = finder.stored.description(name)
    sure = finder.meanings[name].sure or re.search(r"\b(sea|water|seawater|ocean)\b", about)
    return bool(sure) and not (NOT_THE_VALUE.search(name) or _NOT_WATER.search(about))
