"""The buoy study's cells: each trains or scores one model on one fold."""

import time
from contextvars import copy_context
from dataclasses import dataclass, field

import numpy as np
import torch
from scipy.special import expit, logit
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.buoy_study.samples import near_labels
from clinecast.core.progress import watcher
from clinecast.core.track import position_km
from clinecast.eddies.warning.classifier import fit_model
from clinecast.eddies.warning.cross_entropy import fit_network
from clinecast.eddies.warning.evaluation import cast_scores
from clinecast.eddies.warning.targets import NEAR
from clinecast.nets.training import Schedule, seeded
from clinecast.papers.buoy.network_choice import build_network, sizes_of

PAPER_STEPS = 16
SCORES = ("accuracy", "mse", "r2", "average_precision", "f1")


@dataclass(frozen=True)
class Preset:
    """The same for every network. The defaults are the paper's."""

    dbar_apart: int = 1
    epochs: int = 30
    patience_epochs: int | None = None
    sizes: dict = field(default_factory=dict)
    lengths: tuple = (2, 4, 8, 16, 32, 64)


def scored(said, samples, parts):
    """The scores of each part, from a probability for every sample."""
    scores = {}
    for name, part in parts._asdict().items():
        falling = part[np.argsort(-said[part])]
        with np.errstate(invalid="ignore"):
            every = cast_scores(said[falling], samples.label[falling], np.ones(len(part)))
        scores[name] = {score: every[score] for score in SCORES}
    return scores


def trained(name, windows, labels, parts, preset, *, seed=0, bfloat16=False):
    """A network with its best validated weights, and its losses. It never meets the test part."""
    sizes = {size: value for size, value in preset.sizes.items() if size in sizes_of(name)}
    with seeded(seed):
        net = build_network(name, *windows.shape[1:], 1, **sizes)
    used = np.concatenate([parts.training, parts.validation])
    inputs = windows[used]
    history = fit_network(
        net,
        lambda rows: inputs[rows],
        labels[used, None],
        np.isin(used, parts.validation),
        Schedule(preset.epochs, 32, patience_epochs=preset.patience_epochs, seed=seed),
        bfloat16=bfloat16,
    )
    return net, history


def network_cell(name, steps, samples, parts, preset, seed):
    windows = samples.windows(steps, parts.training)
    started = time.process_time()
    net, history = trained(name, windows, samples.label, parts, preset, seed=seed)
    training_s = time.process_time() - started
    with torch.no_grad():
        said = torch.cat([net(batch) for batch in windows.split(64)])[:, 0].double().sigmoid()
    return scored(said.numpy(), samples, parts) | {"training_s": training_s, "loss": vars(history)}


def nearest_place(samples, parts):
    """The label of the nearest training cast: all memory and no physics."""
    places = position_km(*samples.vectors[samples.row, :2].astype(float).T)
    memory = KNeighborsClassifier(1).fit(places[parts.training], samples.label[parts.training])
    return memory.predict(places).astype(float)


def balanced_answers(model, training, buoy, samples):
    """What a product model says of a buoy's samples, were the two classes equally common.

    It learnt from every cast, and from candidates too, so Bayes' rule takes out those odds.
    """
    base_rate = np.concatenate([near_labels(seen, seen.chances()) for seen in training]).mean()
    said = model.classifier.predict(buoy.track)[samples.cast[samples.buoy == buoy.name], NEAR]
    return expit(logit(said.astype(float)) - logit(base_rate))


def product_cell(name, training, test, samples):
    started = time.process_time()
    model = fit_model(name, training)
    training_s = time.process_time() - started
    said = {buoy.name: balanced_answers(model, training, buoy, samples) for buoy in test}
    return {"said": said, "training_s": training_s}


def epoch_cell(samples, sizes):
    """CPU seconds of one whole epoch of TSMixer, with its validation, on the first random fold."""
    parts, seconds = samples.parts("random", 0), []
    windows = samples.windows(PAPER_STEPS, parts.training)

    def timed(epochs, _label, _total):
        started = time.process_time()
        yield from epochs
        seconds.append(time.process_time() - started)

    context, preset = copy_context(), Preset(epochs=1, sizes=sizes)
    context.run(watcher.set, timed)
    for half in (False, True):
        context.run(trained, "tsmixer", windows, samples.label, parts, preset, bfloat16=half)
    return dict(zip(("float32", "bfloat16"), seconds, strict=True))
