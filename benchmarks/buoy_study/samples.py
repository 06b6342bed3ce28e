"""The buoy study's balanced windows of casts, and its two ways to split them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from clinecast.core.track import days_since_1970
from clinecast.eddies.warning.folds import split_buoys
from clinecast.eddies.warning.targets import NEAR, label_casts
from clinecast.papers.buoy.paper_recipe import paper_inputs

FOLDS = 5
SPLITS = {"random": "Random split (leaky)", "unseen": "Unseen buoys"}


class Parts(NamedTuple):
    """Sample numbers."""

    training: np.ndarray
    validation: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Samples:
    """A sample is the window that ends at a cast, with that cast's five-day label."""

    vectors: np.ndarray
    """The paper's vector for every cast that it keeps, buoy after buoy."""
    row: np.ndarray
    first_row: np.ndarray
    """The rows of `vectors` at which each sample ends and its buoy starts."""
    buoy: np.ndarray
    cast: np.ndarray
    label: np.ndarray
    fold: dict[str, np.ndarray]
    """By split."""

    def parts(self, split, fold):
        """Three folds train, one validates and one tests: the paper's 60/20/20."""
        turn = (self.fold[split] - fold) % FOLDS
        return Parts(*map(np.flatnonzero, (turn > 1, turn == 1, turn == 0)))

    def windows(self, steps, training):
        """On (sample, step, feature), z-scored by the training samples' own casts."""
        seen = self.vectors[self.row[training]]
        scaled = (self.vectors - seen.mean(0)) / (seen.std(0) + 1e-6)
        rows = np.maximum(self.row[:, None] + np.arange(1 - steps, 1), self.first_row[:, None])
        return torch.from_numpy(scaled[rows])


def near_labels(buoy, crossings):
    """For each cast, whether it lies within five days of the centre of one of `crossings`."""
    return label_casts(days_since_1970(buoy.track.time), crossings)[:, NEAR]


def balanced_samples(buoys, dbar_apart):
    """The same samples serve both splits, so that the split alone makes their difference.

    Classes are balanced within each fold of buoys, by drawing from the commoner one.
    """
    if len(buoys) < FOLDS:
        raise SystemExit(f"Expected at least {FOLDS} buoys, one a fold, but found {len(buoys)}.")
    rng = np.random.default_rng(0)
    vectors, columns = [], []
    for fold, (_, group) in enumerate(split_buoys(buoys, FOLDS)):
        for buoy in group:
            own, kept = paper_inputs(buoy.track)
            first_row = sum(map(len, vectors))
            columns.append(
                np.broadcast_arrays(
                    first_row, buoy.name, kept, near_labels(buoy, buoy.crossings)[kept], fold
                )
            )
            profiles = np.split(own[:, 2:], 2, axis=1)
            vectors.append(np.hstack([own[:, :2], *(one[:, ::dbar_apart] for one in profiles)]))
    first_row, name, cast, label, group = map(np.concatenate, zip(*columns, strict=True))

    drawn = []
    for fold in range(FOLDS):
        classes = [np.flatnonzero((group == fold) & (label == value)) for value in (0, 1)]
        if not (count := min(map(len, classes))):
            raise SystemExit(f"Expected casts near and far from eddies in fold {fold}: add buoys.")
        drawn += [rng.choice(rows, count, replace=False) for rows in classes]
    row = np.sort(np.concatenate(drawn))
    at_random = np.empty(len(row), int)
    at_random[np.lexsort([rng.random(len(row)), label[row]])] = np.arange(len(row)) % FOLDS
    folds = {"random": at_random, "unseen": group[row]}
    by_sample = (values[row] for values in (first_row, name, cast, label))
    return Samples(np.concatenate(vectors), row, *by_sample, folds)
