"""Groups samples into casts, and tells fixed stations (a Record) from a moving platform."""

import re

import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.record import MEASURED, with_note
from clinecast.read.casts.as_track import as_track
from clinecast.read.casts.binning import bin_casts
from clinecast.read.casts.file_stations import name_after_tables
from clinecast.read.casts.fixes import place_between_fixes
from clinecast.read.casts.hemispheres import sign_positions
from clinecast.read.casts.moorings import find_moored_sensors
from clinecast.read.casts.numbering import across_midnight, cast_numbers, numbered
from clinecast.read.casts.replicates import drop_duplicate_casts
from clinecast.read.casts.samples import LABELS, Casts, other_columns
from clinecast.read.casts.scans import split_scans
from clinecast.read.casts.spikes import false_depths
from clinecast.read.casts.station_labels import split_by_labels
from clinecast.read.casts.stations import Stations, find_stations
from clinecast.read.casts.stray_dates import find_strays
from clinecast.read.cut import within_period
from clinecast.read.depths import DEEPEST_M
from clinecast.read.reading import ReadOptions

_SEA_SALINITY = 10.0
_ZERO = 0.01


def shape_casts(casts: Casts, options: ReadOptions, name: str, moving: bool) -> xr.Dataset:
    """A Record of fixed stations or a Track. `moving` insists on a Track."""
    _keep_usable(casts, options, name, moving)
    if len(casts.rows):
        sign_positions(casts, options)
        find_moored_sensors(casts)
        split_scans(casts)
    name_after_tables(casts)
    if not casts.rows["temperature"].notna().any():
        if flagged := [n for n in casts.notes if re.match("Dropped .* (flag|graded )", n)]:
            raise InputError(
                f"{name}: expected temperatures, found none that the quality flags keep. "
                f"{' '.join(flagged[:3])} If the flags mean something else, ignore them.",
                remedy={"flags": "none"},
            )
        raise InputError(
            f"{name}: expected temperatures with a depth, found no such rows. Check the file."
        )
    _number_casts(casts)
    casts.drop(false_depths(casts.rows), "whose pressure leapt far below the rest of their cast")
    metadata = _cast_metadata(casts.rows)
    visits = metadata["station"][metadata["station"] != ""].value_counts()
    if moving and len(visits) > 1 and visits.median() > 3:
        raise not_one_platform(name, len(visits))
    stations = None if moving or casts.drifting else find_stations(metadata, casts)
    if stations is None:
        dataset = as_track(casts.rows, metadata, casts.kind, name)
    else:
        dataset = _record(casts, stations, options, name)
    dataset.attrs = casts.attrs | dataset.attrs
    return with_note(dataset, *casts.notes)


def not_one_platform(name: str, places: int) -> InputError:
    return InputError(
        f"{name}: expected the casts of one moving platform, found {places:,} fixed places. "
        "Give a buoy's or a float's casts; fixed places can be forecast instead."
    )


def _cast_metadata(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each cast."""
    return rows.groupby("number")[[*LABELS, "table", "time", "lat", "lon", "floor"]].first()


def _record(casts: Casts, stations: Stations, options: ReadOptions, name: str) -> xr.Dataset:
    rows = casts.rows.assign(station=stations.names[casts.rows["number"]])
    casts.rows = rows[rows["station"] != ""]
    if "station" not in options.names:
        split_by_labels(casts, stations.placed_by, name)
    drop_duplicate_casts(casts)
    metadata = _set_apart(_cast_metadata(casts.rows), casts.notes)
    is_one = not stations.placed_by and len(metadata) > 1 and metadata["station"].nunique() == 1
    # Nobody expects one logger's file to hold several places.
    if is_one and (casts.rows["depth"].nunique() > 1 or metadata["table"].nunique() > 1):
        casts.notes.append("Took all casts as one station, since nothing tells places apart.")
    return bin_casts(casts, metadata, options, name)


def _keep_usable(casts: Casts, options: ReadOptions, name: str, moving: bool) -> None:
    rows = casts.rows.reset_index(drop=True).assign(moored=False)
    rows["part"] = rows["part"].fillna(0).astype(int) if "part" in rows else 0
    casts.rows = rows
    place_between_fixes(casts)
    casts.rows = casts.rows[rows[list(MEASURED)].notna().any(axis=1)]
    casts.drop(~casts.rows["depth"].between(-0.5, DEEPEST_M), "with no depth in the water")
    if casts.rows["salinity"].gt(_SEA_SALINITY).mean() > 0.5:
        zeros = (casts.rows[["depth", *MEASURED]].abs() < _ZERO).all(axis=1)
        casts.drop(zeros, "that hold only zeros, as an instrument writes on waking")
    if casts.rows["time"].notna().any():
        casts.drop(casts.rows["time"].isna(), "with no date")
    # A drifter's clock is judged along its track instead.
    if not (moving or casts.drifting):
        times = casts.rows["time"].to_numpy()
        casts.rows = casts.rows[~find_strays(times, options, name, casts.notes)]
    if options.period and casts.rows["time"].notna().any():
        within = within_period(casts.rows["time"].to_numpy(), options.period, name)
        casts.rows = casts.rows.iloc[within]


def _number_casts(casts: Casts) -> None:
    """Give each row its cast's `number`, and leave out what overlapping files repeat."""
    times = across_midnight(casts.rows)
    if redated := int((times.notna() & (times != casts.rows["time"])).sum()):
        casts.notes.append(f"Moved {redated:,} samples by a day, as their casts pass midnight.")
        casts.rows = casts.rows.assign(time=times)
    casts.rows = rows = casts.rows.assign(number=cast_numbers(casts.rows))
    held = ["depth", *MEASURED, *other_columns(rows)]
    repeats = rows.duplicated(["number", *held])
    sample = pd.util.hash_pandas_object(rows[[*LABELS, "time", "lat", "lon", *held]], index=False)
    whole_cast = sample[~repeats].groupby(rows["number"]).sum()
    # Only a date can show that two casts are the same one.
    repeats |= rows["number"].map(whole_cast.duplicated()) & rows["time"].notna()
    casts.drop(repeats, "that repeat another")
    casts.rows = casts.rows.assign(number=numbered(casts.rows, "number"))


def _set_apart(metadata: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A Record holds one cast for a station and a time, so any others need their own."""
    earlier = metadata.groupby(["station", "time"], dropna=False).cumcount()
    if not earlier.any():
        return metadata
    if metadata["time"].isna().all():
        notes.append("Numbered the undated casts of a station, and kept each as a place.")
        numbers = (earlier + 1).map(" ({})".format).where(earlier > 0, "")
        return metadata.assign(station=metadata["station"] + numbers)
    notes.append(f"Set {(earlier > 0).sum():,} casts that share a stamp a second apart, in order.")
    return metadata.assign(time=metadata["time"] + earlier.to_numpy().astype("timedelta64[s]"))
