"""Repeats the buoy paper's experiments, by its random split and on unseen buoys.

Needs CLINECAST_DATA. The reduced preset takes 25 minutes on a core, and the published one about
half a day. Finished cells are kept, so a stopped run goes on.
"""

import argparse
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.buoy_study.figures import draw_lengths, draw_losses
from benchmarks.buoy_study.fits import (
    PAPER_STEPS,
    Preset,
    balanced_answers,
    epoch_cell,
    nearest_place,
    network_cell,
    product_cell,
    scored,
)
from benchmarks.buoy_study.samples import FOLDS, SPLITS, Parts, balanced_samples
from benchmarks.buoy_study.tables import study_tables
from benchmarks.cells import RESULTS, Cells
from benchmarks.eddies.buoys import real_buoys, unseen
from clinecast.eddies.warning.folds import split_buoys
from clinecast.papers.buoy.network_choice import NETWORKS

PRESETS = {
    "reduced": Preset(
        dbar_apart=10,
        epochs=15,
        patience_epochs=5,
        sizes={"width": 32, "time_hidden": 32, "feature_hidden": 64},
    ),
    "published": Preset(),
}


def run_networks(samples, preset, cells):
    """A cell a fold, by (split, model, sequence length)."""
    runs = [(name, PAPER_STEPS) for name in NETWORKS] + [("tsmixer", n) for n in preset.lengths]
    results = {}
    for (name, steps), split, fold in product(dict.fromkeys(runs), SPLITS, range(FOLDS)):
        fit = partial(network_cell, name, steps, samples, samples.parts(split, fold), preset, fold)
        cell = cells.get((split, name, steps, fold), fit)
        results.setdefault((split, name, steps), []).append(cell)
    return results


def run_control(every_level, preset, cells):
    """TSMixer on every level, validated on the buoys that it trains on, so that it trains on.

    It shows whether thinned levels or an early stop are what fails on unseen buoys.
    """
    results = {}
    for split, fold in product(SPLITS, range(FOLDS)):
        test = every_level.fold[split] == fold
        validation = ~test & (every_level.fold["random"] == (fold + 1) % FOLDS)
        parts = Parts(*map(np.flatnonzero, (~test & ~validation, validation, test)))
        fit = partial(network_cell, "tsmixer", PAPER_STEPS, every_level, parts, preset, fold)
        cell = cells.get((split, "control", fold), fit)
        results.setdefault((split, "control", PAPER_STEPS), []).append(cell)
    return results


def run_product(row, name, buoys, samples, cells):
    """A cell for each fold of buoys, from a model that learnt from the other folds."""
    return [
        cells.get((row, fold), partial(product_cell, name, training, test, samples))
        for fold, (training, test) in enumerate(split_buoys(buoys, FOLDS))
    ]


def kept_recipe_cell(buoys, samples, folder):
    """The answers of the published-size models that `benchmarks.eddies.warning` keeps."""
    said = {}
    for model, buoy in unseen("tsmixer-paper", buoys, folder):
        training = [seen for seen in buoys if seen.name in model.trained_on]
        said[buoy.name] = balanced_answers(model, training, buoy, samples)
    return {"said": said}


def score_others(samples, answered):
    """The trivial baselines, and models that answer for each buoy without having seen it."""
    said = {"constant": np.full(len(samples.row), 0.5)}
    for row, folds in answered.items():
        said[row] = np.full(len(samples.row), np.nan)
        for buoy, own in (item for cell in folds for item in cell["said"].items()):
            said[row][samples.buoy == buoy] = own
    results = {}
    for split, fold in product(SPLITS, range(FOLDS)):
        parts = samples.parts(split, fold)
        for row, values in (said | {"nearest": nearest_place(samples, parts)}).items():
            results.setdefault((split, row, PAPER_STEPS), []).append(scored(values, samples, parts))
    return results


def run_study(buoys, preset, cells, figures, *, keep=None, timed_sizes=None):
    """Draw the figures, and return the tables as Markdown."""
    samples, every_level = (balanced_samples(buoys, apart) for apart in (preset.dbar_apart, 1))
    results = run_networks(samples, preset, cells) | run_control(every_level, preset, cells)
    answered = {
        "threshold": run_product("threshold", "threshold", buoys, samples, cells),
        "default": run_product("default", "tsmixer", buoys, samples, cells),
    }
    # Named with the default, so that the two are always timed in the same run.
    epoch_s = cells.get(
        ("default", "published-epoch"), partial(epoch_cell, every_level, timed_sizes or {})
    )
    if keep:
        answered["kept"] = [cells.get(("kept",), partial(kept_recipe_cell, buoys, samples, keep))]
    results |= score_others(samples, answered)
    figures.mkdir(parents=True, exist_ok=True)
    draw_losses(results, figures / "buoy_paper_losses.png")
    draw_lengths(results, preset.lengths, figures / "buoy_paper_lengths.png")
    default_s = [cell["training_s"] for cell in answered["default"]]
    return study_tables(samples, results, preset.lengths, default_s, epoch_s)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--preset", choices=PRESETS, default="reduced")
    options.add_argument("--redo", nargs="+", default=[], help="Models or splits to run again.")
    options.add_argument("--figures", type=Path, default=RESULTS, help="Where to draw.")
    options.add_argument(
        "--keep", type=Path, help="Also score tsmixer-paper, from the warning benchmark's --keep."
    )
    asked = options.parse_args()
    kept = Cells(RESULTS / f"buoy_study_{asked.preset}.json", asked.redo)
    print(run_study(real_buoys(), PRESETS[asked.preset], kept, asked.figures, keep=asked.keep))
