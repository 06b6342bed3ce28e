"""Density and sound speed at the sea surface as short polynomials, fitted to TEOS-10.

They run some fifty times faster than the exact forms, which matters for the dozens of members
behind each forecast. Only differences between nearby waters are taken from them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Self

import gsw
import numpy as np
from numpy.polynomial import polynomial

_DEGC, _SALINITY = np.meshgrid(np.linspace(-2, 36, 39), np.linspace(0, 42, 15))
_FRESH_DEGREE, _SALT_DEGREE = 4, 3


@dataclass(frozen=True)
class SurfaceFit:
    """`fresh`(T) + S `per_salinity`(T), each with its lowest power first."""

    fresh: np.ndarray
    per_salinity: np.ndarray

    @classmethod
    def of(cls, exact: Callable[[np.ndarray, np.ndarray, float], np.ndarray]) -> Self:
        """Fit a function of Absolute Salinity, temperature and pressure."""
        degc, salinity = _DEGC.ravel(), _SALINITY.ravel()
        fresh = polynomial.polyvander(degc, _FRESH_DEGREE)
        salty = polynomial.polyvander(degc, _SALT_DEGREE) * salinity[:, None]
        values = exact(gsw.SR_from_SP(salinity), degc, 0)
        fitted = np.linalg.lstsq(np.hstack([fresh, salty]), values)[0].astype(np.float32)
        return cls(*np.split(fitted, [_FRESH_DEGREE + 1]))

    def __call__(self, degc: np.ndarray, salinity: np.ndarray) -> np.ndarray:
        values = _horner(self.per_salinity, degc)
        values *= salinity
        values += _horner(self.fresh, degc)
        return values

    def by_temperature(self, degc: np.ndarray, salinity: np.ndarray) -> np.ndarray:
        """The change per degC."""
        parts = (self.fresh, self.per_salinity)
        return type(self)(*(polynomial.polyder(part) for part in parts))(degc, salinity)

    def by_salinity(self, degc: np.ndarray) -> np.ndarray:
        """The change per unit of practical salinity."""
        return _horner(self.per_salinity, degc)


@cache
def sigma_fit() -> SurfaceFit:
    """Density less 1000 kg/m3."""
    return SurfaceFit.of(lambda *water: gsw.rho_t_exact(*water) - 1000)


@cache
def sound_speed_fit() -> SurfaceFit:
    """m/s."""
    return SurfaceFit.of(gsw.sound_speed_t_exact)


def _horner(coefficients: np.ndarray, x: np.ndarray) -> np.ndarray:
    """In place, which is three times as fast as NumPy's `polyval`."""
    total = x * coefficients[-1]
    for coefficient in coefficients[-2:0:-1]:
        total += coefficient
        total *= x
    total += coefficients[0]
    return total
