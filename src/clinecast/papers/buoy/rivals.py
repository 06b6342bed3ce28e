"""The networks that the buoy paper compares with TSMixer. It gives none of their sizes."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from torch import nn

from clinecast.core.errors import InputError
from clinecast.papers.buoy.dlinear import DLinear
from clinecast.papers.buoy.mamba import Mamba
from clinecast.papers.buoy.recurrent import Recurrent
from clinecast.papers.buoy.tcn import TCN
from clinecast.papers.buoy.transformers import InvertedTransformer, Transformer


@dataclass(frozen=True)
class Rival:
    """Builds a network from (steps, features, outputs), and refuses sizes that it lacks."""

    make: Callable[..., nn.Module]

    @property
    def sizes(self) -> list[str]:
        """The sizes that can be set."""
        parameters = inspect.signature(self.make).parameters.values()
        return [one.name for one in parameters if one.kind is one.KEYWORD_ONLY]

    def __call__(self, steps: int, features: int, outputs: int, **sizes: float) -> nn.Module:
        if unknown := sorted(sizes.keys() - self.sizes):
            raise InputError(
                f"--size: for this --model expected {', '.join(self.sizes) or 'none'}, found "
                f"{', '.join(unknown)}. Leave that out."
            )
        return self.make(steps, features, outputs, **sizes)


RIVALS = {
    "rnn": Rival(partial(Recurrent, nn.RNN)),
    "lstm": Rival(partial(Recurrent, nn.LSTM)),
    "gru": Rival(partial(Recurrent, nn.GRU)),
    "tcn": Rival(TCN),
    "transformer": Rival(Transformer),
    "dlinear": Rival(DLinear),
    "itransformer": Rival(InvertedTransformer),
    "mamba": Rival(Mamba),
}
