"""The real buoys, and models that have not seen them, for the eddy benchmarks."""

import argparse
import logging
import os
from pathlib import Path

from clinecast.eddies.catalogue.labelled_buoys import open_buoys
from clinecast.eddies.warning.classifier import fit_model, load_model
from clinecast.eddies.warning.folds import split_buoys

DEVELOPMENT_BUOYS, HELD_OUT_BUOYS = [1, 48, 49, 92, 110], [6, 86, 91]
"""Designs are chosen on the first, and on simulations."""
FOLDS = 4
FINDER_FOLDS = [[1], [48, 49], [92], [110]]
"""The development buoys that are left out together when the core finder is tuned."""
LEAST_THICKENING_M = 18
"""Fainter lenses of `synthetic_drift` are not asked of a warning or a schedule."""
# Several times as fast as float32 on a CPU that has it.
SETTINGS = {"tsmixer-paper": {"bfloat16": True}}


def itp_folder():
    return Path(os.environ["CLINECAST_DATA"], "itp")


def finder_file(keep, fold):
    return keep / f"core-finder-{fold}.safetensors"


def real_buoys():
    return open_buoys(sorted(itp_folder().glob("itp*.tar.xz")))


def is_held_out(buoy):
    return int(buoy.name.removeprefix("ITP")) in HELD_OUT_BUOYS


def parser(description):
    # Notes on each of hundreds of drifts would bury the tables.
    logging.getLogger("clinecast").setLevel(logging.ERROR)
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--keep", type=Path, help="Keep each fold's models here, and reuse them.")
    return options


def unseen(name, buoys, keep=None):
    """Each buoy, with a model that was trained on the other folds."""
    for fold, (training, test) in enumerate(split_buoys(buoys, FOLDS)):
        file = keep and keep / f"{name}-{fold}.safetensors"
        if file and file.exists():
            model = load_model(file)
        else:
            model = fit_model(name, training, **SETTINGS.get(name, {}))
            if file:
                keep.mkdir(parents=True, exist_ok=True)
                file.write_bytes(model.to_bytes())
        for buoy in test:
            if buoy.name in model.trained_on:
                raise SystemExit(f"{file} was trained on {buoy.name}: empty {keep}")
            yield model, buoy
