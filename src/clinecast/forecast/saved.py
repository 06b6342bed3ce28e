"""What a forecast's file holds besides its mean: the members, and the layers found in them."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.record import label, variables
from clinecast.forecast.layers.member_layers import LIKELY
from clinecast.water.criteria import Criteria
from clinecast.water.layer_attrs import ON_LEVELS


def one_member(saved: xr.Dataset, member: int) -> xr.Dataset:
    """The forecast with one member, counted from 1, in the place of its mean."""
    count = saved.sizes.get("member", 0) if "temperature_members" in saved else 0
    if not 1 <= member <= count:
        raise InputError(
            f"{label(saved)}: expected member {member}, found {count} members. "
            "Make the forecast with members, and count them from 1."
        )
    return members_in_place_of_mean(saved.isel(member=member - 1, drop=True))


def members_in_place_of_mean(saved: xr.Dataset) -> xr.Dataset:
    """The forecast with its members as its temperature and salinity."""
    drawn = {
        name: saved[f"{name}_members"].assign_attrs(saved[name].attrs) for name in variables(saved)
    }
    return saved.assign(drawn).drop_vars([f"{name}_members" for name in drawn])


def with_layers_of_members(
    of_mean: xr.Dataset, forecast: Path, criteria: Criteria, sea_floor: float | None
) -> xr.Dataset:
    """A saved forecast holds the layers of its members; those of its mean would be biased."""
    with xr.open_dataset(forecast, chunks={} if of_mean.chunks else None) as saved:
        options = json.loads(saved.attrs.get("clinecast_options", "{}"))
        if saved.attrs.get("clinecast_command") != "forecast" or "thermocline_depth" not in of_mean:
            return of_mean
        same_rule = all(options.get(name) == value for name, value in asdict(criteria).items())
        whole = all(saved.sizes.get(dim, 1) == size for dim, size in of_mean.sizes.items())
        if not (same_rule and whole and sea_floor is None):
            raise InputError(
                f"{forecast.name}: expected water, found a forecast, whose layers come from its "
                "members and are in the file already. For other criteria or a part of it, make "
                "the forecast again with those options."
            )
        present = saved["thermocline_probability"]
        own = saved.assign(thermocline_present=(present >= LIKELY).where(present.notnull()))
        for name in set(of_mean.data_vars) & set(own.data_vars) - set(ON_LEVELS):
            values = own[name].variable.set_dims(dict(of_mean[name].sizes))
            of_mean[name] = of_mean[name].copy(data=values.data.astype(np.float32))
    return of_mean
