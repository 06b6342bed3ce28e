"""Forecasting a Record, scoring such forecasts on its own past, and training a model to keep."""

from typing import Unpack

import xarray as xr

from clinecast.api.start import started
from clinecast.core.dates import Date
from clinecast.core.errors import InputError
from clinecast.core.paths import real_path
from clinecast.forecast.engine import workflows
from clinecast.forecast.engine.delivery import write_scores
from clinecast.forecast.engine.request import Fitting, Forecasting
from clinecast.forecast.models.trained import TrainedModel
from clinecast.read.opening import Input
from clinecast.read.reading import Reading
from clinecast.write.atomic import atomic_output, check_output
from clinecast.write.names import FORECAST, MODEL, TABLES, Destination, output_path, output_paths


class TrainOptions(Fitting, Reading):
    """The further keywords of `train_forecaster`."""


class ForecastOptions(Forecasting, Reading):
    """The further keywords of `make_forecast` and `run_hindcast`."""


def make_forecast(
    source: Input,
    *,
    output: Destination = None,
    report: Destination = None,
    **options: Unpack[ForecastOptions],
) -> xr.Dataset:
    """Forecast temperature, salinity and their layers, with central 80% intervals.

    Args:
        source: A Dataset or DataFrame, or one or more files, a folder, a glob or a Zarr store.
        output: A .nc or .zarr to write, or a .csv or .xlsx with a row for each time, place and
            depth. A result over 2 GB needs a .nc or .zarr, and comes back lazy.
        report: An HTML page to write. For its verdict, the last 30% of the record is hindcast.
        members: How many whole profiles to draw from the forecast's uncertainty.
        step: "week" forecasts seven-day means, counted back from the last day of input.
        horizon: How many steps to forecast, up to 24 months or 26 weeks. The default is 12 months
            or 8 weeks.
        predictors: A monthly global grid of sea surface temperature or sea level, or a table of
            climate indices: a path, a Dataset or a DataFrame, or a list of those. Each series draws
            on a forecast of the climate as far as its own past supports. Weeks read the
            predictors up to the last month that is over at their start.
        at: The station, or longitude and latitude, that the report shows.
        layers: False leaves out the thermocline, the other layers and sound speed, to save time.
        critical_gradient, bounds, isotherm: As for `compute_layers`.
        model: A model's name, a model file, or the result of `train_forecaster`. The default is
            "ocean-mixer".
        seed: Fixes the training and the members; 0 by default.
        epochs: Of training; by default, the model's own number.
        device: "cpu", the default, or "cuda" to run the network on a GPU.
        scheduler: The address of a Dask scheduler; by default, the active client or this machine.
        **options: Also those of `open_record`.
    """
    path, page = output_paths(output, FORECAST, report)
    with started(source, options, Forecasting, path, page) as run:
        result, scores = workflows.forecast(run, tested=page is not None)
        if page:
            from clinecast.report.forecast.forecast_page import write_forecast_page

            write_forecast_page(
                page, result, run.record, run.columns.history, scores, run.request.at
            )
    return result


def run_hindcast(
    source: Input,
    *,
    train_until: Date | None = None,
    output: Destination = None,
    report: Destination = None,
    scores: Destination = None,
    scores_only: bool = False,
    **options: Unpack[ForecastOptions],
) -> xr.Dataset:
    """Forecast from every step after training, on (init, lead, ...), and score the forecasts.

    Training ends with the step that holds `train_until`: by default after 70% of the steps, or
    where a trained `model`'s own training ended if that is later. Each forecast reads the record
    up to its `init`. Weeks are counted back from `train_until`. `scores_only` leaves the
    forecasts themselves out of the result, which on a grid is far larger than the input. `scores`
    is a .csv or .xlsx to write the scores to. The other arguments are those of `make_forecast`.
    """
    path, page = output_paths(output, FORECAST, report)
    table = output_path(scores, TABLES)
    if table and real_path(table) in [real_path(other) for other in (path, page) if other]:
        raise InputError(f"{table}: expected `scores` to have a name of its own. Choose another.")
    if page and scores_only:
        raise InputError("A report draws the forecasts, so it cannot go with `scores_only`.")
    with started(source, options, Forecasting, path, page, train_until) as run:
        if table:
            check_output(table, run.inputs)
        result = workflows.hindcast(run, train_until, scores_only=scores_only)
        if table:
            write_scores(result, table)
        if page:
            from clinecast.report.forecast.hindcast_page import write_hindcast_page

            write_hindcast_page(page, result, run.record, run.columns.history, run.request.at)
    return result


def train_forecaster(
    source: Input,
    *,
    output: Destination = None,
    train_until: Date | None = None,
    **options: Unpack[TrainOptions],
) -> TrainedModel:
    """Fit the model named `model` on a Record, up to `train_until` or to its end.

    The result, or the file `output`, serves as `model` in `make_forecast` and `run_hindcast`.
    Ocean-Mixer is fine-tuned for up to 10 `epochs`, and keeps its pretrained weights unless that
    helps on the last training years. `seed`, `device`, `scheduler` and the options of
    `open_record` are as for `make_forecast`.
    """
    path = output_path(output, MODEL)
    with started(source, options, Fitting, path, None, train_until) as run:
        trained = workflows.train(run, train_until)
    if path:
        with atomic_output(path) as draft:
            draft.write_bytes(trained.to_bytes())
    return trained
