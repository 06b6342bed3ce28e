"""A forecast or a hindcast that clinecast wrote as CSV or Excel, perhaps saved again since."""

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.months import month_numbers
from clinecast.core.record import MEASURED
from clinecast.core.saved_forecast import PARTS, SavedForecast
from clinecast.core.time_axis import Step
from clinecast.read.casts.numbering import numbered
from clinecast.read.reading import ReadOptions
from clinecast.read.sources import Source
from clinecast.read.tables.cells import SheetReader
from clinecast.read.tables.typed_cells import Table

_TIMES = ("init", "time")
_NEEDED = (*_TIMES, *(f"temperature{part}" for part in PARTS))
_NUMBERS = ("lon", "lat", "depth", *(name + part for name in MEASURED for part in PARTS))
_PLACE = ("station", "lon", "lat")


def read_forecast_table(source: Source, options: ReadOptions) -> list[SavedForecast]:
    """One for each model in the table, and none for a table of something else."""
    for sheet in SheetReader(_role, options.encoding).sheets(source):
        titles = [title.strip().lower() for title in sheet.header.titles]
        if set(_TIMES) <= set(titles) and "temperature" in titles:
            if lacking := [title for title in (*_NEEDED, "depth") if title not in titles]:
                raise InputError(
                    f"{sheet.place}: expected a table as `forecast` writes it, found no column "
                    f"{lacking[0]!r}. Give another model's hindcast as netCDF."
                )
            rows = _rows(Table.of_sheets([sheet]), titles, options.dates)
            return [
                _saved(some, source.name, str(model), by_weeks="first_day" in titles)
                for model, some in rows.groupby("model", sort=False)
            ]
    return []


def _role(title: str) -> str | None:
    title = title.strip().lower()
    return title if title in (*_TIMES, "depth", "temperature") else None


def _rows(table: Table, titles: list[str], date_order: str | None) -> pd.DataFrame:
    columns = {name: table.dates(titles.index(name), date_order) for name in _TIMES}
    columns |= {name: table.numbers(titles.index(name)) for name in _NUMBERS if name in titles}
    for name in {"station", "model"} & set(titles):
        columns[name] = table.as_written(titles.index(name))
    rows = pd.DataFrame({"model": "clinecast"} | columns)
    return rows.dropna(subset=[*_TIMES, "depth"])


def _saved(rows: pd.DataFrame, label: str, model: str, *, by_weeks: bool) -> SavedForecast:
    where = [name for name in _PLACE if name in rows]
    rows = rows.drop_duplicates()
    if rows.duplicated([*_TIMES, *where, "depth"]).any():
        raise InputError(
            f"{label}: expected one row for each init, time, station or position, and depth, found "
            "several that differ. Keep one, or save the forecasts as netCDF."
        )
    init, start = np.unique(rows["init"], return_inverse=True)
    depth_m, level = np.unique(rows["depth"], return_inverse=True)
    lead = rows.groupby("init")["time"].rank(method="dense").to_numpy(int) - 1
    place = numbered(rows, *where) if where else np.zeros(len(rows), int)
    valid = np.full((len(init), lead.max() + 1), "NaT", "datetime64[s]")
    valid[start, lead] = rows["time"]

    fields = {}
    for name in MEASURED:
        if all(name + part in rows for part in PARTS):
            values = np.full(
                (len(PARTS), *valid.shape, len(depth_m), place.max() + 1), np.nan, "f4"
            )
            values[:, start, lead, level, place] = rows[[name + p for p in PARTS]].to_numpy().T
            fields[name] = ("time", "depth", "place"), values.reshape(-1, *values.shape[-2:])
    places = rows.drop_duplicates(where) if where else rows
    coords = {name: ("place", places[name].to_numpy()) for name in where}
    months = month_numbers(rows["time"]) - month_numbers(rows["init"])
    step: Step = "week" if by_weeks else int(np.gcd.reduce(months))
    record = xr.Dataset(fields, coords | {"depth": depth_m})
    return SavedForecast(label, model, True, record, init, valid, step)
