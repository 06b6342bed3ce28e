"""What every eddy classifier takes, gives and does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.eddies.catalogue.crossings import Buoy
from clinecast.eddies.warning.alarm import alarm_score, choose_alarm_level
from clinecast.eddies.warning.cast_features import FEATURES
from clinecast.eddies.warning.cast_window import CastWindow
from clinecast.eddies.warning.migration import with_named_inputs
from clinecast.nets.arrays import CPU
from clinecast.nets.model_file import ModelFile, building_model, load_model_file
from clinecast.nets.registry import CLASSIFIERS, model_class

Arrays = dict[str, np.ndarray]
Answer = Callable[[CastWindow], np.ndarray]
"""From recent casts and their background to probabilities."""

WEIGHTS = Path(__file__).parents[2] / "weights"
SHIPPED = WEIGHTS / "eddies.safetensors"


class Classifier(Protocol):
    """A dataclass of JSON-ready settings, and of the `arrays` that fitting fills."""

    arrays: Arrays

    def fit(self, buoys: Sequence[Buoy], seed: int, device: str = CPU) -> list[np.ndarray] | None:
        """Learn from labelled buoys, and from no other real data.

        It may return each buoy's probabilities to set the alarm by, such as those of networks that
        left it out. Otherwise `predict` gives them.
        """

    def predict(self, track: xr.Dataset, device: str = CPU) -> np.ndarray:
        """Probabilities on (cast, `OUTPUTS`) for an unscreened Track; none uses a later cast."""


@dataclass(frozen=True)
class EddyModel:
    """A fitted classifier, with the level at which it raises the alarm."""

    name: str
    classifier: Classifier
    alarm_level: float
    trained_on: list[str]

    def alarm(self, probabilities: np.ndarray) -> np.ndarray:
        """Whether each cast raises the alarm."""
        return alarm_score(probabilities) >= self.alarm_level

    def to_bytes(self) -> bytes:
        """The contents of its model file."""
        settings = {key: value for key, value in vars(self.classifier).items() if key != "arrays"}
        description = {
            "model": self.name,
            "settings": settings,
            "alarm_level": self.alarm_level,
            "trained_on": self.trained_on,
        }
        return ModelFile("eddies", description, self.classifier.arrays).to_bytes()


def new_classifier(name: str, **settings: Any) -> Classifier:
    """An unfitted classifier. Only those that need torch import it."""
    make = model_class(CLASSIFIERS, name)
    known = [field for field in make.__dataclass_fields__ if field != "arrays"]
    if unknown := sorted(settings.keys() - known):
        raise InputError(
            f"{name}: expected settings among ({', '.join(known)}), found {', '.join(unknown)}. "
            "Leave that out, or choose another `model`."
        )
    return make(**{**CLASSIFIERS[name].settings, **settings})


def fit_model(
    name: str, buoys: Sequence[Buoy], *, seed: int = 0, device: str = CPU, **settings: Any
) -> EddyModel:
    """Fit a classifier, then set its alarm on the same buoys."""
    classifier = new_classifier(name, **settings)
    predicted = classifier.fit(buoys, seed, device)
    predicted = predicted or [classifier.predict(buoy.track, device) for buoy in buoys]
    level = choose_alarm_level(buoys, predicted)
    return EddyModel(name, classifier, level, [buoy.name for buoy in buoys])


def load_model(path: Path | str | None = None) -> EddyModel:
    """A model file; by default the one in the package."""
    file = load_model_file(Path(path or SHIPPED), "eddies")
    about = file.description
    if not about.keys() >= {"model", "settings", "alarm_level", "trained_on"}:
        raise InputError(
            f"{path}: expected a finished eddy model, found weights with no alarm level. "
            "Give an eddy model that clinecast trained and saved."
        )
    settings = with_named_inputs(about["model"], about["settings"])
    _check_runnable(path, about["model"], settings)
    with building_model(Path(path or SHIPPED)):
        classifier = new_classifier(about["model"], **settings)
        classifier.arrays = file.arrays
        if path:
            # Only an answer shows that the arrays and settings fit together.
            classifier.predict(_trial_track())
    return EddyModel(about["model"], classifier, about["alarm_level"], about["trained_on"])


def _check_runnable(path: Path | str | None, name: str, settings: dict[str, Any]) -> None:
    """Refuse a sound file that needs more than this install has, so as not to call it damaged."""
    if name in CLASSIFIERS:
        model_class(CLASSIFIERS, name)
    with building_model(Path(path or SHIPPED)):
        unknown = sorted(set(settings.get("features", ())) - FEATURES.keys())
    if unknown:
        raise InputError(
            f"{path}: expected features that this version computes, found "
            f"{', '.join(map(str, unknown))}. Upgrade clinecast to open it."
        )


def _trial_track() -> xr.Dataset:
    from clinecast.simulate.drift import synthetic_drift

    return synthetic_drift(seed=0, days=2)[0]
