"""Transmission loss through one path's water, for every member and pair of depths.

The loss is incoherent: the intensities of all rays that reach the receiver are added. A tube's
rays arrive when their phase matches the receiver's. Where a tube spans many cycles, this becomes
Weston's energy flux. Where it spans few, it keeps the shadows and the focusing that the flux lacks.
"""

import math
from collections.abc import Callable

import numpy as np

from clinecast.acoustics.propagation.losses import NEPERS_PER_DB, floor_loss_db, surface_loss_db
from clinecast.acoustics.propagation.medium import Medium
from clinecast.acoustics.propagation.ray_fan import TINY, RayFan
from clinecast.acoustics.propagation.ray_tubes import (
    Bounce,
    Tubes,
    level_tubes,
    middle,
    sloping_tubes,
)
from clinecast.acoustics.sediment import Seabeds
from clinecast.acoustics.water_column import interpolated

NO_PATH_DB = 300.0
"""The greatest loss that is given: no modem bridges it."""
_RANGE_AVERAGING = 0.03
"""Of the range. Arrivals are averaged over this, as caustics are never sharp in a real sea."""
_STEEPEST_RISE = 2.0
"""Over the range. A steeper link is taken as its direct path alone."""
_NEAREST_RAYS_M = 3.0
"""A shorter link is too: no tube is narrow enough to resolve it."""
_LEVEL_FLOOR = 0.005
"""A floor whose depth varies by a smaller share is level."""
_PARTS_PER_E_FOLD, _MOST_PARTS = 8, 16
"""A slope is cut into so many parts for each factor of e by which its depth changes."""
# The four ways: leaving downward (1) or upward (-1), and arriving so.
_LEAVES = np.array([1, 1, -1, -1], "f4").reshape(4, 1, 1, 1, 1)
_ARRIVES = np.array([1, -1, 1, -1], "f4").reshape(4, 1, 1, 1, 1)
_MORE_CRESTS = (_ARRIVES - _LEAVES) / 2
"""Than dives, on each way."""


class Waveguide:
    """The rays between some depths at one end of a path and some at the other."""

    def __init__(self, medium: Medium, sources_m: np.ndarray, receivers_m: np.ndarray) -> None:
        self._medium = medium
        self._rise_m = abs(sources_m[:, None] - receivers_m)[..., None, None]
        floors_m = _floor_steps(medium)
        ends_m = [medium.floor_m.min(), medium.floor_m.max()] if len(floors_m) > 1 else floors_m
        own_m = np.concatenate([sources_m, receivers_m, floors_m, ends_m])
        depth_m = np.union1d(medium.depth_m[medium.depth_m < own_m.max()], own_m)
        fan = RayFan(depth_m, interpolated(depth_m, medium.depth_m, medium.speed_m_s))
        sources, receivers, floors, ends = (
            np.searchsorted(depth_m, each) for each in (sources_m, receivers_m, floors_m, ends_m)
        )
        if len(floors) > 1:
            self._tubes = sloping_tubes(fan, sources, receivers, floors, ends[0])
        else:
            self._tubes = [level_tubes(fan, sources, receivers)]
        self._in_sight = _in_sight(medium, sources_m, receivers_m)

    def over(self, seabeds: Seabeds) -> Callable[[float], np.ndarray]:
        """The loss (dB) as a function of range (m), on (source, receiver, draw, member).

        The path keeps its shape, and is stretched to that range.
        """
        medium = self._medium
        speed_m_s, density, damping = (each[:, None, None, None] for each in seabeds)

        def at_floor(bounce: Bounce) -> np.ndarray:
            return floor_loss_db(bounce.sine, bounce.speed_m_s / speed_m_s, density, damping)

        def at_surface(bounce: Bounce) -> np.ndarray:
            return surface_loss_db(bounce.sine, medium.frequency_hz, medium.wind_m_s)

        def per_cycle(bounces: list[Bounce], loss_db: Callable) -> np.ndarray | None:
            losses = [each.share * loss_db(each) for each in bounces]
            return -NEPERS_PER_DB * np.sum(losses, 0) if losses else None

        dives = [per_cycle(tubes.floor, at_floor) for tubes in self._tubes]
        windy = medium.wind_m_s > 0
        crests = [per_cycle(tubes.surface * windy, at_surface) for tubes in self._tubes]

        def loss_db(range_m: float) -> np.ndarray:
            range_m = max(float(range_m), 1.0)
            shape = (*self._rise_m.shape[:2], len(speed_m_s), len(medium.absorption_db_km))
            intensity = np.zeros(shape)
            for parts in zip(self._tubes, dives, crests, strict=True):
                for source in range(len(intensity)):
                    intensity[source] += self._intensity(source, range_m, *parts)
            loss = -10 * np.log10(intensity + 1e-30) + medium.absorption_db_km * range_m / 1000
            slant_m = np.hypot(self._rise_m, range_m)
            direct = 20 * np.log10(slant_m) + medium.absorption_db_km * slant_m / 1000
            is_direct = (self._rise_m > _STEEPEST_RISE * range_m) | (range_m < _NEAREST_RAYS_M)
            return np.where(is_direct, direct, loss).clip(0, NO_PATH_DB).astype("f4")

        return loss_db

    def _intensity(
        self,
        source: int,
        range_m: float,
        tubes: Tubes,
        per_dive: np.ndarray | None,
        per_crest: np.ndarray | None,
    ) -> np.ndarray:
        """On (receiver, draw, member), but for the absorption along a level line."""

        def own(values: np.ndarray) -> np.ndarray:
            return values[..., min(source, values.shape[-4] - 1), :, :, :]

        start, end = tubes.sources, tubes.receivers
        cycles = range_m * own(tubes.cycles_per_m)
        share, along, dives = _arrivals(cycles, _LEAVES * own(start.phase) - _ARRIVES * end.phase)
        if tubes.fewest_dives:
            share *= dives >= tubes.fewest_dives
        if tubes.direct_only is not None:
            share *= ~own(tubes.direct_only) | ((dives == 0) & self._in_sight[source])

        # A tube's mean intensity, corrected to the place within it where the rays arrive.
        slowness = own(start.slowness) + end.slowness
        share *= 1 + along * (np.diff(cycles, axis=-3) / middle(cycles))
        share /= 1 + along * (np.diff(slowness, axis=-3) / (middle(slowness) + TINY))
        mean = np.diff(own(start.slowness), axis=-3) * np.diff(end.slowness, axis=-3)
        mean *= (own(start.duct) == end.duct) / (range_m * own(tubes.width) + 1e-24)
        absorbed = (NEPERS_PER_DB * range_m / 1000 * self._medium.absorption_db_km).astype("f4")
        share *= abs(mean) * np.exp(absorbed * (1 - own(tubes.secant)))

        if per_crest is not None:
            share *= np.exp(own(per_crest) * np.maximum(dives + _MORE_CRESTS, 0))
        if per_dive is None:
            return share.sum((0, 2, 3))[:, None]
        kept = [(share * np.exp(draw * dives)).sum((0, 2, 3)) for draw in own(per_dive)]
        return np.stack(kept, 1)


def _arrivals(cycles: np.ndarray, lead: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A ray arrives where `cycles + lead`, given at the tubes' edges, is a whole number of dives.

    For each tube: its intensity over the mean flux; where in it the rays arrive, from -0.5 to
    0.5; and that number.
    """
    phase = cycles + lead
    centre = middle(phase)
    span = np.diff(phase, axis=-3)
    span[span == 0] = TINY
    dives = np.maximum(np.rint(centre), 0)
    blur = _RANGE_AVERAGING * middle(cycles)
    match, reach = (dives - centre) / span, blur / 2 / abs(span)
    first, last = np.clip(match - reach, -0.5, 0.5), np.clip(match + reach, -0.5, 0.5)
    is_resolved = abs(span) < 1 - blur
    share = np.where(is_resolved, (last - first) / blur, 1)
    # Just short of the tube's edge, where a ray may lie level at both ends.
    return share, (first + last) * is_resolved * np.float32(0.4999), dives


def _floor_steps(medium: Medium) -> np.ndarray:
    """One depth if the floor is level; else at each end, and in the middle of equal parts."""
    change = abs(np.diff(np.log(medium.floor_m))).sum()
    if change < _LEVEL_FLOOR:
        return medium.floor_m.max(keepdims=True)
    parts = min(math.ceil(_PARTS_PER_E_FOLD * change) + 1, _MOST_PARTS)
    shares = np.concatenate([[0], (np.arange(parts) + 0.5) / parts, [1]])
    return np.interp(shares, medium.floor_at, medium.floor_m)


def _in_sight(medium: Medium, sources_m: np.ndarray, receivers_m: np.ndarray) -> np.ndarray:
    """On (source, way, receiver, 1, 1, 1): whether a straight or mirrored line clears the floor."""
    start_m = sources_m[:, None, None, None] * np.where(_MORE_CRESTS > 0, -1, 1).reshape(4, 1, 1)
    line_m = start_m + (receivers_m[:, None] - start_m) * medium.floor_at
    return (abs(line_m) <= medium.floor_m).all(-1)[..., None, None, None]
