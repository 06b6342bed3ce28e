"""The places in a section at which the core finder's answer peaks."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from clinecast.eddies.catalogue.core_finder import find_cores
from clinecast.eddies.catalogue.layer_changes import LayerChanges
from clinecast.eddies.catalogue.section_image import row_depths_m, section_image
from clinecast.nets.arrays import Weights

ANTICYCLONE, CYCLONE = 1, -1
_LEAST_LOG_ODDS = -3.0
_APART_COLUMNS, _APART_ROWS = 1, 2
"""A peak is the highest answer within this reach."""
_OUTSIDE_LOG_ODDS = -5.0
"""No crossing runs on through water that is so unlike a core."""


class MarkedCore(NamedTuple):
    """Where an eddy's core may be."""

    cast: int
    depth_m: float
    sign: int
    """`ANTICYCLONE` or `CYCLONE`."""
    log_odds: float
    within_days: tuple[float, float]
    """The crossing ends by these times."""


def mark_cores(layers: LayerChanges, finder: Weights) -> list[MarkedCore]:
    """Every peak, the likeliest first."""
    section, image = layers.section, section_image(layers)
    log_odds, row_m = find_cores(finder, image.channels), row_depths_m(section)
    log_odds[:, row_m < section.shallowest_core_m] = -np.inf
    days = section.days[image.casts]
    cores = []
    for sign, answer in zip((ANTICYCLONE, CYCLONE), np.moveaxis(log_odds, -1, 0), strict=True):
        for column, row in _peaks(answer):
            along = answer[:, max(row - 1, 0) : row + 2].max(1)
            outside = np.concatenate([[-np.inf], days[along < _OUTSIDE_LOG_ODDS], [np.inf]])
            next_outside = np.searchsorted(outside, days[column])
            cores.append(
                MarkedCore(
                    cast=int(image.casts[column]),
                    depth_m=float(row_m[row]),
                    sign=sign,
                    log_odds=float(answer[column, row]),
                    within_days=(outside[next_outside - 1], outside[next_outside]),
                )
            )
    return sorted(cores, key=lambda core: -core.log_odds)


def _peaks(answer: np.ndarray) -> list[list[int]]:
    padded = np.pad(answer, ((_APART_COLUMNS,) * 2, (_APART_ROWS,) * 2), "edge")
    around = sliding_window_view(padded, (2 * _APART_COLUMNS + 1, 2 * _APART_ROWS + 1))
    likely = answer > _LEAST_LOG_ODDS
    return np.argwhere(likely)[answer[likely] >= around[likely].max((1, 2))].tolist()
