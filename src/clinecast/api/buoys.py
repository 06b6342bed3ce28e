"""Opens buoys for the eddy commands, one or many, with their crossings."""

import glob
import logging
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.api.files import Input, Reading, input_paths, open_track
from clinecast.core.errors import InputError
from clinecast.core.paths import user_path
from clinecast.core.progress import watched
from clinecast.core.record import label, notes, with_note
from clinecast.core.track import days_since_1970
from clinecast.core.zarr_store import is_zarr
from clinecast.eddies.catalogue.density_section import check_track
from clinecast.eddies.catalogue.detection import HELD_DAYS, find_crossings
from clinecast.eddies.catalogue.label_list import deal_labels, read_label_list, with_edges
from clinecast.eddies.warning.targets import Buoy
from clinecast.read.sources import Paths, Source
from clinecast.read.tracks.positions import mend_positions
from clinecast.read.tracks.screen import dated_once, screen_track
from clinecast.write.atomic import check_output

Labels = pd.DataFrame | Paths | None

_log = logging.getLogger("clinecast")
_RESULT_HEADERS = (
    b"start,centre,end,core_depth,",
    b"time,p_inside,p_soon,",
    b"time,mode,from_dbar",
)
_ASIDES = (".csv", ".txt", ".dat", ".md", ".html", ".json", ".log", ".model")
"""A folder of buoys may well hold notes, positions, label lists and results too."""
# ITPs and Argo floats come as a file a cast, with the platform's number in its name.
_CAST_FILE = re.compile(r"itp\d+(?=grd\d)|(?<=^[RD])\d{5,7}(?=_\d)", re.IGNORECASE)


def buoy_name(track: xr.Dataset) -> str:
    """What to call a buoy in results."""
    return str(track.attrs.get("platform") or Path(label(track)).name)


def open_raw_track(
    source: Input, now: np.datetime64 | None = None, **reading: Unpack[Reading]
) -> xr.Dataset:
    """Every cast once, at its true time and place. The warning screens the values itself."""
    track = at_true_times(open_track(source, screen=False, **reading), now)
    track, changes = mend_positions(track)
    return noted(track, *changes)


def at_true_times(given: xr.Dataset, now: np.datetime64 | None = None) -> xr.Dataset:
    """Each cast once, with bad clocks put right."""
    check_track(given)
    track, changes = dated_once(given, now)
    if not track.sizes["profile"]:
        raise InputError(f"{label(given)}: expected dated casts, found none. Check their dates.")
    return noted(track, *changes).assign_attrs(platform=buoy_name(given))


def noted(track: xr.Dataset, *texts: str) -> xr.Dataset:
    """Tell the user what was dropped or assumed, and keep it for the report."""
    for text in texts:
        if text not in notes(track):
            _log.warning(text)
    return with_note(track, *texts)


def note_spacing(track: xr.Dataset) -> None:
    """Say when an empty result would mean only that the casts are too far apart."""
    gaps = np.diff(days_since_1970(track.time))
    if gaps.size and np.median(gaps) > HELD_DAYS[1]:
        _log.warning(
            f"These casts are {np.median(gaps):.0f} days apart, but an eddy is known by two casts "
            "within two days. Most eddies will be missed, and probabilities are not calibrated."
        )


def check_outputs(
    outputs: Sequence[Path | None], tracks: Iterable[xr.Dataset], *read: object
) -> None:
    """Refuse outputs that would replace the tracks' files, or any other that is `read`."""
    given_files = (path for track in tracks for path in input_paths(track))
    names = {output.name for output in outputs if output}
    taken = [path for path in given_files if not (path.name in names and _is_result(path))]
    for given in read:
        for one in given if isinstance(given, list | tuple) else [given]:
            taken += _matches(one) if isinstance(one, str | os.PathLike) else []
    for output in filter(None, outputs):
        check_output(output, [path for path in taken if not path.is_dir() or is_zarr(path)])


def open_buoys(
    sources: Input | Sequence[Input], labels: Labels = None, **reading: Unpack[Reading]
) -> list[Buoy]:
    """Each input, or entry of a folder, as a buoy with the user's or the catalogue's labels."""
    tracks: dict[str, xr.Dataset] = {}
    for source, named in watched(_one_by_one(sources), "Reading buoys"):
        try:
            track = open_raw_track(source, **reading)
        except InputError:
            if named or Path(source[0]).suffix.lower() not in _ASIDES:
                raise
            _log.warning(f"Skipped {source[0]}: it holds no casts that can be read.")
            continue
        name = buoy_name(track)
        if name in tracks and not track.attrs.get("input_files"):
            name = f"{name} {len(tracks) + 1}"
        if name in tracks or any(track.temperature.equals(t.temperature) for t in tracks.values()):
            raise InputError(
                f"{label(track)}: expected each buoy once, found {name} again. Leave one copy out, "
                "or put a buoy's files in one folder."
            )
        tracks[name] = track
    if not tracks:
        raise InputError(f"{sources}: expected the casts of at least one buoy, found none.")
    own = {} if labels is None else _own_labels(labels, tracks, reading.get("dates"))
    buoys = []
    for name, track in tracks.items():
        found = find_crossings(screen_track(track)).crossings
        buoys.append(Buoy(name, track, with_edges(own[name], found) if name in own else found))
    return buoys


def _own_labels(
    labels: pd.DataFrame | Paths, tracks: dict[str, xr.Dataset], dates: str | None
) -> dict[str, pd.DataFrame]:
    rows = labels if isinstance(labels, pd.DataFrame) else read_label_list(labels, dates)
    own = deal_labels(rows, {n: (t.time.values[0], t.time.values[-1]) for n, t in tracks.items()})
    if unused := len(rows) - sum(map(len, own.values())):
        _log.warning(f"{unused} of {len(rows)} listed crossings are of other buoys or dates.")
    if unlisted := [name for name in tracks if name not in own]:
        _log.warning(f"No crossing is listed for {', '.join(unlisted)}: the catalogue's are used.")
    return own


def _is_result(path: Path) -> bool:
    """An earlier table of ours among a folder's casts, which a second run may replace."""
    return path.is_file() and Source(path.name, path).read(40).startswith(_RESULT_HEADERS)


def _matches(typed: str | os.PathLike[str]) -> list[Path]:
    path = user_path(typed)
    return [path] if path.exists() else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207


def _one_by_one(sources: Input | Sequence[Input]) -> list[tuple[xr.Dataset | list[Path], bool]]:
    """Each buoy's input, and whether the user named it."""
    one = isinstance(sources, xr.Dataset | str | os.PathLike)
    given: list[Any] = [sources] if one else list(sources)  # type: ignore[arg-type]
    datasets = [source for source in given if isinstance(source, xr.Dataset)]
    groups: dict[object, list[Path]] = {}
    typed = set()
    for source in (source for source in given if not isinstance(source, xr.Dataset)):
        for match in _matches(source) or [Path(source)]:
            typed.add(match)
            entries = sorted(match.glob("[!.]*")) if match.is_dir() and not is_zarr(match) else []
            for path in entries or [match]:
                number = _CAST_FILE.search(path.name)
                groups.setdefault(number[0].lower() if number else path, []).append(path)
    named = [(paths, len(paths) > 1 or paths[0] in typed) for paths in groups.values()]
    return [*((dataset, True) for dataset in datasets), *named]
