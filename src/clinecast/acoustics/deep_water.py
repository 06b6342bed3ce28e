"""A second input that supplies the water below a profile: a deep cast, or a climatology."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.acoustics.water_column import WaterColumn
from clinecast.core.errors import InputError
from clinecast.core.months import month_of_year
from clinecast.core.record import label, temperature_kind, variables
from clinecast.core.track import distance_km
from clinecast.water.locate import Sites
from clinecast.water.seawater import Seawater, Setting

FARTHEST_KM = 500.0
"""Of an input with several places, none farther than this stands for the deep water."""
_MOST_PLACES_TRIED = 25


class DeepProfile(NamedTuple):
    place: int
    speed_m_s: WaterColumn
    degc: WaterColumn


class DeepWater:
    """Reads only the places that are asked for, each once."""

    def __init__(self, record: xr.Dataset, time: np.ndarray | None, salinity: float | None) -> None:
        """`time` picks the month of the year; `salinity` is for places that have none."""
        self.label, self.sites = label(record), Sites(record)
        self._record, self._salinity = record, salinity
        self._in_season = np.zeros(record.sizes["time"], bool)
        if time is not None and record["time"].dtype.kind == "M":
            self._in_season = month_of_year(record["time"]) == month_of_year(time)
        self._read: dict[int, DeepProfile | None] = {}

    def near(self, lon_deg: float, lat_deg: float, floor_m: float) -> DeepProfile:
        """The nearest profile that reaches the floor or, if none close by does, the deepest."""
        found = []
        for place in self._nearest_first(lon_deg, lat_deg):
            if place not in self._read:
                self._read[place] = self._profile(place)
            if profile := self._read[place]:
                found.append(profile)
                if profile.speed_m_s.depth_m[-1] >= floor_m:
                    break
        if not found:
            raise InputError(
                f"{self.label}: expected deep water within {FARTHEST_KM:g} km of the profile, "
                "found none. Give `deep_water` an input that covers the place, or a single cast."
            )
        return max(found, key=lambda profile: profile.speed_m_s.depth_m[-1])

    def _nearest_first(self, lon_deg: float, lat_deg: float) -> list[int]:
        if self.sites.count == 1:
            return [0]
        away_km = distance_km(lon_deg, lat_deg, self.sites.lon, self.sites.lat)
        if np.isnan(away_km).all():
            raise InputError(
                f"{self.label}: expected positions by which to choose among its "
                f"{self.sites.count:,} places, found none here or in the profile. Give "
                "`deep_water` a single place."
            )
        nearest = np.argsort(away_km)[:_MOST_PLACES_TRIED]
        return nearest[away_km[nearest] <= FARTHEST_KM].tolist()

    def _profile(self, place: int) -> DeepProfile | None:
        """The mean of the month's profiles; at levels that they lack, the mean of all."""
        column = self._record[variables(self._record)].isel(self.sites.index(place))
        levels_m, means = column["depth"].values.astype(float), {}
        for name, array in column.items():
            table = pd.DataFrame(array.transpose("time", "depth").values, dtype=float)
            means[name] = table[self._in_season].mean().fillna(table.mean()).to_numpy()
        degc = means["temperature"]
        if np.isnan(degc).all():
            return None
        salt = WaterColumn.valid(levels_m, means.get("salinity", degc * np.nan))
        if not salt.values.size:
            if self._salinity is None:
                raise InputError(
                    f"{self.label}: expected the deep water at {self.sites.name(place)} to have "
                    "a salinity, found none. Give one with `salinity`."
                )
            salt = WaterColumn(np.zeros(1), np.array([self._salinity]))
        setting = Setting.of(levels_m, self.sites.lat[[place]], self.sites.lon[[place]])
        salinity = np.interp(levels_m, *salt)[:, None]
        water = Seawater(degc[:, None], salinity, temperature_kind(self._record), setting)
        speed = WaterColumn.valid(levels_m, water.sound_speed()[:, 0].astype(float))
        if not speed.values.size:
            return None
        return DeepProfile(place, speed, WaterColumn.valid(levels_m, degc))
