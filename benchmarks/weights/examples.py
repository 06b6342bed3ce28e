"""Turns batches of records, simulated or real, into the examples that the network learns from."""

from typing import NamedTuple

import numpy as np

from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.models.ocean_mixer.features.setting import Points
from clinecast.forecast.models.ocean_mixer.fitting import Examples
from clinecast.forecast.models.ocean_mixer.history import split_seasons, steps_back
from clinecast.forecast.models.ocean_mixer.inputs import (
    Given,
    network_inputs,
    quantities,
    region_needs,
    standardised_targets,
    summarise_region,
)
from clinecast.forecast.models.ocean_mixer.model import HORIZON_YEARS
from clinecast.forecast.models.ocean_mixer.series import ANCHORS
from clinecast.nets.ocean_mixer import Inputs

RECORDS_A_BATCH = 16
STARTS_A_RECORD = 6
SERIES_A_START = 8
LEADS_AN_EXAMPLE = 4
_MONTHLY = MonthAxis(first_month=0, step_months=1)


class Batch(NamedTuple):
    """Records that share a layout, a step and a length. Values are on (record, time, series)."""

    observed: np.ndarray
    outcomes: np.ndarray
    """The same without the gaps that were made up."""
    points: Points
    first_month: np.ndarray
    """On (record, 1): the month of the year of the first step, from zero."""
    step_months: int
    variables: int
    around: np.ndarray | None = None
    """Of a grid: the four cells around each series, on (side, record, time, series)."""


def examples_of(rng, batch, features):
    """A few series at each of a few starts. The features see each record as one start."""
    per_year, variables = 12 // batch.step_months, batch.variables
    leads, (_, steps, series) = HORIZON_YEARS * per_year, batch.observed.shape
    last = steps - leads - 1
    starts = rng.integers(max(2 * per_year - 1, last // 2), last + 1, STARTS_A_RECORD)
    anchors, needs = rng.permutation(series)[:ANCHORS], region_needs(features)

    def past(values, start, columns):
        held = steps_back(start, per_year)
        known = values[:, : start + 1][:, -held:].take(columns, axis=-1).swapaxes(0, 1)
        blank = [(held - len(known), 0), (0, 0), (0, 0)]
        return np.pad(known.astype("f4"), blank, constant_values=np.nan)

    def given(start, columns):
        history = split_seasons(past(batch.observed, start, columns), per_year)
        points = Points(*(part[:, columns] for part in batch.points))
        phase = _MONTHLY.phase(batch.first_month + start * batch.step_months).astype("f4")
        return Given(history, points, phase, leads, variables)

    for start in starts:
        some_points = rng.permutation(series // variables)[: SERIES_A_START // variables]
        columns = (some_points[:, None] * variables + np.arange(variables)).ravel()
        own = given(start, columns)
        if batch.around is not None:
            own = own._replace(around=np.stack([past(x, start, columns) for x in batch.around]))
        known = quantities(own, summarise_region(given(start, anchors), needs))
        future = batch.outcomes[:, start + 1 : start + 1 + leads, columns].swapaxes(0, 1)
        targets = standardised_targets(future, known["history"])
        kept = np.tile(rng.permutation(leads)[:LEADS_AN_EXAMPLE, None], targets.shape[1])
        is_seen = known["history"].count.ravel() > per_year
        yield at_leads(network_inputs(known, features), targets, kept, is_seen)


def at_leads(inputs, targets, leads, kept):
    """The examples `kept` in half precision, each at its `leads`, on (lead, example)."""
    by_lead = {
        name: np.take_along_axis(getattr(inputs, name), leads[:, None], 0)
        for name in ("lead_code", "lead_statistics", "lead_predictors")
    }
    examples = Examples.joined(
        [(inputs._replace(**by_lead), np.take_along_axis(targets, leads, 0))]
    )
    return [part[kept].half() for part in (*examples.inputs, examples.targets)]


def gathered(draws, seed):
    """One store of examples. Each of `draws` is a count, and a function that yields some."""
    store, filled, rng = None, 0, np.random.default_rng(seed)
    total = sum(count for count, _draw in draws)
    for count, draw in draws:
        end = filled + count
        while filled < end:
            for parts in draw(rng):
                store = store or [part.new_empty(total, *part.shape[1:]) for part in parts]
                taken = min(len(parts[0]), end - filled)
                for whole, part in zip(store, parts, strict=True):
                    whole[filled : filled + taken] = part[:taken]
                filled += taken
    return Examples(Inputs(*store[:-1]), store[-1])
