"""Joins files into one Record: along time, by variable and, for moorings, by station."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import xarray as xr

from clinecast.errors import InputError
from clinecast.lazy import Part, as_slice, on_demand, take
from clinecast.read.grids.fields import Piece
from clinecast.read.grids.moorings import is_one_column, join_columns
from clinecast.read.grids.overlaps import SAME_VALUE, conflict, shared_stamps
from clinecast.record import ATTRS, with_note


@dataclass
class _Joined:
    """Reads each time from the file that holds it; NaN where none does."""

    variables: list[xr.Variable]
    file: np.ndarray
    position: np.ndarray

    def __call__(self, part: Part) -> np.ndarray:
        file, position = self.file[part["time"]], self.position[part["time"]]
        if file[0] >= 0 and (file == file[0]).all():
            return take(self.variables[file[0]], {**part, "time": position})
        shape = [len(index) for index in part.values()]
        dtype = self.variables[0].dtype
        values = np.full(shape, "NaT" if dtype.kind == "M" else np.nan, dtype)
        for number in np.unique(file[file >= 0]):
            rows = np.flatnonzero(file == number)
            values[as_slice(rows)] = take(self.variables[number], {**part, "time": position[rows]})
        return values


def join_pieces(pieces: Sequence[Piece]) -> xr.Dataset:
    """One lazy Record, in order of time."""
    _check_same_kind(pieces)
    if len(pieces) > 1 and all(is_one_column(piece) for piece in pieces):
        record = join_columns(pieces)
    else:
        record = _join_alike(pieces)
    if "temperature" not in record:
        raise InputError(
            f"{pieces[0].name}: expected temperature, found only salinity. Give the temperature "
            "files too, or name the variable with --name temperature=NAME."
        )
    order = [n for n in ("temperature", "salinity") if n in record]
    record = record[[*order, *(name for name in record.data_vars if name not in order)]]
    record.attrs = {key: value for key, value in pieces[0].attrs.items() if value}
    return with_note(record, *(note for piece in pieces for note in piece.notes))


def _join_alike(pieces: Sequence[Piece]) -> xr.Dataset:
    first = pieces[0]
    coords = {name: variable.load() for name, variable in first.coords.items()}
    for piece in pieces[1:]:
        _check_same_grid(first, piece)
    values = {name: v for piece in reversed(pieces) for name, v in piece.values.items()}
    if any("time" not in piece.coords for piece in pieces):
        if sum("temperature" in piece.values for piece in pieces) > 1:
            undated = next(piece for piece in pieces if "time" not in piece.coords)
            raise undated_error(undated.name)
        return xr.Dataset(values, coords)
    stamps = shared_stamps(pieces)
    times = np.unique(np.concatenate(stamps))
    times = times[~np.isnat(times)]
    if not times.size:
        raise InputError(f"{first.name}: expected times, found only missing values.")
    for name in [name for name, variable in values.items() if "time" in variable.dims]:
        holders = [(p, s) for p, s in zip(pieces, stamps, strict=True) if name in p.values]
        values[name] = _along_time(name, holders, times)
    return xr.Dataset(values, coords | {"time": xr.Variable("time", times, ATTRS["time"])})


def undated_error(name: str) -> InputError:
    return InputError(
        f"{name}: expected dates, found no time, or times with no date to count from. Give that "
        "date with --origin 2000-01-01, or name the time with --name time=NAME."
    )


def _along_time(
    name: str, holders: list[tuple[Piece, np.ndarray]], times: np.ndarray
) -> xr.Variable:
    variables = [piece.values[name] for piece, _ in holders]
    if len(holders) == 1 and np.array_equal(holders[0][1], times):
        return variables[0]
    variables = [variable.transpose("time", ...) for variable in variables]
    file, position = np.full((2, len(times)), -1)
    for number, (piece, stamps) in enumerate(holders):
        own = np.flatnonzero(~np.isnat(stamps))
        rows = np.searchsorted(times, stamps[own])
        free = own[file[rows] < 0][::-1]
        file[np.searchsorted(times, stamps[free])] = number
        position[np.searchsorted(times, stamps[free])] = free
        repeated = (file[rows] != number) | (position[rows] != own)
        for row, index in zip(rows[repeated], own[repeated], strict=True):
            earlier, later = variables[file[row]][position[row]], variables[number][index]
            if earlier.dtype.kind == "f" and not _agree(earlier.values, later.values):
                raise conflict(holders[file[row]][0], piece, name, times[row])
    model = variables[0]
    sizes = {**model.sizes, "time": len(times)}
    layout = model.encoding.get("preferred_chunks", {})
    if len(holders) > 1:
        # Each file is opened once if blocks follow the files, whatever the layout inside them.
        inner = {dim: size for dim, size in layout.items() if dim != "time"}
        layout = {"time": min(layout.get("time", 1), model.sizes["time"]), **inner}
    encoding = model.encoding | {"preferred_chunks": layout}
    return on_demand(sizes, _Joined(variables, file, position), model.attrs, encoding, model.dtype)


def _agree(first: np.ndarray, second: np.ndarray) -> bool:
    return np.allclose(first, second, rtol=0, atol=SAME_VALUE, equal_nan=True)


def _check_same_grid(first: Piece, other: Piece) -> None:
    def sizes(piece: Piece) -> dict[Hashable, int]:
        return {dim: size for dim, size in piece.main.sizes.items() if dim != "time"}

    problem = f"sizes {sizes(first)} and {sizes(other)}" if sizes(first) != sizes(other) else ""
    for name in {"depth", "lat", "lon", "station"} & set(first.coords) & set(other.coords):
        if problem:
            break
        ours, theirs = first.coords[name], other.coords[name]
        # A curvilinear grid is compared along one row, not read whole from every file.
        row = (ours.shape[0] // 2,) if ours.ndim > 1 else ()
        a, b = ours[row].values, theirs[row].values
        floats = a.dtype.kind == b.dtype.kind == "f" and a.shape == b.shape
        if not (_agree(a, b) if floats else np.array_equal(a, b)):
            problem = f"different values of {name}"
    if problem:
        raise InputError(
            f"{first.name} and {other.name}: expected one grid, found {problem}. "
            "Give the files of one run at a time, with a quoted glob."
        )


def _check_same_kind(pieces: Sequence[Piece]) -> None:
    kinds = {
        piece.values["temperature"].attrs["standard_name"]: piece.name
        for piece in pieces
        if "temperature" in piece.values
    }
    if len(kinds) > 1:
        raise InputError(
            f"{' and '.join(kinds.values())}: expected one kind of temperature, found "
            f"{' and '.join(kinds)}. Give the files of one kind, or use --name temperature=NAME."
        )
