"""What a model says of each cast of one buoy, and how far that can be trusted."""

import logging

import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.eddies.buoy_track import noted
from clinecast.eddies.catalogue.caveats import note_spacing
from clinecast.eddies.warning.cast_screen import LEAST_SAMPLES
from clinecast.eddies.warning.classifier import EddyModel
from clinecast.eddies.warning.received import predict_as_received
from clinecast.eddies.warning.screened_casts import find_usable
from clinecast.eddies.warning.targets import OUTPUTS
from clinecast.read.tracks.positions import mend_positions

_WARMEST_ARCTIC_DEGC = 4.0
"""For the median of a buoy's temperatures."""

_log = logging.getLogger("clinecast")


def warning_table(
    model: EddyModel, given: xr.Dataset, track: xr.Dataset, device: str
) -> pd.DataFrame:
    """A row for each cast of `track`, which is `given` at its true times."""
    usable = find_usable(track)
    if not usable.any():
        raise InputError(
            f"{track.platform}: expected casts with at least {LEAST_SAMPLES} samples of "
            "temperature and salinity in the top 300 dbar, found none. Give finer casts."
        )
    note_limits(model, track)
    predicted = predict_as_received(model.classifier, given, track, device)
    return pd.DataFrame(
        {"time": track.time.values}
        | {name: predicted[:, OUTPUTS.index(name)] for name in ("p_inside", "p_soon", "p_near")}
        | {"alarm": model.alarm(predicted).astype(int), "usable": usable.astype(int)}
        | {"profile": track.profile.values, "buoy": track.platform}
    )


def note_limits(model: EddyModel, track: xr.Dataset) -> None:
    """Say when this buoy flatters the model, or lies outside what it was made for."""
    if track.platform in model.trained_on:
        _log.warning(f"The model was trained on {track.platform}: a new buoy will score lower.")
    note_spacing(track)
    if float(track.temperature.median()) > _WARMEST_ARCTIC_DEGC:
        _log.warning("This water is warmer than the Arctic, for which the warning is calibrated.")


def note_doubtful_positions(track: xr.Dataset) -> xr.Dataset:
    """`track`, with a note on the positions that hindsight would mend."""
    # The warning cannot look ahead to tell true positions from false, and has a rule of its own.
    placed, doubts = mend_positions(track)
    if doubts:
        kept = (placed.lon.values == track.lon.values) & (placed.lat.values == track.lat.values)
        note = f"Missing or false positions: {(~kept).sum():,}. The usual drift is assumed there."
        track = noted(track, note)
    return track
