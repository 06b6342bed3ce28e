"""Outside forecasters, run by the forecast protocol. Needs the `peers` extra.

`python -m benchmarks.skill.peers PEER RECORD` runs one, as the speed benchmark does.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
import torch

from benchmarks.skill.protocol import load_panel, score, scored_starts
from clinecast.forecast.distribution import Distribution
from clinecast.forecast.seasons import seasonal_mean

VALIDATION_YEARS = 3


def on_anomalies(forecast, panel):
    """Run `forecast` on the series' departures from the training years' seasonal mean."""
    starts, leads = scored_starts(panel), panel.axis.per_year
    normal = seasonal_mean(panel, starts[0], np.arange(len(panel.values)))
    wet = np.isfinite(normal).any(0)
    mean = normal[panel.axis.targets(starts, leads)]
    mean[:, :, wet] += forecast((panel.values - normal)[:, wet], normal[:, wet], starts, leads)
    return Distribution(mean, mean, mean)


def neural(name, anomalies, normal, starts, leads, raw=False):
    """neuralforecast with 36 months in, early stopping, and its defaults otherwise."""
    from neuralforecast import NeuralForecast, models

    steps, series = anomalies.shape
    values = np.nan_to_num(anomalies) + raw * np.nan_to_num(normal)
    table = pd.DataFrame(
        {
            "unique_id": np.arange(series).repeat(steps),
            "ds": np.tile(np.arange(steps), series),
            "y": values.T.ravel(),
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
    return (
        ordered.reshape(len(starts), leads, series)
        - raw * normal[panel.axis.targets(starts, leads)]
    )


def chronos(name, anomalies, _normal, starts, leads, running=False):
    """Chronos on the whole past. With `running`, on Ocean-Mixer's own anomalies at each start."""
    from chronos import BaseChronosPipeline

    pipeline = BaseChronosPipeline.from_pretrained(f"amazon/{name}", dtype=torch.bfloat16)
    forecasts = []
    for start in starts:
        past, centre, spread = torch.from_numpy(anomalies[: start + 1]), 0, 1
        if running:
            past, centre, spread = _own_anomalies(anomalies, start, leads)
        if name == "chronos-2":
            mean = pipeline.predict_quantiles(past.T[None], leads, batch_size=past.shape[1])[1][0]
        else:
            mean = pipeline.predict_quantiles(past.T, leads)[1]
        forecasts.append(centre + spread * mean.float().T)
    return torch.stack(forecasts).numpy()


def _own_anomalies(values, start, per_year):
    from clinecast.forecast.models.ocean_mixer.history import align, split_seasons, steps_back

    at, every = np.array([start]), np.arange(values.shape[1])[None]
    history = split_seasons(align(values, at, steps_back(at, per_year), every), per_year)
    anomaly = np.where(history.seen > 0, history.anomaly, np.nan)[-start - 1 :]
    return (torch.tensor(x[:, 0]) for x in (anomaly, history.climatology, history.spread))


PEERS = {
    "tsmixer": partial(neural, "TSMixer"),
    "tsmixer-raw": partial(neural, "TSMixer", raw=True),
    "nhits": partial(neural, "NHITS"),
    "chronos-bolt-small": partial(chronos, "chronos-bolt-small"),
    "chronos-2": partial(chronos, "chronos-2"),
    "chronos-2-own-anomalies": partial(chronos, "chronos-2", running=True),
}

if __name__ == "__main__":
    panel = load_panel(sys.argv[2])
    scores = score(on_anomalies(PEERS[sys.argv[1]], panel), panel)
    print({name: round(float(scores[name][0]), 3) for name in scores if name.endswith("_skill")})
