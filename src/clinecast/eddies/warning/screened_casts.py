"""A Track as the warning meets it: raw arrays, from which any subset of casts can be taken."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import xarray as xr

from clinecast.core.track import days_since_1970
from clinecast.eddies.catalogue.isopycnals import on_whole_dbar
from clinecast.eddies.warning.cast_choice import Choice, choose_casts
from clinecast.eddies.warning.cast_screen import screened_levels, usable_casts
from clinecast.eddies.warning.cast_window import CastWindow
from clinecast.read.tracks.screen import cast_limits_dbar

_BLOCK_CASTS = 64


@dataclass(frozen=True)
class ScreenedCasts:
    """Screened cast by cast, so that leaving casts out changes none of the others."""

    days: np.ndarray
    lon_deg: np.ndarray
    lat_deg: np.ndarray
    usable: np.ndarray
    top_dbar: np.ndarray
    bottom_dbar: np.ndarray
    levels: np.ndarray
    """Density and temperature on (2, cast, level)."""

    @classmethod
    def of(cls, track: xr.Dataset) -> Self:
        temperature, salinity = (on_whole_dbar(track, name) for name in ("temperature", "salinity"))
        with np.errstate(invalid="ignore", over="ignore"):
            levels = screened_levels(temperature, salinity)
        days = days_since_1970(track.time)
        lon, lat = track.lon.values, track.lat.values
        return cls(days, lon, lat, usable_casts(salinity), *cast_limits_dbar(track), levels)

    def only(self, casts: Any) -> Self:
        """What would be known had only these casts been taken."""
        each = (field.name for field in fields(self) if field.name != "levels")
        kept = {name: getattr(self, name)[casts] for name in each}
        return type(self)(**kept, levels=self.levels[:, casts])

    def windows(self, now: np.ndarray | None = None) -> Iterator[CastWindow]:
        """What the warning reads at each time in `now`, by default at each cast, in blocks."""
        now = self.days if now is None else now
        for first in range(0, len(now), _BLOCK_CASTS):
            with np.errstate(invalid="ignore", divide="ignore"):
                times = now[first : first + _BLOCK_CASTS]
                choice = choose_casts(times, self.days, self.lon_deg, self.lat_deg, self.usable)
                block = CastWindow.of(self.levels[:, choice.cast], choice)
            yield block

    def window_after_each(self, subsets: Sequence[np.ndarray]) -> CastWindow:
        """An answer for each subset of casts: what the warning reads at its last, from it alone."""
        choices = []
        with np.errstate(invalid="ignore", divide="ignore"):
            for known in subsets:
                days, lon, lat = self.days[known], self.lon_deg[known], self.lat_deg[known]
                own = choose_casts(days[-1:], days, lon, lat, self.usable[known])
                choices.append(own._replace(cast=known[own.cast]))
            choice = Choice(*map(np.concatenate, zip(*choices, strict=True)))
            return CastWindow.of(self.levels[:, choice.cast], choice)


def at_every_cast(track: xr.Dataset, measure: Callable[[CastWindow], np.ndarray]) -> np.ndarray:
    """A row a cast: `measure` of what the warning reads there."""
    return np.concatenate([measure(block) for block in ScreenedCasts.of(track).windows()])


def find_usable(track: xr.Dataset) -> np.ndarray:
    """`ScreenedCasts.usable`, for where the rest is not needed."""
    return usable_casts(on_whole_dbar(track, "salinity"))
