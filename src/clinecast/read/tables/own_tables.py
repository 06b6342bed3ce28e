"""Knows the tables of results that clinecast wrote, which are no observations."""

import io
import re
import zipfile
from contextlib import suppress

from clinecast.read.sources import Source

_HEAD_BYTES = 4096
_TITLES = re.compile(
    rb"temperature_lower\W+temperature_upper\W+temperature_anomaly|^variable\W+model\W+over\W+lead"
    rb"|upper\W+p_below_normal\W+p_above_normal|range_km\W+loss_db\W+loss_db_upper"
    rb"|^\W*start\W+centre\W+end\W+.*\Wcore_temperature_anomaly\W"
)
_SHEETS = re.compile(
    rb'<sheet name="(Forecast|Hindcast|Outlook|Scores|Links)".*<sheet name="About"'
    rb'|<sheet name="Crossings".*<sheet name="Census"'
)


def is_own_table(source: Source) -> bool:
    if source.suffix == ".xlsx":
        with (
            suppress(zipfile.BadZipFile, KeyError),
            zipfile.ZipFile(io.BytesIO(source.read())) as parts,
            parts.open("xl/workbook.xml") as book,
        ):
            return bool(_SHEETS.search(book.read(_HEAD_BYTES)))
    return source.suffix == ".csv" and bool(_TITLES.search(source.read(_HEAD_BYTES)))
