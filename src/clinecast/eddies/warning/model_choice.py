"""From what a user asks for to a fitted model, or to the settings of one to train."""

import os
from collections.abc import Mapping
from typing import Any

from clinecast.core.errors import InputError
from clinecast.core.extras import require_extra
from clinecast.core.paths import user_path
from clinecast.eddies.warning.classifier import Answer, EddyModel, load_model, new_classifier
from clinecast.nets.registry import DEFAULT_CLASSIFIER
from clinecast.nets.tsmixer import checked_sizes

Model = EddyModel | str | os.PathLike[str] | None
"""A fitted model, its file, or None for the one in the package."""

_MOST_EPOCHS = 1000


def open_model(model: Model) -> EddyModel:
    """The fitted model that `model` stands for."""
    if isinstance(model, EddyModel):
        return model
    return load_model(None if model is None or model == DEFAULT_CLASSIFIER else user_path(model))


def answer_of(model: EddyModel) -> Answer:
    """The warning of a model that can follow a schedule, as the paper's networks cannot."""
    if not hasattr(model.classifier, "answer"):
        raise InputError(
            f"`model`: expected a model that copes with uneven casts, found {model.name}. "
            "Use tsmixer or threshold."
        )
    return model.classifier.answer


def training_settings(
    name: str, epochs: int | None, sizes: Mapping[str, float] | None
) -> dict[str, Any]:
    """The settings for `fit_model`, once it is known that this install can train with them."""
    settings: dict[str, Any] = {"sizes": checked_sizes(sizes)} if sizes else {}
    if epochs is not None:
        if not 0 <= epochs <= _MOST_EPOCHS:
            raise InputError(f"`epochs`: expected 0 to {_MOST_EPOCHS}, found {epochs}.")
        settings["epochs"] = epochs
    # Whatever learns over epochs is a network, which learns with PyTorch however it answers.
    if hasattr(new_classifier(name, **settings), "epochs"):
        require_extra("torch", f"Training {name}")
    return settings
