"""Opens any number of buoys, and tells several buoys from several files of one."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.progress import watched
from clinecast.core.record import label, notes
from clinecast.core.track import FASTEST_KM_PER_DAY, FIX_ERROR_KM, days_since_1970, distance_km
from clinecast.eddies.buoy_files import InputPart, input_parts
from clinecast.eddies.buoy_track import buoy_name
from clinecast.read.opening import Input, read_input
from clinecast.read.reading import Reading

_SIDE_FILE_SUFFIXES = (
    ".csv",
    ".txt",
    ".dat",
    ".md",
    ".html",
    ".json",
    ".log",
    ".model",
    ".xlsx",
    ".png",
)
"""A folder of buoys may well hold notes, positions, label lists and pictures too."""
_LONGEST_SILENCE_DAYS, _FURTHEST_SILENT_KM = 60.0, 300.0
"""Files that name no platform are of one drift if no more than this lies between them."""


@dataclass(frozen=True)
class _OpenedPart:
    source: Any
    track: xr.Dataset


def open_fleet(sources: Input | Sequence[Input], **reading: Unpack[Reading]) -> list[xr.Dataset]:
    """An unscreened Track for each buoy, with a name of its own in `attrs["platform"]`."""
    tracks: dict[str, xr.Dataset] = {}
    for opened in _open(sources, reading):
        for track in _by_platform(opened):
            name = buoy_name(track)
            if name in tracks:
                name = f"{name} {len(tracks) + 1}"
            if any(track.temperature.equals(other.temperature) for other in tracks.values()):
                raise InputError(
                    f"{label(track)}: expected each buoy once, found the casts of {name} again. "
                    "Leave one copy out."
                )
            tracks[name] = track.assign_attrs(platform=name)
    return list(tracks.values())


def tell_notes(track: xr.Dataset, *, by_name: bool) -> None:
    """Say what was assumed or dropped. Among several buoys, each note starts with its own."""
    for note in notes(track):
        if note not in track.encoding.get("told", ()):
            logging.getLogger("clinecast").warning(f"{track.platform}: {note}" if by_name else note)


def _open(sources: Any, reading: Reading) -> list[xr.Dataset]:
    def read(source: Any) -> xr.Dataset:
        return read_input(source, reading, moving=True)

    sources = list(sources) if isinstance(sources, Iterator) else sources
    parts = input_parts(sources)
    if parts and all(isinstance(part.source, xr.Dataset) for part in parts):
        return [read(part.source) for part in parts]
    if len(parts) < 2:
        return [read(sources)]
    opened, faults = [], []
    for part in watched(parts, "Reading buoys"):
        try:
            track = read(part.source)
        except InputError as fault:
            faults.append((part, fault))
            continue
        opened.append(_OpenedPart(part.source, track))
        # A file a cast: the reader joins thousands of those far faster than this loop would.
        if len(opened) == 2 and _are_lone_casts(*opened) and _are_alike(parts):
            return [read(sources)]
    drifts = _drifts(opened)
    if len(drifts) < 2:
        return [read(sources)]
    for part, error in faults:
        if part.named or part.suffix not in _SIDE_FILE_SUFFIXES:
            raise error
        logging.getLogger("clinecast").warning(f"Skipped {error}")
    return [drift[0].track if len(drift) == 1 else _joined(drift, reading) for drift in drifts]


def _are_lone_casts(one: _OpenedPart, other: _OpenedPart) -> bool:
    """Whether each is a single cast, and they do not name two platforms."""
    single = one.track.sizes["profile"] == other.track.sizes["profile"] == 1
    return single and one.track.attrs.get("platform") == other.track.attrs.get("platform")


def _are_alike(parts: list[InputPart]) -> bool:
    """Whether all are single files of one kind, but for notes and the like."""
    suffixes = {part.suffix for part in parts}
    return len(suffixes - set(_SIDE_FILE_SUFFIXES)) <= 1 and not suffixes & {
        "",
        ".zip",
        ".gz",
        ".xz",
    }


def _drifts(parts: list[_OpenedPart]) -> list[list[_OpenedPart]]:
    """The parts of each buoy. Buoys stay in the order given."""
    drifts: list[list[int]] = []
    for number in np.argsort([part.track.time.values[0] for part in parts], kind="stable"):
        for drift in drifts:
            if _belongs(parts[number], [parts[other] for other in drift]):
                drift.append(number)
                break
        else:
            drifts.append([number])
    return [[parts[number] for number in sorted(drift)] for drift in sorted(drifts, key=min)]


def _belongs(part: _OpenedPart, drift: list[_OpenedPart]) -> bool:
    if any(isinstance(one.source, xr.Dataset) for one in (part, drift[0])):
        return False
    names = {one.track.attrs.get("platform") for one in drift} - {None, ""}
    if names and part.track.attrs.get("platform"):
        return part.track.attrs["platform"] in names
    return any(_follows_on(earlier.track, part.track) for earlier in reversed(drift))


def _follows_on(earlier: xr.Dataset, later: xr.Dataset) -> bool:
    """Whether one buoy could have taken both. Most casts decide, so a false fix does not."""
    days, later_days = days_since_1970(earlier.time), days_since_1970(later.time)
    # The casts of `later` that lie within `earlier`, and the next few.
    casts = np.arange(min(np.searchsorted(later_days, days[-1]) + 3, len(later_days)))
    nearest = np.rint(np.interp(later_days[casts], days, np.arange(len(days))))
    nearest = np.nan_to_num(nearest).astype(int)
    apart_days = np.abs(later_days[casts] - days[nearest])
    apart_km = distance_km(
        earlier.lon.values[nearest],
        earlier.lat.values[nearest],
        later.lon.values[casts],
        later.lat.values[casts],
    )
    reach_km = np.minimum(FASTEST_KM_PER_DAY * apart_days, _FURTHEST_SILENT_KM) + FIX_ERROR_KM
    return bool(((apart_km > reach_km) | (apart_days > _LONGEST_SILENCE_DAYS)).mean() < 0.5)


def _joined(drift: list[_OpenedPart], reading: Reading) -> xr.Dataset:
    sources = [source for part in drift for source in part.source]
    track = read_input(sources, reading, moving=True)
    track.attrs.setdefault("platform", Path(label(drift[0].track)).name)
    return track


def _by_platform(track: xr.Dataset) -> Iterator[xr.Dataset]:
    """One table may hold many platforms."""
    if "platform" not in track.coords:
        yield track
        return
    names = track.platform.values
    for name in dict.fromkeys(names.tolist()):
        yield track.isel(profile=names == name).drop_vars("platform").assign_attrs(platform=name)
