"""The `demo` command."""

from pathlib import Path
from typing import Annotated

import typer

from clinecast.cli import forecast
from clinecast.cli.command_line import CommandLine
from clinecast.core.wording import spelling

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write.")] = Path("demo"),
) -> None:
    """Run both jobs on a synthetic sea and a synthetic buoy."""
    from clinecast.api.demo import run_demo

    # The demo has no options of its own: its pages speak of those of `forecast`.
    spelling.set(CommandLine(forecast.app, ["forecast"]).with_flags)
    reports = run_demo(folder)
    print("All data here is synthetic. Open these reports in a browser:", *reports, sep="\n  ")
