"""An outlook: a forecast put as the odds of what its user cares about."""

from typing import Any, Unpack

import pandas as pd

from clinecast.api.start import started
from clinecast.api.table_columns import described_columns
from clinecast.core.area import AreaSource
from clinecast.core.dates import Date
from clinecast.forecast.engine.outlook_workflow import OutlookWorkflow
from clinecast.forecast.engine.request import Predicting
from clinecast.forecast.engine.rows import about_table, labelled_synthetic
from clinecast.forecast.outlook.outlook_table import COLUMNS, outlook_table, proof_table
from clinecast.forecast.outlook.question import Level, Question
from clinecast.read.opening import Input
from clinecast.read.reading import Reading
from clinecast.write.atomic import check_output
from clinecast.write.names import TABLES, Destination, output_paths
from clinecast.write.table import write_table


class OutlookOptions(Predicting, Reading):
    """The further keywords of `make_outlook`."""


def make_outlook(
    source: Input,
    *,
    output: Destination = None,
    report: Destination = None,
    quantity: str | None = None,
    level: Level | None = None,
    area: AreaSource | None = None,
    above: float | None = None,
    below: float | None = None,
    baseline: tuple[int, int] | None = None,
    season: str | None = None,
    train_until: Date | None = None,
    **options: Unpack[OutlookOptions],
) -> pd.DataFrame:
    """A row for each place, time and variable: the forecast, and the odds of each event.

    Where the odds were tested, `pandas.DataFrame(table.attrs["scores"])` holds their proof.

    Args:
        source: As for `make_forecast`.
        output: A .csv or .xlsx to write.
        report: An HTML bulletin to write. For its proof, the last 30% of the record is hindcast.
        quantity: "temperature", "salinity", "heat-content", "thermocline-depth", "area" or
            "volume". The default is the first two. The last two are of the water that is warmer
            than `above`, or colder than `below`.
        level: "surface", the default; "bottom"; or metres. Heat content and volume reach from the
            top down to it, and by default to the bottom.
        area: A GeoJSON file, its content, or a GeoDataFrame. Rows are then for its polygons.
        above, below: Limits to give the odds of passing; by default, of temperature.
        baseline: The first and last year that say what is normal. The default is 1991 to 2020 if
            the record has over half of those years, and else its last 30.
        season: Give means over these months: "JJA", "Aug" or "Nov-Mar".
        train_until: Give rows from the step that holds this date and from every later one, and
            score them. The baseline then ends there at the latest.
        **options: `horizon`, `predictors`, `at`, `critical_gradient`, `model` and the others of
            `make_forecast`, but for those of members and layers.
    """
    path, page = output_paths(output, TABLES, report)
    question = Question(
        quantity=quantity, level=level, above=above, below=below, baseline=baseline, season=season
    )
    areas = None
    if area is not None:
        from clinecast.read.areas import read_areas

        areas, files = read_areas(area)
        for written in filter(None, (path, page)):
            check_output(written, files)
    # `at` may name an area, which the Run would look for in vain among the Record's places.
    at = options.get("at")
    if isinstance(at, str) and at in [each.name for each in areas or ()]:
        del options["at"]
    with started(source, options, Predicting, path, page, train_until) as run:
        workflow = OutlookWorkflow(run, question, areas, train_until)
        outlook = workflow.outlook(for_bulletin=page is not None)
        described = described_columns(COLUMNS, outlook.attrs)
        table = labelled_synthetic(outlook_table(outlook), described)
        scores = proof_table(outlook)
        if path:
            sheets: dict[str, Any] = {}
            if len(scores):
                sheets["Scores"] = labelled_synthetic(scores, described)
            sheets["About"] = about_table(described[[name for name in COLUMNS if name in table]])
            write_table(table, path, sheets, name="Outlook")
        if page:
            from clinecast.report.outlook.bulletin import write_bulletin

            write_bulletin(page, outlook, run.record, at)
    table.attrs = outlook.attrs | {"scores": scores.to_dict("records")}
    return table
