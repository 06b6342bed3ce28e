"""Rebuild the shipped Ocean-Mixer weights from simulations alone.

Takes about 15 minutes of one core and 5 GB of memory.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import pad

from clinecast.forecast.models.ocean_mixer.examples import build_inputs, describe_places
from clinecast.forecast.models.ocean_mixer.fitting import Examples, fit_network, standardised
from clinecast.forecast.models.ocean_mixer.history import split_seasons, years_back
from clinecast.forecast.models.ocean_mixer.model import PRETRAINED, OceanMixer
from clinecast.forecast.models.ocean_mixer.region import ANCHORS, summarise_region
from clinecast.nets.model_file import ModelFile
from clinecast.nets.ocean_mixer import Inputs, OceanMixerNet, Sizes
from clinecast.nets.training import Schedule, seeded
from clinecast.simulate.anomalies import synthetic_records

LINEAR_PATH = Path(__file__).with_name("linear_path.safetensors")
"""The ablation's weights, which only the benchmarks use."""

RECORDS_A_BATCH = 16
STARTS_A_RECORD = 6
SERIES_A_START = 8
LEADS_AN_EXAMPLE = 4
# Places, depths and the chance of drawing that layout.
LAYOUTS = [(1, 1, 0.04), (1, 5, 0.12), (1, 14, 0.2), (4, 8, 0.24), (10, 4, 0.2), (20, 4, 0.2)]


def simulated_batch(rng):
    """Examples from a few records that share a layout, a step and a length."""
    places, depths, _ = LAYOUTS[rng.choice(len(LAYOUTS), p=[row[2] for row in LAYOUTS])]
    variables = 1 + (rng.random() < 0.7)
    step_months = int(rng.choice([1, 2, 3], p=[0.5, 0.35, 0.15]))
    per_year = 12 // step_months
    years = int(rng.integers(4, 15) if rng.random() < 0.35 else rng.integers(15, 56))
    shape = (places, depths, variables)
    observed, whole = (
        torch.from_numpy(values).flatten(2)
        for values in synthetic_records(rng, RECORDS_A_BATCH, years, step_months, shape)
    )
    series = observed.shape[2]
    last = (years - 1) * per_year - 1
    starts = torch.from_numpy(
        rng.integers(max(2 * per_year - 1, last // 2), last + 1, STARTS_A_RECORD)
    )
    variable = torch.arange(series) % variables
    anchors = torch.from_numpy(rng.permutation(series)[:ANCHORS])
    lat, lon = torch.from_numpy(rng.uniform(-1, 1, (2, RECORDS_A_BATCH, 1))).float()
    deepest_m = torch.from_numpy(np.exp(rng.uniform(3, 7.5, (RECORDS_A_BATCH, 1)))).float()
    depth_m = deepest_m * (torch.arange(series) // variables % depths / max(depths - 1, 1))
    located = torch.broadcast_tensors(80 * lat, 180 * lon, depth_m, variable.float())
    setting = describe_places(*located)
    for start in starts:
        steps = years_back(start, per_year) * per_year
        past = pad(observed[:, : start + 1], (0, 0, steps - start - 1, 0), value=torch.nan)
        region = summarise_region(
            split_seasons(past[..., anchors], per_year),
            variable[anchors].float().expand(RECORDS_A_BATCH, -1),
        )
        points = rng.permutation(series // variables)[: SERIES_A_START // variables]
        chosen = torch.from_numpy((points[:, None] * variables + np.arange(variables)).ravel())
        history = split_seasons(past[..., chosen], per_year)
        months = torch.from_numpy(rng.integers(0, 12, RECORDS_A_BATCH))
        inputs = build_inputs(history, region, setting[..., chosen], months, variables)
        future = whole[:, start + 1 : start + 1 + per_year, chosen]
        leads = torch.from_numpy(rng.permutation(per_year)[:LEADS_AN_EXAMPLE])
        parts = [*inputs[:6], *(part[:, leads] for part in inputs[6:])]
        yield [part.half() for part in (*parts, standardised(future, history)[:, leads])]


def simulated_examples(count, seeds):
    """`count` examples from each seed, in half precision."""
    store, filled = None, 0
    for number, seed in enumerate(seeds, 1):
        rng = np.random.default_rng(seed)
        while filled < number * count:
            for parts in simulated_batch(rng):
                store = store or [x.new_empty(len(seeds) * count, *x.shape[1:]) for x in parts]
                taken = min(len(parts[0]), number * count - filled)
                for whole, part in zip(store, parts, strict=True):
                    whole[filled : filled + taken] = part[:taken]
                filled += taken
    return Examples(Inputs(*store[:-1]), store[-1])


class LinearPath(OceanMixerNet):
    """The ablation: weights and width depend on the lead and the step alone."""

    def findings(self, inputs, lead):
        return lead.new_zeros(len(lead), self.sizes.head_hidden, lead.shape[2])


def pretrain(training, validation, epochs, network=OceanMixerNet):
    inputs = training.inputs
    counted = (inputs.place, inputs.habits, inputs.predictors, *inputs[-2:])
    with seeded(0):
        net = network(Sizes(inputs.window.shape[1], *(part.shape[-1] for part in counted)))
    schedule = Schedule(epochs, 1024, 5e-3, weight_decay=0.05, anneal=True, max_gradient_norm=1.0)
    losses = fit_network(net, training, validation, schedule)
    print(network.__name__, "validation loss by epoch:", np.round(losses, 4))
    return net


def save(net, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(ModelFile("forecast", *OceanMixer(net=net).state()).to_bytes())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=3_000_000)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--output", type=Path, default=PRETRAINED)
    parser.add_argument("--linear-output", type=Path, default=LINEAR_PATH)
    options = parser.parse_args()
    training = simulated_examples(options.examples // 2, seeds=(1, 3))
    validation = simulated_examples(min(40_000, options.examples), seeds=(2,))
    save(pretrain(training, validation, options.epochs), options.output)
    save(pretrain(training, validation, 1, LinearPath), options.linear_output)


if __name__ == "__main__":
    main()
