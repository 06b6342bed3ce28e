"""Sound speed and density by TEOS-10, from whichever kind of temperature a file holds."""

from typing import NamedTuple, Self

import gsw
import numpy as np

_MID_LATITUDE_DEG = 45.0
"""Stands in for an unknown latitude, which moves pressure by under 0.3%."""
_LIQUID_DEGC, _SALTIEST = (-6.0, 45.0), 70.0
"""Beyond any sea's, where TEOS-10's polynomials give nonsense: such values count as gaps."""


class Setting(NamedTuple):
    """What depends on place and level alone, on (level, place): found once, used at every time."""

    depth_m: np.ndarray
    pressure_dbar: np.ndarray
    fresh_g_kg: np.ndarray
    """Absolute Salinity is `fresh_g_kg` + `salt_ratio` x practical salinity, in the Baltic too."""
    salt_ratio: np.ndarray

    @classmethod
    def of(
        cls, levels: np.ndarray, lat_deg: np.ndarray, lon_deg: np.ndarray, *, in_dbar: bool = False
    ) -> Self:
        """`levels` are depths (m) or pressures. An unknown position gets standard seawater."""
        column = levels[:, None].astype(float)
        gravity_lat = np.nan_to_num(lat_deg, nan=_MID_LATITUDE_DEG)
        if in_dbar:
            depth_m, pressure_dbar = -gsw.z_from_p(column, gravity_lat), column + 0 * gravity_lat
        else:
            depth_m, pressure_dbar = column, gsw.p_from_z(-column.clip(min=0), gravity_lat)
        fresh, salty = (gsw.SA_from_SP(salt, pressure_dbar, lon_deg, lat_deg) for salt in (0, 1))
        ratio = np.nan_to_num(salty - fresh, nan=gsw.SR_from_SP(1.0))
        return cls(depth_m.astype("f4"), pressure_dbar, np.nan_to_num(fresh), ratio)

    def take(self, places: np.ndarray) -> Self:
        return type(self)(*(part.take(places, 1) if part.shape[1] > 1 else part for part in self))


class Seawater:
    """Properties of water given on (level, profile)."""

    def __init__(
        self, temperature_degc: np.ndarray, salinity: np.ndarray, kind: str, setting: Setting
    ) -> None:
        # gsw is no quicker on NaN, so the sea floor and gaps are left out.
        self._wet = (temperature_degc >= _LIQUID_DEGC[0]) & (temperature_degc <= _LIQUID_DEGC[1])
        self._wet &= salinity <= _SALTIEST
        # A model's nearly fresh water can dip below zero.
        absolute = setting.fresh_g_kg + setting.salt_ratio * np.maximum(salinity, 0)
        self._salt = absolute[self._wet]
        self._pressure = np.broadcast_to(setting.pressure_dbar, self._wet.shape)[self._wet]
        given = temperature_degc[self._wet].astype(float)
        if kind == "in_situ":
            self._in_situ, self._potential = given, None
        else:
            self._potential = given if kind == "potential" else gsw.pt_from_CT(self._salt, given)
            self._in_situ = gsw.pt_from_t(self._salt, self._potential, 0, self._pressure)

    def sound_speed(self) -> np.ndarray:
        """m/s, from the Gibbs function itself."""
        return self._spread(gsw.sound_speed_t_exact(self._salt, self._in_situ, self._pressure))

    def density(self) -> np.ndarray:
        """In situ, kg/m3."""
        return self._spread(gsw.rho_t_exact(self._salt, self._in_situ, self._pressure))

    def sigma_theta(self) -> np.ndarray:
        """Potential density at the surface, less 1000 kg/m3."""
        potential = self._potential
        if potential is None:
            potential = gsw.pt0_from_t(self._salt, self._in_situ, self._pressure)
        return self._spread(gsw.rho_t_exact(self._salt, potential, 0) - 1000)

    def _spread(self, wet_values: np.ndarray) -> np.ndarray:
        values = np.full(self._wet.shape, np.nan, "f4")
        values[self._wet] = wet_values
        return values


def freezing_point_degc(
    salinity: np.ndarray | float, depth_m: np.ndarray | float, kind: str
) -> np.ndarray:
    """Of air-free water of this practical salinity, as the `kind` of temperature."""
    freezing = gsw.CT_freezing if kind == "conservative" else gsw.t_freezing
    # A metre of water weighs a decibar, near enough for 0.001 degC in the upper ocean.
    return freezing(gsw.SR_from_SP(salinity), depth_m, 0)
