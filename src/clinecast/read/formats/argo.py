"""Argo profile files, by the data modes and flags of the Argo user's manual."""

import numpy as np

from clinecast.core.errors import InputError
from clinecast.read.casts.samples import Casts
from clinecast.read.grids.roles import Roles
from clinecast.read.grids.stored import Stored
from clinecast.read.grids.times import read_times
from clinecast.read.reading import ReadOptions
from clinecast.read.vocabulary.flag_schemes import rule

_PARAMETERS = {"pressure": "PRES", "temperature": "TEMP", "salinity": "PSAL"}


def is_argo(stored: Stored) -> bool:
    has_mode = {"DATA_MODE", "PARAMETER_DATA_MODE"} & set(stored.variables)
    return bool(has_mode) and "JULD" in stored.variables


def is_core_profile(stored: Stored) -> bool:
    """False for the trajectory and biogeochemical files that lie beside the core profiles."""
    has_all = {"PRES", "TEMP", "DATA_MODE"} <= set(stored.variables)
    return has_all and stored.variables["TEMP"].ndim == 2


def roles_of(stored: Stored) -> Roles:
    lat, lon = (name if name in stored.variables else None for name in ("LATITUDE", "LONGITUDE"))
    return Roles("TEMP", None, "PRES", True, "JULD", lat, lon, None, None, None)


def read_argo(stored: Stored, options: ReadOptions) -> Casts:
    """The primary profile of each cycle: raw values in mode R, adjusted ones in modes A and D."""
    variables = stored.variables
    if not {"PRES", "TEMP"} <= set(variables) or variables["TEMP"].ndim != 2:
        raise InputError(
            f"{stored.name}: expected Argo profiles of PRES and TEMP, found another kind of Argo "
            "file. Give the float's _prof.nc file, or its R and D profile files."
        )
    count, levels = variables["TEMP"].shape
    columns = {
        role: _parameter(stored, name, options)
        for role, name in _PARAMETERS.items()
        if name in variables
    }
    times = read_times(stored, "JULD", ReadOptions())
    per_cast = {"time": np.datetime64("NaT", "s") if times is None else times.values}
    per_cast["time"] = np.where(
        _bad(stored, "JULD_QC", options), np.datetime64("NaT"), per_cast["time"]
    )
    for role, name in (("lat", "LATITUDE"), ("lon", "LONGITUDE")):
        degrees = stored.numbers(name).values if name in variables else np.nan
        per_cast[role] = np.where(_bad(stored, "POSITION_QC", options), np.nan, degrees)
    for role, name in (("platform", "PLATFORM_NUMBER"), ("cast", "CYCLE_NUMBER")):
        if name in variables:
            per_cast[role] = stored.strings(name).values
    primary = np.ones(count, bool)
    if "VERTICAL_SAMPLING_SCHEME" in variables:
        schemes = np.char.lower(stored.strings("VERTICAL_SAMPLING_SCHEME").values)
        primary = np.char.startswith(schemes, "primary") | (schemes == "")
    notes = [] if options.flags == "none" else ["Dropped any values that Argo's flags condemn."]
    if not primary.all():
        notes.append("Dropped near-surface and secondary profiles.")
    columns = {role: values[primary].ravel() for role, values in columns.items()}
    for role, values in per_cast.items():
        columns[role] = np.broadcast_to(values, count)[primary].repeat(levels)
    read = ", ".join(f"{role} from {n}" for role, n in _PARAMETERS.items() if n in variables)
    attrs = {
        "title": "Argo float profiles",
        "source": "Argo float",
        "read_as": f"{read}; adjusted over raw in modes A and D",
    }
    return Casts.of(stored.name, columns, notes=notes, attrs=attrs, drifting=True)


def _letters(stored: Stored, name: str) -> np.ndarray:
    values = stored.variables[name].values
    # xarray joins the letters of a row into one string when it opens the file.
    if values.dtype == object:
        letters = np.array([v if isinstance(v, bytes | str) else "" for v in values.flat], "S")
    else:
        letters = values.astype("S")
    return letters.view("S1").reshape(-1) if not values.ndim else letters.reshape(values.shape)


def _bad(stored: Stored, name: str, options: ReadOptions) -> np.ndarray:
    if name not in stored.variables:
        return np.array(False)
    return rule(clues="", scheme=options.flags or "argo")(_letters(stored, name))


def _parameter(stored: Stored, name: str, options: ReadOptions) -> np.ndarray:
    def screened(variable: str) -> np.ndarray:
        if variable not in stored.variables:
            return np.array(np.nan)
        bad = _bad(stored, f"{variable}_QC", options)
        bad = bad | _bad(stored, f"PROFILE_{name}_QC", options)[..., np.newaxis]
        return np.where(bad, np.nan, stored.numbers(variable).values)

    if "DATA_MODE" in stored.variables:
        modes = _letters(stored, "DATA_MODE")
    else:
        listed = stored.strings("STATION_PARAMETERS").values == name
        modes = _letters(stored, "PARAMETER_DATA_MODE")[np.arange(len(listed)), listed.argmax(1)]
    adjusted = np.isin(modes, [b"A", b"D"])[:, np.newaxis]
    return np.where(adjusted, screened(f"{name}_ADJUSTED"), screened(name))
