"""Trains the default network: first on simulations alone, then on real buoys and variants."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import torch

from clinecast.core.progress import watched
from clinecast.eddies.catalogue.crossings import Buoy
from clinecast.eddies.warning.augmentation import (
    LabelledCasts,
    joined,
    simulated_examples,
    varied_examples,
)
from clinecast.eddies.warning.cast_features import SIGNALS
from clinecast.eddies.warning.classifier import WEIGHTS, Arrays
from clinecast.eddies.warning.cross_entropy import fit_network
from clinecast.eddies.warning.folds import split_buoys
from clinecast.eddies.warning.logistic import fit_calibration, sigmoid
from clinecast.eddies.warning.screened_casts import at_every_cast
from clinecast.eddies.warning.targets import OUTPUTS
from clinecast.nets.arrays import CPU
from clinecast.nets.model_file import load_model_file
from clinecast.nets.training import Schedule, seeded, weights_of, with_weights
from clinecast.nets.tsmixer import tsmixer_logits
from clinecast.nets.tsmixer_parameters import TSMixer

SIZES = {"width": 32, "layers": 2, "time_hidden": 16, "feature_hidden": 64, "dropout": 0.0}
PRETRAINED = WEIGHTS / "eddies_simulated.safetensors"
"""Has seen no real cast, so any real buoy can be left out of what starts from it."""

_FIRST_SEED = 10_000
"""Drifts with lower seeds are never trained on, and are free for tests."""
_COPIES = 8
_INNER_FOLDS = 3
_MOST_VARIED_CASTS = 200_000
_CALIBRATION_PRIOR = 30.0
_PRETRAINING_RATE, _TUNING_RATE = 4e-3, 5e-4
_TUNED_SHARES = (0.0, 0.25, 0.5, 1.0)
_LONE_BUOY_SHARE = 0.5


def pretrain(
    sizes: Mapping[str, Any],
    features: Sequence[str],
    *,
    drifts: int,
    epochs: int,
    seed: int = 0,
    device: str = CPU,
    map_seeds: Callable[..., Iterable[LabelledCasts]] = map,
) -> Arrays:
    """Weights learnt from synthetic drifts with Gaussian lenses. `map_seeds` may be a pool's."""
    seeds = range(_FIRST_SEED, _FIRST_SEED + drifts)
    simulate = partial(simulated_examples, features=features)
    examples = joined(map_seeds(simulate, watched(seeds, "Simulating")))
    with seeded(seed):
        net = _network(sizes, examples)
    return _trained(net, examples, _schedule(epochs, _PRETRAINING_RATE, seed, device))


def fit_to_buoys(
    buoys: Sequence[Buoy],
    sizes: Mapping[str, Any],
    features: Sequence[str],
    signal: str,
    *,
    epochs: int,
    seed: int,
    device: str,
) -> tuple[Arrays, list[np.ndarray]]:
    """Calibrated weights, and each buoy's probabilities from a network that did not see it.

    A network is surer of the buoys that it was tuned on than it will be of the next. So a few are
    tuned, each without some buoys; those buoys say how much of the tuning to keep, and calibrate.
    The weights are averaged. The calibration also says how far to trust the plain signal, which a
    new basin cannot confuse.
    """
    start = _starting_weights(sizes, features, seed, device)
    rng = np.random.default_rng(seed)
    real = {buoy.name: varied_examples(buoy, 0, features, rng) for buoy in buoys}
    labels = np.concatenate([examples.labels for examples in real.values()])
    copies = range(1, int(np.clip(_MOST_VARIED_CASTS / len(labels), 2, _COPIES)))
    varied = {
        buoy.name: joined(
            [real[buoy.name], *(varied_examples(buoy, n, features, rng) for n in copies)]
        )
        for buoy in watched(buoys, "Varying buoys")
    }
    # Simulations keep alive the spacings and faults that these buoys happen to lack.
    simulated = [_tuning_drift(n, tuple(features)) for n in range(4 + 4 * min(len(buoys), 20))]
    schedule = _schedule(epochs, _TUNING_RATE, seed, device)
    splits = split_buoys(buoys, _INNER_FOLDS) if len(buoys) > 1 else [(buoys, buoys)]
    tuned: list[Arrays] = []
    tuned_without: dict[str, Arrays] = {}
    for training, left_out in splits:
        examples = joined([*(varied[buoy.name] for buoy in training), *simulated])
        tuned.append(_trained(with_weights(_network(sizes, examples), start), examples, schedule))
        tuned_without |= {buoy.name: tuned[-1] for buoy in left_out}

    def left_out_logits(share: float) -> list[np.ndarray]:
        return [
            tsmixer_logits(
                _part_way(start, [tuned_without[name]], share),
                examples.inputs.astype(np.float32),
                pooled=False,
            )
            for name, examples in real.items()
        ]

    def left_out_loss(share: float) -> float:
        logits = np.concatenate(left_out_logits(share))
        slope, offset = fit_calibration([logits], labels, _CALIBRATION_PRIOR)
        logits = slope * logits + offset
        return float(np.nansum(np.logaddexp(0, logits) - labels * logits))

    share = min(_TUNED_SHARES, key=left_out_loss) if len(buoys) > 1 else _LONE_BUOY_SHARE
    unseen = left_out_logits(share)
    signals = [at_every_cast(buoy.track, SIGNALS[signal]) for buoy in buoys]
    scores = [np.concatenate(unseen), np.concatenate(signals)]
    slope, signal_slope, offset = fit_calibration(scores, labels, _CALIBRATION_PRIOR)
    weights = _part_way(start, tuned, share)
    weights["head.weight"] *= slope[:, None]
    weights["head.bias"] = weights["head.bias"] * slope + offset
    predicted = [
        sigmoid(slope * a + signal_slope * b + offset) for a, b in zip(unseen, signals, strict=True)
    ]
    return weights | {"signal": signal_slope}, predicted


@cache
def _tuning_drift(number: int, features: tuple[str, ...]) -> LabelledCasts:
    """Every fold of an evaluation asks for the same ones."""
    return simulated_examples(2 * _FIRST_SEED + number, features)


def _part_way(start: Arrays, tuned: Sequence[Arrays], share: float) -> Arrays:
    """Weights `share` of the way from `start` to the mean of `tuned`."""
    mean = {name: np.mean([one[name] for one in tuned], axis=0) for name in start}
    return {name: start[name] + share * (mean[name] - start[name]) for name in start}


def _starting_weights(
    sizes: Mapping[str, Any], features: Sequence[str], seed: int, device: str
) -> Arrays:
    shipped = load_model_file(PRETRAINED, "eddies")
    if {**SIZES, **sizes} == SIZES and list(features) == shipped.description["features"]:
        return shipped.arrays
    logging.getLogger("clinecast").warning(
        "A network of this shape must first learn from simulations."
    )
    return pretrain(sizes, features, drifts=240, epochs=3, seed=seed, device=device)


def _network(sizes: Mapping[str, Any], examples: LabelledCasts) -> TSMixer:
    """With fresh weights."""
    _, steps, columns = examples.inputs.shape
    chosen: dict[str, Any] = {**SIZES, **sizes}
    return TSMixer(steps, columns, len(OUTPUTS), pooled=False, **chosen)


def _schedule(epochs: int, learning_rate: float, seed: int, device: str) -> Schedule:
    return Schedule(
        epochs,
        batch_size=256,
        learning_rate=learning_rate,
        weight_decay=0.05,
        anneal=True,
        seed=seed,
        device=device,
    )


def _trained(net: torch.nn.Module, examples: LabelledCasts, schedule: Schedule) -> Arrays:
    inputs = torch.from_numpy(examples.inputs)
    fit_network(
        net, lambda rows: inputs[rows].float(), examples.labels, examples.held_back, schedule
    )
    return weights_of(net)
