"""The options of the commands that forecast, in the groups that their functions take."""

from typing import Annotated

import typer

from clinecast.cli.shared_options import Report, Scheduler, option
from clinecast.cli.water_options import Bounds, CriticalGradient, Isotherm, Place
from clinecast.nets.registry import DEFAULT_FORECASTER, FORECASTERS

_MODELS = f"{', '.join(FORECASTERS)}.  [default: {DEFAULT_FORECASTER}]"

FITTING = {
    "model": option(str, "NAME", f"One of {_MODELS}"),
    "seed": option(int, "N", "Fixes the training and the members.  [default: 0]"),
    "epochs": option(
        int, "N", "Train for at most N epochs.  [default for ocean-mixer: 0; in train, 10]"
    ),
    "device": option(str, "cpu|cuda", "Where the network runs.  [default: cpu]"),
    "scheduler": Scheduler,
}
PREDICTING = FITTING | {
    "model": option(str, "NAME|FILE", f"A file from `train`, or {_MODELS}"),
    "horizon": option(
        int,
        "N",
        "How many steps to forecast, up to 24 months or 26 weeks.  [default: 12 months, 8 weeks]",
    ),
    "predictors": option(
        list[str],
        "FILE",
        "Also draw on a global SST or sea-level grid, or a table of climate indices. Repeatable.",
    ),
    "report": Report,
    "at": Place,
    "critical_gradient": CriticalGradient,
}
FORECASTING = PREDICTING | {
    "members": option(int, "N", "Also save N whole profiles drawn from the forecast."),
    "layers": Annotated[
        bool | None,
        typer.Option(help="Find the thermocline, other layers and sound speed.  [default: layers]"),
    ],
    "bounds": Bounds,
    "isotherm": Isotherm,
}
