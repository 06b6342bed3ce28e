"""The colours of lines, and the scales that colour a field."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution

import numpy as np

# Colours that stay apart under the common kinds of colour blindness.
BLUE, RED, GREEN, ORANGE, PURPLE, GREY = PALETTE = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#e69f00",
    "#cc79a7",
    "#6b7280",
)
INK, WHITE = "#1f2933", "#ffffff"
NO_DATA = "#dedcd8"
ORANGE_TO_PURPLE = "orange to purple"
_ORANGE_TO_PURPLE_STOPS = (
    (0.48, 0.22, 0.03),
    (0.82, 0.46, 0.06),
    (0.99, 0.80, 0.52),
    (0.97, 0.97, 0.97),
    (0.76, 0.75, 0.86),
    (0.44, 0.35, 0.62),
    (0.18, 0.02, 0.31),
)
MOST_SHADES = 255
"""A PNG's palette holds one more, for no data."""


@dataclass(frozen=True)
class ColourScale:
    """Equal steps of colour from `low` to `high`. Values beyond take the colour of that end."""

    label: str
    colours: str
    """As for `shades`."""
    low: float
    high: float
    count: int = MOST_SHADES

    def shade_numbers(self, values: np.ndarray) -> np.ndarray:
        """From 0 to `count` - 1, and `count` for NaN."""
        share = (values - self.low) / (self.high - self.low)
        numbers = np.clip(np.floor(share * self.count), 0, self.count - 1)
        return np.nan_to_num(numbers, nan=self.count).astype(np.uint8)


@cache
def shades(colours: str, count: int) -> list[str]:
    """As "#rrggbb", along ORANGE_TO_PURPLE or a cmocean map. "_r" after a name reverses it."""
    stops = _stops(colours.removesuffix("_r"))
    if colours.endswith("_r"):
        stops = stops[::-1]
    wanted = np.linspace(0, len(stops) - 1, count)
    channels = [np.interp(wanted, range(len(stops)), channel) for channel in stops.T]
    rows = np.rint(255 * np.transpose(channels)).astype(np.uint8)
    return ["#" + row.tobytes().hex() for row in rows]


def _stops(colours: str) -> np.ndarray:
    """On (stop, red green and blue), from 0 to 1."""
    if colours == ORANGE_TO_PURPLE:
        return np.array(_ORANGE_TO_PURPLE_STOPS)
    # Importing cmocean would load Matplotlib.
    return np.loadtxt(str(distribution("cmocean").locate_file(f"cmocean/rgb/{colours}-rgb.txt")))
