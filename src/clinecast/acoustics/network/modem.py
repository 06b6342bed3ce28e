"""The modem, and the noise that it must be heard over."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clinecast.acoustics.option_range import check_range
from clinecast.core.errors import InputError
from clinecast.core.months import MONTHS_IN_YEAR, month_of_year

USUAL_BAND_SHARE = 0.4
"""Of the frequency: what a resonant transducer passes."""
USUAL_WIND_M_S = 7.0
"""About the mean over the oceans."""
_STRONGEST_WIND_M_S = 40.0
_LOWEST_HZ = 100


@dataclass(frozen=True)
class Modem:
    frequency_hz: float
    source_level_db: float
    """re 1 uPa at 1 m, over the whole band."""
    bandwidth_hz: float
    needed_snr_db: float

    def __post_init__(self) -> None:
        if 0 < self.frequency_hz < _LOWEST_HZ:
            raise InputError(
                f"`frequency`: expected at least {_LOWEST_HZ} Hz, found {self.frequency_hz:g}. "
                "Its unit is Hz.",
                choices={"you meant kHz": {"frequency": round(1000 * self.frequency_hz)}},
            )
        check_range("frequency", self.frequency_hz, _LOWEST_HZ, 1e6, "Hz")
        check_range("source_level", self.source_level_db, 60, 250, "dB re 1 uPa at 1 m")
        check_range("bandwidth", self.bandwidth_hz, 10, 2 * self.frequency_hz, "Hz")
        check_range("needed_snr", self.needed_snr_db, -40, 80, "dB")


@dataclass(frozen=True)
class Ambient:
    """The weather and the traffic that the network must work in."""

    winds_m_s: Sequence[float] | None
    """One, or one for each month from January. With none, only the noise feels any wind."""
    shipping: float
    noise_db: float | None
    """A measured spectrum level, re 1 uPa2/Hz, in place of the wind's and the ships'."""

    def __post_init__(self) -> None:
        if self.winds_m_s is not None and len(self.winds_m_s) not in (1, MONTHS_IN_YEAR):
            raise InputError(
                "`wind`: expected one speed, or twelve from January to December, found "
                f"{len(self.winds_m_s)}."
            )
        for wind_m_s in self.winds_m_s or ():
            check_range("wind", wind_m_s, 0, _STRONGEST_WIND_M_S, "m/s")
        check_range("shipping", self.shipping, 0, 1, "(none to heavy)")
        if self.noise_db is not None:
            check_range("noise", self.noise_db, 0, 130, "dB re 1 uPa2/Hz")

    def wind_m_s(self, time: np.datetime64) -> float:
        """At the surface."""
        winds_m_s = self.winds_m_s or [0.0]
        if len(winds_m_s) > 1 and np.isnat(time):
            raise InputError("`wind`: expected one speed for water without a date, found twelve.")
        return winds_m_s[int(month_of_year(time)) % len(winds_m_s)]

    def band_noise_db(self, modem: Modem, time: np.datetime64) -> float:
        """In the modem's band, re 1 uPa."""
        wind_m_s = USUAL_WIND_M_S if self.winds_m_s is None else self.wind_m_s(time)
        level_db = self.noise_db
        if level_db is None:
            level_db = noise_level_db(modem.frequency_hz, wind_m_s, self.shipping)
        return level_db + 10 * math.log10(modem.bandwidth_hz)


def parse_winds(wind: float | str | Sequence[float | str]) -> list[float]:
    """In m/s. Text may hold several speeds, with commas between them."""
    typed = ",".join(map(str, np.ravel(wind)))
    try:
        return [float(speed) for speed in typed.split(",")]
    except ValueError:
        raise InputError(
            f"`wind`: expected one speed in m/s, or twelve with commas between, found {typed!r}."
        ) from None


def noise_level_db(frequency_hz: float, wind_m_s: float, shipping: float) -> float:
    """The spectrum level, re 1 uPa2/Hz, by the fit to Wenz's curves that ns-3 also uses."""
    khz = frequency_hz / 1000
    decades = math.log10(khz)
    turbulence = 17 - 30 * decades
    ships = 40 + 20 * (shipping - 0.5) + 26 * decades - 60 * math.log10(khz + 0.03)
    waves = 50 + 7.5 * math.sqrt(wind_m_s) + 20 * decades - 40 * math.log10(khz + 0.4)
    heat = -15 + 20 * decades
    return 10 * math.log10(sum(10 ** (part / 10) for part in (turbulence, ships, waves, heat)))
