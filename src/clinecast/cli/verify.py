"""The `verify` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from clinecast.cli.shared_options import option, with_options, with_reading

app = typer.Typer()


@app.command()
@with_reading
@with_options(
    scores=option(Path, "OUT.csv", "A .csv or .xlsx for the scores, as in `hindcast`."),
    model=option(
        str, "NAME|FILE", "Also run this model.  [default: ocean-mixer beside another model]"
    ),
    train_until=option(
        str, "DATE", "End the seasonal mean's years here.  [default: at the first start]"
    ),
    variable=option(str, "NAME", "The temperature in another model's file."),
    first_lead=option(
        str, "same|next", "Whether another model's first lead is its init's step, or the next."
    ),
)
def verify(
    forecasts: Annotated[
        list[str],
        typer.Argument(
            metavar="FORECAST...",
            help="Saved forecasts, or another model's hindcast: files, a folder or a quoted glob.",
        ),
    ],
    against: Annotated[
        list[str],
        typer.Option(metavar="INPUT", help="The observations, with their past. Repeatable."),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .csv, .xlsx, .nc or .zarr for the scores."),
    ] = None,
    **options: Any,
) -> None:
    """Score saved forecasts, or another model's hindcast, against what came."""
    from clinecast.api.verify import verify_forecasts
    from clinecast.report.forecast.score_text import score_text

    print(score_text(verify_forecasts(forecasts, against=against, output=output, **options)))
