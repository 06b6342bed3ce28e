"""Ocean-Mixer behind the Forecaster interface."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from clinecast.forecast.distribution import Distribution
from clinecast.forecast.models.forecaster import FIXED_DRAW, Arrays
from clinecast.forecast.models.ocean_mixer.calibration import LOOK_BACK_YEARS, width_factors
from clinecast.forecast.models.ocean_mixer.fitting import Examples, fit_network
from clinecast.forecast.models.ocean_mixer.region import Region
from clinecast.forecast.models.ocean_mixer.series import Series
from clinecast.forecast.panel import Panel
from clinecast.nets.model_file import load_model_file
from clinecast.nets.ocean_mixer import Inputs, OceanMixerNet, Sizes
from clinecast.nets.training import Schedule, seeded

PRETRAINED = Path(__file__).parents[3] / "weights" / "ocean_mixer.safetensors"

_CALIBRATION_POINTS = 64
_TUNING_EXAMPLES = 100_000
_VALIDATION_SHARE = 0.25
# A start is of use for tuning or calibration once the climatology behind it holds this many years.
_FIRST_YEARS = 3


class OceanMixer:
    """Forecasts with the pretrained network, after up to `epochs` of fine-tuning on the record."""

    name = "ocean-mixer"

    def __init__(self, epochs: int = 0, net: OceanMixerNet | None = None) -> None:
        if net is None:
            shipped = load_model_file(PRETRAINED, "forecast")
            net = _network(shipped.description, shipped.arrays)
        self.net = net.eval()
        self.epochs = epochs

    def fit(self, training: Panel, seed: int) -> None:
        """Fine-tune, if asked, on the earlier training years, and stop by the last ones."""
        per_year = training.axis.per_year
        starts = torch.arange(len(training.values) - 1)[_FIRST_YEARS * per_year - 1 :]
        held = max(round(_VALIDATION_SHARE * len(starts)), 2 * per_year)
        # A year's gap keeps every training target out of the validation targets.
        earlier, later = starts[: -held - per_year + 1], starts[-held:]
        if not self.epochs or not len(earlier):
            return
        series = Series.of(training)
        points = max(_TUNING_EXAMPLES // len(starts) // series.variables, 1)
        chosen = series.subset(points, len(training.values) - 1, seed)

        def gathered(some: Tensor) -> Examples:
            pieces = chosen.examples(some, series.region(some))
            parts = ((*examples.inputs, examples.targets) for _, _, examples in pieces)
            *inputs, targets = map(torch.cat, zip(*parts, strict=True))
            return Examples(Inputs(*inputs), targets)

        schedule = Schedule(self.epochs, 256, 1e-4, patience_epochs=2, seed=seed)
        fit_network(self.net, gathered(earlier), gathered(later), schedule)

    def summarise(self, sample: Panel, starts: np.ndarray) -> Arrays:
        """The anchors at each start, and how wide the last years' intervals should have been."""
        series, per_year = Series.of(sample), sample.axis.per_year
        first = max(starts.min() - LOOK_BACK_YEARS * per_year, _FIRST_YEARS * per_year - 1)
        tried = np.arange(min(first, starts.min()), starts.max() + 1)
        region = series.region(torch.tensor(tried))
        chosen = series.subset(_CALIBRATION_POINTS, starts.min(), FIXED_DRAW)
        excess = torch.empty(len(tried), per_year, chosen.values.shape[1])
        for cases, columns, (inputs, targets) in chosen.examples(torch.tensor(tried), region):
            mean, log_width = self._run(inputs)
            # A series that never changes, as under ice, says nothing of how wide intervals are.
            log_error = (mean - targets.where(targets != 0, torch.nan)).abs().log()
            excess[cases, :, columns] = _by_case(log_error - log_width, len(tried[cases]))
        excess[: first - tried[0]] = torch.nan
        by_variable = excess.unflatten(2, (-1, series.variables)).unbind(3)
        widths = np.stack([width_factors(part.numpy(), tried, starts) for part in by_variable], 2)
        anchors = {name: part.numpy()[starts - tried[0]] for name, part in region._asdict().items()}
        return anchors | {"widths": widths}

    def predict(
        self, block: Panel, summary: Arrays, starts: np.ndarray, leads: int
    ) -> Distribution:
        """Forecast `leads` steps from each start."""
        series = Series.of(block)
        region = Region(*(torch.tensor(summary[name]) for name in Region._fields))
        wet = torch.empty(2, len(starts), block.axis.per_year, series.values.shape[1])
        for cases, columns, history, inputs in series.pieces(torch.tensor(starts), region):
            anomaly, log_width = (_by_case(x, len(history.spread)) for x in self._run(inputs))
            unseen = torch.where(history.counts > 0, 0, torch.nan)
            # A series seen for only a year has no spread of its own yet, and borrows the region's.
            # If the region has none either, the interval is unknown.
            typical = region.typical_spread[cases, None][..., series.places[-1, columns].long()]
            too_new = (history.counts - 1).clamp(min=0).sum(1, keepdim=True) < 3
            borrowed = history.spread.maximum(typical.where(typical > 0, torch.nan))
            spread = borrowed.where(too_new, history.spread)
            wet[0, cases, :, columns] = history.climatology + anomaly * history.spread + unseen
            wet[1, cases, :, columns] = log_width.exp() * spread

        _, places, depths, variables = block.values.shape
        whole = np.full((2, len(starts), leads, places * depths, variables), np.nan, np.float32)
        whole[:, :, :, series.points] = wet[:, :, :leads].unflatten(3, (-1, variables)).numpy()
        mean, half_width = whole.reshape(2, len(starts), leads, places, depths, variables)
        half_width *= summary["widths"][:, :leads, None, None]
        return Distribution.around(mean, half_width)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        weights = {name: x.cpu().numpy() for name, x in self.net.state_dict().items()}
        return {"sizes": asdict(self.net.sizes)}, weights

    @classmethod
    def from_state(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        return cls(net=_network(description, arrays))

    def _run(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        with torch.no_grad():
            mean, log_width = self.net(inputs.rows(slice(None)))
        return mean.cpu(), log_width.cpu()


def _by_case(by_example: Tensor, cases: int) -> Tensor:
    """From (example, lead) to (case, lead, series)."""
    return by_example.unflatten(0, (cases, -1)).mT


def _network(description: dict[str, Any], arrays: Arrays) -> OceanMixerNet:
    with seeded(0):
        net = OceanMixerNet(Sizes(**description["sizes"]))
    net.load_state_dict({name: torch.tensor(arrays[name]) for name in net.state_dict()})
    return net
