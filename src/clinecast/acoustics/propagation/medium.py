"""The water and the floor between two nodes, as the ray model takes them."""

import math
from typing import NamedTuple, Self

import numpy as np

from clinecast.acoustics.propagation.losses import absorption_db_km
from clinecast.acoustics.transect import Transect
from clinecast.acoustics.water_column import interpolated
from clinecast.core.errors import InputError

FEWEST_WAVELENGTHS = 20
"""Of depth. In shallower water sound travels in a few modes, which rays do not describe."""
_USUAL_SPEED_M_S = 1500
_CLOSE_ENOUGH_M_S, _MOST_LEVELS = 0.02, 32


class Medium(NamedTuple):
    depth_m: np.ndarray
    speed_m_s: np.ndarray
    """On (depth, member): the mean along the path."""
    absorption_db_km: np.ndarray
    """Of each member."""
    floor_at: np.ndarray
    """Shares of the way, from 0 to 1."""
    floor_m: np.ndarray
    frequency_hz: float
    wind_m_s: float = 0.0

    @classmethod
    def of(cls, transect: Transect, frequency_hz: float, wind_m_s: float) -> Self:
        _check_rays_hold(frequency_hz, transect.floor_m.min())
        speed_m_s, floor_at = transect.speed_m_s[:, 0], np.zeros(1)
        if transect.is_path:
            shares = transect.range_km / transect.range_km[-1]
            speed_m_s = np.trapezoid(transect.speed_m_s, shares, axis=1)
            floor_at = transect.floor_km / transect.floor_km[-1]
        kept = _fewest_levels(transect.depth_m, speed_m_s)
        water = transect.mean_degc, transect.mean_salinity, transect.depth_m[-1] / 2
        return cls(
            transect.depth_m[kept],
            speed_m_s[kept],
            absorption_db_km(frequency_hz, *water),
            floor_at,
            transect.floor_m,
            frequency_hz,
            wind_m_s,
        )

    def first(self, members: int) -> Self:
        return self._replace(
            speed_m_s=self.speed_m_s[:, :members], absorption_db_km=self.absorption_db_km[:members]
        )

    def up_to(self, share: float) -> Self:
        """The start of the path."""
        floor_at = np.append(self.floor_at[self.floor_at < share], share)
        floor_m = np.interp(floor_at, self.floor_at, self.floor_m)
        return self._replace(floor_at=floor_at / share, floor_m=floor_m)


def _check_rays_hold(frequency_hz: float, floor_m: float) -> None:
    lowest_hz = math.ceil(FEWEST_WAVELENGTHS * _USUAL_SPEED_M_S / floor_m)
    if frequency_hz < lowest_hz:
        raise InputError(
            f"`frequency`: expected at least {lowest_hz:,} Hz, found {frequency_hz:g}. Rays need "
            f"water {FEWEST_WAVELENGTHS} wavelengths deep, and a link crosses {floor_m:g} m. Lower "
            "frequencies need a model of modes, such as Kraken."
        )


def _fewest_levels(depth_m: np.ndarray, speed_m_s: np.ndarray) -> list[int]:
    """The few levels between which straight lines best follow every member's profile."""
    if len(depth_m) <= _MOST_LEVELS // 2:
        return list(range(len(depth_m)))
    kept = [0, len(depth_m) - 1]
    while len(kept) < _MOST_LEVELS:
        missed_m_s = abs(interpolated(depth_m, depth_m[kept], speed_m_s[kept]) - speed_m_s).max(1)
        if missed_m_s.max() < _CLOSE_ENOUGH_M_S:
            break
        kept = sorted([*kept, int(missed_m_s.argmax())])
    return kept
