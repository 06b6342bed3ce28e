"""Takes duplicates, stubs, spikes, fouling and false times and places out of a Track."""

from contextlib import suppress

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.track import FOULED_SALINITY, has_fouled_salinity
from clinecast.read.tracks.clocks import Stamps, mend_clocks
from clinecast.read.tracks.fouling import find_fouled
from clinecast.read.tracks.positions import mend_positions

POSSIBLE = {"temperature": (-2.6, 40.0), "salinity": (2.0, 42.0)}
_SPIKE = {"temperature": 2.0, "salinity": 0.3}
"""How far a value may stand outside both of its neighbours."""
_NEIGHBOUR_DBAR = 5
_STUB_DBAR = 20
_SHIP_KM_PER_DAY = 50.0
_JUDGED_FOULED = "fouled"
"""The coordinate that carries a verdict on each cast from before a cut to the screen."""


def screen_track(track: xr.Dataset) -> xr.Dataset:
    """The Track without what cannot be true; `attrs["dropped"]` has a line for each kind.

    Times, places and fouling are judged in hindsight, so the warning has a screen of its own.
    Values are screened only once.
    """
    total = track.sizes["profile"]
    track, dating = dated_once(track)
    track, placing = mend_positions(track)
    if "dropped" in track.attrs:
        lines = dict.fromkeys([*track.attrs["dropped"].splitlines(), *dating, *placing])
        return track.assign_attrs(dropped="\n".join(lines))
    notes = dating + placing

    def note(count: int, what: str) -> None:
        if count:
            notes.append(f"Dropped {what}: {count:,}.")

    def keep(casts: np.ndarray, what: str) -> xr.Dataset:
        note(int((~casts).sum()), what)
        return track if casts.all() else track.isel(profile=casts)

    note(len(track.attrs.get("unread", "").splitlines()), "files that could not be read")
    pressure = track.pressure.values
    track = track.copy(deep=True)
    for name in (name for name in POSSIBLE if name in track):
        values = track[name].values
        impossible = (values < POSSIBLE[name][0]) | (values > POSSIBLE[name][1])
        values[impossible] = np.nan
        spikes = _spikes(values, pressure, _SPIKE[name])
        values[spikes] = np.nan
        note(int(impossible.sum()), f"impossible {name} values")
        note(int(spikes.sum()), f"{name} spikes")
    fouled = _fouled_casts(track)
    track = track.drop_vars(_JUDGED_FOULED, errors="ignore")
    track = _with_salinity_set_aside(track, fouled) if fouled.any() else track
    note(int(fouled.sum()), "the salinity of casts with a fouled sensor")
    track = keep(~find_stubs(track), "stubs (casts that hardly moved, or have no temperature)")
    if not track.sizes["profile"]:
        raise InputError(
            f"{track.attrs.get('platform', 'input')}: expected casts with temperatures, found "
            f"none among {total} ({' '.join(notes)}). Check the files and their units."
        )
    return track.assign_attrs(dropped="\n".join(notes))


def with_fouling_judged(track: xr.Dataset) -> xr.Dataset:
    """The Track with marks for its screen, as a cut may take away the water that shows a fault."""
    if "dropped" in track.attrs or _JUDGED_FOULED in track.coords:
        return track
    fouled = np.zeros(track.sizes["profile"], bool)
    numbered = track.assign_coords(place=("profile", np.arange(len(fouled))))
    platforms = numbered.groupby("platform") if "platform" in track.coords else [("", numbered)]
    for _, casts in platforms:
        # A platform with no usable cast is refused later, by name.
        with suppress(InputError):
            screened = screen_track(casts)
            fouled[screened.place.values] = has_fouled_salinity(screened)
    return track.assign_coords({_JUDGED_FOULED: ("profile", fouled)})


def _fouled_casts(track: xr.Dataset) -> np.ndarray:
    if _JUDGED_FOULED in track.coords:
        return track[_JUDGED_FOULED].values.astype(bool)
    # A ship crosses from one deep water to another between casts.
    if "salinity" in track and is_adrift(track):
        return find_fouled(track)
    return np.zeros(track.sizes["profile"], bool)


def _with_salinity_set_aside(track: xr.Dataset, fouled: np.ndarray) -> xr.Dataset:
    is_fouled = xr.DataArray(fouled, dims="profile")
    aside = track.salinity.where(is_fouled).drop_attrs(deep=False)
    return track.assign(
        {
            "salinity": track.salinity.where(~is_fouled),
            FOULED_SALINITY: aside.assign_attrs(long_name="reading of a fouled sensor", units="1"),
        }
    )


def is_adrift(track: xr.Dataset) -> bool:
    """False for a ship, which outruns any drift."""
    return not Stamps.of(track).usual_km_per_day() > _SHIP_KM_PER_DAY


def dated_once(track: xr.Dataset, now: np.datetime64 | None = None) -> tuple[xr.Dataset, list[str]]:
    """Each cast once, at its true time, and a line for each kind of change."""
    mended, notes = mend_clocks(without_repeats(track), now)
    undated = np.isnat(mended.time.values)
    # A cast that was sent again with its clock put right is a repeat only now.
    once = without_repeats(mended.isel(profile=~undated) if undated.any() else mended)
    repeats = track.sizes["profile"] - undated.sum() - once.sizes["profile"]
    counts = {"casts with no time": undated.sum(), "duplicate casts": repeats}
    return once, notes + [f"Dropped {what}: {count:,}." for what, count in counts.items() if count]


def without_repeats(track: xr.Dataset) -> xr.Dataset:
    """The Track with only the fullest of the casts that share a time and a place."""
    repeats = find_repeats(track)
    return track.isel(profile=~repeats) if repeats.any() else track


def find_repeats(track: xr.Dataset) -> np.ndarray:
    """Marks all but the fullest of the casts that share a time and a place."""
    fullest_first = np.argsort(-track.temperature.count("pressure").values, kind="stable")
    stamps = pd.DataFrame({name: track[name].values for name in ("time", "lon", "lat")})
    return stamps.iloc[fullest_first].duplicated().sort_index().to_numpy()


def cast_limits_dbar(track: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Each cast's least and greatest pressure with a temperature; NaN if it has none."""
    dbar = np.where(np.isfinite(track.temperature.values), track.pressure.values, np.nan)
    top_dbar = np.fmin.reduce(dbar, axis=1, initial=np.nan)
    return top_dbar, np.fmax.reduce(dbar, axis=1, initial=np.nan)


def find_stubs(track: xr.Dataset) -> np.ndarray:
    """Marks casts that span under 20 dbar, unless that is how the platform always samples."""
    top, bottom = cast_limits_dbar(track)
    span = np.nan_to_num(bottom - top, nan=-1)
    return span < min(_STUB_DBAR, span.max(initial=0) / 2)


def _spikes(values: np.ndarray, pressure_dbar: np.ndarray, limit: float) -> np.ndarray:
    seen = np.isfinite(values)
    sample, dbar = values[seen], np.broadcast_to(pressure_dbar.astype("f4"), values.shape)[seen]
    rise, step = np.diff(sample), np.diff(dbar)
    # Pressure falls where one cast ends and the next begins.
    rise[(step <= 0) | (step > _NEIGHBOUR_DBAR)] = 0
    up, down = rise > limit, rise < -limit
    is_spike = np.zeros(len(sample), bool)
    is_spike[1:-1] = (up[:-1] & down[1:]) | (down[:-1] & up[1:])
    seen[seen] = is_spike
    return seen
