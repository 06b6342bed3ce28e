"""Finding eddies under a buoy, and warning of the next."""

import logging
import os
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import pandas as pd
import xarray as xr

from clinecast.api.buoys import (
    Labels,
    at_true_times,
    buoy_name,
    check_outputs,
    note_spacing,
    noted,
    open_buoys,
)
from clinecast.api.files import Input, Reading, open_track
from clinecast.core.errors import InputError
from clinecast.core.paths import user_path
from clinecast.core.progress import watched
from clinecast.eddies.catalogue.detection import find_crossings
from clinecast.eddies.warning.classifier import (
    EddyModel,
    fit_model,
    load_model,
    new_classifier,
)
from clinecast.eddies.warning.evaluation import Warned, score_table, warn_buoy
from clinecast.eddies.warning.folds import split_buoys
from clinecast.eddies.warning.received import predict_as_received
from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.eddies.warning.targets import OUTPUTS, Buoy
from clinecast.nets.registry import CLASSIFIERS, DEFAULT_CLASSIFIER
from clinecast.read.tracks.positions import mend_positions
from clinecast.simulate.label import is_synthetic
from clinecast.write.atomic import atomic_output
from clinecast.write.csv_table import write_table
from clinecast.write.names import MODEL, ONNX, TABLE, Destination, output_path, output_paths

Model = EddyModel | str | os.PathLike[str] | None
"""A fitted model, its file, or None for the one in the package."""

_log = logging.getLogger("clinecast")


def find_eddies(
    source: Input,
    *,
    output: Destination = None,
    report: Destination = None,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """A row for each eddy that the buoy crossed. Times are UTC, depths in m and chords in km."""
    path, page = output_paths(output, TABLE, report)
    track = open_track(source, **reading)
    check_outputs([path, page], [track])
    track = track.assign_attrs(platform=buoy_name(track))
    catalogue = find_crossings(track)
    note_spacing(track)
    if not catalogue.section.placed.all():
        note = (
            f"Where {(~catalogue.section.placed).sum():,} casts have no position near in time, the "
            "buoy's usual headway is assumed, and a marginal crossing may be missed. Crossings "
            "listed with an empty place or chord: "
            f"{catalogue.crossings.chord_length.isna().sum()}."
        )
        track = noted(track, note)
    crossings = catalogue.crossings.assign(buoy=track.platform)
    crossings.attrs = {"buoy": track.platform, "synthetic": is_synthetic(track.attrs)}
    if path:
        write_table(crossings, path)
    if page:
        from clinecast.report.eddy_catalogue import write_catalogue_page

        write_catalogue_page(page, track, catalogue)
    return crossings


def warn_eddies(
    source: Input,
    *,
    model: Model = None,
    output: Destination = None,
    report: Destination = None,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """A row a cast, each from that cast and earlier ones alone.

    `p_inside` is the chance of being in an eddy, `p_soon` of entering one within 24 h if not in
    one, and `p_near` of being within five days of a centre. Where `usable` is 0 the cast has too
    little of the top 300 dbar, and the answer rests on those before it.
    """
    path, page = output_paths(output, TABLE, report)
    fitted = open_model(model)
    given = open_track(source, screen=False, **reading)
    track = at_true_times(given)
    check_outputs([path, page], [track], model)
    usable = ScreenedCasts.of(track).usable
    if not usable.any():
        raise InputError(
            f"{track.platform}: expected casts with at least 24 samples of temperature and "
            "salinity in the top 300 dbar, found none. Give finer casts."
        )
    note_limits(fitted, track)
    said = predict_as_received(fitted.classifier, given, track)
    # The warning cannot look ahead to tell true positions from false, and has a rule of its own.
    placed, doubts = mend_positions(track)
    if doubts:
        kept = (placed.lon.values == track.lon.values) & (placed.lat.values == track.lat.values)
        note = f"Missing or false positions: {(~kept).sum():,}. The usual drift is assumed there."
        track = noted(track, note)
    table = pd.DataFrame(
        {"time": track.time.values}
        | {name: said[:, OUTPUTS.index(name)] for name in ("p_inside", "p_soon", "p_near")}
        | {"alarm": fitted.alarm(said).astype(int), "usable": usable.astype(int)}
        | {"profile": track.profile.values, "buoy": track.platform}
    )
    table.attrs = {"buoy": track.platform, "synthetic": is_synthetic(track.attrs)}
    if path:
        write_table(table, path)
    if page:
        from clinecast.report.eddy_warning import write_warning_page

        write_warning_page(page, track, table, fitted)
    return table


def train_eddy_model(
    sources: Input | Sequence[Input],
    *,
    output: Destination = None,
    labels: Labels = None,
    model: str = DEFAULT_CLASSIFIER,
    epochs: int | None = None,
    sizes: Mapping[str, float] | None = None,
    seed: int = 0,
    **reading: Unpack[Reading],
) -> EddyModel:
    """Fit a warning to these buoys, with the catalogue's crossings or those in `labels`.

    `sizes` takes any of width, layers, time_hidden, feature_hidden and dropout.
    """
    path = output_path(output, MODEL)
    settings = _settings(model, epochs, sizes)
    buoys = open_buoys(sources, labels, **reading)
    check_outputs([path], [buoy.track for buoy in buoys], labels)
    if all(buoy.crossings.empty for buoy in buoys):
        raise InputError(
            f"{buoys[0].name}: expected crossings to learn from, found none. Add buoys or "
            "--labels, or keep to the shipped model."
        )
    fitted = fit_model(model, buoys, seed=seed, **settings)
    if path:
        with atomic_output(path) as draft:
            draft.write_bytes(fitted.to_bytes())
    return fitted


def evaluate_eddy_model(
    sources: Input | Sequence[Input],
    *,
    model: Model = None,
    labels: Labels = None,
    folds: int = 4,
    epochs: int | None = None,
    sizes: Mapping[str, float] | None = None,
    seed: int = 0,
    output: Destination = None,
    report: Destination = None,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Scores on buoys that the model has not seen, beside those of a plain threshold.

    A model's name is trained afresh for each fold of whole buoys left out. A fitted model is scored
    as it is. By default that is the one in the package, or "tsmixer" if it has seen any of these.
    """
    path, page = output_paths(output, TABLE, report)
    buoys = open_buoys(sources, labels, **reading)
    check_outputs([path, page], [buoy.track for buoy in buoys], labels, model)
    if model is None and len(buoys) > 1 and (epochs or sizes or _seen(load_model(), buoys)):
        model = DEFAULT_CLASSIFIER
    warned: dict[str, list[Warned]] = {}
    if isinstance(model, str) and model in CLASSIFIERS:
        settings: dict[str, Any] = {"threshold": {}, model: _settings(model, epochs, sizes)}
        splits = list(split_buoys(buoys, folds))
        for training, test in watched(splits, "Folds"):
            for name in reversed(settings):
                fitted = fit_model(name, training, seed=seed, **settings[name])
                warned.setdefault(name, []).extend(warn_buoy(fitted, buoy) for buoy in test)
        method = f"{model} was trained afresh for each of {len(splits)} folds of whole buoys."
    else:
        fitted = open_model(model)
        if seen := _seen(fitted, buoys):
            raise InputError(
                f"{model or 'the shipped model'}: expected buoys that it has not seen, found "
                f"{', '.join(seen)}. Give others, or give two or more buoys with "
                f"`model={DEFAULT_CLASSIFIER!r}` "
                "to leave each out in turn."
            )
        for one in (fitted, fit_model("threshold", buoys)):
            warned.setdefault(one.name, [warn_buoy(one, buoy) for buoy in buoys])
        method = (
            f"The model, trained on {', '.join(fitted.trained_on)}, was scored as it is. "
            "The threshold was fitted to the scored buoys, which favours it."
        )
    scores = score_table(warned, seed=seed)
    synthetic = any(is_synthetic(buoy.track.attrs) for buoy in buoys)
    scores.attrs = {"method": method, "synthetic": synthetic}
    if path:
        write_table(scores, path)
    if page:
        from clinecast.report.eddy_warning import write_scores_page

        write_scores_page(page, scores, warned)
    return scores


def export_eddy_model(model: Model = None, *, output: Destination = None) -> bytes:
    """The warning, with its screening and inputs, as ONNX."""
    path = output_path(output, ONNX)
    fitted = open_model(model)
    check_outputs([path], [], model)
    from clinecast.eddies.warning.onnx_export import export_onnx

    contents = export_onnx(fitted)
    if path:
        with atomic_output(path) as draft:
            draft.write_bytes(contents)
    return contents


def open_model(model: Model) -> EddyModel:
    """The fitted model that `model` stands for."""
    if isinstance(model, EddyModel):
        return model
    return load_model(None if model is None or model == DEFAULT_CLASSIFIER else user_path(model))


def note_limits(model: EddyModel, track: xr.Dataset) -> None:
    """Say when this buoy flatters the model, or lies outside what it was made for."""
    if track.platform in model.trained_on:
        _log.warning(f"The model was trained on {track.platform}: a new buoy will score lower.")
    note_spacing(track)
    if float(track.temperature.median()) > 4:
        _log.warning("This water is warmer than the Arctic, for which the warning is calibrated.")


def _seen(model: EddyModel, buoys: Sequence[Buoy]) -> list[str]:
    return [buoy.name for buoy in buoys if buoy.name in model.trained_on]


def _settings(model: str, epochs: int | None, sizes: Mapping[str, float] | None) -> dict[str, Any]:
    from clinecast.nets.tsmixer import checked_sizes

    settings: dict[str, Any] = {"sizes": checked_sizes(sizes)} if sizes else {}
    if epochs is not None:
        if not 0 <= epochs <= 1000:
            raise InputError(f"--epochs: expected 0 to 1000, found {epochs}.")
        settings["epochs"] = epochs
    new_classifier(model, **settings)
    return settings
