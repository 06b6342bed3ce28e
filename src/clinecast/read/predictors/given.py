"""From whatever a caller gives as `predictors` to monthly Predictors."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.predictor import INDICES, Predictor
from clinecast.read.addresses import shown
from clinecast.read.formats.known import ARRAYS, TABLE, format_of
from clinecast.read.grids.netcdf_zarr import open_arrays
from clinecast.read.grids.stored import Stored
from clinecast.read.opening import opened_from
from clinecast.read.predictors.fields import BOX_CENTRES_DEG, DatedRows, read_fields
from clinecast.read.predictors.index_tables import read_index_table
from clinecast.read.predictors.monthly import by_month
from clinecast.read.sources import Source, find_sources

MOST_PREDICTORS = 40


def read_predictors(given: object) -> tuple[list[Predictor], list[Path]]:
    """Of a path, a Dataset or a DataFrame, or a list of those; and the files behind them."""
    several = isinstance(given, Sequence) and not isinstance(given, str)
    items = list(given) if several else [given]  # type: ignore[call-overload]
    _check_count(len(items))
    predictors: list[Predictor] = []
    paths: list[Path] = []
    for number, item in enumerate(items, start=1):
        name = f"predictors {number}" if len(items) > 1 else "the predictors"
        if isinstance(item, xr.DataArray):
            item = item.to_dataset(name=item.name or "values")
        if isinstance(item, xr.Dataset):
            files = opened_from(item)
            name = files[0].name if len(files) == 1 else name
            found = _joined(name, read_fields(Stored.of(item, name)))
        elif isinstance(item, pd.DataFrame | pd.Series):
            table = Source(name, Path(), content=b"", frame=pd.DataFrame(item))
            found, files = [by_month(name, *read_index_table(table))], []
        elif isinstance(item, str | os.PathLike):
            found, files = _from_files(os.fspath(item))
        else:
            raise TypeError(
                "`predictors`: expected a path, a Dataset or a DataFrame, or a list of them; "
                f"found {type(item).__name__}"
            )
        predictors += [new for new in found if not any(_same(new, old) for old in predictors)]
        paths += files
    _check_count(len(predictors))
    return predictors, paths


def _check_count(count: int) -> None:
    if count > MOST_PREDICTORS:
        raise InputError(
            f"`predictors`: expected at most {MOST_PREDICTORS}, found {count:,}. A folder or a "
            "quoted glob joins the files of one grid, and one table can hold many indices."
        )


def _same(one: Predictor, other: Predictor) -> bool:
    same_values = np.array_equal(one.values, other.values, equal_nan=True)
    return same_values and one.first_month == other.first_month


def _from_files(typed: str) -> tuple[list[Predictor], list[Path]]:
    """The grids of a folder or a glob are joined in time. Each table stands by itself."""
    sources, grids, tables = find_sources(typed), [], []
    for source in sources:
        found = format_of(source)
        if found is ARRAYS:
            fields = read_fields(open_arrays(source))
        elif found is TABLE:
            fields = [read_index_table(source)]
        elif source.named:
            raise InputError(
                f"{source.name}: expected predictors in netCDF, Zarr or a table, found "
                f"{found.title if found else 'another format'}."
            )
        else:
            continue
        grids += [rows for rows in fields if rows.kind != INDICES]
        tables += [by_month(Path(source.name).name, *r) for r in fields if r.kind == INDICES]
    if not grids and not tables:
        raise InputError(f"{shown(typed)}: expected predictors in netCDF, Zarr or a table.")
    return _joined(Path(shown(typed)).name, grids) + tables, [source.path for source in sources]


def _joined(name: str, parts: list[DatedRows]) -> list[Predictor]:
    """One Predictor for each kind among the `parts`."""
    predictors = []
    for kind in dict.fromkeys(part.kind for part in parts):
        times = np.concatenate([part.times for part in parts if part.kind == kind])
        values = np.concatenate([part.values for part in parts if part.kind == kind])
        centres_deg = None if kind == INDICES else BOX_CENTRES_DEG
        predictors.append(by_month(name, kind, times, values, centres_deg))
    return predictors
