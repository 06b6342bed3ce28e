"""Declares and initialises Ocean-Mixer's weights for training. `ocean_mixer.py` uses them."""

import torch
from torch import Tensor, nn

from clinecast.nets.ocean_mixer import WINDOW_SLOTS, Inputs, Sizes, ocean_mixer


class MixerBlockWeights(nn.Module):
    """Those that `mixer_block` reads."""

    def __init__(self, length: int, width: int, subsequences: int, hidden: int) -> None:
        super().__init__()
        if length % subsequences:
            raise ValueError(f"{subsequences} subsequences do not divide {length} steps")
        self.norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.join_heads = nn.Linear(width, width)
        self.channel = nn.ModuleDict({"0": nn.Linear(width, hidden), "2": nn.Linear(hidden, width)})


class OceanMixerNet(nn.Module):
    """The weights of `ocean_mixer`, for so many features in each of its inputs."""

    def __init__(self, sizes: Sizes, counts: Inputs) -> None:
        super().__init__()
        self.sizes = sizes
        tokens, width = WINDOW_SLOTS // sizes.patch_months, sizes.embedding
        hidden, head_hidden = sizes.hidden, sizes.head_hidden
        self.embed_values = nn.Conv1d(counts.window, width, sizes.patch_months, sizes.patch_months)
        self.embed_setting = nn.Linear(counts.setting, width, bias=False)
        self.mixer = MixerBlockWeights(tokens, width, sizes.subsequences, 2 * width)
        self.read_window = nn.Linear(tokens * width, hidden)
        self.read_statistics = nn.Linear(counts.statistics, hidden)
        self.trunk = nn.ModuleDict(
            {"1": nn.Linear(hidden, hidden), "3": nn.Linear(hidden, head_hidden)}
        )
        by_lead = counts.lead_code + counts.lead_statistics
        self.read_lead = nn.Linear(by_lead, head_hidden, bias=False)
        self.head = nn.Linear(head_hidden, head_hidden)
        drivers = counts.lead_code + head_hidden
        self.common_weights = nn.Parameter(torch.zeros(drivers, counts.predictors))
        self.lead_weights = nn.Parameter(torch.zeros(drivers, counts.lead_predictors))
        self.offset_and_width = nn.Parameter(torch.zeros(2, drivers))

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        return ocean_mixer(dict(self.named_parameters()), self.sizes, inputs)

    def embedding_penalty(self) -> Tensor:
        """Half the embedding's squared weights: the paper's L2 term."""
        return (
            self.embed_values.weight.square().sum() + self.embed_setting.weight.square().sum()
        ) / 2
