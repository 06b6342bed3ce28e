"""Rebuild the shipped Ocean-Mixer weights from simulations alone.

Takes about 20 minutes of one core and 5 GB of memory.
"""

import argparse
from pathlib import Path

import numpy as np

from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.models.ocean_mixer.features.setting import Points
from clinecast.forecast.models.ocean_mixer.fitting import Examples, fit_network
from clinecast.forecast.models.ocean_mixer.history import split_seasons, steps_back
from clinecast.forecast.models.ocean_mixer.inputs import (
    Given,
    feature_counts,
    network_inputs,
    quantities,
    region_needs,
    standardised_targets,
    summarise_region,
)
from clinecast.forecast.models.ocean_mixer.model import (
    HORIZON_YEARS,
    PRETRAINED,
    Network,
    OceanMixer,
)
from clinecast.forecast.models.ocean_mixer.released import RELEASED_FEATURES
from clinecast.forecast.models.ocean_mixer.series import ANCHORS
from clinecast.nets.model_file import ModelFile
from clinecast.nets.ocean_mixer import Inputs, Sizes, weigh_predictors
from clinecast.nets.ocean_mixer_modules import OceanMixerNet
from clinecast.nets.training import Schedule, seeded, weights_of
from clinecast.simulate.anomalies import synthetic_records

LINEAR_PATH = Path(__file__).with_name("linear_path.safetensors")
"""The ablation's weights, which only the benchmarks use."""

FEATURES = RELEASED_FEATURES
"""What the new weights read, for each of the network's inputs."""

SIZES = Sizes()
MONTHLY = MonthAxis(first_month=0, step_months=1)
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
    leads, series = HORIZON_YEARS * per_year, places * depths * variables
    # The features see each record as one start.
    observed, whole = (
        values.reshape(RECORDS_A_BATCH, -1, series).swapaxes(0, 1).astype(np.float32, copy=False)
        for values in synthetic_records(rng, RECORDS_A_BATCH, years, step_months, shape)
    )
    last = years * per_year - leads - 1
    starts = rng.integers(max(2 * per_year - 1, last // 2), last + 1, STARTS_A_RECORD)
    anchors = rng.permutation(series)[:ANCHORS]
    points, needs = random_points(rng, shape), region_needs(FEATURES)

    def given(start, columns, phase):
        blank = steps_back(start, per_year) - start - 1
        known = observed[: start + 1].take(columns, axis=-1)
        past = np.pad(known, [(blank, 0), (0, 0), (0, 0)], constant_values=np.nan)
        chosen = Points(*(part[:, columns] for part in points))
        return Given(split_seasons(past, per_year), chosen, phase, leads, variables)

    for start in starts:
        some_points = rng.permutation(series // variables)[: SERIES_A_START // variables]
        columns = (some_points[:, None] * variables + np.arange(variables)).ravel()
        phase = MONTHLY.phase(rng.integers(0, 12, (RECORDS_A_BATCH, 1))).astype(np.float32)
        region = summarise_region(given(start, anchors, phase), needs)
        known = quantities(given(start, columns, phase), region)
        inputs = network_inputs(known, FEATURES)
        future = whole[start + 1 : start + 1 + leads, :, columns]
        kept = rng.permutation(leads)[:LEADS_AN_EXAMPLE]
        inputs = inputs._replace(
            lead_code=inputs.lead_code[kept],
            lead_statistics=inputs.lead_statistics[kept],
            lead_predictors=inputs.lead_predictors[kept],
        )
        examples = Examples.joined([(inputs, standardised_targets(future, known["history"])[kept])])
        yield [part.half() for part in (*examples.inputs, examples.targets)]


def random_points(rng, shape):
    """A position and evenly spaced depths for each record, which its values do not depend on."""
    _, level, variable = np.indices(shape).reshape(3, -1)
    lat, lon = rng.uniform(-1, 1, (2, RECORDS_A_BATCH, 1))
    deepest_m = np.exp(rng.uniform(3, 7.5, (RECORDS_A_BATCH, 1)))
    depth_m = deepest_m * level / max(level.max(), 1)
    return Points(*np.float32(np.broadcast_arrays(80 * lat, 180 * lon, depth_m, variable)))


def simulated_examples(count, seeds, batch=simulated_batch):
    """`count` examples from each seed, in half precision."""
    store, filled = None, 0
    for number, seed in enumerate(seeds, 1):
        rng = np.random.default_rng(seed)
        while filled < number * count:
            for parts in batch(rng):
                store = store or [x.new_empty(len(seeds) * count, *x.shape[1:]) for x in parts]
                taken = min(len(parts[0]), number * count - filled)
                for whole, part in zip(store, parts, strict=True):
                    whole[filled : filled + taken] = part[:taken]
                filled += taken
    return Examples(Inputs(*store[:-1]), store[-1])


class LinearPath(OceanMixerNet):
    """The ablation: weights and width depend on the lead and the step alone."""

    def forward(self, inputs):
        leads, _, examples = inputs.lead_code.shape
        no_findings = inputs.lead_code.new_zeros(leads, self.sizes.head_hidden, examples)
        return weigh_predictors(dict(self.named_parameters()), inputs, no_findings)


def pretrain(
    training, validation, epochs, network=OceanMixerNet, features=FEATURES, sizes=SIZES, rate=5e-3
):
    with seeded(0):
        net = network(sizes, feature_counts(features))
    schedule = Schedule(epochs, 1024, rate, weight_decay=0.05, anneal=True, max_gradient_norm=1.0)
    losses = fit_network(net, training, validation, schedule)
    print(network.__name__, "validation loss by epoch:", np.round(losses, 4))
    return net


def save(net, path, features=FEATURES, unit=MonthAxis.unit):
    network = Network(features, net.sizes, weights_of(net), unit)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(ModelFile("forecast", *OceanMixer(network=network).state()).to_bytes())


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
