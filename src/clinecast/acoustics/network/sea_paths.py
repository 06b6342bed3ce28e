"""The water between any two nodes, at each time that is planned for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import xarray as xr

from clinecast.acoustics.cut_transect import NoWater, cut_transect
from clinecast.acoustics.deep_water import DeepWater
from clinecast.acoustics.moment import Moment
from clinecast.acoustics.network.modem import Ambient
from clinecast.acoustics.network.node_sites import node_site
from clinecast.acoustics.propagation.medium import Medium
from clinecast.acoustics.transect import Transect
from clinecast.core.errors import InputError
from clinecast.core.node import Node
from clinecast.core.record import label
from clinecast.core.track import distance_km
from clinecast.water.locate import Site, Sites

_SAME_MOORING_KM = 0.002


@dataclass(frozen=True)
class Assumptions:
    """What the user supplies where the input is silent, as for `bellhop`."""

    sea_floor_m: float | None
    salinity: float | None
    deep: xr.Dataset | None
    extend: bool


@dataclass(frozen=True)
class PlacedNode:
    """A node in the input's sea."""

    node: Node
    site: Site
    floor_m: float
    floor_is_given: bool


def range_km(start: PlacedNode, end: PlacedNode) -> float:
    return float(distance_km(start.site.lon, start.site.lat, end.site.lon, end.site.lat))


class SeaPaths:
    """Keeps only the times at which every node has water."""

    def __init__(
        self,
        moments: Sequence[Moment],
        nodes: Sequence[Node],
        assumptions: Assumptions,
        frequency_hz: float,
        ambient: Ambient,
    ) -> None:
        self._assumptions, self._frequency_hz, self._ambient = assumptions, frequency_hz, ambient
        self.waters = [_with_position(moment.water, nodes[0]) for moment in moments]
        self.sites, self._label = Sites(self.waters[0]), label(self.waters[0])
        self._deep_waters: dict[str, DeepWater] = {}
        self._media: dict[tuple, list[Medium] | None] = {}
        self.notes = [note for moment in moments for note in moment.notes]
        self.transect_notes: list[str] = []
        """What was assumed on each path and at each time, much of it alike."""
        for node in nodes:
            self._drop_dry_times(node)
        self.nodes = [self.place(node) for node in nodes]
        self.times = np.array([_time_of(water) for water in self.waters], "M8[s]")
        self.members = self.waters[0].sizes.get("member", 1)

    def place(self, node: Node) -> PlacedNode:
        """Raises `NoWater` for a node on land, with no floor, or far from the input's places."""
        site, given_m = node_site(node, self.sites, self._label), self._given_floor_m(node)
        if given_m is None and not self._has_floor(site):
            raise NoWater(
                f"{node.origin}: expected the depth of the sea floor under {node.name}, found none "
                f"there or in {self._label}. Give it in metres in a column named sea_floor, or "
                "with `sea_floor`."
            )
        floor_m = float(self._cut(self.waters[0], [site], given_m).floor_m[0])
        if node.depth_m > floor_m:
            raise InputError(
                f"{node.origin}: expected {node.name} above the sea floor at {floor_m:g} m, found "
                f"a depth of {node.depth_m:g} m. Move it, or give its floor in a column named "
                "sea_floor."
            )
        return PlacedNode(node, site, floor_m, given_m is not None)

    def media(self, start: PlacedNode, end: PlacedNode) -> list[Medium] | None:
        """One for each time; None if land lies between."""
        ends, floors_m = [start.site, end.site], [start.floor_m, end.floor_m]
        places, stops_km = [start.site.place], np.ones(1)
        if range_km(start, end) < _SAME_MOORING_KM:
            ends, floors_m = ends[:1], [max(floors_m)]
        else:
            places, stops_km = self.sites.along(*ends)
        given_m = floors_m if start.floor_is_given or end.floor_is_given else None
        # A medium has no length of its own, so links among the same places share one.
        key = tuple(places), tuple(stops_km / stops_km[-1]), tuple(given_m or ())
        if key not in self._media:
            self._media[key] = self._cut_media(ends, given_m)
        return self._media[key]

    def _cut_media(self, ends: list[Site], given_m: list[float] | None) -> list[Medium] | None:
        try:
            transects = [self._cut(water, ends, given_m) for water in self.waters]
        except NoWater:
            return None
        winds_m_s = map(self._ambient.wind_m_s, self.times)
        return [
            Medium.of(transect, self._frequency_hz, wind_m_s)
            for transect, wind_m_s in zip(transects, winds_m_s, strict=True)
        ]

    def _given_floor_m(self, node: Node) -> list[float] | None:
        floor_m = self._assumptions.sea_floor_m if math.isnan(node.floor_m) else node.floor_m
        return None if floor_m is None else [floor_m]

    def _has_floor(self, site: Site) -> bool:
        floor_m = self.waters[0].variables.get("sea_floor_depth", xr.Variable((), np.nan))
        return bool((floor_m.isel(self.sites.index(site.place), missing_dims="ignore") > 0).any())

    def _drop_dry_times(self, node: Node) -> None:
        site = node_site(node, self.sites, self._label)
        at_node = self.sites.index(site.place)
        wet = [water["temperature"].variable.isel(at_node).notnull().any() for water in self.waters]
        place = self.sites.name(site.place)
        if not any(wet):
            raise InputError(
                f"{node.origin}: expected water for {node.name} at {place}, the nearest place of "
                f"{self._label}; found land or no data. Move the node, or choose another `time`."
            )
        dry = [water for water, is_wet in zip(self.waters, wet, strict=True) if not is_wet]
        if dry:
            days = ", ".join(str(_time_of(water))[:10] for water in dry)
            self.notes.append(f"Left out {days}, when {place} has no data.")
        self.waters = [water for water, is_wet in zip(self.waters, wet, strict=True) if is_wet]

    def _cut(self, water: xr.Dataset, ends: list[Site], floors_m: list[float] | None) -> Transect:
        given, time = self._assumptions, _time_of(water)
        if given.deep is not None and str(time) not in self._deep_waters:
            season = None if np.isnat(time) else np.asarray(time)
            self._deep_waters[str(time)] = DeepWater(given.deep, season, given.salinity)
        deep = self._deep_waters.get(str(time))
        transect, notes = cut_transect(
            water, self.sites, ends, floors_m, given.salinity, deep, given.extend
        )
        self.transect_notes += notes
        return transect


def _time_of(water: xr.Dataset) -> np.datetime64:
    is_dated = "time" in water.coords and water["time"].dtype.kind == "M"
    return np.datetime64(str(water["time"].values) if is_dated else "NaT", "s")


def _with_position(water: xr.Dataset, node: Node) -> xr.Dataset:
    """A single column that does not say where it lies is taken to lie at the nodes."""
    sites = Sites(water)
    if sites.count > 1 or sites.extent():
        return water
    placed = water.assign_coords(lon=node.lon, lat=node.lat)
    placed.encoding = water.encoding
    return placed
