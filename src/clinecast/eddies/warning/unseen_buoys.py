"""Runs a model, beside the plain threshold, on buoys that it was not trained on."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from clinecast.core.errors import InputError
from clinecast.core.progress import watched
from clinecast.eddies.catalogue.crossings import Buoy
from clinecast.eddies.warning.classifier import EddyModel, fit_model
from clinecast.eddies.warning.evaluation import Warned, warn_buoy
from clinecast.eddies.warning.folds import split_buoys
from clinecast.nets.registry import DEFAULT_CLASSIFIER

_BASELINE = "threshold"


class HeldOutRun(NamedTuple):
    """What each model said of each buoy."""

    warned: dict[str, list[Warned]]
    method: str
    """How the buoys were kept out of training, in words."""


def seen_buoys(model: EddyModel, buoys: Sequence[Buoy]) -> list[str]:
    """The names of those of `buoys` that `model` was trained on."""
    return [buoy.name for buoy in buoys if buoy.name in model.trained_on]


def cross_validate(
    name: str,
    settings: Mapping[str, Any],
    buoys: Sequence[Buoy],
    *,
    folds: int,
    seed: int,
    device: str,
) -> HeldOutRun:
    """Train the model called `name` afresh for each fold of whole buoys left out."""
    settings_of = {name: settings} if name == _BASELINE else {name: settings, _BASELINE: {}}
    warned: dict[str, list[Warned]] = {one: [] for one in settings_of}
    splits = list(split_buoys(buoys, folds))
    for training, test in watched(splits, "Folds"):
        for one, own_settings in settings_of.items():
            fitted = fit_model(one, training, seed=seed, device=device, **own_settings)
            warned[one] += [warn_buoy(fitted, buoy, device) for buoy in test]
    method = f"{name} was trained afresh for each of {len(splits)} folds of whole buoys."
    return HeldOutRun(warned, method)


def run_fitted_model(
    model: EddyModel, buoys: Sequence[Buoy], *, called: object, device: str
) -> HeldOutRun:
    """Run a fitted model. Should it have seen a buoy, the error gives what it is `called`."""
    if seen := seen_buoys(model, buoys):
        raise InputError(
            f"{called}: expected buoys that it has not seen, found {', '.join(seen)}. Give others, "
            f"or give two or more buoys with `model={DEFAULT_CLASSIFIER!r}` to leave each out in "
            "turn."
        )
    models = [model] if model.name == _BASELINE else [model, fit_model(_BASELINE, buoys)]
    warned = {one.name: [warn_buoy(one, buoy, device) for buoy in buoys] for one in models}
    method = (
        f"The model, trained on {', '.join(model.trained_on)}, was scored as it is. "
        "The threshold was fitted to the scored buoys, which favours it."
    )
    return HeldOutRun(warned, method)
