"""Runs a forecast job over a Record of any size, block by block.

The blocks depend on the Record's shape alone, never on its chunks or on the workers, and so
neither does the result. A Record of one block is run at once, without Dask.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

import numpy as np
import xarray as xr

from clinecast.forecast.engine.columns import Columns, Store
from clinecast.forecast.engine.job import Job, add_sums
from clinecast.forecast.engine.places import Block
from clinecast.forecast.engine.result import on_mask, other_sizes
from clinecast.forecast.panel import Panel
from clinecast.write.cluster import active_client, dask_work

Variables = dict[str, xr.Variable]
Part = TypeVar("Part")


def run_everywhere(job: Job, columns: Columns) -> tuple[Variables, Variables]:
    """The job's fields and scores on all places; lazy if there are several blocks."""
    places, wet = columns.places, np.flatnonzero(columns.wet)
    at_once = places.count <= job.places_per_block
    # Otherwise one place is enough to show what the result will hold.
    first = wet if at_once else wet[:1]
    block = places.block_to_forecast(first, columns.wet)
    arguments = block, columns.store().panel(block)
    client = active_client() if at_once else None
    fields, sums = client.submit(job.run, *arguments).result() if client else job.run(*arguments)
    found = job.scores(sums).variables if job.scored else {}
    scores = {str(name): score for name, score in found.items()}
    if at_once:
        mask = columns.wet.reshape(tuple(places.sizes.values()))
        arrays: dict[str, Any] = {name: on_mask(field, mask) for name, field in fields.items()}
    else:
        from clinecast.forecast.engine.block_graph import BlockGraph

        graph = BlockGraph(job, columns)
        arrays = {name: graph.field(name, field) for name, field in fields.items()}
        for name, score in scores.items():
            score.data = graph.score(name, score)
    on_places = {
        name: xr.Variable((*other_sizes(field), *places.sizes), arrays[name], field.attrs)
        for name, field in fields.items()
    }
    return on_places, scores


def run_in_blocks(
    work: Callable[[Block, Panel], Part], columns: Columns, chosen: np.ndarray, most_places: int
) -> list[Part]:
    """What `work` gives for each block of the places `chosen`, which increase."""
    parts = np.array_split(chosen, -(-len(chosen) // most_places))
    blocks = [columns.places.block_to_forecast(part, columns.wet) for part in parts]
    if len(blocks) == 1 and not active_client():
        return [work(blocks[0], columns.store().panel(blocks[0]))]
    import dask

    store = columns.store(shared=active_client() is not None)
    shared = dask.delayed((work, store), name=f"work-{uuid4().hex}", traverse=False)
    tasks = [dask.delayed(partial(_run_one, block))(shared) for block in blocks]
    with dask_work("Forecasting"):
        return list(dask.compute(*tasks))


def _run_one(block: Block, shared: tuple[Callable[[Block, Panel], Part], Store]) -> Part:
    work, store = shared
    return work(block, store.panel(block))


def scores_at(job: Job, columns: Columns, chosen: np.ndarray) -> xr.Dataset:
    """The job's scores on the places `chosen` alone."""
    outcomes = run_in_blocks(job.run, columns, chosen, job.places_per_block)
    return job.scores(add_sums(*(outcome.sums for outcome in outcomes)))
