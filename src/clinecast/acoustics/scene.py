"""The water between the places that a user names, with a title that says where it came from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import xarray as xr

from clinecast.acoustics.cut_transect import cut_transect
from clinecast.acoustics.deep_water import DeepWater
from clinecast.acoustics.moment import Moment
from clinecast.acoustics.transect import Transect
from clinecast.simulate.label import is_synthetic
from clinecast.water.locate import Sites, Where

Depths = float | Sequence[float]


class Scene(NamedTuple):
    transect: Transect
    title: str
    notes: list[str]


def depth_list(depths_m: Depths) -> list[float]:
    """One depth or several, as a list."""
    return np.atleast_1d(depths_m).astype(float).tolist()


def set_scene(
    moment: Moment,
    ends: Sequence[Where | None],
    *,
    sea_floor_m: Depths | None,
    salinity: float | None,
    deep: xr.Dataset | None,
    extend: bool,
    member: int | None,
) -> Scene:
    """The water of a Record's one time, at one place or between two, with `deep` joined below."""
    now = moment.water
    sites = Sites(now)
    found = [sites.find(where) for where in ends]
    floors_m = None if sea_floor_m is None else depth_list(sea_floor_m)
    time = now["time"].values if "time" in now.coords else None
    below = None if deep is None else DeepWater(deep, time, salinity)
    transect, notes = cut_transect(now, sites, found, floors_m, salinity, below, extend)

    synthetic = is_synthetic(now.attrs) or (deep is not None and is_synthetic(deep.attrs))
    words = (
        "SYNTHETIC" if synthetic else "",
        "" if time is None else str(time)[:10],
        f"member {member}" if member else "",
        " to ".join(sites.name(end.place) for end in found),
    )
    title = " ".join(filter(None, words))
    return Scene(transect, title, [f"Water: {title}.", *moment.notes, *notes])
