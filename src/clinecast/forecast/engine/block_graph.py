"""A forecast job as Dask arrays, which all draw on one task a block."""

from typing import Any
from uuid import uuid4

import dask.array as da
import numpy as np
import xarray as xr
from dask.highlevelgraph import HighLevelGraph, MaterializedLayer
from dask.task_spec import DataNode, Task, TaskRef

from clinecast.forecast.engine.columns import Columns, Store
from clinecast.forecast.engine.job import Job, add_sums
from clinecast.forecast.engine.places import Block, boxes, place_numbers
from clinecast.forecast.engine.result import on_mask, other_sizes
from clinecast.forecast.models.forecaster import Arrays

_SUMS_AT_ONCE = 16


class BlockGraph:
    """One task for each block that has water, and arrays that pick their chunks from those."""

    def __init__(self, job: Job, columns: Columns) -> None:
        self._token = uuid4().hex
        self._work: dict[Any, Any] = {}
        places = columns.places
        self._cuts = places.cuts(job.places_per_block)
        key = f"forecaster-{self._token}"
        self._work[key] = DataNode(key, (job, columns.store(shared=True)))
        self._shared = TaskRef(key)
        self._blocks: dict[tuple[int, ...], tuple[TaskRef | None, tuple[int, ...]]] = {}
        for position, box in boxes(self._cuts).items():
            inside = place_numbers(places.sizes, box)
            wet = columns.wet[inside].reshape([part.stop - part.start for part in box.values()])
            outcome = None
            if wet.any():
                block = places.block_to_forecast(inside[wet.ravel()], columns.wet)
                outcome = self._add("forecast", _run_block, self._shared, block, wet)
            self._blocks[position] = outcome, wet.shape
        if job.scored:
            outcomes = [outcome for outcome, _shape in self._blocks.values() if outcome]
            sums = [self._add("sums", _pick, outcome, "sums") for outcome in outcomes]
            subtotals = [
                self._add("subtotal", add_sums, *sums[first : first + _SUMS_AT_ONCE])
                for first in range(0, len(sums), _SUMS_AT_ONCE)
            ]
            self._scores = self._add("scores", _finish_scores, self._shared, *subtotals)
        self._layer = MaterializedLayer(self._work)

    def field(self, name: str, like: xr.Variable) -> da.Array:
        """On all places, the field that is `like` this on some."""
        leading = tuple(other_sizes(like).values())
        calls: dict[tuple[int, ...], tuple[Any, ...]] = {}
        for position, (outcome, shape) in self._blocks.items():
            land = np.broadcast_to, np.float32("nan"), leading + shape
            calls[(0,) * len(leading) + position] = (_pick, outcome, name) if outcome else land
        chunks = (*((size,) for size in leading), *self._cuts.values())
        return self._array(name, calls, chunks, np.float32)

    def score(self, name: str, like: xr.Variable) -> da.Array:
        """Over all places, the score that is `like` this over some."""
        calls = {(0,) * like.ndim: (_pick, self._scores, name)}
        return self._array(name, calls, tuple((size,) for size in like.shape), like.dtype)

    def _add(self, kind: str, *call: Any) -> TaskRef:
        key = f"{kind}-{self._token}", len(self._work)
        self._work[key] = Task(key, *call)
        return TaskRef(key)

    def _array(self, name: str, calls: dict[Any, Any], chunks: Any, dtype: Any) -> da.Array:
        own, work = f"{name}-{self._token}", self._shared.key
        tasks = {(own, *at): Task((own, *at), *call) for at, call in calls.items()}
        layers: Any = {work: self._layer, own: tasks}
        needs: Any = {work: set(), own: {work}}
        return da.Array(HighLevelGraph(layers, needs), own, chunks, dtype)


def _run_block(shared: tuple[Job, Store], block: Block, wet: np.ndarray) -> dict[str, Any]:
    job, store = shared
    fields, sums = job.run(block, store.panel(block))
    return {name: on_mask(field, wet) for name, field in fields.items()} | {"sums": sums}


def _finish_scores(shared: tuple[Job, Store], *sums: Arrays) -> dict[Any, np.ndarray]:
    return {name: score.values for name, score in shared[0].scores(add_sums(*sums)).items()}


def _pick(named: dict[str, Any], name: str) -> Any:
    return named[name]
