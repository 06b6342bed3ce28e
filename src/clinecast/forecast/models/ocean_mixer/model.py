"""Ocean-Mixer behind the Forecaster interface."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from clinecast.core.extras import require_extra
from clinecast.core.time_axis import MonthAxis, WeekAxis
from clinecast.forecast.distribution import Distribution
from clinecast.forecast.models.forecaster import FIXED_DRAW, Arrays
from clinecast.forecast.models.ocean_mixer.calibration import width_factors
from clinecast.forecast.models.ocean_mixer.inputs import (
    FeatureNames,
    Region,
    check_known,
    feature_counts,
    network_inputs,
)
from clinecast.forecast.models.ocean_mixer.released import migrated
from clinecast.forecast.models.ocean_mixer.second_year import both_years, factors_up_to
from clinecast.forecast.models.ocean_mixer.series import Piece, Series
from clinecast.forecast.models.ocean_mixer.weeks.week_series import WeekSeries
from clinecast.forecast.panel import Panel
from clinecast.nets.arrays import CPU, Array, on_device, to_numpy
from clinecast.nets.model_file import load_model_file
from clinecast.nets.ocean_mixer import Inputs, Sizes, check_weights, ocean_mixer

PRETRAINED = Path(__file__).parents[3] / "weights" / "ocean_mixer.safetensors"
PRETRAINED_FOR_WEEKS = PRETRAINED.with_name("ocean_mixer_weeks.safetensors")

HORIZON_YEARS = 1
"""How far ahead the network is trained and calibrated."""
_FIRST_YEARS = 3
"""A start is of use for tuning or calibration once the climatology behind it holds so many."""
_CALIBRATION_POINTS = 64
"""Enough for a quantile of the errors; each costs a forecast from every start looked back on."""
_WIDTHS = "width_factors"
"""The summary's one entry that is not of the anchors."""

_SERIES = {MonthAxis.unit: Series, WeekAxis.unit: WeekSeries}

_TUNING_EXAMPLES = 100_000
"""Bounds the memory and time of fine-tuning."""
_TUNING_BATCH = 256
_TUNING_RATE = 1e-4
"""A fiftieth of pretraining's, so that a few years cannot undo it."""
_TUNING_PATIENCE_EPOCHS = 2
_VALIDATION_SHARE = 0.25
_LEAST_VALIDATION_YEARS = 2


@dataclass(frozen=True)
class Network:
    """The features that a network reads, its shape and its weights: all of a model file."""

    features: FeatureNames
    sizes: Sizes
    weights: Arrays
    unit: str = MonthAxis.unit
    """Of the steps that it forecasts."""

    @classmethod
    def from_state(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        description, arrays = migrated(description, arrays)
        features, sizes = description["features"], Sizes(**description["sizes"])
        unit = description.get("unit", MonthAxis.unit)
        check_known(features, _SERIES[unit].choices)
        weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        check_weights(weights, sizes, feature_counts(features))
        return cls(features, sizes, weights, unit)


@cache
def _shipped(unit: str) -> Network:
    file = load_model_file(
        PRETRAINED_FOR_WEEKS if unit == WeekAxis.unit else PRETRAINED, "forecast"
    )
    return Network.from_state(file.description, file.arrays)


class OceanMixer:
    """Forecasts with the pretrained network, after up to `epochs` of fine-tuning on the record."""

    name = "ocean-mixer"
    device: str = CPU

    def __init__(self, epochs: int = 0, network: Network | None = None) -> None:
        if epochs:
            require_extra("torch", "Fine-tuning")
        self.network = network or _shipped(MonthAxis.unit)
        self.epochs = epochs

    def fit(self, training: Panel, seed: int) -> None:
        """Fine-tune, if asked, on the earlier training years, and stop by the last ones."""
        self.network = self._network(training)
        per_year, last = training.axis.per_year, len(training.values) - 1
        starts = np.arange(_FIRST_YEARS * per_year - 1, last)
        held = max(round(_VALIDATION_SHARE * len(starts)), _LEAST_VALIDATION_YEARS * per_year)
        # A gap of the horizon keeps every training target out of the validation targets.
        earlier, later = starts[: -held - _trained_leads(training) + 1], starts[-held:]
        if not self.epochs or not len(earlier):
            return
        from clinecast.forecast.models.ocean_mixer.fitting import Examples, fit_network
        from clinecast.nets.ocean_mixer_modules import OceanMixerNet
        from clinecast.nets.training import Schedule, seeded, weights_of, with_weights

        series, network = self._series(training), self.network
        points = max(_TUNING_EXAMPLES // len(starts) // series.variables, 1)
        chosen = series.subset(points, last, seed)

        def examples(some: np.ndarray) -> Examples:
            def of_piece(piece: Piece) -> tuple[Inputs, Array]:
                return network_inputs(piece.known, network.features), chosen.targets(some, piece)

            region = self._region(series, some)
            return Examples.joined(chosen.for_each_piece(some, region, of_piece))

        with seeded(seed):
            net = OceanMixerNet(network.sizes, feature_counts(network.features))
        with_weights(net, network.weights)
        schedule = Schedule(
            self.epochs,
            _TUNING_BATCH,
            _TUNING_RATE,
            patience_epochs=_TUNING_PATIENCE_EPOCHS,
            seed=seed,
            device=self.device,
        )
        fit_network(net, examples(earlier), examples(later), schedule)
        self.network = replace(network, weights=weights_of(net))

    def summarise(self, sample: Panel, starts: np.ndarray) -> Arrays:
        """The anchors at each start, and how wide the last years' intervals should have been."""
        series, per_year = self._series(sample), sample.axis.per_year
        rows, own_row = np.unique(series.summarised_at(starts), return_inverse=True)
        first = max(rows[0] - series.look_back_years * per_year, _FIRST_YEARS * per_year - 1)
        tried = np.arange(min(first, starts.min()), starts.max() + 1)
        region = self._region(series, tried)
        chosen = series.subset(_CALIBRATION_POINTS, starts.min(), FIXED_DRAW)
        excess = self._log_excess(chosen, tried, region)
        excess[tried < first] = np.nan
        by_variable = np.unstack(excess.reshape(*excess.shape[:2], -1, series.variables), axis=-1)
        settings = per_year, series.look_back_years, series.calibrates_seasons
        widths = [width_factors(part, tried, rows, *settings)[own_row] for part in by_variable]
        kept = np.searchsorted(np.unique(series.summarised_at(tried)), rows)
        summary = {name: to_numpy(part).take(kept, -2) for name, part in region.items()}
        return summary | {_WIDTHS: np.stack(widths, axis=-1)}

    def predict(
        self, block: Panel, summary: Arrays, starts: np.ndarray, leads: int
    ) -> Distribution:
        """Forecast `leads` steps from each start."""
        series = self._series(block)
        region = self._on_device({name: summary[name] for name in summary.keys() - {_WIDTHS}})
        wet = np.empty((2, len(starts), leads, series.count), np.float32)

        def keep(piece: Piece, anomaly: Array, log_width: Array) -> None:
            if leads > series.leads:
                anomaly, log_width = both_years(anomaly, log_width, piece.known)
            both = series.in_units(anomaly[:leads], log_width[:leads], piece.known)
            wet[:, piece.starts, :, piece.columns] = to_numpy(both).swapaxes(1, 2)

        self._forecast(series, starts, region, keep)
        _, places, depths, variables = block.values.shape
        whole = np.full((2, len(starts), leads, places * depths, variables), np.nan, np.float32)
        whole[:, :, :, series.wet] = wet.reshape(2, len(starts), leads, -1, variables)
        mean, half_width = whole.reshape(2, len(starts), leads, places, depths, variables)
        factors = factors_up_to(leads, summary[_WIDTHS])
        return Distribution.around(mean, half_width * factors[:, :, None, None])

    def state(self) -> tuple[dict[str, Any], Arrays]:
        network = self.network
        shape = {"sizes": asdict(network.sizes), "features": network.features}
        return shape | {"unit": network.unit}, network.weights

    @classmethod
    def from_state(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        return cls(network=Network.from_state(description, arrays))

    def _network(self, panel: Panel) -> Network:
        """Its own, unless that is for the other kind of step."""
        unit = panel.axis.unit
        return self.network if self.network.unit == unit else _shipped(unit)

    def _series(self, panel: Panel) -> Series:
        return _SERIES[panel.axis.unit].of(panel, _trained_leads(panel), self.device)

    def _region(self, series: Series, starts: np.ndarray) -> Region:
        return series.region(starts, self._network(series.panel).features)

    def _on_device(self, arrays: Arrays) -> Mapping[str, Array]:
        return {name: on_device(array, self.device) for name, array in arrays.items()}

    def _forecast(
        self,
        series: Series,
        starts: np.ndarray,
        region: Region,
        keep: Callable[[Piece, Array, Array], None],
    ) -> None:
        """Give `keep` each piece's anomalies and their log half-widths, on (lead, example)."""
        network = self._network(series.panel)
        weights = self._on_device(network.weights)

        def forecast_piece(piece: Piece) -> None:
            inputs = network_inputs(piece.known, network.features)
            keep(piece, *ocean_mixer(weights, network.sizes, inputs))

        series.for_each_piece(starts, region, forecast_piece)

    def _log_excess(self, series: Series, starts: np.ndarray, region: Region) -> np.ndarray:
        """The log of each error over its half-width, on (start, lead, series)."""
        excess = np.empty((len(starts), series.leads, series.count), np.float32)

        def keep(piece: Piece, anomaly: Array, log_width: Array) -> None:
            targets = to_numpy(series.targets(starts, piece))
            # A series that never changes, as under ice, says nothing of how wide intervals are.
            error = np.where(targets == 0, np.nan, abs(to_numpy(anomaly) - targets))
            with np.errstate(divide="ignore"):
                by_example = np.log(error) - to_numpy(log_width)
            by_start = by_example.reshape(series.leads, len(starts[piece.starts]), -1)
            excess[piece.starts, :, piece.columns] = by_start.swapaxes(0, 1)

        self._forecast(series, starts, region, keep)
        return excess


def _trained_leads(panel: Panel) -> int:
    return min(HORIZON_YEARS * panel.axis.per_year, panel.axis.most_leads)
