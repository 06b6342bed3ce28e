"""Finding eddies under a buoy, and warning of the next."""

from collections.abc import Mapping, Sequence
from typing import Unpack

import pandas as pd

from clinecast.api.files import open_track
from clinecast.core.errors import InputError
from clinecast.core.extras import require_extra
from clinecast.core.wording import first_few
from clinecast.eddies.buoy_files import check_outputs
from clinecast.eddies.buoy_track import at_true_times
from clinecast.eddies.catalogue.labelled_buoys import Labels, open_buoys
from clinecast.eddies.fleet import open_fleet
from clinecast.eddies.warning.classifier import EddyModel, fit_model
from clinecast.eddies.warning.evaluation import score_table
from clinecast.eddies.warning.model_choice import Model, open_model, training_settings
from clinecast.eddies.warning.unseen_buoys import cross_validate, run_fitted_model, seen_buoys
from clinecast.eddies.warning.warning_table import note_doubtful_positions, warning_table
from clinecast.nets.arrays import check_device
from clinecast.nets.registry import CLASSIFIERS, DEFAULT_CLASSIFIER
from clinecast.read.opening import Input
from clinecast.read.reading import Reading
from clinecast.simulate.label import is_synthetic
from clinecast.write.atomic import atomic_output
from clinecast.write.names import (
    EXPORT,
    MODEL,
    TABLE,
    TABLES,
    Destination,
    output_path,
    output_paths,
)
from clinecast.write.table import write_table


def find_eddies(
    source: Input | Sequence[Input],
    *,
    output: Destination = None,
    report: Destination = None,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """A row for each eddy that a buoy crossed. Times are UTC, depths in m and chords in km.

    `source` holds one buoy or many. Repeat crossings of one eddy share their number in `eddy`.
    `pd.DataFrame(result.attrs["census"])` says how much was searchable, and how often eddies came.
    """
    # These bring in SciPy, which the other commands need not wait for.
    from clinecast.eddies.catalogue.buoy_search import all_crossings, search_buoys
    from clinecast.eddies.catalogue.census import census_table

    path, page = output_paths(output, TABLES, report)
    tracks = open_fleet(source, **reading)
    check_outputs([path, page], tracks)
    searches = search_buoys(tracks)
    crossings = all_crossings(searches)
    census = census_table(searches, crossings)
    if path:
        write_table(crossings, path, {"Census": census}, name="Crossings")
    crossings.attrs = {
        "buoy": searches[0].name if len(searches) == 1 else f"{len(searches)} buoys",
        "synthetic": any(is_synthetic(track.attrs) for track in tracks),
        # As plain rows: pandas cannot join tables whose attrs hold a table.
        "census": census.to_dict("records"),
    }
    if page:
        from clinecast.report.eddies.catalogue_page import write_catalogue_page

        write_catalogue_page(page, searches, crossings)
    return crossings


def warn_eddies(
    source: Input,
    *,
    model: Model = None,
    device: str = "cpu",
    output: Destination = None,
    report: Destination = None,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """A row a cast, each from that cast and earlier ones alone.

    `p_inside` is the chance of being in an eddy, `p_soon` of entering one within 24 h if not in
    one, and `p_near` of being within five days of a centre. Where `usable` is 0 the cast has too
    little of the top 300 dbar, and the answer rests on those before it.

    The paper's networks run on `device`, "cpu" or "cuda". The others always answer with NumPy.
    """
    path, page = output_paths(output, TABLE, report)
    check_device(device)
    fitted = open_model(model)
    given = open_track(source, screen=False, **reading)
    track = at_true_times(given)
    check_outputs([path, page], [track], model)
    table = warning_table(fitted, given, track, device)
    track = note_doubtful_positions(track)
    table.attrs = {"buoy": track.platform, "synthetic": is_synthetic(track.attrs)}
    if path:
        write_table(table, path)
    if page:
        from clinecast.report.eddies.warning_page import write_warning_page

        write_warning_page(page, track, table, fitted)
    return table


def train_eddy_model(
    sources: Input | Sequence[Input],
    *,
    output: Destination = None,
    labels: Labels = None,
    model: str = DEFAULT_CLASSIFIER,
    epochs: int | None = None,
    size: Mapping[str, float] | None = None,
    seed: int = 0,
    device: str = "cpu",
    **reading: Unpack[Reading],
) -> EddyModel:
    """Fit a warning to these buoys, with the catalogue's crossings or those in `labels`.

    `size` maps any of width, layers, time_hidden, feature_hidden and dropout to a number. A network
    trains on `device`, "cpu" or "cuda".
    """
    path = output_path(output, MODEL)
    check_device(device)
    settings = training_settings(model, epochs, size)
    buoys = open_buoys(sources, labels, **reading)
    check_outputs([path], [buoy.track for buoy in buoys], labels)
    if all(buoy.crossings.empty for buoy in buoys):
        raise InputError(
            f"{buoys[0].name}: expected clear crossings to learn from, found none. Add buoys or "
            "`labels`, or keep to the shipped model."
        )
    fitted = fit_model(model, buoys, seed=seed, device=device, **settings)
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
    size: Mapping[str, float] | None = None,
    seed: int = 0,
    device: str = "cpu",
    output: Destination = None,
    report: Destination = None,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Scores on buoys that the model has not seen, beside those of a plain threshold.

    A model's name is trained afresh for each fold of whole buoys left out. A fitted model is scored
    as it is. By default that is the one in the package, or "tsmixer" if it has seen any of these.
    `epochs`, `size` and `device` are as for `train_eddy_model`.
    """
    path, page = output_paths(output, TABLE, report)
    check_device(device)
    name = model if isinstance(model, str) and model in CLASSIFIERS else None
    settings = training_settings(name, epochs, size) if name else {}
    fitted = None if name else open_model(model)
    buoys = open_buoys(sources, labels, **reading)
    check_outputs([path, page], [buoy.track for buoy in buoys], labels, model)
    may_retrain = model is None and len(buoys) > 1
    seen = seen_buoys(fitted, buoys) if fitted and may_retrain else []
    if seen:
        reason = f"The shipped model has seen {first_few(seen)}, so a fair score must retrain it."
        require_extra("torch", f"{reason} That")
    if fitted and may_retrain and (epochs or size or seen):
        fitted, settings = None, training_settings(DEFAULT_CLASSIFIER, epochs, size)
    if fitted:
        trial = run_fitted_model(fitted, buoys, called=model or "the shipped model", device=device)
    else:
        name = name or DEFAULT_CLASSIFIER
        trial = cross_validate(name, settings, buoys, folds=folds, seed=seed, device=device)
    scores = score_table(trial.warned, seed=seed)
    synthetic = any(is_synthetic(buoy.track.attrs) for buoy in buoys)
    scores.attrs = {"method": trial.method, "synthetic": synthetic}
    if path:
        write_table(scores, path)
    if page:
        from clinecast.report.eddies.evaluation_page import write_scores_page

        write_scores_page(page, scores, trial.warned)
    return scores


def export_eddy_model(model: Model = None, *, output: Destination = None) -> bytes:
    """The warning, with its screening and inputs, as ONNX; or with the policy too, as C99.

    An `output` such as "buoy.c" asks for C, and "buoy.h" and "buoy_example.c" are written with it.
    """
    from clinecast.eddies.onboard.c_export import c_paths, is_c, write_c

    path = output_path(output, EXPORT)
    if path and is_c(path):
        paths = c_paths(path)
        check_outputs(paths, [], model)
        return write_c(open_model(model), paths)
    require_extra("onnx", "Exporting to ONNX")
    fitted = open_model(model)
    check_outputs([path], [], model)
    from clinecast.eddies.warning.onnx_export import export_onnx

    contents = export_onnx(fitted)
    if path:
        with atomic_output(path) as draft:
            draft.write_bytes(contents)
    return contents
