"""Two networks from (example, step, channel) to (example, lead, variable), all leads at once."""

from torch import Tensor, nn

from clinecast.nets.ocean_mixer import mixer_block
from clinecast.nets.ocean_mixer_modules import MixerBlockWeights

_HEADS = 2


class WindowLSTM(nn.Module):
    """One LSTM layer, whose last state a linear layer reads."""

    def __init__(self, steps: int, channels: int, leads: int, variables: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(channels, hidden, batch_first=True)
        self.head = nn.Sequential(
            nn.Linear(hidden, leads * variables), nn.Unflatten(1, (leads, variables))
        )

    def forward(self, window: Tensor) -> Tensor:
        return self.head(self.lstm(window)[0][:, -1])


class PaperOceanMixerNet(nn.Module):
    """Ocean-Mixer as published: a Conv1D embedding, one mixer block and an MLP head."""

    def __init__(
        self,
        steps: int,
        channels: int,
        leads: int,
        variables: int,
        subsequences: int,
        embedding: int = 4,
        hidden: int = 64,
    ) -> None:
        super().__init__()
        self.embed = nn.Conv1d(channels, embedding, 3, padding=1)
        # Factorised channel mixing: the MLP passes through fewer units than there are channels.
        rank = max(1, 3 * embedding // 4)
        self.mixer = MixerBlockWeights(steps, embedding, subsequences, hidden=rank)
        self.subsequences = subsequences
        self.head = nn.Sequential(
            nn.Flatten(),
            nn.Linear(steps * embedding, hidden),
            nn.ReLU(),
            nn.Linear(hidden, leads * variables),
            nn.Unflatten(1, (leads, variables)),
        )

    def forward(self, window: Tensor) -> Tensor:
        tokens = self.embed(window.mT).permute(2, 1, 0).contiguous()
        weights = dict(self.named_parameters())
        mixed = mixer_block(weights, "mixer", tokens, self.subsequences, _HEADS)
        return self.head(mixed.permute(2, 0, 1))

    def embedding_penalty(self) -> Tensor:
        """Half the embedding's squared weights: the paper's L2 term."""
        return self.embed.weight.square().sum() / 2
