"""What sound loses in the water, at the surface and at the sea floor."""

import math

import numpy as np

SEAWATER_PH = 8.0
NEPERS_PER_DB = math.log(10) / 10
"""Of intensity: a loss of x dB leaves exp(-x * NEPERS_PER_DB)."""
_BREAKING_WIND_M_S = 6.0
_MOST_SURFACE_LOSS_DB = 15.0
"""Grazing sound is scattered back by the bubbles before they can absorb it all."""


def absorption_db_km(
    frequency_hz: float, degc: np.ndarray | float, salinity: np.ndarray | float, depth_m: float
) -> np.ndarray:
    """By Francois and Garrison's formula: boric acid, magnesium sulphate and pure water."""
    khz, kelvin = frequency_hz / 1000, np.asarray(degc) + 273.0
    speed = 1412 + 3.21 * degc + 1.19 * salinity + 0.0167 * depth_m

    def relaxation(at_khz: np.ndarray) -> np.ndarray:
        return at_khz * khz**2 / (at_khz**2 + khz**2)

    boric_khz = 2.8 * np.sqrt(salinity / 35) * 10 ** (4 - 1245 / kelvin)
    boric = 8.86 / speed * 10 ** (0.78 * SEAWATER_PH - 5) * relaxation(boric_khz)

    sulphate_khz = 8.17 * 10 ** (8 - 1990 / kelvin) / (1 + 0.0018 * (salinity - 35))
    sulphate = 21.44 * salinity / speed * (1 + 0.025 * degc) * relaxation(sulphate_khz)
    sulphate *= 1 - 1.37e-4 * depth_m + 6.2e-9 * depth_m**2

    cool = np.polyval([-1.5e-8, 9.11e-7, -2.59e-5, 4.937e-4], degc)
    warm = np.polyval([-6.5e-10, 1.45e-7, -1.146e-5, 3.964e-4], degc)
    pure = np.where(np.less(degc, 20), cool, warm) * khz**2
    pure *= 1 - 3.83e-5 * depth_m + 4.9e-10 * depth_m**2
    return boric + sulphate + pure


def surface_loss_db(sine: np.ndarray, frequency_hz: float, wind_m_s: float) -> np.ndarray:
    """At one bounce whose grazing angle has this sine, by APL-UW's law for wind-blown bubbles.

    Waves alone only spread the sound in angle, which costs an incoherent sum little.
    """
    wind = max(wind_m_s, _BREAKING_WIND_M_S)
    overhead_db = 1.26e-3 * wind**1.57 * (frequency_hz / 1000) ** 0.85
    overhead_db *= math.exp(1.2 * (wind_m_s - wind)) if wind_m_s else 0
    return np.minimum(overhead_db / np.maximum(sine, 1e-6), _MOST_SURFACE_LOSS_DB)


def floor_loss_db(
    sine: np.ndarray, speed_ratio: np.ndarray, density: np.ndarray, db_per_wavelength: np.ndarray
) -> np.ndarray:
    """At one bounce off a fluid half-space, by Rayleigh's coefficient.

    `speed_ratio` is the water's sound speed over the sediment's, and `density` is in g/cm3.
    """
    damping = db_per_wavelength * (NEPERS_PER_DB / (4 * math.pi))
    # The complex sine in the sediment, by parts: NumPy's complex root is ten times slower.
    real = speed_ratio**2 * (1 - damping**2) - 1 + sine**2
    size = np.sqrt(real**2 + (2 * damping * speed_ratio**2) ** 2)
    above = density * sine
    cross = above * np.sqrt(2 * np.maximum(size + real, 0))
    total = above**2 + size + 1e-12
    return 10 * np.log10((total + cross) / np.maximum(total - cross, 1e-6 * total))
