"""What the sea floor is made of, and what else it might be."""

import math
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from clinecast.acoustics.option_range import check_range
from clinecast.core.errors import InputError

USUAL_DOUBT_M_S = 40.0
"""About half the step from silt to sand: a chart's word for the floor is often a class out."""
_MOST_DOUBT_M_S = 150.0
_DENSITY_PER_M_S = 0.2 / 75
"""Coarser sediment is both faster and denser. This is the step from silt to sand."""
_LOG_LOSS_PER_M_S = 0.3 / USUAL_DOUBT_M_S
"""The usual doubt leaves the loss unsure by 30%."""
_GOLDEN_SECTION = (5**0.5 - 1) / 2


class Sediment(NamedTuple):
    """A fluid half-space."""

    name: str
    speed_m_s: float
    density_g_cm3: float
    loss_db_per_wavelength: float

    @classmethod
    def parse(cls, text: str) -> Self:
        """A name in `SEDIMENTS`, or the three numbers with commas between."""
        name = text.strip().lower()
        try:
            speed, density, loss = SEDIMENTS.get(name) or map(float, name.split(","))
        except ValueError:
            speed = density = loss = math.nan
        if not (1000 < speed < 7000 and 1 <= density < 4 and 0 <= loss < 10):
            raise InputError(
                f"Expected a sediment ({', '.join(SEDIMENTS)}) or its sound speed (m/s), density "
                f"(g/cm3) and loss (dB/wavelength), such as 1650,1.9,0.8; found {text!r}."
            )
        return cls(name if name in SEDIMENTS else "as given", speed, density, loss)

    def __str__(self) -> str:
        return "{}, {:g} m/s, {:g} g/cm3, {:g} dB/wavelength".format(*self)


SEDIMENTS = {
    "clay": (1500, 1.5, 0.2),
    "silt": (1575, 1.7, 1.0),
    "sand": (1650, 1.9, 0.8),
    "gravel": (1800, 2.0, 0.6),
}


class Seabeds(NamedTuple):
    """Sediments on (draw, member): each member of the water lies over several of its own."""

    speed_m_s: np.ndarray
    density_g_cm3: np.ndarray
    loss_db_per_wavelength: np.ndarray

    @classmethod
    def known(cls, sediment: Sediment) -> Self:
        """The one sediment, under every member."""
        return cls(*(np.full((1, 1), value, "f4") for value in sediment[1:]))

    @classmethod
    def drawn(cls, sediment: Sediment, doubt_m_s: float, members: int, fewest: int) -> Self:
        """At least `fewest` in all, whose sound speed has the standard deviation `doubt_m_s`.

        They are evenly spaced quantiles, so that few suffice and every run gives the same.
        """
        draws = math.ceil(fewest / members) if doubt_m_s else 1
        count = draws * members
        normal = np.array([NormalDist().inv_cdf((rank + 0.5) / count) for rank in range(count)])
        # A low-discrepancy order, so that the loss does not follow the speed.
        scattered = (np.arange(count) * _GOLDEN_SECTION + 0.5) % 1
        shuffled = normal[scattered.argsort().argsort()]
        faster_m_s, lossier = doubt_m_s * normal, doubt_m_s * shuffled
        properties = (
            sediment.speed_m_s + faster_m_s,
            np.maximum(sediment.density_g_cm3 + _DENSITY_PER_M_S * faster_m_s, 1),
            sediment.loss_db_per_wavelength * np.exp(_LOG_LOSS_PER_M_S * lossier),
        )
        return cls(*(values.reshape(draws, members).astype("f4") for values in properties))


def check_doubt(doubt_m_s: float) -> None:
    check_range("sediment_doubt", doubt_m_s, 0, _MOST_DOUBT_M_S, "m/s")
