"""A scratch copy of a large Record's wet columns, quick to read place by place.

Forecasts need whole histories, but most files are stored month by month. So the input is read
once, tile by tile in its own order, and each tile's wet places are kept in a file of raw numbers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clinecast.forecast.engine.places import Box, place_numbers


@dataclass(frozen=True)
class Tile:
    """A file of `count` place numbers, then their values on (place, time, depth, variable)."""

    path: Path
    time: slice
    depth: slice
    count: int
    first_place: int
    last_place: int

    def copy_into(self, values: np.ndarray, places: np.ndarray) -> None:
        """Fill in what this tile holds of `values`, which are those of `places`."""
        if self.last_place < places[0] or places[-1] < self.first_place:
            return
        part = values[self.time, :, self.depth].swapaxes(0, 1)
        raw = np.asarray(np.memmap(self.path, mode="r"))
        own = raw[: 8 * self.count].view(np.int64)
        stored = raw[8 * self.count :].view(np.float32).reshape(self.count, *part.shape[1:])
        rows = np.searchsorted(own, places).clip(max=self.count - 1)
        held = own[rows] == places
        part[held] = stored[rows[held]]


class Spooled(NamedTuple):
    """A tile, if it has any water, and which of its box's places were observed, as packed bits."""

    tile: Tile | None
    ever: np.ndarray
    in_training: np.ndarray


def spool_tile(
    sizes: dict[str, int], last_training_step: int, path: Path, box: Box, *variables: np.ndarray
) -> Spooled:
    """Keep the wet places of each variable's `box`, on (time, depth, *sizes)."""
    flat = [variable.reshape(*variable.shape[:2], -1) for variable in variables]
    observed = ~np.all([np.isnan(variable).all(1) for variable in flat], axis=0)
    wet = observed.any(0)
    in_training = observed[: max(0, last_training_step + 1 - box["time"].start)].any(0)
    tile, kept = None, place_numbers(sizes, box)[wet]
    if len(kept):
        values = np.empty((len(kept), *flat[0].shape[:2], len(flat)), np.float32)
        for position, variable in enumerate(flat):
            values[..., position] = variable.transpose(2, 0, 1)[wet]
        with path.open("wb") as file:
            file.write(kept.data)
            file.write(values.data)
        tile = Tile(path, box["time"], box["depth"], len(kept), int(kept[0]), int(kept[-1]))
    return Spooled(tile, np.packbits(wet), np.packbits(in_training))


@dataclass(frozen=True)
class Spool:
    """All the tiles of a Record."""

    tiles: Sequence[Tile]
    shape: tuple[int, int, int]
    """Steps, levels and variables."""

    def read(self, places: np.ndarray) -> np.ndarray:
        """The values of `places`, which increase, on (time, place, depth, variable)."""
        values = np.full((self.shape[0], len(places), *self.shape[1:]), np.nan, np.float32)
        for tile in self.tiles:
            tile.copy_into(values, places)
        return values
