"""The forecasts among the files, folders and Datasets that a user gave."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.progress import watched
from clinecast.core.saved_forecast import SavedForecast
from clinecast.core.wording import first_few
from clinecast.read.forecasts.forecast_arrays import HindcastReader
from clinecast.read.forecasts.forecast_tables import read_forecast_table
from clinecast.read.formats.known import ARRAYS, TABLE, format_of
from clinecast.read.grids.netcdf_zarr import open_arrays
from clinecast.read.grids.stored import Stored
from clinecast.read.opening import opened_from
from clinecast.read.reading import ReadOptions
from clinecast.read.sources import Paths, Source, find_sources
from clinecast.read.tables.own_tables import is_own_table

Forecasts = Paths | xr.Dataset | xr.DataArray | Iterable[Paths | xr.Dataset | xr.DataArray]
_LOG = logging.getLogger("clinecast")


def read_forecasts(
    given: Forecasts, reader: HindcastReader, options: ReadOptions
) -> tuple[list[SavedForecast], list[Path]]:
    """In the order given, a folder's by name; and the files that no result may replace."""
    is_one = isinstance(given, str | xr.Dataset | xr.DataArray) or not isinstance(given, Iterable)
    items: list[Any] = [given] if is_one else list(given)  # type: ignore[arg-type]
    found, paths, skipped, seen = [], [], [], set()
    for number, item in enumerate(items, start=1):
        if isinstance(item, xr.DataArray):
            item = item.to_dataset(name=item.name or "temperature")
        if isinstance(item, xr.Dataset):
            name = f"dataset {number}"
            saved = reader.read(Stored.of(item, name))
            found += [saved] if saved else []
            skipped += [] if saved else [name]
            paths += opened_from(item)
            continue
        for source in watched(find_sources(item), "Opening forecasts"):
            # An archive's members share its path, and those in different folders may share a name.
            identity = source.path, Path(source.name).name, source.content
            if identity in seen:
                continue
            seen.add(identity)
            in_file = _in_file(source, reader, options)
            found += in_file
            skipped += [] if in_file else [Path(source.name).name]
            paths += [source.path] if in_file else []
    listed = first_few(skipped)
    if not found:
        raise InputError(
            f"expected saved forecasts, or a hindcast on init and lead, found {listed or 'nothing'}"
            ". Give what the forecast or hindcast command wrote; the observations go after "
            "`against`."
        )
    if skipped:
        _LOG.warning(f"Skipped {listed}: no forecast of temperature.")
    return found, paths


def _in_file(source: Source, reader: HindcastReader, options: ReadOptions) -> list[SavedForecast]:
    """In a folder, one damaged file does not stop the scoring of all the others."""
    try:
        kind = format_of(source)
        stored = open_arrays(source) if kind is ARRAYS else None
        if kind is TABLE:
            return read_forecast_table(source, options)
    except InputError as fault:
        if source.named or is_own_table(source):
            raise
        _LOG.warning(f"Could not read {fault.cause}")
        return []
    saved = reader.read(stored) if stored else None
    return [saved] if saved else []
