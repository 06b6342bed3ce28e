"""`inspect` and `convert`."""

from typing import Any

import typer

from clinecast.cli.shared_options import Inputs, Output, Report, Scheduler, with_reading
from clinecast.core.wording import for_caller

app = typer.Typer()


@app.command()
@with_reading
def inspect(inputs: Inputs, report: Report = None, **reading: Any) -> None:
    """Say what was understood, assumed and dropped."""
    from clinecast.api.files import inspect_input

    print(for_caller(inspect_input(inputs, report=report, **reading)))


@app.command()
@with_reading
def convert(
    inputs: Inputs,
    output: Output,
    report: Report = None,
    scheduler: Scheduler = None,
    **reading: Any,
) -> None:
    """Write the input as tidy CF netCDF, or as Zarr if the output ends in .zarr."""
    from clinecast.api.files import convert_input

    convert_input(inputs, output=output, report=report, scheduler=scheduler, **reading)
    print(f"Wrote {output}")
