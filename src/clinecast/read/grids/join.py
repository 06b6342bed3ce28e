"""Joins files into one Record: along time, by variable and, for moorings, by station."""

from collections.abc import Hashable, Sequence, Set
from dataclasses import dataclass
from functools import partial

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.lazy import Part, as_slice, on_demand, take
from clinecast.core.record import ATTRS, MEASURED, with_note
from clinecast.read.grids.overlaps import SAME_VALUE, conflict, joined_times
from clinecast.read.grids.pieces import GridPiece
from clinecast.read.grids.site_files import is_one_column, join_columns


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


def _stacked(levels: list[xr.Variable | None], dtype: np.dtype, part: Part) -> np.ndarray:
    values = np.full([len(index) for index in part.values()], np.nan, dtype)
    for out, level in zip(
        np.moveaxis(values, list(part).index("depth"), 0), part["depth"], strict=True
    ):
        if (variable := levels[level]) is not None:
            out[...] = take(variable, {**part, "depth": np.arange(1)}).reshape(out.shape)
    return values


def join_pieces(pieces: Sequence[GridPiece]) -> xr.Dataset:
    """One lazy Record, in order of time."""
    _check_same_kind(pieces)
    if len(pieces) > 1 and all(is_one_column(piece) for piece in pieces):
        record = join_columns(pieces)
    elif len(levels := _by_level(pieces)) > 1:
        record = _stack(levels)
    else:
        record = _join_alike(pieces)
    if "temperature" not in record:
        raise InputError(
            f"{pieces[0].name}: expected temperature, found only salinity. Give the temperature "
            "files too, or name the variable with `names={'temperature': 'NAME'}`."
        )
    order = [n for n in MEASURED if n in record]
    record = record[[*order, *(name for name in record.data_vars if name not in order)]]
    record.attrs = {key: value for key, value in pieces[0].attrs.items() if value}
    return with_note(record, *(note for piece in pieces for note in piece.notes))


def _by_level(pieces: Sequence[GridPiece]) -> list[list[GridPiece]]:
    """The files of each depth from the top, if each file has one depth."""
    levels: dict[float, list[GridPiece]] = {}
    for piece in pieces:
        if piece.coords["depth"].size > 1:
            return []
        levels.setdefault(round(piece.coords["depth"].values.item(), 2), []).append(piece)
    return [levels[depth_m] for depth_m in sorted(levels)]


def _stack(levels: list[list[GridPiece]]) -> xr.Dataset:
    """Levels that share no time with the top one are of different products."""
    records = [_join_alike(pieces) for pieces in levels]
    top = records[0]
    times = [record["time"].values for record in records if "time" in record.coords]
    for pieces, record in zip(levels[1:], records[1:], strict=True):
        together = not times or (
            len(times) == len(records) and np.isin(record["time"].values, times[0]).any()
        )
        is_level = together and "temperature" in top and "temperature" in record
        _check_same_grid(levels[0][0], pieces[0], ignored={"depth"} if is_level else set())
    coords = {name: coordinate.variable for name, coordinate in top.coords.items()}
    depths_m = np.concatenate([record["depth"].values for record in records])
    coords["depth"] = xr.Variable("depth", depths_m, ATTRS["depth"])
    if times:
        coords["time"] = xr.Variable("time", np.unique(np.concatenate(times)), ATTRS["time"])
    values = {name: v.variable for record in records[::-1] for name, v in record.data_vars.items()}
    for name, model in values.items():
        if "depth" in model.dims:
            held = [_at_times(r, name, coords.get("time")) if name in r else None for r in records]
            sizes = {d: coords[d].size if d in coords else n for d, n in model.sizes.items()}
            read = partial(_stacked, held, model.dtype)
            values[name] = on_demand(sizes, read, model.attrs, model.encoding, model.dtype)
    return xr.Dataset(values, coords)


def _at_times(record: xr.Dataset, name: Hashable, time: xr.Variable | None) -> xr.Variable:
    variable = record.variables[name]
    if time is None:
        return variable
    position = record.indexes["time"].get_indexer(time.to_index())
    read = _Joined([variable], np.minimum(position, 0), position)
    return on_demand({**variable.sizes, "time": time.size}, read, dtype=variable.dtype)


def _join_alike(pieces: Sequence[GridPiece]) -> xr.Dataset:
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
    times, stamps = joined_times(pieces)
    if not times.size:
        raise InputError(f"{first.name}: expected times, found only missing values.")
    for name in [name for name, variable in values.items() if "time" in variable.dims]:
        holders = [(p, s) for p, s in zip(pieces, stamps, strict=True) if name in p.values]
        values[name] = _along_time(name, holders, times)
    return xr.Dataset(values, coords | {"time": xr.Variable("time", times, ATTRS["time"])})


def undated_error(name: str) -> InputError:
    return InputError(
        f"{name}: expected dates, found no time, or times with no date to count from. Give that "
        "date with `origin='2000-01-01'`, or name the time with `names={'time': 'NAME'}`."
    )


def _along_time(
    name: str, holders: list[tuple[GridPiece, np.ndarray]], times: np.ndarray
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


def _check_same_grid(first: GridPiece, other: GridPiece, ignored: Set[str] = frozenset()) -> None:
    def sizes(piece: GridPiece) -> dict[Hashable, int]:
        return {dim: size for dim, size in piece.main.sizes.items() if dim != "time"}

    problem = f"sizes {sizes(first)} and {sizes(other)}" if sizes(first) != sizes(other) else ""
    for name in (
        ({"depth", "lat", "lon", "station"} - ignored) & set(first.coords) & set(other.coords)
    ):
        if problem:
            break
        ours, theirs = first.coords[name], other.coords[name]
        # A curvilinear grid is compared along one row, not read whole from every file.
        a, b = ((v[len(v) // 2] if v.ndim > 1 else v).values for v in (ours, theirs))
        floats = a.dtype.kind == b.dtype.kind == "f" and a.shape == b.shape
        if not (_agree(a, b) if floats else np.array_equal(a, b)):
            problem = f"different values of {name}"
    if problem:
        raise InputError(
            f"{first.name} and {other.name}: expected one grid, found {problem}. "
            "Give the files of one run at a time, with a quoted glob."
        )


def _check_same_kind(pieces: Sequence[GridPiece]) -> None:
    kinds = {
        piece.values["temperature"].attrs["standard_name"]: piece.name
        for piece in pieces
        if "temperature" in piece.values
    }
    if len(kinds) > 1:
        raise InputError(
            f"{' and '.join(kinds.values())}: expected one kind of temperature, found "
            f"{' and '.join(kinds)}. Give the files of one kind, or use "
            f"`names={{'temperature': 'NAME'}}`."
        )
