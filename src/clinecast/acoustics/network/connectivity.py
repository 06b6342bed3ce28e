"""Whether all nodes can reach each other. Margins are on (..., time, draw, node, node)."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from clinecast.acoustics.network.channel import RELIABLE

ASHORE_DB = 300.0
"""The margin of gateways to each other, as radio or a cable joins them."""
_SOFTNESS_DB = 0.5
"""A search takes a link's failure as gradual, so that it can tell near misses from far ones."""
_CHANCE_PER_DB = 1e-6
"""So little that a margin only orders links of equal chance."""


def joined_ashore(margin_db: np.ndarray, gateways: Sequence[int]) -> np.ndarray:
    """`margin_db`, changed in place so that reaching one gateway is reaching all."""
    rows, columns = np.ix_(gateways, gateways)
    margin_db[..., rows, columns] = ASHORE_DB
    return margin_db


def spanning_tree(margin_db: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The strongest links that join all nodes, by Prim's method: margins, and ends on a last axis.

    The network is connected just when all of these hold.
    """
    *cases, count, _ = margin_db.shape
    flat = margin_db.reshape(-1, count, count)
    rows = np.arange(len(flat))
    best_db, via = flat[:, 0].copy(), np.zeros((len(flat), count), np.int8)
    outside = np.ones(best_db.shape, bool)
    outside[:, 0] = False
    margins, ends = [], []
    for _ in range(count - 1):
        node = np.where(outside, best_db, -np.inf).argmax(1)
        margins.append(best_db[rows, node])
        ends.append(np.c_[via[rows, node], node])
        outside[rows, node] = False
        offered_db = flat[rows, node]
        via = np.where(offered_db > best_db, node[:, None].astype(np.int8), via)
        np.maximum(best_db, offered_db, out=best_db)
    return np.stack(margins, 1).reshape(*cases, -1), np.stack(ends, 1).reshape(*cases, -1, 2)


def needed_links(margin_db: np.ndarray) -> dict[tuple[int, int], tuple[float, float]]:
    """Of one time: the surest links that join all nodes, the least sure first.

    Each has its chance, and the margin (dB) that it keeps nine times in ten, which breaks ties.
    """
    chance = (margin_db >= 0).mean(0)
    spare_db = np.quantile(margin_db, 1 - RELIABLE, axis=0).astype(float)
    reliability, ends = spanning_tree(chance + _CHANCE_PER_DB * spare_db)
    pairs = [(min(pair), max(pair)) for pair in ends[reliability.argsort(kind="stable")].tolist()]
    return {pair: (chance[pair], spare_db[pair]) for pair in pairs if spare_db[pair] < ASHORE_DB}


def cut_off(margin_db: np.ndarray, gateways: Sequence[int]) -> list[int]:
    """Of one time: the nodes with no likely way to the gateways, or else to the largest group."""
    groups = connected_components((margin_db >= 0).mean(0) >= 0.5)[1]
    main = groups[gateways[0]] if gateways else np.bincount(groups).argmax()
    return np.flatnonzero(groups != main).tolist()


def is_connected(margin_db: np.ndarray) -> np.ndarray:
    """At each time, in each draw."""
    return spanning_tree(margin_db)[0].min(-1) >= 0


def log_odds(margin_db: np.ndarray) -> np.ndarray:
    """Of being connected at each time. Unlike a chance, it still rises near 0 and near 1."""
    margins = spanning_tree(margin_db)[0].astype(float) / _SOFTNESS_DB
    log_holds = -np.logaddexp(0, -margins).sum(-1)
    fails = np.maximum(-np.expm1(log_holds), np.finfo(float).tiny)
    return np.logaddexp.reduce(log_holds, -1) - np.log(fails.sum(-1))
