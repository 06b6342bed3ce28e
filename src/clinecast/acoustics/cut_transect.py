"""Cuts a Transect from a Record's one time, and says what had to be assumed."""

import numpy as np
import xarray as xr

from clinecast.acoustics.deep_water import DeepWater
from clinecast.acoustics.sea_floor import (
    SAME_DEPTH_M,
    fit_to_floor,
    floor_along,
    follow_deeper_neighbours,
)
from clinecast.acoustics.transect import Transect
from clinecast.acoustics.unsampled_water import completed, unsampled
from clinecast.acoustics.water_column import WaterColumn, interpolated
from clinecast.core.errors import InputError
from clinecast.core.record import label, temperature_kind
from clinecast.water.locate import Site, Sites
from clinecast.water.seawater import Seawater, Setting

_DEPTHS_IN_MEAN = 200
_HIGHEST_SALINITY = 42


class NoWater(InputError):
    """A place on the path is land, or has no data at this time."""


def cut_transect(
    now: xr.Dataset,
    sites: Sites,
    ends: list[Site],
    sea_floor_m: list[float] | None,
    salinity: float | None,
    deep_water: DeepWater | None = None,
    extend: bool = False,
) -> tuple[Transect, list[str]]:
    """The water of a Record's one time at a site or between two, and what had to be assumed.

    Water that is far from any sample comes from `deep_water`, or is made up only if `extend`.
    """
    places, range_km = sites.along(*ends) if len(ends) == 2 else ([ends[0].place], np.zeros(1))
    degc, salt, in_file_m = _read_places(now, sites, places)
    source, levels_m = label(now), now["depth"].values.astype(float)
    if len(levels_m) == 1 and not (deep_water or extend):
        _check_one_level(source, levels_m, sea_floor_m or in_file_m)
    notes = _fill_salinity(salt, degc, levels_m, salinity)
    setting = Setting.of(levels_m, sites.lat[places], sites.lon[places])
    setting = Setting(*(part[..., None] for part in setting))
    speed = Seawater(degc, salt, temperature_kind(now), setting).sound_speed().astype(float)

    sampled = ~np.isnan(speed).any(2)
    kept = sampled.any(0)
    for stop in np.flatnonzero(~kept).tolist():
        name = sites.name(places[stop])
        where = f"{source}: expected water at {name}"
        if not np.isnan(degc[:, stop]).all():
            raise InputError(f"{where} to have a salinity, found none. Give one with `salinity`.")
        if sites.is_grid or stop in (0, len(places) - 1):
            raise NoWater(f"{where}, found land or no data. Choose another place or time.")
        notes.append(f"Left out {name}, which has no data at this time.")

    floor_km, floor_m = floor_along(source, range_km, in_file_m, sea_floor_m)
    places, range_km = np.array(places)[kept].tolist(), range_km[kept]
    bed_m = np.interp(range_km, floor_km, floor_m)
    columns = _columns(levels_m, speed[:, kept])
    shallowest_end_m = min(column.depth_m[-1] for column in columns)
    above_floor = sampled & (levels_m <= max(floor_m.max(), shallowest_end_m))[:, None]
    mean_degc, mean_salinity = degc[above_floor].mean(0), salt[above_floor].mean(0)
    if deep_water:
        own_degc, positions = (
            _columns(levels_m, degc[:, kept]),
            (sites.lon[places], sites.lat[places]),
        )
        columns, mean_degc, note = _deepened(columns, own_degc, positions, bed_m, deep_water)
        notes.append(note)
        source += f" with {deep_water.label}"
    if not extend:
        names = [sites.name(place) for place in places]
        _check_sampled(source, columns, names, range_km, floor_km, floor_m)

    levels_m = np.unique(np.concatenate([column.depth_m for column in columns]))
    speed = np.stack([column.at(levels_m) for column in columns], 1)
    depth_m, speed_m_s, extended = fit_to_floor(levels_m, speed, floor_m.max())
    deepest_m = np.array([column.depth_m[-1] for column in columns])
    follow_deeper_neighbours(depth_m, speed_m_s, range_km, np.maximum(deepest_m, bed_m))
    notes += _extension_notes(extended[0].any(), (bed_m - deepest_m).max())
    means = mean_degc, mean_salinity
    return Transect(range_km, depth_m, speed_m_s, extended, floor_km, floor_m, *means), notes


def _read_places(
    now: xr.Dataset, sites: Sites, places: list[int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Temperature and salinity on (depth, place, member), and the floor. NaN if there is none."""
    points = sites.points(places)
    sizes = {
        "depth": now.sizes["depth"],
        "point": len(places),
        "member": now.sizes.get("member", 1),
    }

    def values(name: str, *dims: str) -> np.ndarray:
        variable = now.variables.get(name, xr.Variable((), np.nan)).to_base_variable()
        variable = variable.isel(points, missing_dims="ignore").compute()
        return variable.set_dims({dim: sizes[dim] for dim in dims}).values.astype(float)

    degc, salt = values("temperature", *sizes), values("salinity", *sizes)
    return degc, salt, values("sea_floor_depth", "point")


def _fill_salinity(
    salt: np.ndarray, degc: np.ndarray, levels_m: np.ndarray, given: float | None
) -> list[str]:
    """Give `salt`, in place, a value wherever there is a temperature. Returns any note.

    Salinity moves sound speed little, so a missed bottle should not cost a temperature.
    """
    notes = []
    if given is not None:
        if not 0 <= given <= _HIGHEST_SALINITY:
            raise InputError(f"`salinity`: expected 0 to {_HIGHEST_SALINITY}, found {given:g}.")
        unknown = np.isnan(salt).all((0, 2))
        salt[:, unknown] = given
        if unknown.any():
            notes.append(f"Salinity: {given:g} where the input has none.")
    for stop, bottles in enumerate(_columns(levels_m, salt)):
        if bottles.depth_m.size:
            at_levels = interpolated(levels_m, *bottles)
            salt[:, stop] = np.where(np.isnan(degc[:, stop]), np.nan, at_levels)
    return notes


def _columns(levels_m: np.ndarray, values: np.ndarray) -> list[WaterColumn]:
    """One for each place of `values`, which are on (depth, place, member)."""
    return [WaterColumn.valid(levels_m, profile) for profile in values.swapaxes(0, 1)]


def _extension_notes(to_surface: bool, to_floor_m: float) -> list[str]:
    ways = []
    if to_surface:
        ways.append("up to the surface")
    if to_floor_m > SAME_DEPTH_M:
        ways.append(f"by up to {to_floor_m:.4g} m down to the sea floor")
    if not ways:
        return []
    return [
        f"Extended the profile {' and '.join(ways)}, as unchanged water in which only pressure "
        "alters sound speed."
    ]


def _deepened(
    speeds: list[WaterColumn],
    temperatures: list[WaterColumn],
    positions: tuple[np.ndarray, np.ndarray],
    bed_m: np.ndarray,
    deep_water: DeepWater,
) -> tuple[list[WaterColumn], np.ndarray, str]:
    """Each profile of sound speed with the deep water joined, their mean temperature, a note."""
    joined, means_degc, jumps_m_s, used = [], [], [], {}
    for speed, degc, lon, lat, floor_m in zip(speeds, temperatures, *positions, bed_m, strict=True):
        deep = deep_water.near(lon, lat, floor_m)
        joined.append(completed(speed, deep.speed_m_s, floor_m))
        evenly_m = np.linspace(0, floor_m, _DEPTHS_IN_MEAN)
        means_degc.append(interpolated(evenly_m, *completed(degc, deep.degc, floor_m)).mean(0))
        jumps_m_s.append(abs(speed.values[-1].mean() - deep.speed_m_s.at(speed.depth_m[-1])))
        used[deep.place] = deep_water.sites.name(deep.place)
    where = next(iter(used.values())) if len(used) == 1 else f"{len(used)} places"
    note = f"Deep water: {deep_water.label}, at {where}."
    if (jump_m_s := np.fmax.reduce(jumps_m_s)) >= 0:
        note += f" It differed by up to {jump_m_s:.1f} m/s where the profile ends, and was blended."
    return joined, np.average(means_degc, axis=0, weights=bed_m), note


def _check_one_level(source: str, level_m: np.ndarray, floor_m: list[float] | np.ndarray) -> None:
    """Refuse before asking for a salinity or a sea floor, which would not help."""
    deepest_m = np.fmax.reduce(floor_m)
    if np.isnan(deepest_m) or unsampled(level_m, deepest_m):
        raise InputError(
            f"{source}: expected a profile, found one level, at {level_m[0]:.5g} m. Sound is bent "
            "by the change of its speed with depth, which one level cannot show. Supply the water "
            "below with `deep_water` (a deep cast or a climatology), or give `extend=True` to "
            "take it as the same throughout."
        )


def _check_sampled(
    source: str,
    columns: list[WaterColumn],
    names: list[str],
    range_km: np.ndarray,
    floor_km: np.ndarray,
    floor_m: np.ndarray,
) -> None:
    """Refuse to make up water, under a profile or in a hollow between two."""
    needed_m = np.interp(range_km, floor_km, floor_m)
    for km, hollow_m in zip(floor_km, floor_m, strict=True):
        beside = np.searchsorted(range_km, km, "right") - 1, np.searchsorted(range_km, km)
        deeper = max(np.clip(beside, 0, len(columns) - 1), key=lambda k: columns[k].depth_m[-1])
        needed_m[deeper] = max(needed_m[deeper], hollow_m)
    for column, name, bed_m in zip(columns, names, needed_m, strict=True):
        if stretches := unsampled(column.depth_m, bed_m):
            missing = " or ".join(f"from {top:.5g} to {bottom:.5g} m" for top, bottom in stretches)
            raise InputError(
                f"{source}: expected data through most of the {bed_m:.5g} m of water at {name}, "
                f"found none {missing}. Supply that water with `deep_water` (a deep cast or "
                "a climatology), or give `extend=True` to have it made up from the nearest samples."
            )
