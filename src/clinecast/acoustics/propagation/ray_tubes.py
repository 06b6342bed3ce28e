"""The tubes of rays that join sources to receivers, over a level floor or a sloping one.

A ray repeats itself: down to the floor or to where it turns, up, and down again. Its phase counts
those cycles from the top. A dive is its lower turning point, and a crest its upper one.

Arrays are on (depth, edge or tube, bundle, member), where `depth` is that of the source or the
receiver, and has length one if it does not matter.
"""

from typing import NamedTuple

import numpy as np

from clinecast.acoustics.propagation.ray_fan import TINY, RayFan

_SHORTEST_CYCLE_M = 0.1


class TubeEnd(NamedTuple):
    """The rays at the sources, or at the receivers."""

    phase: np.ndarray
    """On the way down, from 0 to a half."""
    slowness: np.ndarray
    """Vertical, in s/m."""
    duct: np.ndarray
    """Sound passes only between depths that have the same number."""


class Bounce(NamedTuple):
    """Where tubes meet the floor, or the surface, on one part of the path."""

    share: np.ndarray
    """Of the tube's cycles."""
    sine: np.ndarray
    speed_m_s: np.ndarray


class Tubes(NamedTuple):
    sources: TubeEnd
    receivers: TubeEnd
    cycles_per_m: np.ndarray
    width: np.ndarray
    """The action between a tube's edges, times its horizontal slowness."""
    secant: np.ndarray
    """Metres along the ray for each metre of range."""
    floor: list[Bounce]
    surface: list[Bounce]
    fewest_dives: int = 0
    direct_only: np.ndarray | None = None
    """Tubes that count only until their first dive, as they would then meet a slope."""


def middle(edges: np.ndarray) -> np.ndarray:
    """The mean of each tube's two edges."""
    return (edges[..., :-1, :, :] + edges[..., 1:, :, :]) / 2


def level_tubes(fan: RayFan, sources: np.ndarray, receivers: np.ndarray) -> Tubes:
    """Over a level floor at the fan's last level. `sources` and `receivers` number levels."""
    levels, count = np.concatenate([sources, receivers]), len(sources)
    above_m, below_m = fan.to_turns(fan.run_m, levels)
    cycle_m = np.maximum(2 * (above_m + below_m), _SHORTEST_CYCLE_M)
    ends = above_m / cycle_m, fan.slowness(levels) * fan.enters[levels]
    ducts = fan.duct[levels]
    cycles_per_m = _finite(1 / cycle_m[:count])
    length_m = 2 * np.add(*fan.to_turns(fan.length_m, sources))
    return Tubes(
        TubeEnd(*(part[:count] for part in (*ends, ducts))),
        TubeEnd(*(part[count:] for part in (*ends, ducts))),
        cycles_per_m,
        width=fan.tube_m_s / _cube_at_middle(fan.turning_m_s) / middle(cycles_per_m),
        secant=np.maximum(middle(length_m / cycle_m[:count]), 1),
        floor=[Bounce(fan.reaches(sources, -1), middle(fan.sine[-1:]), fan.speed_m_s[-1])],
        surface=[Bounce(fan.reaches(sources, 0), middle(fan.sine[:1]), fan.speed_m_s[0])],
    )


def sloping_tubes(
    fan: RayFan, sources: np.ndarray, receivers: np.ndarray, floors: np.ndarray, shallowest: int
) -> list[Tubes]:
    """Those that the floor leaves alone, and those that it turns.

    `floors` numbers the floor's level at the source, in the middle of each of some equal parts of
    the path, and at the receiver.
    """
    is_deep = sources[:, None, None, None] >= shallowest
    untouched = level_tubes(fan, sources, receivers)._replace(
        floor=[], direct_only=is_deep | fan.reaches(sources, shallowest)
    )
    return [untouched, _turned_tubes(fan, sources, receivers, floors, shallowest)]


def _turned_tubes(
    fan: RayFan, sources: np.ndarray, receivers: np.ndarray, floors: np.ndarray, shallowest: int
) -> Tubes:
    """A gentle slope steepens or flattens a ray so that its action over a cycle stays the same.

    Each ray at the shallowest point is thus followed to the ray of like action at other depths.
    """
    levels = np.arange(len(fan.enters))
    is_deep = levels[:, None, None, None] >= shallowest
    dives = is_deep | fan.reaches(levels, shallowest)

    def from_top(of_layers: np.ndarray) -> np.ndarray:
        sums = np.zeros(fan.sine.shape, "f4")
        np.multiply(of_layers, dives[1:], out=sums[1:])
        # NumPy's cumsum is several times slower along a first axis.
        for level in range(2, len(sums)):
            sums[level] += sums[level - 1]
        return sums

    def on_joining(values: np.ndarray, joined: np.ndarray) -> np.ndarray:
        return np.where(joined, values[:, :1], np.inf).min(2, keepdims=True)

    # Sound that a duct traps stays there, so its action is no part of what is kept.
    action_s = fan.action_s()
    action_s = from_top(action_s - on_joining(action_s, dives[1:]))
    run_m, length_m = from_top(fan.run_m), from_top(fan.length_m)
    kept_s = action_s[shallowest]
    at_source, *on_the_way, at_receiver = (_SameAction(action_s[k], kept_s) for k in floors)

    def end(nodes: np.ndarray, floor: int, here: _SameAction) -> TubeEnd:
        slowness = fan.slowness(nodes)
        slowness = np.maximum(slowness * dives[nodes], on_joining(slowness, dives[nodes]))
        phase = run_m[nodes] / np.maximum(2 * run_m[floor], _SHORTEST_CYCLE_M)
        return TubeEnd(here.of(phase), here.of(slowness), np.zeros((len(nodes), 1, 1, 1), int))

    rates, lengths, floor, surface = [], [], [], []
    for level, here in zip(floors[1:-1], on_the_way, strict=True):
        cycle_m = np.maximum(2 * run_m[level], _SHORTEST_CYCLE_M)
        tables = _finite(1 / cycle_m), 2 * length_m[level] / cycle_m, fan.sine[level]
        rate, secant, floor_sine, top_sine = here.of(np.stack([*tables, fan.sine[0] * dives[0]]))
        rates.append(rate)
        lengths.append(middle(secant))
        floor.append(Bounce(middle(rate)[None], middle(floor_sine)[None], fan.speed_m_s[level]))
        surface.append(Bounce(middle(rate)[None], middle(top_sine)[None], fan.speed_m_s[0]))
    total = middle(np.sum(rates, 0))

    def shared_out(bounces: list[Bounce]) -> list[Bounce]:
        return [each._replace(share=each.share / total * (each.sine > 0)) for each in bounces]

    turning_m_s = sum(middle(here.of(fan.turning_m_s)) for here in (at_source, at_receiver)) / 2
    return Tubes(
        end(sources, floors[0], at_source),
        end(receivers, floors[-1], at_receiver),
        np.mean(rates, 0)[None],
        width=(np.maximum(np.diff(kept_s, axis=0), 0) / turning_m_s)[None],
        secant=np.maximum(np.mean(lengths, 0), 1)[None],
        floor=shared_out(floor),
        surface=shared_out(surface),
        fewest_dives=1,
    )


class _SameAction:
    """Reads any table of the fan at the rays whose action is `wanted_s`."""

    def __init__(self, action_s: np.ndarray, wanted_s: np.ndarray) -> None:
        edges, bundles, members = action_s.shape
        # Lifting each member above the last lets one search serve them all.
        lift_s = 2.0 * float(action_s.max()) * np.arange(members)
        rising_s = np.maximum.accumulate((action_s + lift_s).T.ravel())
        rank = np.interp((wanted_s + lift_s).T, rising_s, np.arange(rising_s.size)).T
        last = edges * bundles * np.arange(1, members + 1) - 1
        lower = np.minimum(rank.astype(int), last - 1)
        stored = np.arange(action_s.size).reshape(action_s.shape).T.ravel()
        self._lower, self._upper = stored[lower], stored[lower + 1]
        self._share = np.minimum(rank - lower, 1).astype("f4")

    def of(self, table: np.ndarray) -> np.ndarray:
        flat = table.reshape(*table.shape[:-3], -1)
        lower = flat.take(self._lower, -1)
        return lower + self._share * (flat.take(self._upper, -1) - lower)


def _cube_at_middle(turning_m_s: np.ndarray) -> np.ndarray:
    """So that a tube's span of turning speed, over this, is half that of the slowness squared."""
    return (turning_m_s[:-1] * turning_m_s[1:]) ** 2 / middle(turning_m_s)


def _finite(cycles_per_m: np.ndarray) -> np.ndarray:
    """A ray along a duct's very axis cycles without end. This gives its tube the right mean."""
    first, second = cycles_per_m[..., 0, :, :], cycles_per_m[..., 1, :, :]
    np.minimum(first, 3 * second + TINY, out=first)
    return cycles_per_m
