"""Casts of a moving platform into a Track."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.record import MEASURED
from clinecast.core.track import days_since_1970, make_track, mostly_rises, track_from_samples
from clinecast.read.depths import pressure_from_depth
from clinecast.read.vocabulary import units


def as_track(rows: pd.DataFrame, metadata: pd.DataFrame, kind: str, name: str) -> xr.Dataset:
    """`metadata` has a row a cast, and `kind` is that of the temperature."""
    if metadata["time"].isna().any():
        raise InputError(f"{name}: expected a date for each cast, found none. Add a time column.")
    derived = pressure_from_depth(rows["depth"].to_numpy(), rows["lat"].to_numpy())
    pressure_dbar = rows["pressure"].fillna(pd.Series(derived, rows.index)).to_numpy()
    values = {role: rows[role].to_numpy() for role in MEASURED if rows[role].notna().any()}
    if kind != "in_situ":
        values["temperature"] = _in_situ(rows, pressure_dbar, kind)
    ids = pd.to_numeric(metadata["cast"], errors="coerce")
    counted = ids.is_unique and (ids % 1 == 0).all() and ids.abs().max() < 2**31
    casts: dict[str, Any] = {
        "time": metadata["time"].to_numpy(),
        "lon_deg": metadata["lon"].to_numpy(),
        "lat_deg": metadata["lat"].to_numpy(),
        "profile": ids.to_numpy(int) if counted else None,
    }
    if len(metadata) == 1:
        levels = pd.DataFrame(values).groupby(pressure_dbar.round(3)).mean()
        values = {role: levels[role].to_numpy()[np.newaxis] for role in values}
        track = make_track(**casts, pressure_dbar=levels.index.to_numpy(), values=values)
    else:
        cast = rows["number"].to_numpy()
        track = track_from_samples(**casts, cast=cast, pressure_dbar=pressure_dbar, values=values)
    # The file's order helps to find wrong clocks, if it is the order of the drift.
    if not counted and not mostly_rises(days_since_1970(casts["time"])):
        track = track.assign_coords(profile=track.profile.copy(data=np.arange(len(metadata)) + 1))
    in_turn = metadata.iloc[np.argsort(casts["time"], kind="stable")]
    if in_turn["station"].nunique() > 1:
        track = track.assign_coords(station=("profile", in_turn["station"].to_numpy(str)))
    platforms = in_turn["platform"].to_numpy(str)
    if len(set(platforms)) > 1:
        return track.assign_coords(platform=("profile", platforms))
    return track.assign_attrs(platform=str(platforms[0])) if platforms[0] else track


def _in_situ(rows: pd.DataFrame, pressure_dbar: np.ndarray, kind: str) -> np.ndarray:
    import gsw

    possible = {r: rows[r].where(rows[r].between(*units.PLAUSIBLE[r])) for r in MEASURED}
    salinity = gsw.SR_from_SP(possible["salinity"].fillna(35.0).to_numpy())
    given = possible["temperature"].to_numpy()
    conservative = gsw.CT_from_pt(salinity, given) if kind == "potential" else given
    return gsw.t_from_CT(salinity, conservative, pressure_dbar)
