"""The buoy paper's recipe: position and raw casts, z-scored, into a large network.

The paper's network has one output. Here it has three, so that it can be scored on every label.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
import xarray as xr
from torch import nn

from clinecast.core.errors import InputError
from clinecast.core.track import days_since_1970
from clinecast.eddies.catalogue.crossings import Buoy
from clinecast.eddies.catalogue.isopycnals import on_whole_dbar
from clinecast.eddies.warning.cross_entropy import fit_network, precision
from clinecast.eddies.warning.targets import OUTPUTS, label_casts
from clinecast.nets.arrays import CPU, to_numpy
from clinecast.nets.training import Schedule, seeded, weights_of, with_weights
from clinecast.papers.buoy.network_choice import build_network, check_sizes

_TOP_DBAR, _BOTTOM_DBAR = 10, 200
_MOST_MISSING_SHARE = 1 / 3
_VALIDATION_SHARE = 0.25
_LEAST_CASTS = 8


def paper_inputs(track: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
    """A zero-filled vector for each cast that is at most a third missing, and those casts."""
    parts = [track.lon.values[:, None], track.lat.values[:, None]]
    for name in ("temperature", "salinity"):
        values = on_whole_dbar(track, name)[:, _TOP_DBAR - 1 : _BOTTOM_DBAR + 2]
        # Level 2 casts have every other dbar, where the paper's level 3 casts have all.
        between = (values[:, :-2] + values[:, 2:]) / 2
        parts.append(np.where(np.isnan(values[:, 1:-1]), between, values[:, 1:-1]))
    vectors = np.concatenate(parts, axis=1, dtype=np.float32)
    kept = np.flatnonzero(np.isnan(vectors).mean(1) <= _MOST_MISSING_SHARE)
    return np.nan_to_num(vectors[kept]), kept


@dataclass
class PaperRecipe:
    """The defaults are the published settings; the paper gives no patience for its early stop."""

    network: str = "tsmixer"
    sizes: dict[str, float] = field(default_factory=dict)
    steps: int = 16
    epochs: int = 30
    patience_epochs: int | None = 5
    bfloat16: bool = False
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_sizes(self.network, self.sizes)

    def fit(self, buoys: Sequence[Buoy], seed: int, device: str = CPU) -> None:
        vectors: list[np.ndarray] = []
        labels, rows = [], []
        for buoy in buoys:
            own, kept = paper_inputs(buoy.track)
            rows.append(self._rows(len(own)) + sum(map(len, vectors)))
            vectors.append(own)
            labels.append(label_casts(days_since_1970(buoy.track.time)[kept], buoy.chances()))
        table, windows = np.concatenate(vectors), torch.from_numpy(np.concatenate(rows))
        if len(table) < _LEAST_CASTS:
            raise InputError(
                f"{buoys[0].name}: the paper's recipe expects casts that cover most of 10 to 200 "
                f"dbar, but found {len(table)}. Use the default model."
            )
        wanted = np.concatenate(labels)
        self.arrays = {"mean": table.mean(0), "spread": table.std(0) + 1e-6}
        scaled = self._scaled(table)
        order = np.random.default_rng(seed).permutation(len(table))
        with seeded(seed):
            net = self.build()
        fit_network(
            net,
            lambda examples: scaled[windows[examples]],
            wanted,
            order < _VALIDATION_SHARE * len(table),
            Schedule(
                self.epochs,
                batch_size=32,
                patience_epochs=self.patience_epochs,
                seed=seed,
                device=device,
            ),
            bfloat16=self.bfloat16,
        )
        self.arrays |= weights_of(net) | {"base_rate": np.nanmean(wanted, axis=0)}

    def predict(self, track: xr.Dataset, device: str = CPU) -> np.ndarray:
        vectors, kept = paper_inputs(track)
        net = with_weights(self.build(), self.arrays).to(device)
        scaled = self._scaled(vectors).to(device)
        answers = [self.arrays["base_rate"][None]]
        with torch.no_grad(), precision(device, self.bfloat16):
            for rows in torch.from_numpy(self._rows(len(kept))).split(64) if len(kept) else ():
                answers.append(to_numpy(net(scaled[rows]).float().sigmoid()))
        # A cast that the recipe drops keeps the answer of the one before it.
        latest = np.searchsorted(kept, np.arange(track.sizes["profile"]), side="right")
        return np.concatenate(answers)[latest]

    def build(self) -> nn.Module:
        """The network, with fresh weights."""
        features = 2 + 2 * (_BOTTOM_DBAR - _TOP_DBAR + 1)
        return build_network(self.network, self.steps, features, len(OUTPUTS), **self.sizes)

    def _rows(self, casts: int) -> np.ndarray:
        return np.maximum(np.arange(casts)[:, None] + np.arange(1 - self.steps, 1), 0)

    def _scaled(self, vectors: np.ndarray) -> torch.Tensor:
        return torch.from_numpy((vectors - self.arrays["mean"]) / self.arrays["spread"])
