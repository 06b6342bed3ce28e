"""Gives the history of any places of a Record, be it small or far larger than memory."""

import math
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import numpy as np
import xarray as xr

from clinecast.core.chunking import BLOCK_BYTES, in_blocks
from clinecast.core.months import DAY
from clinecast.core.record import variables
from clinecast.core.time_axis import TimeAxis
from clinecast.forecast.engine.inventory import Inventory
from clinecast.forecast.engine.place_past import PlacePast
from clinecast.forecast.engine.places import Block, Places, boxes, place_numbers
from clinecast.forecast.engine.spool import Spool, spool_tile
from clinecast.forecast.panel import Days, Halo, Panel
from clinecast.forecast.screening import LIMITS, impossible, screened
from clinecast.write.atomic import check_output
from clinecast.write.cluster import dask_work, scratch_folder


def in_tiles(record: xr.Dataset) -> xr.Dataset:
    """A large Record in chunks that are quick to read as it is stored; a small one in memory."""
    field = record["temperature"]
    if field.nbytes <= BLOCK_BYTES:
        return record.compute()
    if not field.chunks:
        return in_blocks(record, whole=(), block_bytes=BLOCK_BYTES / len(variables(record)))
    # The caller's own chunks may be costly to cut across, so they are only joined.
    chunks = field.data.rechunk("auto", block_size_limit=BLOCK_BYTES / 2).chunks
    fewer = math.prod(map(len, chunks)) < field.data.npartitions
    joined = dict(zip(field.dims, chunks if fewer else field.chunks, strict=True))
    return record.assign({name: record[name].chunk(joined) for name in variables(record)})


def last_observed_step(record: xr.Dataset) -> int:
    """Of a Record `in_tiles`, or -1. Only as much is read, from the end, as it takes to tell."""
    temperature = record["temperature"]
    chunks = temperature.chunks or [(size,) for size in temperature.shape]
    tiles = boxes(dict(zip(map(str, temperature.dims), chunks, strict=True))).values()
    last = -1
    for box in reversed(tiles):
        for name in variables(record):
            if last >= box["time"].stop - 1:
                return last
            values = record[name].variable.isel(box).values
            possible = np.isfinite(values) & ~impossible(values, LIMITS[name])
            steps = box["time"].start + np.flatnonzero(possible.reshape(len(values), -1).any(1))
            last = int(steps.max(initial=last))
    return last


class Store(NamedTuple):
    """Where the values of any places can be read, by this process or by a worker."""

    steps: "Columns | Spool"
    days: "Columns | Spool | None"
    dates: np.ndarray
    """Of the rows of `days`."""

    def panel(self, block: Block) -> Panel:
        if block.around is None or block.sides is None:
            return block.panel(self.steps.read(block.places), self.days_of(block))
        cells = block.around.panel(self.steps.read(block.around.places))
        values = cells.values.take(np.searchsorted(block.around.places, block.places), 1)
        return replace(block.panel(values, self.days_of(block)), halo=Halo(cells, block.sides))

    def days_of(self, block: Block) -> Days | None:
        if self.days is None:
            return None
        rows = (self.dates - self.dates[0]) // DAY
        values = self.days.read(block.places)
        every_day = np.full((rows[-1] + 1, *values.shape[1:]), np.nan, np.float32)
        every_day[rows] = values
        return Days(every_day, self.dates[0])


class Columns:
    """The history of any places of a Record, and which places have one."""

    def __init__(
        self,
        record: xr.Dataset,
        axis: TimeAxis,
        last_training_step: int,
        beside: Path | None,
        exits: ExitStack,
    ) -> None:
        self.places = Places(record, axis)
        self._last_training_step, self._beside, self._exits = last_training_step, beside, exits
        self._spool: Spool | None = None
        self._days: Columns | None = None
        if record["temperature"].chunks:
            self.spool()
            return
        fields = np.stack([record[name].values for name in self.places.variables], -1)
        self._values = fields.reshape(*fields.shape[:2], -1, fields.shape[-1]).swapaxes(1, 2)
        observed = ~np.isnan(fields).all(1).all(-1).reshape(len(fields), -1)
        self.wet, self.in_training = observed.any(0), observed[: last_training_step + 1].any(0)

    def read(self, places: np.ndarray) -> np.ndarray:
        """The values of `places`, which increase, on (time, place, depth, variable)."""
        return self._spool.read(places) if self._spool else self._values.take(places, axis=1)

    def add_days(self, days: xr.Dataset) -> None:
        """Keep the Record of daily means `days` too."""
        self._days = Columns(in_tiles(days), self.places.axis, -1, self._beside, self._exits)

    def store(self, *, shared: bool = False) -> Store:
        """If `shared`, it is in scratch files that any worker can read."""
        steps = self.spool() if shared else self
        if self._days is None:
            return Store(steps, None, np.array([], "datetime64[D]"))
        dates = self._days.places.record["time"].values.astype("datetime64[D]")
        return Store(steps, self._days.spool() if shared else self._days, dates)

    def history(self, place: int) -> PlacePast:
        """Of one place, for a report."""
        panel = self.store().panel(self.places.block(np.array([place])))
        return PlacePast(screened(panel, self._last_training_step, None), self._last_training_step)

    def inventory(self) -> Inventory:
        """Of all places that were ever observed."""
        places, wet = self.places, np.flatnonzero(self.wet)
        take = partial(_take_inventory, self._last_training_step)
        if not self._spool:
            return take(places.block(wet), self)
        import dask

        pieces = math.ceil(4 * len(wet) * math.prod(self._spool.shape) / BLOCK_BYTES)
        spool = dask.delayed(self._spool, name=f"spool-{uuid4().hex}", traverse=False)
        tasks = [
            dask.delayed(partial(take, places.block(some)))(spool)
            for some in np.array_split(wet, min(pieces, len(wet)))
        ]
        with dask_work("Screening"):
            return Inventory.joined(dask.compute(*tasks))

    def spool(self) -> Spool:
        """The columns in a form that any worker can read; the one pass over a large input."""
        if self._spool:
            return self._spool
        import dask

        places = self.places
        record = places.record[places.variables].reset_coords(drop=True)
        record = record.unify_chunks() if record.chunks else record.chunk(token=uuid4().hex)
        folder = self._exits.enter_context(scratch_folder(self._beside))
        check_output(folder / "scratch", size_bytes=record.nbytes)
        chunks = [record[name].data.to_delayed() for name in places.variables]
        tiles = boxes({str(dim): record.chunks[dim] for dim in record["temperature"].dims})
        keep = dask.delayed(partial(spool_tile, places.sizes, self._last_training_step))
        tasks = [
            keep(folder / str(number), box, *(chunk[position] for chunk in chunks))
            for number, (position, box) in enumerate(tiles.items())
        ]
        with dask_work("Reading"):
            spooled = dask.compute(*tasks)
        self.wet, self.in_training = np.zeros((2, places.count), bool)
        for box, (_tile, wet, in_training) in zip(tiles.values(), spooled, strict=True):
            inside = place_numbers(places.sizes, box)
            self.wet[inside] |= np.unpackbits(wet, count=len(inside)).view(bool)
            self.in_training[inside] |= np.unpackbits(in_training, count=len(inside)).view(bool)
        shape = (record.sizes["time"], record.sizes["depth"], len(places.variables))
        self._spool = Spool([part.tile for part in spooled if part.tile], shape)
        return self._spool


def _take_inventory(last_training_step: int, block: Block, source: Columns | Spool) -> Inventory:
    panel = block.panel(source.read(block.places))
    return Inventory.of(panel, block.places, last_training_step)
