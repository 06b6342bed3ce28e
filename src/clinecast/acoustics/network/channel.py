"""How much of a modem's signal is left over at another node."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clinecast.acoustics.network.modem import Ambient, Modem
from clinecast.acoustics.network.sea_paths import PlacedNode, SeaPaths, range_km
from clinecast.acoustics.propagation.waveguide import NO_PATH_DB, Waveguide
from clinecast.acoustics.sediment import Seabeds, Sediment

RELIABLE = 0.9
"""A link that holds nine times in ten."""
_FEWEST_DRAWS = 100
_DRAWS_OF_A_SEARCH = 25
"""Of water and sediment together. More would seldom change which depth is best."""
_HOPELESS_DB, _THINNEST_DUCT_M = 10.0, 5.0
"""A search skips a link that would fail by so much even if such a duct carried all its sound."""
_STRETCH, _NEAREST_M, _FARTHEST_M = 1.4, 10.0, 200_000.0
"""The search for a link's reach: its step, and its limits."""
_HALVINGS = 2


class LinkBudget(NamedTuple):
    """One link at given depths. Each array starts with the times."""

    loss_db: np.ndarray
    """The median over the members, on the named sediment."""
    loss_db_upper: np.ndarray
    margin_db: np.ndarray
    """On (time, draw): the SNR beyond what is needed. A draw is the same sea on every link."""
    reach_km: np.ndarray

    @property
    def chance(self) -> np.ndarray:
        """That it holds."""
        return (self.margin_db >= 0).mean(-1)


class Channel:
    def __init__(
        self, paths: SeaPaths, modem: Modem, ambient: Ambient, sediment: Sediment, doubt_m_s: float
    ) -> None:
        self.paths, self.modem, self.ambient, self.sediment = paths, modem, ambient, sediment
        self.noise_db = np.array([ambient.band_noise_db(modem, time) for time in paths.times])
        self.bearable_db = modem.source_level_db - self.noise_db - modem.needed_snr_db
        """The greatest loss at which a link holds, at each time."""
        self._seabeds = Seabeds.drawn(sediment, doubt_m_s, paths.members, _FEWEST_DRAWS)
        self._search_members = min(paths.members, _DRAWS_OF_A_SEARCH)
        self._search_beds = Seabeds.drawn(
            sediment, doubt_m_s, self._search_members, _DRAWS_OF_A_SEARCH
        )

    def budget(
        self,
        start: PlacedNode,
        end: PlacedNode,
        start_m: float,
        end_m: float,
        *,
        reach: bool = True,
    ) -> LinkBudget:
        """Without `reach`, that is left NaN, which saves most of the time."""
        times, range_m = len(self.noise_db), 1000 * range_km(start, end)
        median_db, reach_m = np.full(times, NO_PATH_DB), np.full(times, np.nan)
        drawn_db = np.full((times, self._seabeds.speed_m_s.size), NO_PATH_DB)
        for time, medium in enumerate(self.paths.media(start, end) or ()):
            guide = Waveguide(medium, np.array([start_m]), np.array([end_m]))
            median_db[time] = np.median(guide.over(Seabeds.known(self.sediment))(range_m))
            loss_db = guide.over(self._seabeds)
            drawn_db[time] = loss_db(range_m).ravel()
            if reach:
                reach_m[time] = _reach_m(loss_db, range_m, drawn_db[time], self.bearable_db[time])
        upper_db = np.maximum(_upper_decile(drawn_db), median_db)
        return LinkBudget(median_db, upper_db, self.bearable_db[:, None] - drawn_db, reach_m / 1000)

    def margins_db(
        self, start: PlacedNode, end: PlacedNode, starts_m: np.ndarray, ends_m: np.ndarray
    ) -> np.ndarray:
        """For a search, on (start's depth, end's depth, time, draw), with fewer draws."""
        range_m = 1000 * range_km(start, end)
        shape = len(starts_m), len(ends_m), len(self.noise_db), self._search_beds.speed_m_s.size
        loss_db = np.full(shape, NO_PATH_DB, "f4")
        for time, medium in enumerate(self.paths.media(start, end) or ()):
            least_db = 10 * math.log10(max(range_m, 1) * min(range_m + 1, _THINNEST_DUCT_M))
            least_db += medium.absorption_db_km.min() * range_m / 1000
            if least_db > self.bearable_db[time] + _HOPELESS_DB:
                loss_db[:, :, time] = least_db + _HOPELESS_DB
                continue
            guide = Waveguide(medium.first(self._search_members), starts_m, ends_m)
            loss_db[:, :, time] = guide.over(self._search_beds)(range_m).reshape(*shape[:2], -1)
        return self.bearable_db[:, None].astype("f4") - loss_db


def _upper_decile(loss_db: np.ndarray) -> np.ndarray:
    """The loss that nine in ten of the draws on the last axis keep within."""
    return np.sort(loss_db)[..., math.ceil(RELIABLE * loss_db.shape[-1] - 1e-9) - 1]


def _reach_m(
    loss_db: Callable[[float], np.ndarray], range_m: float, here_db: np.ndarray, bearable_db: float
) -> float:
    """Stretch a reliable link until it is not, or shorten another until it is."""

    def spare_db(at_m: float) -> float:
        return bearable_db - float(_upper_decile(loss_db(at_m).ravel()))

    # Each end of the bracket is a range and the margin there, under whether the link holds.
    range_m, own_db = max(range_m, 1), bearable_db - float(_upper_decile(here_db))
    ends = {own_db >= 0: (range_m, own_db)}
    step = _STRETCH if own_db >= 0 else 1 / _STRETCH
    while len(ends) < 2:
        range_m *= step
        if range_m > _FARTHEST_M and step > 1:
            return _FARTHEST_M
        if range_m < _NEAREST_M and step < 1:
            return 0.0
        found_db = spare_db(range_m)
        ends[found_db >= 0] = range_m, found_db
    for _ in range(_HALVINGS):
        range_m = (ends[True][0] + ends[False][0]) / 2
        found_db = spare_db(range_m)
        ends[found_db >= 0] = range_m, found_db
    (near_m, near_db), (far_m, far_db) = ends[True], ends[False]
    return near_m + (far_m - near_m) * near_db / (near_db - far_db)
