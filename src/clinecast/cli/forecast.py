"""The `forecast`, `hindcast` and `train` commands."""

from pathlib import Path
from typing import Annotated, Any

import typer

from clinecast.cli.forecast_options import FITTING, FORECASTING
from clinecast.cli.shared_options import Inputs, with_options, with_reading

app = typer.Typer()

_OUTPUT = "A .nc, .zarr, .csv or .xlsx to write"
_UNTIL = "Train up to the step that holds DATE, such as 2011-12-15."


@app.command()
@with_reading
@with_options(**FORECASTING)
def forecast(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", help=f"{_OUTPUT}.")],
    **options: Any,
) -> None:
    """Forecast the next weeks or months, with error bars and layers."""
    from clinecast.api.forecast import make_forecast

    result = make_forecast(inputs, output=output, **options)
    if "first_day" in result.coords:
        first = result["first_day"].values[0].astype("M8[D]")
        last = result["last_day"].values[-1].astype("M8[D]")
    else:
        first, last = result["time"].values[[0, -1]].astype("M8[M]")
    print(f"Wrote {output}: {result.attrs['model']} forecast from {first} to {last}.")


@app.command()
@with_reading
@with_options(**FORECASTING)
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
@with_options(**FITTING)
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
