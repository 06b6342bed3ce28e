"""The `forecast`, `hindcast` and `train` commands."""

from pathlib import Path
from typing import Annotated, Any

import typer

from clinecast.cli.shared_options import (
    Inputs,
    Report,
    Scheduler,
    option,
    with_options,
    with_reading,
)
from clinecast.cli.water import Bounds, CriticalGradient, Isotherm, Place
from clinecast.nets.registry import DEFAULT_FORECASTER, FORECASTERS

app = typer.Typer()

_MODELS = f"{', '.join(FORECASTERS)}.  [default: {DEFAULT_FORECASTER}]"
_OUTPUT = "A .nc, .zarr, .csv or .xlsx to write"
_UNTIL = "Train up to the step that holds DATE, such as 2011-12-15."


_FITTING = {
    "model": option(str, "NAME", f"One of {_MODELS}"),
    "seed": option(int, "N", "Fixes the training and the members.  [default: 0]"),
    "epochs": option(
        int, "N", "Train for at most N epochs.  [default for ocean-mixer: 0; in train, 10]"
    ),
    "device": option(str, "cpu|cuda", "Where the network runs.  [default: cpu]"),
    "scheduler": Scheduler,
}
PREDICTING = _FITTING | {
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
LOOKING = {key: PREDICTING[key] for key in ("model", "seed", "horizon", "predictors")}
_FORECASTING = PREDICTING | {
    "members": option(int, "N", "Also save N whole profiles drawn from the forecast."),
    "layers": Annotated[
        bool | None,
        typer.Option(help="Find the thermocline, other layers and sound speed.  [default: layers]"),
    ],
    "bounds": Bounds,
    "isotherm": Isotherm,
}


@app.command()
@with_reading
@with_options(**_FORECASTING)
def forecast(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", help=f"{_OUTPUT}.")],
    **options: Any,
) -> None:
    """Forecast the next weeks or months, with error bars and layers."""
    from clinecast.api.forecast import make_forecast

    result = make_forecast(inputs, output=output, **options)
    if "first_day" in result.coords:
        first, last = (
            result[name].values[end].astype("M8[D]")
            for name, end in (("first_day", 0), ("last_day", -1))
        )
    else:
        first, last = result["time"].values[[0, -1]].astype("M8[M]")
    print(f"Wrote {output}: {result.attrs['model']} forecast from {first} to {last}.")


@app.command()
@with_reading
@with_options(**_FORECASTING)
def hindcast(
    inputs: Inputs,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help=f"{_OUTPUT}; else only scores print."),
    ] = None,
    scores: Annotated[
        Path | None, typer.Option(metavar="OUT.csv", help="A .csv or .xlsx for the scores.")
    ] = None,
    train_until: Annotated[
        str | None, typer.Option(metavar="DATE", help=f"{_UNTIL}  [default: the first 70%]")
    ] = None,
    **options: Any,
) -> None:
    """Score forecasts of the record's own later years, beside simple ones."""
    from clinecast.api.forecast import run_hindcast
    from clinecast.report.forecast.score_text import score_text

    scores_only = not (output or options.get("report"))
    result = run_hindcast(
        inputs,
        train_until=train_until,
        output=output,
        scores=scores,
        scores_only=scores_only,
        **options,
    )
    print(score_text(result))


@app.command()
@with_reading
@with_options(**_FITTING)
def train(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    train_until: Annotated[
        str | None, typer.Option(metavar="DATE", help=f"{_UNTIL}  [default: all steps]")
    ] = None,
    **options: Any,
) -> None:
    """Fit a model once, for `forecast --model FILE` to use."""
    from clinecast.api.forecast import train_forecaster

    trained = train_forecaster(inputs, output=output, train_until=train_until, **options)
    print(f"Wrote {output}: {trained.forecaster.name} trained until {trained.training.last_date}.")
