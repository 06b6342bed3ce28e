"""Outside forecasters, run by the forecast protocol. Needs the `peers` extra.

`python -m benchmarks.skill.peers PEER RECORD...` runs one afresh, and prints its skill. Its
forecasts are kept in benchmarks/results, where the pool's benchmark finds them.
"""

import argparse
import hashlib
from collections.abc import Callable
from functools import partial
from importlib import metadata
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.cells import RESULTS
from benchmarks.skill.protocol import POOL, Case
from benchmarks.skill.scorer import LEVELS, Forecast, Truth, skill
from clinecast.forecast.seasons import seasonal_mean
from clinecast.write.atomic import atomic_output

KEPT = RESULTS / "peers"
VALIDATION_YEARS = 3


class Task(NamedTuple):
    """All that a peer is given. Arrays are on (time, series)."""

    anomalies: np.ndarray
    """From `normal`, the seasonal mean of the training years."""
    normal: np.ndarray
    starts: np.ndarray
    leads: int

    def digest(self):
        # NaN has many spellings in bytes.
        parts = [np.nan_to_num(part, nan=np.inf) for part in (*self, self.anomalies.shape, LEVELS)]
        return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()[:16]


class Peer(NamedTuple):
    package: str
    run: Callable[[Task], np.ndarray]
    """Anomalies on (level, start, lead, series): at `LEVELS`, or a point forecast on one level."""


def neural(name, task, raw=False):
    """neuralforecast with 36 months in, early stopping, and its defaults otherwise."""
    from neuralforecast import NeuralForecast, models

    anomalies, normal, starts, leads = task
    steps, series = anomalies.shape
    added = raw * np.nan_to_num(normal)
    table = pd.DataFrame(
        {
            "unique_id": np.arange(series).repeat(steps),
            "ds": np.tile(np.arange(steps), series),
            "y": (np.nan_to_num(anomalies) + added).T.ravel(),
        }
    )
    model = getattr(models, name)(
        h=leads,
        input_size=3 * leads,
        early_stop_patience_steps=3,
        enable_progress_bar=False,
        enable_model_summary=False,
        logger=False,
        **({"n_series": series} if name == "TSMixer" else {}),
    )
    result = NeuralForecast([model], freq=1).cross_validation(
        table, n_windows=None, test_size=steps - 1 - starts[0], val_size=VALIDATION_YEARS * leads
    )
    ordered = result.sort_values(["cutoff", "ds", "unique_id"])[name].to_numpy()
    targets = starts[:, None] + np.arange(1, leads + 1)
    return ordered.reshape(1, len(starts), leads, series) - added[targets]


def chronos(name, task, running=False):
    """Chronos on the whole past. With `running`, on Ocean-Mixer's own anomalies at each start."""
    import torch
    from chronos import BaseChronosPipeline
    from rich.progress import track

    pipeline = BaseChronosPipeline.from_pretrained(f"amazon/{name}", dtype=torch.bfloat16)
    forecasts = []
    for start in track(task.starts, name, transient=True):
        past, centre, spread = task.anomalies[: start + 1], 0, 1
        if running:
            past, centre, spread = _own_anomalies(task.anomalies, start, task.leads)
        series = torch.tensor(past.T)
        if name == "chronos-2":
            one_task = {"inputs": series[None], "batch_size": len(series)}
            (quantiles,), _ = pipeline.predict_quantiles(
                **one_task, prediction_length=task.leads, quantile_levels=LEVELS.tolist()
            )
        else:
            # Chronos-Bolt has no quantiles beyond 10% and 90%, so only its median is scored.
            quantiles, _ = pipeline.predict_quantiles(series, task.leads, [0.5])
        forecasts.append(centre + spread * quantiles.float().numpy().T)
    return np.stack(forecasts, axis=1)


def _own_anomalies(values, start, per_year):
    from clinecast.forecast.models.ocean_mixer.history import align, split_seasons, steps_back

    at, every = np.array([start]), np.arange(values.shape[1])[None]
    history = split_seasons(align(values, at, steps_back(at, per_year), every), per_year)
    anomaly = np.where(history.seen > 0, history.anomaly, np.nan)[-start - 1 :]
    return (part[:, 0] for part in (anomaly, history.climatology, history.spread))


PEERS = {
    "tsmixer": Peer("neuralforecast", partial(neural, "TSMixer")),
    "tsmixer-raw": Peer("neuralforecast", partial(neural, "TSMixer", raw=True)),
    "nhits": Peer("neuralforecast", partial(neural, "NHITS")),
    "chronos-bolt-small": Peer("chronos-forecasting", partial(chronos, "chronos-bolt-small")),
    "chronos-2": Peer("chronos-forecasting", partial(chronos, "chronos-2")),
    "chronos-2-own-anomalies": Peer(
        "chronos-forecasting", partial(chronos, "chronos-2", running=True)
    ),
}


def peer_forecast(name, case, *, afresh=False):
    """Kept by peer, input and version. Without its package: the last one kept, or else None."""
    panel, starts, peer = case.panel, case.starts, PEERS[name]
    normal = seasonal_mean(panel, starts[0], np.arange(len(panel.values)))
    wet = np.isfinite(normal).any(0)
    task = Task((panel.values - normal)[:, wet], normal[:, wet], starts, panel.axis.per_year)
    stem = f"{name}.{case.name}.{task.digest()}"
    try:
        kept = KEPT / f"{stem}.{metadata.version(peer.package)}.npy"
    except metadata.PackageNotFoundError:
        if afresh:
            raise
        versions = KEPT.glob(f"{stem}.*.npy")
        kept = max(versions, key=lambda path: path.stat().st_mtime, default=None)
        if kept is None:
            return None
    if afresh or not kept.exists():
        anomalies = peer.run(task)
        with atomic_output(kept) as draft:
            np.save(draft, anomalies.astype(np.float32))

    anomalies = np.load(kept)
    values = np.stack([normal[case.targets]] * len(anomalies))
    values[:, :, :, wet] += anomalies
    median = values[len(values) // 2]
    return Forecast(median, values if len(values) == len(LEVELS) else None)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("records", nargs="+", choices=POOL)
    options = parser.parse_args()
    for case in map(Case.of_record, options.records):
        forecast = peer_forecast(options.peer, case, afresh=True)
        for variable, sums in Truth(case).sums_by_year(forecast).items():
            print(f"{case.name}, {variable}: {skill(sums.sum()):.3f}", flush=True)


if __name__ == "__main__":
    main()
