"""A fan of rays in layered water, and how far each runs while it crosses each layer.

By Snell's law a ray keeps its turning speed: the sound speed at which it would lie level. Between
two levels it is an arc of a circle, so nothing needs tracing step by step.
"""

import numpy as np

_EDGES = np.array([0.001, 0.2, 0.45, 0.72, 1.0])
"""Where a bundle's rays lie in its span of angle. Two neighbours bound a tube."""
_STEEP_DEG = np.array([0, 3, 8, 14, 20, 27, 36, 55, 80])
"""In the fastest water: the bundles that nothing turns. They are narrow to the critical angle."""
_TIE_BREAK_PER_S = 2e-5
"""A gradient far below that of pressure, so that no layer is quite uniform."""
TINY = np.float32(1e-12)


class RayFan:
    """Arrays are on (level or layer, edge, bundle, member).

    A bundle starts at each level's own speed. All its rays therefore reach the same levels, and
    even a weak duct has rays of its own.
    """

    def __init__(self, depth_m: np.ndarray, speed_m_s: np.ndarray) -> None:
        """`speed_m_s` is on (level, member)."""
        speed_m_s = speed_m_s + _TIE_BREAK_PER_S * depth_m[:, None]
        start_m_s, beyond_m_s = _turning_speeds(speed_m_s)
        self.speed_m_s = speed_m_s.astype("f4")
        self.turning_m_s = (start_m_s + beyond_m_s).astype("f4")
        self.tube_m_s = np.diff(beyond_m_s, axis=0).astype("f4")
        """The difference in turning speed across each tube."""
        self.enters = (start_m_s >= speed_m_s[:, None])[:, None]
        """Whether a bundle's rays can be at a level."""
        self.duct = np.cumsum(~self.enters, 0)
        """The levels that one ray can pass between have the same number."""

        # Subtracted first, as single precision cannot tell 1500 from 1500.0001.
        spare_m_s = (start_m_s - speed_m_s[:, None]).astype("f4")[:, None] + beyond_m_s.astype("f4")
        np.maximum(spare_m_s, 0, out=spare_m_s)
        versine = spare_m_s / self.turning_m_s
        self.sine = np.sqrt(versine * (2 - versine))
        """Of the angle from the level; 0 where the ray cannot be."""

        change_m_s = abs(np.diff(speed_m_s, axis=0)).astype("f4")[:, None, None] + TINY
        crossed = np.minimum(np.maximum(spare_m_s[:-1], spare_m_s[1:]) / change_m_s, 1)
        self.drop_m = crossed * np.diff(depth_m).astype("f4")[:, None, None, None]
        """How much of a layer's thickness the ray crosses."""
        cosines = 2 - versine[:-1] - versine[1:]
        self.run_m = self.drop_m * cosines / (self.sine[:-1] + self.sine[1:] + TINY)
        self.length_m = np.sqrt(self.run_m**2 + self.drop_m**2)

    def slowness(self, levels: np.ndarray | slice) -> np.ndarray:
        """The vertical slowness (s/m) at these levels."""
        return self.sine[levels] / self.speed_m_s[levels, None, None]

    def action_s(self) -> np.ndarray:
        """For each layer, the integral of the vertical slowness, down and up again."""
        slowness = self.slowness(slice(None))
        upper, lower = slowness[:-1], slowness[1:]
        both = upper + lower + TINY
        return (4 / 3) * self.drop_m * (both - upper * lower / both)

    def to_turns(self, of_layers: np.ndarray, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Sums over the layers from each of `levels` up to where the ray turns, and down."""
        above = _running_sums(of_layers, self.enters)
        below = _running_sums(of_layers[::-1], self.enters[::-1])[::-1]
        return above[levels], below[levels]

    def reaches(self, levels: np.ndarray, other: int) -> np.ndarray:
        """Whether the rays at each of `levels` go on to the level `other`."""
        same_duct = self.duct[levels] == self.duct[other]
        return self.enters[levels] & self.enters[other] & same_duct


def _turning_speeds(speed_m_s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each bundle starts, on (bundle, member), and how far beyond that each edge lies."""
    ordered = np.sort(speed_m_s, 0)
    # A ray's angle grows as the root of its turning speed's excess.
    turned = np.diff(ordered, axis=0) * _EDGES[:, None, None] ** 2
    steep_deg = _STEEP_DEG[:-1] + _EDGES[:, None] * np.diff(_STEEP_DEG)
    steep = ordered[-1] * (1 / np.cos(np.radians(steep_deg)) - 1)[..., None]
    start = np.concatenate([ordered[:-1], np.broadcast_to(ordered[-1], steep.shape[1:])])
    return start, np.concatenate([turned, steep], 1)


def _running_sums(of_layers: np.ndarray, enters: np.ndarray) -> np.ndarray:
    """At each level, the sum since the last level that the ray cannot enter."""
    sums = np.zeros((len(enters), *of_layers.shape[1:]), "f4")
    for layer, values in enumerate(of_layers):
        sums[layer + 1] = values + sums[layer] * enters[layer]
    return sums
