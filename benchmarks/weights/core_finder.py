"""Rebuilds the core finder's weights. Needs CLINECAST_DATA; 40 minutes with bfloat16.

It learns from simulations, and is then tuned once for each fold of the development buoys, without
that fold. The package gets the mean of those weights. `benchmarks.eddies.confidence` needs the
folds' own, so run it next with the same --keep.
"""

from functools import partial

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import nn

from benchmarks.eddies.buoys import FINDER_FOLDS, finder_file, parser
from benchmarks.eddies.labelled import real_drift
from benchmarks.weights.core_examples import simulated_sections, varied_sections
from clinecast.eddies.catalogue.core_finder import (
    DILATIONS,
    LEVELS_PER_ROW,
    SHIPPED_FINDER,
    core_log_odds,
)
from clinecast.nets.model_file import ModelFile
from clinecast.nets.training import Schedule, seeded, train_network, weights_of, with_weights

SEEDS, VALIDATION_SEEDS = range(40_000, 42_000), range(42_000, 42_030)
COPIES = 24
WIDTH = 32
CROP_COLUMNS = 96
STEPS_PER_EPOCH = 300
PRETRAINING = {"epochs": 48, "learning_rate": 4e-3}
TUNING = {"epochs": 4, "learning_rate": 1.5e-3}
CROPS_ALONE, SIMULATED_CROPS, REAL_CROPS = (8, 3), (4, 2), (5, 2)
"""In each step, from upper sections and from deep ones."""
RARE_LOG_ODDS = -5


class CoreFinder(nn.Module):
    def __init__(self, channels):
        super().__init__()
        shapes = {"stem": (LEVELS_PER_ROW * channels, WIDTH), "head": (WIDTH, 2)}
        for block in range(len(DILATIONS)):
            shapes |= {f"look{block}": (3, 3, WIDTH, WIDTH), f"mix{block}": (WIDTH, WIDTH)}
        for name, (*inputs, outputs) in shapes.items():
            weight = torch.randn(*inputs, outputs) / np.sqrt(3 * np.prod(inputs))
            bias = torch.full(
                [outputs], RARE_LOG_ODDS if name == "head" else 0.0, dtype=weight.dtype
            )
            self.register_parameter(f"{name}_weight", nn.Parameter(weight))
            self.register_parameter(f"{name}_bias", nn.Parameter(bias))

    def forward(self, channels):
        return core_log_odds(dict(self.named_parameters()), channels, torch_look)


def torch_look(values, kernel, bias, dilation):
    image, kernel = values.permute(0, 3, 1, 2), kernel.permute(3, 2, 0, 1)
    seen = nn.functional.conv2d(image, kernel, bias, padding=dilation, dilation=dilation)
    return seen.relu().permute(0, 2, 3, 1)


def strips(drifts):
    """The upper sections of all drifts end to end, and then the deep ones."""
    depths = [[sections[depth] for sections in drifts if sections[depth:]] for depth in (0, 1)]
    return [
        [torch.from_numpy(np.concatenate(part)) for part in zip(*sections, strict=True)]
        for sections in depths
    ]


def crops(strip, count):
    """Half of them run backwards."""
    columns = torch.randint(len(strip[0]) - CROP_COLUMNS, (count, 1)) + torch.arange(CROP_COLUMNS)
    columns[::2] = columns[::2].flip(1)
    return [part[columns] for part in strip]


def loss(net, channels, is_core, weight):
    entropy = nn.functional.binary_cross_entropy_with_logits
    with torch.autocast("cpu", torch.bfloat16):
        log_odds = net(channels.float())
    return entropy(log_odds.float(), is_core.float(), weight.float(), reduction="sum") / 1000


def train(net, sources, validation, settings):
    """`sources` are pairs of `strips` and how many crops a step takes from each."""

    def step_loss(_):
        total = 0
        for depth in (0, 1):
            drawn = [crops(source[depth], counts[depth]) for source, counts in sources]
            total += loss(net, *map(torch.cat, zip(*drawn, strict=True)))
        return total

    def validation_loss():
        return sum(loss(net, *(part[None] for part in strip)).item() for strip in validation)

    schedule = Schedule(
        batch_size=1, weight_decay=0.05, anneal=True, max_gradient_norm=1, **settings
    )
    curve = train_network(net, step_loss, STEPS_PER_EPOCH, validation_loss, schedule)
    print("Validation:", np.round(curve.validation, 2), flush=True)
    return weights_of(net)


def save(weights, file, buoys):
    description = {"model": "core finder", "trained_on": [f"ITP{itp}" for itp in buoys]}
    file.write_bytes(ModelFile("eddies", description, weights).to_bytes())


def main():
    options = parser(__doc__)
    keep = options.parse_args().keep or options.error("Give --keep, for the folds' weights.")
    keep.mkdir(parents=True, exist_ok=True)
    buoys = sorted(itp for fold in FINDER_FOLDS for itp in fold)
    with torch.multiprocessing.Pool(initializer=threadpool_limits, initargs=[1]) as pool:
        varied = {
            itp: pool.map(partial(varied_sections, *real_drift(itp)), range(COPIES + 1))
            for itp in buoys
        }
        simulated = strips(pool.map(simulated_sections, SEEDS, 10))
        unseen = pool.map(simulated_sections, VALIDATION_SEEDS)
    with seeded(0):
        net = CoreFinder(channels=simulated[0][0].shape[-1])
    start = train(net, [(simulated, CROPS_ALONE)], strips(unseen), PRETRAINING)
    tuned = []
    for number, left_out in enumerate(FINDER_FOLDS):
        used = [itp for itp in buoys if itp not in left_out]
        real = strips([copy for itp in used for copy in varied[itp][:-1]])
        validation = strips([*unseen, *(varied[itp][-1] for itp in used)])
        sources = [(simulated, SIMULATED_CROPS), (real, REAL_CROPS)]
        tuned.append(train(with_weights(net, start), sources, validation, TUNING))
        save(tuned[-1], finder_file(keep, number), used)
    save({name: np.mean([one[name] for one in tuned], 0) for name in start}, SHIPPED_FINDER, buoys)


if __name__ == "__main__":
    main()
