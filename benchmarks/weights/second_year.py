"""Fits the weights of Ocean-Mixer's second year to a network, on simulations alone."""

from dataclasses import replace
from math import ceil

import numpy as np
import pandas as pd
from scipy.optimize import least_squares, minimize

from benchmarks.weights.simulated_seas import LAYOUTS, chosen
from clinecast.core.record import MEASURED
from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.distribution import COVERAGE
from clinecast.forecast.models.ocean_mixer import second_year
from clinecast.forecast.panel import Panel
from clinecast.simulate.anomalies import synthetic_records

BATCHES, RECORDS_A_BATCH, STARTS_A_RECORD, SERIES_A_START = 200, 4, 6, 8
SPIKE_WIDTHS = 3.0
"""Beyond this an error's loss grows linearly."""
LEAST_WIDTH = 0.05
"""In spreads. Keeps a few very predictable series from ruling the fit."""


def simulated_panels(rng, batches):
    for _batch in range(batches):
        places, depths = chosen(rng, LAYOUTS)
        names = MEASURED[: rng.integers(1, 3)]
        step_months, years = int(rng.integers(1, 4)), int(rng.integers(6, 56))
        shape = places, depths, len(names)
        for values in synthetic_records(rng, RECORDS_A_BATCH, years, step_months, shape)[0]:
            lat, lon = rng.uniform(-1, 1, (2, 1)).repeat(places, 1)
            axis = MonthAxis(int(rng.integers(12)), step_months)
            depth_m = 20.0 * np.arange(depths)
            yield Panel(values.astype("f4"), axis, names, depth_m, 80 * lat, 180 * lon)


def examples(model, panel, rng):
    """The second year's outcomes, the first's last widths, and the terms of anomaly and width."""
    per_year = panel.axis.per_year
    last = len(panel.values) - 2 * per_year - 1
    starts = np.unique(rng.integers(max(3 * per_year - 1, last // 2), last + 1, STARTS_A_RECORD))
    series = model._series(panel)
    some = series.subset(SERIES_A_START // series.variables, starts[0], 0)
    pieces = []
    model._forecast(some, starts, model._region(series, starts), lambda *each: pieces.append(each))
    [(piece, *answers)] = pieces
    outcome = replace(some, leads=2 * per_year).targets(starts, piece)[per_year:]
    shape = piece.known["history"].spread.shape
    outcome, anomaly, log_width = (part.reshape(shape) for part in (outcome, *answers))
    seen = np.isfinite(outcome)

    def columns(blend):
        parts = {"carried_over": blend.carried_over} | blend.terms
        by_name = {name: np.broadcast_to(part, shape)[seen] for name, part in parts.items()}
        return pd.DataFrame(by_name, dtype=float)

    return (
        outcome[seen],
        np.broadcast_to(np.exp(log_width[-1]), shape)[seen],
        columns(second_year.anomaly_blend(anomaly, log_width, piece.known)),
        columns(second_year.log_width_blend(log_width)),
    )


def print_second_year(model, share=1.0):
    """`share` is of the usual number of records."""
    rng = np.random.default_rng(5)
    drawn = [examples(model, panel, rng) for panel in simulated_panels(rng, ceil(share * BATCHES))]
    outcome, width, *tables = zip(*drawn, strict=True)
    outcome, width = np.concatenate(outcome), np.concatenate(width)
    of_anomaly, of_width = map(pd.concat, tables)

    def error(weights):
        return of_anomaly.values @ [1, *weights] - outcome

    # As in pretraining, small errors count where a series is easy to predict.
    scale = np.sqrt(width.clip(min=LEAST_WIDTH))
    zeros = np.zeros(of_anomaly.shape[1] - 1)
    fit = least_squares(lambda x: error(x) / scale, zeros, loss="huber", f_scale=SPIKE_WIDTHS)
    log_error = np.log(abs(error(fit.x)))

    def pinball(weights):
        excess = log_error - of_width.values @ [1, *weights]
        return np.maximum(COVERAGE * excess, (COVERAGE - 1) * excess).mean()

    widths = minimize(pinball, np.zeros(of_width.shape[1] - 1))
    print_weights("ANOMALY_WEIGHTS", of_anomaly, fit.x)
    print_weights("LOG_WIDTH_WEIGHTS", of_width, widths.x)


def print_weights(name, table, weights):
    print(name, "=", dict(zip(table.columns[1:], weights.round(2).tolist(), strict=True)))
