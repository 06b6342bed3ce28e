"""Runs a forecast job over a Record of any size, block by block.

The blocks depend on the Record's shape alone, never on its chunks or on the workers, and so
neither does the result. A Record of one block is run at once, without Dask.
"""

from typing import Any

import numpy as np
import xarray as xr

from clinecast.core.progress import watched
from clinecast.forecast.engine.columns import Columns
from clinecast.forecast.engine.job import Job, add_sums
from clinecast.forecast.engine.result import on_mask, other_sizes
from clinecast.write.cluster import active_client

Variables = dict[str, xr.Variable]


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


def scores_at(job: Job, columns: Columns, chosen: np.ndarray) -> xr.Dataset:
    """The job's scores on the places `chosen` alone."""
    parts = np.array_split(chosen, -(-len(chosen) // job.places_per_block))
    places = columns.places
    blocks = (places.block_to_forecast(part, columns.wet) for part in watched(parts, "Scoring"))
    sums = [job.run(block, columns.store().panel(block)).sums for block in blocks]
    return job.scores(add_sums(*sums))
