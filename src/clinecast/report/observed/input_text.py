"""The text of `inspect`."""

import math

import numpy as np
import xarray as xr

from clinecast.core.chunking import storage_chunks
from clinecast.core.errors import InputError
from clinecast.core.record import (
    label,
    notes,
    place_dims,
    temperature_kind,
    usual_spacing_days,
    variables,
)
from clinecast.core.track import is_track
from clinecast.core.wording import counted
from clinecast.read.grids.stored import first_values
from clinecast.report.words.phrases import span

_SAMPLE_VALUES = 20_000_000


def describe(dataset: xr.Dataset) -> str:
    """What a Record or Track holds. The ranges of a large one come from part of it."""
    track = is_track(dataset)
    vertical, unit = ("pressure", "dbar") if track else ("depth", "m")
    levels = dataset[vertical].values
    lines = {
        "files": str(dataset.attrs.get("input_files", "")),
        "title": str(dataset.attrs.get("title", "")),
        "platform": str(dataset.attrs.get("platform", "")),
        "read as": str(dataset.attrs.get("read_as", "")),
        "time": _times(dataset, "cast" if track else "time"),
        vertical: f"{counted(len(levels), 'level')}, {_range(levels)} {unit}",
        "places": _places(dataset),
        **{name: _values(dataset, name) for name in variables(dataset)},
        "also": ", ".join(str(n) for n in dataset.data_vars if n not in variables(dataset)),
        "size": f"{dataset.nbytes / 1e6:,.1f} MB",
    }
    shape = "a Track (casts of a moving platform)" if track else "a Record (fixed places)"
    text = [f"{label(dataset)}: {shape}"]
    text += [f"  {key:<12} {value}" for key, value in lines.items() if value]
    remarks = [f"  {note}" for note in notes(dataset)]
    text += ["Assumed and dropped:", *(remarks or ["  Nothing."])]
    if not track:
        text.append("A forecast also screens out wild values, and names them.")
    if track and (screening := _eddy_screening(dataset)):
        text += ["For the eddy commands only:", *(f"  {line}" for line in screening)]
    return "\n".join(text)


def _eddy_screening(track: xr.Dataset) -> list[str]:
    """What the eddy commands would mend in a drifting buoy's casts."""
    from clinecast.read.tracks.screen import is_adrift, screen_track

    is_one_buoy = not {"platform", "station"} & set(track.coords) and is_adrift(track)
    if "dropped" in track.attrs or not is_one_buoy:
        return []
    try:
        return str(screen_track(track).attrs["dropped"]).splitlines()
    except InputError:
        return ["No cast is usable."]


def _range(values: np.ndarray) -> str:
    known = values[np.isfinite(values)]
    return span(f"{known.min():.5g}", f"{known.max():.5g}") if known.size else "unknown"


def _times(dataset: xr.Dataset, noun: str) -> str:
    if "time" not in dataset.coords:
        return "no dates; `origin` gives them"
    times = dataset.time.values
    if not len(times):
        return counted(0, noun)
    days = usual_spacing_days(times)
    ends = np.datetime_as_string(times[[0, -1]], "D" if days >= 27 else "m")
    text = f"{counted(len(times), noun)}, {span(*ends)}".replace("T", " ")
    if math.isnan(days):
        return text
    size, unit = (30.44, "month") if days >= 27 else (1, "day") if days >= 1 else (1 / 24, "hour")
    count = round(days / size) if unit == "month" else float(f"{days / size:.2g}")
    return f"{text}, usually {count:g} {unit}{'s' * (count != 1)} apart"


def _places(dataset: xr.Dataset) -> str:
    dims = () if is_track(dataset) else place_dims(dataset)
    parts = [" x ".join(f"{dataset.sizes[dim]:,} {dim}" for dim in dims)]
    if dims == ("station",):
        names = dataset["station"].values.astype(str).tolist()
        listed = ", ".join(names[:4]) + ", ..." * (len(names) > 4)
        parts = [f"{counted(len(names), 'station')} ({listed})"]
    parts += [f"{n} {_range(dataset[n].values)}" for n in ("lat", "lon") if n in dataset.coords]
    return ", ".join(filter(None, parts)) or "one, with no position"


def _values(dataset: xr.Dataset, name: str) -> str:
    variable = dataset[name].variable
    values = first_values(variable, storage_chunks(dataset), _SAMPLE_VALUES)
    kind = temperature_kind(dataset).replace("_", " ") if name == "temperature" else "practical"
    text = f"{kind}, {_range(values)}{' degC' * (name == 'temperature')}"
    text += f", {np.isnan(values).mean() if values.size else 1:.0%} land or gaps"
    if values.size < variable.size:
        text += f" (in the first {values.size / variable.size:.1%})"
    if stored := variable.encoding.get("stored_as"):
        text += f"; from {stored} [{variable.encoding['stored_unit'] or 'no unit'}]"
    return text
