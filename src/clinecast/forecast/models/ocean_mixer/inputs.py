"""Computes the features that a model lists, and stacks them as its network's inputs."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from clinecast.core.errors import InputError
from clinecast.forecast.models.ocean_mixer.features.catalogue import (
    BY_LEAD,
    BY_SERIES,
    BY_STEP,
    RECIPES,
    Recipes,
)
from clinecast.forecast.models.ocean_mixer.features.recipe import (
    AnchorQuantities,
    Quantities,
    needed_of_anchors,
)
from clinecast.forecast.models.ocean_mixer.features.setting import Points
from clinecast.forecast.models.ocean_mixer.history import History, at_targets
from clinecast.nets.arrays import Array, namespace
from clinecast.nets.ocean_mixer import WINDOW_SLOTS, Inputs

FeatureNames = Mapping[str, list[str]]
"""For each field of `Inputs`, the features that it holds, in order."""
Region = Mapping[str, Array]
"""Quantities of the anchors, by name. Each has the start as its last axis but one."""

_LARGEST_TARGET = 20.0
"""In spreads. Bounds what a spike can do to the loss, and to the calibration."""


class Given(NamedTuple):
    """The quantities that all features are made of, for some series at some starts."""

    history: History
    points: Points
    phase: Array
    """Each start's time of year in radians, on (start, 1)."""
    leads: int
    variables: int
    """How many there are at a point. They are adjacent series, except among anchors."""
    around: Array | None = None
    """On a grid, the values of four cells around each series, on (side, time, start, series)."""


def by_input(by_step: Recipes, by_series: Recipes, by_lead: Recipes) -> dict[str, Recipes]:
    """The features that each field of `Inputs` can hold."""
    return Inputs(
        window=by_step,
        setting=by_series,
        statistics=by_series,
        predictors=by_series,
        lead_code=by_lead,
        lead_statistics=by_lead,
        lead_predictors=by_lead,
    )._asdict()


CHOICES = by_input(BY_STEP, BY_SERIES, BY_LEAD)


def check_known(features: FeatureNames, choices: Mapping[str, Recipes]) -> None:
    """Refuse a list that names a feature which this release lacks."""
    unknown = [
        f"{name} (in {group})"
        for group, names in features.items()
        for name in names
        if name not in choices.get(group, ())
    ]
    if unknown:
        raise InputError(
            f"expected features that this clinecast knows, found {', '.join(unknown)}. "
            "Upgrade clinecast to use this model."
        )


def region_needs(features: FeatureNames, *others: str) -> list[str]:
    """What `features`, and any other quantities, need to know of the anchors."""
    return sorted(needed_of_anchors(RECIPES, chain(*features.values(), others)))


def summarise_region(anchors: Given, needs: Iterable[str]) -> Region:
    known = AnchorQuantities(RECIPES, anchors._asdict())
    return {name: known[name] for name in needs}


def quantities(given: Given, region: Region) -> Quantities:
    """Any feature of the series `given`, computed when it is looked up by name."""
    return Quantities(RECIPES, {**given._asdict(), **region})


def feature_counts(features: FeatureNames) -> Inputs:
    return Inputs(**{group: len(names) for group, names in features.items()})


def network_inputs(known: Quantities, features: FeatureNames) -> Inputs:
    """One example for each series at each start, start by start."""
    anomaly = known["window"]
    xp, examples = namespace(anomaly), anomaly.shape[1:]

    def stacked(group: str, *first_axis: int) -> Array:
        shape = (*first_axis, len(features[group]))
        stack = xp.empty((*shape, *examples), dtype=anomaly.dtype, device=anomaly.device)
        for row, name in enumerate(features[group]):
            stack[..., row, :, :] = known[name]
        return xp.reshape(stack, (*shape, -1))

    return Inputs(
        window=_in_slots(stacked("window", known["window"].shape[0])),
        setting=stacked("setting"),
        statistics=stacked("statistics"),
        predictors=stacked("predictors"),
        lead_code=stacked("lead_code", known["leads"]),
        lead_statistics=stacked("lead_statistics", known["leads"]),
        lead_predictors=stacked("lead_predictors", known["leads"]),
    )


def standardised_targets(future: Array, history: History) -> Array:
    """Values on (lead, start, series) as anomalies on (lead, example).

    NaN in gaps, and in a season that was seen too seldom to have a spread.
    """
    xp, leads = namespace(future), future.shape[0]
    anomaly = (future - at_targets(history.climatology, leads)) / at_targets(history.spread, leads)
    anomaly = xp.clip(anomaly, -_LARGEST_TARGET, _LARGEST_TARGET)
    has_spread = at_targets(history.season_counts, leads) > 1
    return xp.reshape(xp.where(has_spread, anomaly, xp.nan), (leads, -1))


def _in_slots(window: Array) -> Array:
    """Give each of the network's slots the step in which it ends."""
    xp = namespace(window)
    steps = (np.arange(1, WINDOW_SLOTS + 1) * window.shape[0] - 1) // WINDOW_SLOTS
    return xp.take(window, xp.asarray(steps, device=window.device), axis=0)
