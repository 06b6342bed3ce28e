"""The `forecast`, `hindcast` and `train` commands."""

from pathlib import Path
from typing import Annotated, Any

import typer

from clinecast.cli.options import Inputs, Output, Report, Scheduler, with_reading
from clinecast.cli.water import Bounds, CriticalGradient, Isotherm, Place
from clinecast.nets.registry import DEFAULT_FORECASTER, FORECASTERS

app = typer.Typer()

Horizon = Annotated[
    int | None,
    typer.Option(metavar="N", help="How many steps to forecast.  [default: 12 months of them]"),
]
Model = Annotated[
    str,
    typer.Option(metavar="NAME|FILE", help=f"A file from `train`, or {', '.join(FORECASTERS)}."),
]
Seed = Annotated[int, typer.Option(metavar="N", help="Fixes the training and the members.")]
Epochs = Annotated[
    int | None,
    typer.Option(
        metavar="N", help="Train for at most N epochs.  [default for ocean-mixer: 0; in train, 10]"
    ),
]
_UNTIL = "Train up to the step that holds DATE, such as 2011-12-15."


@app.command()
@with_reading
def forecast(
    inputs: Inputs,
    output: Output,
    report: Report = None,
    at: Place = None,
    horizon: Horizon = None,
    model: Model = DEFAULT_FORECASTER,
    members: Annotated[
        int, typer.Option(metavar="N", help="Also save N whole profiles drawn from the forecast.")
    ] = 0,
    critical_gradient: CriticalGradient = None,
    bounds: Bounds = "gradient",
    isotherm: Isotherm = 20.0,
    seed: Seed = 0,
    epochs: Epochs = None,
    scheduler: Scheduler = None,
    **reading: Any,
) -> None:
    """Forecast the next 12 months, with error bars and layers."""
    from clinecast.api.forecast import make_forecast

    result = make_forecast(
        inputs,
        output=output,
        report=report,
        at=at,
        horizon=horizon,
        model=model,
        members=members,
        critical_gradient=critical_gradient,
        bounds=bounds,
        isotherm=isotherm,
        seed=seed,
        epochs=epochs,
        scheduler=scheduler,
        **reading,
    )
    first, last = result["time"].values[[0, -1]].astype("datetime64[M]")
    print(f"Wrote {output}: {result.attrs['model']} forecast from {first} to {last}.")


@app.command()
@with_reading
def hindcast(
    inputs: Inputs,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .nc or .zarr to write; else only scores print."),
    ] = None,
    train_until: Annotated[
        str | None, typer.Option(metavar="DATE", help=f"{_UNTIL}  [default: the first 70%]")
    ] = None,
    report: Report = None,
    at: Place = None,
    horizon: Horizon = None,
    model: Model = DEFAULT_FORECASTER,
    critical_gradient: CriticalGradient = None,
    bounds: Bounds = "gradient",
    isotherm: Isotherm = 20.0,
    seed: Seed = 0,
    epochs: Epochs = None,
    scheduler: Scheduler = None,
    **reading: Any,
) -> None:
    """Score forecasts of the record's own later years, beside simple ones."""
    from clinecast.api.hindcast import run_hindcast
    from clinecast.report.score_text import score_text

    result = run_hindcast(
        inputs,
        train_until=train_until,
        output=output,
        report=report,
        at=at,
        horizon=horizon,
        model=model,
        scores_only=not (output or report),
        critical_gradient=critical_gradient,
        bounds=bounds,
        isotherm=isotherm,
        seed=seed,
        epochs=epochs,
        scheduler=scheduler,
        **reading,
    )
    print(score_text(result))


@app.command()
@with_reading
def train(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    train_until: Annotated[
        str | None, typer.Option(metavar="DATE", help=f"{_UNTIL}  [default: all steps]")
    ] = None,
    model: Annotated[
        str, typer.Option(metavar="NAME", help=f"One of {', '.join(FORECASTERS)}.")
    ] = DEFAULT_FORECASTER,
    seed: Seed = 0,
    epochs: Epochs = None,
    scheduler: Scheduler = None,
    **reading: Any,
) -> None:
    """Fit a model once, for `forecast --model FILE` to use."""
    from clinecast.api.train import train_forecaster

    trained = train_forecaster(
        inputs,
        output=output,
        train_until=train_until,
        model=model,
        seed=seed,
        epochs=epochs,
        scheduler=scheduler,
        **reading,
    )
    print(f"Wrote {output}: {trained.forecaster.name} trained until {trained.training.last_date}.")
