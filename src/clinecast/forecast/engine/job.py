"""All that is done for one block of places: its forecast, layers and share of the scores."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import xarray as xr

from clinecast.core.time_axis import MonthAxis, TimeAxis
from clinecast.forecast.days.day_range import day_range
from clinecast.forecast.days.latest import with_latest_days
from clinecast.forecast.distribution import Distribution
from clinecast.forecast.distribution.members import Members
from clinecast.forecast.distribution.possible import PossibleWater
from clinecast.forecast.engine.fields import (
    DIFFERENCE_UNITS,
    Fields,
    day_range_fields,
    distribution_fields,
    last_observed_fields,
    layer_fields,
    member_fields,
    predictor_fields,
)
from clinecast.forecast.engine.places import Block
from clinecast.forecast.layers.member_layers import MemberLayers
from clinecast.forecast.models.baselines import Baseline, Climatology
from clinecast.forecast.models.borrowing import borrow
from clinecast.forecast.models.forecaster import Arrays, Forecaster
from clinecast.forecast.panel import Panel
from clinecast.forecast.screening import screened
from clinecast.forecast.seasons import seasonal_mean
from clinecast.forecast.standing import Standing
from clinecast.forecast.verify.layer_scores import layer_score_sums, layer_scores_from_sums
from clinecast.forecast.verify.predictor_scores import WITHOUT, predictor_scores
from clinecast.forecast.verify.scores import score_sums, scores_from_sums
from clinecast.water.criteria import Criteria
from clinecast.water.layer_attrs import Attributes

if TYPE_CHECKING:
    from clinecast.forecast.climate.influence import Influence

BLOCK_VALUES = 16_000_000
"""Bounds the memory of a block, in float32 values of its history and its results."""
_COPIES_OF_A_FORECAST = 8


class Outcome(NamedTuple):
    """A block's variables, and its sums for the scores."""

    fields: Fields
    sums: Arrays


class Answer(NamedTuple):
    """One forecaster's, for a block."""

    forecast: Distribution
    borrowed_normal: np.ndarray
    without_predictors: Distribution | None


@dataclass(frozen=True)
class Job:
    """Small enough to send to every worker, whatever the size of the grid."""

    forecasters: list[tuple[Forecaster, Arrays]]
    """Each with its summary of the region: the model, then any baselines to score beside it."""
    starts: np.ndarray
    leads: int
    attrs: Attributes
    """Of each variable of the Record."""
    temperature_kind: str
    seed: int
    sample: Panel
    """Screened. Weak series borrow from its places."""
    longest_years: np.ndarray
    """Of the sample's series, on (start, variable)."""
    suspects: np.ndarray | None
    """The only places that have wild values, if that is known."""
    day_count: int = 0
    """How many days each Panel holds."""
    criteria: Criteria | None = None
    """By which layers are found; None leaves them out."""
    members: int = 0
    gives_fields: bool = True
    influence: "Influence | None" = None
    """Of the predictors, on the model alone."""

    @property
    def axis(self) -> TimeAxis:
        return self.sample.axis

    @property
    def names(self) -> list[str]:
        return [forecaster.name for forecaster, _summary in self.forecasters]

    @property
    def scored(self) -> bool:
        return len(self.forecasters) > 1

    @property
    def places_per_block(self) -> int:
        return self.places_with(self.members)

    def places_with(self, members: int) -> int:
        """How many places a block may hold, if so many members are drawn."""
        steps, _places, depths, variables = self.sample.values.shape
        forecasts = (_COPIES_OF_A_FORECAST + 2 * members) * self.targets.size
        return max(1, BLOCK_VALUES // ((steps + self.day_count + forecasts) * depths * variables))

    @property
    def targets(self) -> np.ndarray:
        """On (start, lead): the step that each forecast is for."""
        return self.axis.targets(self.starts, self.leads)

    def run(self, block: Block, panel: Panel) -> Outcome:
        """Forecast `block` from its unscreened `panel`."""
        water, standing = self._prepared(block, panel)
        panel = water.block
        answers = [self._forecast(*each, water, standing) for each in self.forecasters]
        forecast, borrowed_normal, without_predictors = answers[0]
        normal = seasonal_mean(panel, self.starts[0], self.targets)

        members = Members(water, self.seed)
        layers = self._layers(block, members, forecast, standing) if self.criteria else None

        fields, sums = {}, {}
        if self.gives_fields:
            own_normal = np.where(np.isnan(borrowed_normal), normal, borrowed_normal)
            fields = distribution_fields(panel, forecast, own_normal, self.attrs)
            fields |= last_observed_fields(panel, standing, self.starts)
            if without_predictors:
                fields |= predictor_fields(panel, forecast.mean - without_predictors.mean)
            if panel.days:
                of_days = water.bounded(day_range(forecast, panel, self.starts))
                fields |= day_range_fields(panel, of_days, self.attrs)
            if self.members:
                fields |= member_fields(panel, members.draw(forecast, self.members), self.attrs)
            if layers:
                fields |= layer_fields(layers)
        if self.scored:
            forecasts = [answer.forecast for answer in answers]
            observed, years = panel.values[self.targets], self.axis.year(self.targets)
            sums = score_sums(forecasts, observed, normal, block.area, years)
            if without_predictors:
                alone = score_sums([without_predictors], observed, normal, block.area, years)
                sums[WITHOUT] = alone["by_year"]
            if layers:
                sums |= layer_score_sums(layers, forecasts, observed, block.area, years)
        return Outcome(fields, sums)

    def distributions(self, block: Block, panel: Panel) -> tuple[Panel, list[Distribution]]:
        """`panel` screened, and each forecaster's answer for it."""
        water, standing = self._prepared(block, panel)
        answers = [self._forecast(*each, water, standing) for each in self.forecasters]
        return water.block, [answer.forecast for answer in answers]

    def layered(self, block: Block, panel: Panel) -> MemberLayers:
        """The model's forecast of `block` alone, with members and layers yet to be drawn."""
        water, standing = self._prepared(block, panel)
        forecast = self._forecast(*self.forecasters[0], water, standing).forecast
        return self._layers(block, Members(water, self.seed), forecast, standing)

    def scores(self, sums: Arrays) -> xr.Dataset:
        """The scores that the sums of all blocks add up to."""
        scores = scores_from_sums(sums, {name: DIFFERENCE_UNITS[name] for name in self.attrs})
        of_layers = layer_scores_from_sums(sums, self.names.index(Climatology.name))
        return scores.assign(of_layers.variables).assign(predictor_scores(sums, list(self.attrs)))

    def _prepared(self, block: Block, panel: Panel) -> tuple[PossibleWater, Standing]:
        panel = self._screened(block, panel)
        water = PossibleWater(panel, self.starts, self.leads, self.temperature_kind)
        return water, Standing.of(panel, self.starts)

    def _layers(
        self, block: Block, members: Members, forecast: Distribution, standing: Standing
    ) -> MemberLayers:
        skipped = standing.redundant(self.longest_years, block.depth_m)
        criteria = self.criteria or Criteria()
        return MemberLayers(members, forecast, criteria, block.sea_floor_depth_m, skipped)

    def _screened(self, block: Block, panel: Panel) -> Panel:
        if block.around and panel.halo:
            cells = self._screened(block.around, panel.halo.cells)
            panel = replace(panel, halo=replace(panel.halo, cells=cells))
        suspects = None if self.suspects is None else np.isin(block.places, self.suspects)
        return screened(panel, self.starts[0], suspects)

    def _forecast(
        self, forecaster: Forecaster, summary: Arrays, water: PossibleWater, standing: Standing
    ) -> Answer:
        """A forecaster's answer for a block, as possible water that has an honest interval."""

        def predict(panel: Panel) -> Distribution:
            return forecaster.predict(panel, summary, self.starts, self.leads)

        forecast, normal = predict(water.block), np.array(np.nan, np.float32)
        # Baselines keep to their definitions, as scores are measured against them.
        if isinstance(forecaster, Baseline):
            return Answer(_bounded(forecast, water), normal, None)
        weak = standing.weak(self.longest_years)
        if weak.any():
            lenders = self.sample, self.longest_years, predict
            forecast, normal = borrow(forecast, water.block, self.starts, weak, *lenders)
        alone = self._finished(forecast, water)
        if not self.influence:
            return Answer(alone, normal, None)
        informed = self.influence.on(forecast, water.block, self.starts, weak)
        return Answer(self._finished(informed, water), normal, alone)

    def _finished(self, forecast: Distribution, water: PossibleWater) -> Distribution:
        # The models of weeks read the days themselves.
        if water.block.days and isinstance(self.axis, MonthAxis):
            forecast = with_latest_days(forecast, water.block, self.starts)
        return _bounded(water.stable(forecast), water)


def _bounded(forecast: Distribution, water: PossibleWater) -> Distribution:
    mean = np.where(np.isnan(forecast.upper), np.nan, forecast.mean)
    return water.bounded(forecast._replace(mean=mean))


def add_sums(*parts: Arrays) -> Arrays:
    """The sums of several blocks, added in the order given so that the total repeats exactly."""
    return {name: np.sum([part[name] for part in parts], axis=0) for name in parts[0]}
