"""Builds any network that the buoy paper compares. It gives sizes for TSMixer alone."""

import inspect
from collections.abc import Iterable

from torch import nn

from clinecast.core.errors import InputError
from clinecast.nets.registry import CLASSIFIERS, imported

NETWORKS = {
    entry.settings["network"]: entry.network for entry in CLASSIFIERS.values() if entry.network
}
"""Where each lives, by the name under which model files know it."""


def sizes_of(network: str) -> list[str]:
    """The sizes that can be set."""
    parameters = inspect.signature(imported(NETWORKS[network])).parameters.values()
    return [one.name for one in parameters if one.kind is one.KEYWORD_ONLY]


def check_sizes(network: str, sizes: Iterable[str]) -> None:
    """Refuse sizes that the network lacks."""
    known = sizes_of(network)
    if unknown := sorted(set(sizes) - set(known)):
        raise InputError(
            f"`size`: for this `model` expected {', '.join(known) or 'none'}, found "
            f"{', '.join(unknown)}. Leave that out."
        )


def build_network(
    network: str, steps: int, features: int, outputs: int, **sizes: float
) -> nn.Module:
    """From (batch, steps, features) to logits on (batch, outputs), with fresh weights."""
    return imported(NETWORKS[network])(steps, features, outputs, **sizes)
