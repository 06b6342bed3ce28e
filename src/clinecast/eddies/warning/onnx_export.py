"""The warning as one ONNX file: raw casts in, probabilities out."""

import logging
import warnings
from typing import Any

import torch
from onnx import TensorProto
from onnxscript import opset18 as op
from torch import Tensor, nn

from clinecast.core.errors import InputError
from clinecast.core.version import __version__
from clinecast.eddies.catalogue.isopycnals import COLUMNS
from clinecast.eddies.warning.alarm import alarm_score
from clinecast.eddies.warning.cast_choice import HISTORY_DAYS, choose_casts
from clinecast.eddies.warning.cast_screen import screened_levels, usable_casts
from clinecast.eddies.warning.cast_window import CastWindow
from clinecast.eddies.warning.classifier import EddyModel
from clinecast.eddies.warning.small_mixer import SmallMixer
from clinecast.eddies.warning.targets import OUTPUTS

INPUTS = ("days", "longitude", "latitude", "temperature", "salinity")
_MANUAL = (
    f"Eddy warning for the last of the casts given. Give those of the past {HISTORY_DAYS:.0f} days "
    "or more, oldest first. days (from any origin), longitude, latitude: float64 [casts]. "
    f"temperature (in situ, degC), salinity (practical): float32 [casts, {COLUMNS}], where column "
    "j is the sample nearest j dbar, or NaN."
)


class _Warning(nn.Module):
    def __init__(self, small: SmallMixer, alarm_level: float) -> None:
        super().__init__()
        self.small, self.alarm_level = small, alarm_level

    def forward(
        self, days: Tensor, lon: Tensor, lat: Tensor, temperature: Tensor, salinity: Tensor
    ) -> tuple[Any, ...]:
        choice = choose_casts(days[-1:], days, lon, lat, usable_casts(salinity))
        # Only the chosen casts are screened, so the time hardly grows with the history given.
        rows = choice.cast[0]
        levels = screened_levels(temperature.index_select(0, rows), salinity.index_select(0, rows))
        predicted = self.small.answer(CastWindow.of(levels[:, None], choice))
        return (*predicted.unbind(1), alarm_score(predicted) >= self.alarm_level)


def export_onnx(model: EddyModel) -> bytes:
    """The contents of the ONNX file."""
    small = model.classifier
    if not isinstance(small, SmallMixer):
        raise InputError(f"`model`: expected a tsmixer model to export, found {model.name}.")
    warning = _Warning(small, model.alarm_level)
    example = (
        *(torch.arange(5, dtype=torch.float64) for _ in range(3)),
        *(torch.zeros(5, COLUMNS) for _ in range(2)),
    )
    casts = torch.export.Dim("casts", min=1)
    graph = to_onnx(
        warning,
        example,
        input_names=INPUTS,
        output_names=(*OUTPUTS, "alarm"),
        dynamic_shapes=[{0: casts}] * len(INPUTS),
    )
    graph.doc_string = f"{_MANUAL} Trained on: {', '.join(model.trained_on)}."
    graph.producer_name, graph.producer_version = "clinecast", __version__
    return graph.SerializeToString()


def to_onnx(net: nn.Module, example: tuple[Tensor, ...], **options: Any) -> Any:
    """`net` as an ONNX model, without the exporter's notes, which hold this machine's paths."""
    options["custom_translation_table"] = {
        torch.ops.aten.sort.stable: _sort,
        torch.ops.aten.searchsorted.Tensor: _searchsorted,
    }
    chatter = logging.getLogger("torch.onnx")
    level = chatter.level
    chatter.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(net.eval(), example, dynamo=True, verbose=False, **options)
    finally:
        chatter.setLevel(level)
    assert program is not None
    model: Any = program.model_proto
    graph = model.graph
    for part in (model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
    del graph.value_info[:]
    return model


def _sort(values: Any, stable: bool = True, dim: int = -1, descending: bool = False) -> Any:
    count: Any = op.Constant(value_ints=[values.shape[dim]])
    return op.TopK(values, count, axis=dim, largest=int(descending))


def _searchsorted(ordered: Any, values: Any, side: str = "left") -> Any:
    """ONNX has no binary search, so this counts the entries that come before each value."""
    last_axis: Any = op.Constant(value_ints=[-1])
    compare: Any = op.LessOrEqual if side == "right" else op.Less
    before: Any = op.Cast(compare(ordered, op.Unsqueeze(values, last_axis)), to=TensorProto.INT64)
    return op.ReduceSum(before, last_axis, keepdims=0)
