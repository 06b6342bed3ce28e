"""Elman's RNN, the LSTM and the GRU as classifiers."""

from torch import Tensor, nn


class Recurrent(nn.Module):
    """From (batch, steps, features) to logits, read from the last step's hidden state."""

    kind: type[nn.RNN | nn.LSTM | nn.GRU]

    def __init__(
        self,
        steps: int,
        features: int,
        outputs: int,
        *,
        width: int = 64,
        layers: int = 2,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        between_layers = dropout if layers > 1 else 0.0
        self.layers = self.kind(features, width, layers, batch_first=True, dropout=between_layers)
        self.head = nn.Linear(width, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.layers(x)[0][:, -1])


class RNN(Recurrent):
    kind = nn.RNN


class LSTM(Recurrent):
    kind = nn.LSTM


class GRU(Recurrent):
    kind = nn.GRU
