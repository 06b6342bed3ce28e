"""All that is done for one block of places: its forecast, layers and share of the scores."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from clinecast.core.time_axis import TimeAxis
from clinecast.forecast.block_layers import BlockLayers, forecast_attributes
from clinecast.forecast.distribution import COVERAGE, Distribution
from clinecast.forecast.engine.places import Block
from clinecast.forecast.models.baselines import Baseline, Climatology
from clinecast.forecast.models.borrowing import Borrowed, borrow
from clinecast.forecast.models.forecaster import Arrays, Forecaster
from clinecast.forecast.panel import Panel
from clinecast.forecast.possible import PossibleWater
from clinecast.forecast.screening import screened
from clinecast.forecast.seasons import seasonal_mean
from clinecast.forecast.standing import Standing
from clinecast.forecast.verify.layer_scores import layer_score_sums, layer_scores_from_sums
from clinecast.forecast.verify.scores import score_sums, scores_from_sums
from clinecast.water.criteria import Criteria

BLOCK_VALUES = 16_000_000
"""Bounds the memory of a block, in float32 values of its history and its results."""
DAY_NUMBERS = "days since 1970-01-01"
"""The units of dates in a block's fields, which are all float32."""
_COPIES_OF_A_FORECAST = 8
_DIMS = ("init", "lead", "place", "depth")
_UNITS = {"temperature": "K", "salinity": "1"}
"""Of a difference between two values."""


class Outcome(NamedTuple):
    """A block's variables, which have a `place` dimension, and its sums for the scores."""

    fields: dict[str, xr.Variable]
    sums: Arrays


@dataclass(frozen=True)
class Job:
    """Small enough to send to every worker, whatever the size of the grid."""

    forecasters: list[tuple[Forecaster, Arrays]]
    """Each with its summary of the region: the model, then any baselines to score beside it."""
    axis: TimeAxis
    depth_m: np.ndarray
    attrs: dict[str, dict[str, Any]]
    """Of each variable of the Record."""
    temperature_kind: str
    criteria: Criteria
    starts: np.ndarray
    leads: int
    seed: int
    sample: Panel
    """Screened. Weak series borrow from its places."""
    longest_years: np.ndarray
    """Of the sample's series, on (start, variable)."""
    suspects: np.ndarray | None
    """The only places that have wild values, if that is known."""
    members: int = 0
    gives_fields: bool = True
    scores_layers: bool = True

    @property
    def names(self) -> list[str]:
        return [forecaster.name for forecaster, _summary in self.forecasters]

    @property
    def scored(self) -> bool:
        return len(self.forecasters) > 1

    @property
    def places_per_block(self) -> int:
        copies = _COPIES_OF_A_FORECAST + 2 * self.members
        steps = len(self.sample.values) + copies * len(self.starts) * self.leads
        return max(1, BLOCK_VALUES // (steps * len(self.depth_m) * len(self.attrs)))

    @property
    def years(self) -> np.ndarray:
        """On (start, lead): the year that each forecast is for."""
        return self.axis.year(self.axis.targets(self.starts, self.leads))

    def run(self, block: Block, values: np.ndarray) -> Outcome:
        """Forecast `block` from its `values`, on (time, place, depth, variable)."""
        panel = block.panel(values)
        suspects = None if self.suspects is None else np.isin(block.places, self.suspects)
        panel = screened(panel, self.starts[0], suspects)
        standing = Standing.of(panel, self.starts)
        water = PossibleWater(panel, self.starts, self.leads, self.temperature_kind)
        forecasts = [self._forecast(*each, water, standing) for each in self.forecasters]
        predictions = [forecast.prediction for forecast in forecasts]
        targets = self.axis.targets(self.starts, self.leads)
        normal = seasonal_mean(panel, self.starts[0])[panel.axis.season(targets)]
        layers = BlockLayers(
            panel,
            self.starts,
            predictions[0],
            sea_floor_m=block.sea_floor_depth_m,
            kind=self.temperature_kind,
            criteria=self.criteria,
            seed=self.seed,
            skipped=standing.redundant(self.longest_years, self.depth_m),
        )
        fields = {}
        if self.gives_fields:
            borrowed = forecasts[0].normal
            fields = self._fields(layers, np.where(np.isnan(borrowed), normal, borrowed), standing)
        if not self.scored:
            return Outcome(fields, {})
        observed = panel.values[targets]
        sums = score_sums(predictions, observed, normal, block.area, self.years)
        if self.scores_layers:
            sums |= layer_score_sums(layers, predictions, observed, block.area, self.years)
        return Outcome(fields, sums)

    def scores(self, sums: Arrays) -> xr.Dataset:
        """The scores that the sums of all blocks add up to."""
        scores = scores_from_sums(sums, {name: _UNITS[name] for name in self.attrs})
        of_layers = layer_scores_from_sums(sums, self.names.index(Climatology.name))
        return scores.assign(of_layers.variables)

    def _forecast(
        self, forecaster: Forecaster, summary: Arrays, water: PossibleWater, standing: Standing
    ) -> Borrowed:
        """A forecaster's answer for a block, as possible water that has an honest interval."""

        def predict(panel: Panel) -> Distribution:
            return forecaster.predict(panel, summary, self.starts, self.leads)

        prediction, normal = predict(water.block), np.array(np.nan, np.float32)
        # Baselines keep to their definitions, as scores are measured against them.
        if not isinstance(forecaster, Baseline):
            weak = standing.weak(self.longest_years)
            if weak.any():
                lenders = self.sample, self.longest_years, predict
                prediction, normal = borrow(prediction, water.block, self.starts, weak, *lenders)
            prediction = water.stable(prediction)
        mean = np.where(np.isnan(prediction.upper), np.nan, prediction.mean)
        return Borrowed(water.bounded(prediction._replace(mean=mean)), normal)

    def _fields(
        self, layers: BlockLayers, normal: np.ndarray, standing: Standing
    ) -> dict[str, xr.Variable]:
        fields = {}
        days = (
            self.axis.stamps(np.arange(len(layers.block.values)))
            .astype("datetime64[D]")
            .astype("f4")
        )
        last_observed_day = np.where(standing.years > 0, days[standing.last_step], np.nan)
        members = layers.members(self.members) if self.members else None
        for position, (name, attrs) in enumerate(self.attrs.items()):
            mean, lower, upper = (array[..., position] for array in layers.prediction)
            units = attrs["units"]
            fields[name] = xr.Variable(_DIMS, mean, attrs)
            for end, values in (("lower", lower), ("upper", upper)):
                meaning = f"{end} end of the central {COVERAGE:.0%} interval of {name}"
                fields[f"{name}_{end}"] = _field(_DIMS, values, meaning, units)
            anomaly, meaning = mean - normal[..., position], f"{name} minus its seasonal mean"
            fields[f"{name}_anomaly"] = _field(_DIMS, anomaly, meaning, _UNITS[name])
            meaning = f"last step up to the start at which {name} was observed"
            fields[f"{name}_last_observed"] = _field(
                ("init", "place", "depth"), last_observed_day[..., position], meaning, DAY_NUMBERS
            )
            if members is not None:
                drawn, meaning = members[..., position], f"{name} of profiles drawn at random"
                fields[f"{name}_members"] = _field(("member", *_DIMS), drawn, meaning, units)
        found = layers.variables()
        described = forecast_attributes(self.criteria, has_salinity="salinity" in self.attrs)
        for name, attrs in described.items():
            fields[name] = xr.Variable(_DIMS[: found[name].ndim], found[name], attrs)
        return fields


def _field(dims: tuple[str, ...], values: np.ndarray, long_name: str, units: str) -> xr.Variable:
    return xr.Variable(dims, values, {"long_name": long_name, "units": units})


def add_sums(*parts: Arrays) -> Arrays:
    """The sums of several blocks, added in the order given so that the total repeats exactly."""
    return {name: np.sum([part[name] for part in parts], axis=0) for name in parts[0]}
