"""Changes to a Track's water, which the simulators share."""

import numpy as np
import xarray as xr

from clinecast.core.track import FOULED_SALINITY

SALT_PER_DEGC = 0.05
"""In cold water this much salt offsets a degree of warmth, and leaves density as it was."""


def displaced(track: xr.Dataset, shift_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Temperature and salinity once the water at each level has come down by `shift_m`."""
    dbar = track.pressure.values
    origin = np.maximum.accumulate(dbar - shift_m, axis=1)
    level = np.interp(origin, dbar, np.arange(len(dbar)))
    upper = np.minimum(level.astype(int), len(dbar) - 2)
    weight = (level - upper).astype(np.float32)

    def moved(values: np.ndarray) -> np.ndarray:
        above, below = (np.take_along_axis(values, upper + step, 1) for step in (0, 1))
        mixed = above + weight * (below - above)
        return np.where(np.isnan(mixed) | np.isnan(values), values, mixed)

    return moved(track.temperature.values), moved(track.salinity.values)


def with_water(track: xr.Dataset, temperature: np.ndarray, salinity: np.ndarray) -> xr.Dataset:
    """The Track with these values, on (cast, level), in place of its own."""
    return track.drop_vars(FOULED_SALINITY, errors="ignore").assign(
        temperature=track.temperature.copy(data=temperature),
        salinity=track.salinity.copy(data=salinity),
    )


def marked_as_changed(track: xr.Dataset) -> xr.Dataset:
    """A Track with lenses laid in must not pass for observations."""
    if "synthetic" in track.attrs.get("source", ""):
        return track
    return track.assign_attrs(source="real casts with synthetic lenses laid in")
