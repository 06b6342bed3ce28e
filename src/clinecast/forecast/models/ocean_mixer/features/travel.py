"""What the four cells around a series say of the anomaly that is on its way to it.

A current carries the slope of the anomalies past a cell, and mixing evens out their curvature.
Nothing is assumed of either: each series' own past tells what followed them. So it does not
matter which way a grid is stored. Away from a grid, every feature here is zero.
"""

from clinecast.forecast.models.ocean_mixer.history import History, by_year, filled_and_seen
from clinecast.forecast.models.ocean_mixer.sums import sum_of_products, sum_of_squares
from clinecast.nets.arrays import Array, namespace

_VARIANCE_FLOOR = 1e-3
"""In squared spreads. A field smoother than this has no shape to speak of."""
_LARGEST_SHAPE = 5.0
"""In its own standard deviations. Bounds what one bad cell can do to those around it."""
_CURVATURE = 2
"""Its place among the shapes, after the two slopes."""


def shapes(around: Array | None, history: History) -> Array | None:
    """The slope along each axis and the curvature, on (time, shape, start, series).

    `around` holds values on (side, time, start, series): back and forth along one axis, then the
    other. Each shape has unit variance, and holds nothing that the series' own anomaly explains.
    """
    if around is None:
        return None
    xp = namespace(around)
    own_values = by_year(history.anomaly, history.per_year) * history.spread + history.climatology
    own_values = xp.where(by_year(history.seen, history.per_year) > 0, own_values, xp.nan)
    back, forth, below, above = (_excess(side, own_values, history) for side in xp.unstack(around))
    found = xp.stack([forth - back, above - below, back + forth + below + above], axis=1)
    own = history.anomaly[:, None]
    found -= own * (sum_of_products(found, own) / (history.variance * history.count))
    found *= (sum_of_squares(found) / history.count + _VARIANCE_FLOOR) ** -0.5
    return xp.clip(found, -_LARGEST_SHAPE, _LARGEST_SHAPE)


def responses(shapes: Array | None, history: History, leads: int) -> Array | None:
    """The mean product of each shape and the anomaly a lead later, on (lead, shape, ...)."""
    if shapes is None:
        return None
    later = history.anomaly[:, None]
    sums = [sum_of_products(shapes[:-lead], later[lead:]) for lead in range(1, leads + 1)]
    return namespace(shapes).stack(sums) / history.count


def advection(responses: Array | None, shapes: Array | None) -> Array | float:
    """The regression on both slopes."""
    if responses is None or shapes is None:
        return 0.0
    return namespace(shapes).sum(responses[:, :_CURVATURE] * shapes[-1, :_CURVATURE], axis=1)


def diffusion(responses: Array | None, shapes: Array | None) -> Array | float:
    """The regression on the curvature."""
    if responses is None or shapes is None:
        return 0.0
    return responses[:, _CURVATURE] * shapes[-1, _CURVATURE]


def curvature(shapes: Array | None) -> Array | float:
    """At the start: how far the cells around exceed the series. A lone bump is often noise."""
    return 0.0 if shapes is None else shapes[-1, _CURVATURE]


def response_size(responses: Array | None) -> Array | float:
    """The root of the share of the variance that the three regressions explain."""
    if responses is None:
        return 0.0
    xp = namespace(responses)
    return xp.sqrt(xp.sum(responses * responses, axis=1))


def _excess(neighbour: Array, own_values: Array, history: History) -> Array:
    """Its anomaly less the series' own, in the series' spreads; zero unless both were seen."""
    xp = namespace(neighbour)
    excess, seen = filled_and_seen(by_year(neighbour, history.per_year) - own_values)
    excess -= xp.sum(excess, axis=0) / xp.clip(xp.sum(seen, axis=0), min=1)
    excess *= seen
    excess /= history.spread
    return xp.reshape(excess, neighbour.shape)
