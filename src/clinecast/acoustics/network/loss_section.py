"""The loss from one node to every depth on the way to another, with the thermocline there."""

from typing import NamedTuple

import numpy as np
import xarray as xr

from clinecast.acoustics.network.channel import Channel
from clinecast.acoustics.network.sea_paths import PlacedNode, range_km
from clinecast.acoustics.propagation.waveguide import Waveguide
from clinecast.acoustics.sediment import Seabeds
from clinecast.water.layers import layers

_RANGES, _DEPTHS, _MOST_MEMBERS = 48, 32, 15


class LossSection(NamedTuple):
    range_km: np.ndarray
    depth_m: np.ndarray
    """On (depth, range), from just under the surface to just over the floor."""
    loss_db: np.ndarray
    """On (depth, range): the median over some of the members."""
    floor_m: np.ndarray
    thermocline_m: np.ndarray
    """On (top and bottom, start and end); NaN where most members have none."""


def loss_section(
    channel: Channel, start: PlacedNode, end: PlacedNode, source_m: float, time: int
) -> LossSection | None:
    """None if land lies between the two."""
    if (media := channel.paths.media(start, end)) is None:
        return None
    medium, seabed = media[time].first(_MOST_MEMBERS), Seabeds.known(channel.sediment)
    shares = np.linspace(0.005, 1, _RANGES)
    floor_m = np.interp(shares, medium.floor_at, medium.floor_m)
    depth_m = np.linspace(0.005, 0.995, _DEPTHS)[:, None] * floor_m
    ranges_km, loss_db = shares * range_km(start, end), np.empty_like(depth_m)
    for column, (share, km) in enumerate(zip(shares, ranges_km, strict=True)):
        guide = Waveguide(medium.up_to(share), np.array([source_m]), depth_m[:, column])
        loss_db[:, column] = np.median(guide.over(seabed)(1000 * km)[0, :, 0], -1)
    water, sites = channel.paths.waters[time], channel.paths.sites
    ends_m = [
        _thermocline_m(water.isel(sites.index(node.site.place)), node.floor_m)
        for node in (start, end)
    ]
    return LossSection(ranges_km, depth_m, loss_db, floor_m, np.transpose(ends_m))


def _thermocline_m(column: xr.Dataset, floor_m: float) -> list[float]:
    if column.sizes["depth"] > 1:
        found = layers(column[["temperature"]].assign(sea_floor_depth=floor_m))
        if found["thermocline_top"].notnull().mean() >= 0.5:
            return [float(found[f"thermocline_{end}"].median()) for end in ("top", "bottom")]
    return [np.nan, np.nan]
