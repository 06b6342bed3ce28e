"""The `outlook` command."""

from typing import Any

import typer

from clinecast.cli.forecast_options import PREDICTING
from clinecast.cli.shared_options import Inputs, TableOutput, option, with_options, with_reading

app = typer.Typer()

_LIMIT = (
    "Give the odds of being {0} X; temperatures are in degC. For area and volume: the water {0} X."
)
_QUESTION = {
    "quantity": option(
        str,
        "NAME",
        "temperature, salinity, heat-content, thermocline-depth, area or volume.  "
        "[default: the first two]",
    ),
    "level": option(
        str,
        "surface|bottom|METRES",
        "The depth, or the base of the layer for heat-content and volume.  "
        "[default: surface; for those two, bottom]",
    ),
    "area": option(str, "FILE.geojson", "Give a row for each polygon, not for each place."),
    "above": option(float, "X", _LIMIT.format("above")),
    "below": option(float, "X", _LIMIT.format("below")),
    "baseline": option(
        tuple[int, int],
        "YEAR YEAR",
        "The years that say what is normal.  [default: 1991 2020, or else the last 30]",
    ),
    "season": option(str, "JJA", "Give the mean over these months: JJA, Aug or Nov-Mar."),
    "train_until": option(
        str, "DATE", "Start from the step that holds DATE and from every later one, and score that."
    ),
}


@app.command()
@with_reading
@with_options(**_QUESTION, **PREDICTING)
def outlook(inputs: Inputs, output: TableOutput, **options: Any) -> None:
    """Give the odds of a warm season, a heatwave or passing a limit."""
    from clinecast.api.outlook import make_outlook
    from clinecast.report.outlook.outlook_text import outlook_text

    print(f"Wrote {output}: {outlook_text(make_outlook(inputs, output=output, **options))}")
