"""Sound speed from the surface to the sea floor, at one place or along a path."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from clinecast.acoustics.deep_water import DeepWater
from clinecast.acoustics.reach import (
    WaterColumn,
    along_first,
    completed,
    fading,
    interpolated,
    unsampled,
)
from clinecast.core.errors import InputError
from clinecast.core.record import ATTRS, label, temperature_kind
from clinecast.water.criteria import checked_sea_floor
from clinecast.water.locate import Site, Sites
from clinecast.water.seawater import Seawater, Setting

PRESSURE_GRADIENT_PER_S = 0.0165
"""How fast sound speed (m/s) rises with depth (m) in uniform water."""
_DEPTHS_IN_MEAN = 200


class NoWater(InputError):
    """A place on the path is land, or has no data at this time."""


@dataclass(frozen=True)
class Transect:
    range_km: np.ndarray
    """Of each profile, from 0."""
    depth_m: np.ndarray
    """From 0 to the deepest point of the floor, in whole centimetres."""
    speed_m_s: np.ndarray
    """On (depth, range, member), with no gaps. Water that has no members counts as one."""
    extended: np.ndarray
    """On (depth, range): where the speed is not backed by data above and below."""
    floor_km: np.ndarray
    floor_m: np.ndarray
    mean_degc: np.ndarray
    """Of each member, like `mean_salinity`."""
    mean_salinity: np.ndarray

    @property
    def is_path(self) -> bool:
        return len(self.range_km) > 1

    def as_dataset(self) -> xr.Dataset:
        """Of the first member."""
        floor_m = np.interp(self.range_km, self.floor_km, self.floor_m)
        return xr.Dataset(
            {
                "sound_speed": (("depth", "range"), self.speed_m_s[..., 0], {"units": "m s-1"}),
                "extended": (("depth", "range"), self.extended),
                "sea_floor_depth": ("range", floor_m, ATTRS["sea_floor_depth"]),
            },
            {
                "depth": ("depth", self.depth_m, ATTRS["depth"]),
                "range": ("range", self.range_km, {"units": "km"}),
            },
        )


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
    in_file_m = values("sea_floor_depth", "point")
    levels_m, notes = now["depth"].values.astype(float), []
    if len(levels_m) == 1 and not (deep_water or extend):
        _check_one_level(label(now), levels_m, sea_floor_m or in_file_m)
    unknown = np.isnan(salt).all((0, 2))
    if salinity is not None:
        if not 0 <= salinity <= 42:
            raise InputError(f"`salinity`: expected 0 to 42, found {salinity:g}.")
        salt[:, unknown] = salinity
        notes += [f"Salinity: {salinity:g} where the input has none."] * int(unknown.any())
    for stop in range(len(places)):
        # Salinity moves sound speed little, so a missed bottle should not cost a temperature.
        if (bottles := WaterColumn.valid(levels_m, salt[:, stop])).depth_m.size:
            salt[:, stop] = interpolated(levels_m, *bottles) + 0 * degc[:, stop]
    setting = Setting.of(levels_m, sites.lat[places], sites.lon[places])
    setting = Setting(*(part[..., None] for part in setting))
    speed = Seawater(degc, salt, temperature_kind(now), setting).sound_speed().astype(float)

    sampled = ~np.isnan(speed).any(2)
    kept = sampled.any(0)
    for stop in np.flatnonzero(~kept).tolist():
        where = f"{label(now)}: expected water at {sites.name(places[stop])}"
        if not np.isnan(degc[:, stop]).all():
            raise InputError(f"{where} to have a salinity, found none. Give one with `salinity`.")
        if sites.is_grid or stop in (0, len(places) - 1):
            raise NoWater(f"{where}, found land or no data. Choose another place or time.")
        notes.append(f"Left out {sites.name(places[stop])}, which has no data at this time.")

    floor_km, floor_m = _floor(label(now), range_km, in_file_m, sea_floor_m)
    places, range_km = np.array(places)[kept].tolist(), range_km[kept]
    columns = [WaterColumn.valid(levels_m, profile) for profile in speed.swapaxes(0, 1)[kept]]
    bed_m = np.interp(range_km, floor_km, floor_m)
    shallowest_end_m = min(column.depth_m[-1] for column in columns)
    above_floor = sampled & (levels_m <= max(floor_m.max(), shallowest_end_m))[:, None]
    mean_degc, mean_salinity = degc[above_floor].mean(0), salt[above_floor].mean(0)
    if deep_water:
        own_degc = [WaterColumn.valid(levels_m, profile) for profile in degc.swapaxes(0, 1)[kept]]
        positions = sites.lon[places], sites.lat[places]
        columns, mean_degc, note = _deepened(columns, own_degc, positions, bed_m, deep_water)
        notes.append(note)
    if not extend:
        source = label(now) + (f" with {deep_water.label}" if deep_water else "")
        names = [sites.name(place) for place in places]
        _check_reach(source, columns, names, range_km, floor_km, floor_m)

    levels_m = np.unique(np.concatenate([column.depth_m for column in columns]))
    speed = np.stack([column.at(levels_m) for column in columns], 1)
    depth_m, speed_m_s, extended = fit_to_floor(levels_m, speed, floor_m.max())
    deepest_m = np.array([column.depth_m[-1] for column in columns])
    _follow_deeper_neighbours(depth_m, speed_m_s, range_km, np.maximum(deepest_m, bed_m))
    short_m = (bed_m - deepest_m).max()
    ways = ["up to the surface"] * int(extended[0].any())
    ways += [f"by up to {short_m:.4g} m down to the sea floor"] * int(short_m > 0.01)
    if ways:
        notes.append(
            f"Extended the profile {' and '.join(ways)}, as unchanged water in which only "
            "pressure alters sound speed."
        )
    means = mean_degc, mean_salinity
    return Transect(range_km, depth_m, speed_m_s, extended, floor_km, floor_m, *means), notes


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


def _check_reach(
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


def _follow_deeper_neighbours(
    depth_m: np.ndarray, speed_m_s: np.ndarray, range_km: np.ndarray, ends_m: np.ndarray
) -> None:
    """Below its own floor and data, let each profile turn into the nearest deeper one.

    Bellhop interpolates along the path at each depth. Shelf water carried down under the shelf
    would otherwise be mixed into the deep water over the slope.
    """
    for column in np.argsort(-ends_m):
        end_m = ends_m[column]
        deeper = np.flatnonzero(ends_m > end_m)
        if deeper.size:
            neighbour = speed_m_s[:, deeper[abs(range_km[deeper] - range_km[column]).argmin()]]
            shift = interpolated(end_m, depth_m, speed_m_s[:, column] - neighbour)
            below = depth_m > end_m
            speed_m_s[below, column] = (neighbour + shift * fading(depth_m, end_m)[:, None])[below]


def _floor(
    source: str, range_km: np.ndarray, in_file_m: np.ndarray, given_m: list[float] | None
) -> tuple[np.ndarray, np.ndarray]:
    """Ranges and depths of the sea floor. The deepest level is never taken for it."""
    if given_m is None:
        known = in_file_m > 0
        if not (known[0] and known[-1]):
            raise InputError(
                f"{source}: expected the depth of the sea floor, found none in the input. "
                "Give it in metres with `sea_floor`."
            )
        return range_km[known], in_file_m[known].round(2)
    floor_m = np.round(checked_sea_floor(given_m), 2)
    if len(range_km) == 1 and len(floor_m) > 1:
        raise InputError("`sea_floor`: expected one depth for one place. For a slope, give `to`.")
    floor_m = np.resize(floor_m, max(len(floor_m), min(len(range_km), 2)))
    return np.linspace(0, range_km[-1], len(floor_m)), floor_m


def fit_to_floor(
    levels_m: np.ndarray, speed_m_s: np.ndarray, floor_m: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Depths from 0 to `floor_m`, the speed on them, and where that is an extension.

    `speed_m_s` is on (level, profile), and perhaps members. Gaps are bridged by straight lines.
    Above and below the data the water is taken to stay the same: only pressure changes the speed.
    """
    columns = [WaterColumn.valid(levels_m, profile) for profile in speed_m_s.swapaxes(0, 1)]
    sampled_m = np.concatenate([column.depth_m for column in columns]).astype(float)
    depth_m = np.unique(np.concatenate([[0, floor_m], sampled_m.clip(0, floor_m)]).round(2))
    speeds, extended = [], []
    for column in columns:
        beyond_m = depth_m - depth_m.clip(*column.depth_m[[0, -1]])
        squeezed_m_s = PRESSURE_GRADIENT_PER_S * along_first(beyond_m, column.values)
        speeds.append(interpolated(depth_m, *column) + squeezed_m_s)
        extended.append(abs(beyond_m) > 0.01)
    return depth_m, np.stack(speeds, 1), np.stack(extended, 1)
