"""A forecast or a hindcast as a table, with a row for each time, place and depth."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.record import variables
from clinecast.simulate.label import is_synthetic

_CELLS_AT_ONCE = 2_000_000
_WHEN = ("init", "lead", "time", "valid_time", "first_day", "last_day")
_WHERE = ("station", "lon", "lat")
_FACTS = (
    "title",
    "source",
    "input_files",
    "model",
    "last_training_date",
    "predictors",
    "notes",
    "wild_values",
)
_CREDITS = ("license", "acknowledgement", "citation", "clinecast_version", "clinecast_options")


def result_rows(result: xr.Dataset) -> Iterator[pd.DataFrame]:
    """In pieces of bounded size, without land and sea floor.

    What a place has once, such as its thermocline, is repeated at each depth. Each member has a
    column of its own.
    """
    when = [dim for dim in ("init", "lead", "time") if dim in result.dims]
    where = [str(dim) for dim in result["temperature"].dims if dim not in (*when, "depth")]
    sizes = {dim: result.sizes[dim] for dim in (*when, *where, "depth")}
    columns = _labels(result, where) | _fields(result, set(sizes))
    shared = {"model": result.attrs["model"]}
    shared["baseline"] = result["temperature_anomaly"].attrs["baseline"]
    for box in _boxes(sizes, max(1, _CELLS_AT_ONCE // len(columns))):
        shape = {dim: len(range(size)[box[dim]]) for dim, size in sizes.items()}
        values = {
            name: column.isel(box, missing_dims="ignore").set_dims(shape).values
            for name, column in columns.items()
        }
        wet = np.any([~np.isnan(values[name]) for name in variables(result)], axis=0)
        cells = {name: _cells(values[name][wet], columns[name]) for name in columns}
        yield labelled_synthetic(pd.DataFrame(cells | shared), result)


def labelled_synthetic(table: pd.DataFrame, result: xr.Dataset) -> pd.DataFrame:
    """A table is passed on without its file's attributes, so each row says if it is made up."""
    return table.assign(data="synthetic") if is_synthetic(result.attrs) else table


def about_table(result: xr.Dataset) -> pd.DataFrame:
    """How a result was made, and what its columns mean."""
    rows = [("data", "synthetic: simulated, not observed", "")] * is_synthetic(result.attrs)
    for key in (*_FACTS, *_CREDITS):
        rows += [(key, line, "") for line in str(result.attrs.get(key, "")).splitlines()]
    for name, variable in result.variables.items():
        meaning = variable.attrs.get("long_name") or variable.attrs.get("standard_name")
        if meaning and "_by_" not in str(name):
            units = str(variable.attrs.get("units", "1"))
            rows.append((str(name), meaning.replace("_", " "), "" if units == "1" else units))
    return pd.DataFrame(rows, columns=["name", "meaning", "units"])


def _labels(result: xr.Dataset, where: list[str]) -> dict[str, xr.Variable]:
    """The columns that say when and where. Places without a name or a position are numbered."""
    labels = {name: result[name].variable for name in _WHEN if name in result.coords}
    labels = {name.removeprefix("valid_"): label for name, label in labels.items()}
    places = {name: result[name].variable for name in _WHERE if name in result.coords}
    told = {dim for label in places.values() for dim in label.dims}
    places |= {dim: result[dim].variable for dim in where if dim not in told}
    return labels | places | {"depth": result["depth"].variable}


def _fields(result: xr.Dataset, dims: set[str]) -> dict[str, xr.Variable]:
    fields, members = {}, {}
    for name, field in result.data_vars.variables.items():
        if "member" in field.dims:
            for row, number in enumerate(result["member"].values):
                members[f"{str(name).removesuffix('s')}_{number}"] = field.isel(member=row)
        elif {"time", "init"} & set(field.dims) or str(name).endswith("_last_observed"):
            fields[str(name)] = field
    return {name: field for name, field in (fields | members).items() if set(field.dims) <= dims}


def _boxes(sizes: dict[str, int], most_rows: int) -> Iterator[dict[str, slice]]:
    """Parts of at most `most_rows` rows, in the rows' order."""
    cuts = []
    for axis, size in enumerate(sizes.values()):
        length = max(1, most_rows // math.prod(list(sizes.values())[axis + 1 :]))
        cuts.append([slice(first, first + length) for first in range(0, size, length)])
    return (dict(zip(sizes, parts, strict=True)) for parts in product(*cuts))


def _cells(values: np.ndarray, column: xr.Variable) -> Any:
    """Every piece knows all the names, by which the writer picks an encoding."""
    if values.dtype.kind in "OTU":
        return pd.Categorical(values, categories=pd.unique(column.values.ravel()))
    return values
