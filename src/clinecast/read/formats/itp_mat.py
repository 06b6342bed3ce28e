"""WHOI's MATLAB files of an Ice-Tethered Profiler: itpNfinal.mat, or a corNNNN.mat a cast."""

import io
import re
import zlib
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

import netCDF4
import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.dates import DATE_PARTS, DAY_S
from clinecast.core.errors import InputError
from clinecast.core.netcdf_lock import netcdf_lock
from clinecast.read.formats.itp import ItpCast, one_buoy

MAGIC = b"MATLAB "
_BINNED = {"P": "pressure", "T": "temperature", "S": "salinity"}
_CORRECTED = {"pr_filt": "pressure", "te_cor": "temperature", "sa_adj": "salinity"}
_OF_BINNED = ("lat", "lon", "date")
_OF_CORRECTED = ("latitude", "longitude", "psdate", "pstart")
_WANTED = [*_BINNED, *_CORRECTED, *_OF_BINNED, *_OF_CORRECTED, "itpno", "idn"]


def read_itp_mat(files: Iterable[tuple[str, bytes]]) -> xr.Dataset:
    """One buoy's casts, given as (name, contents), as a Track that is not yet screened."""
    binned, corrected, faults = [], [], []
    for name, contents in files:
        try:
            variables = _variables(contents)
            if {*_BINNED, *_OF_BINNED} <= set(variables):
                binned += _binned_casts(name, variables)
            elif {*_CORRECTED, *_OF_CORRECTED} <= set(variables):
                corrected.append(_corrected_cast(name, variables))
            else:
                raise ValueError("not the variables of WHOI's level 3")
        except (ValueError, OSError, TypeError, IndexError, RuntimeError, zlib.error) as fault:
            faults.append(f"{name} ({fault})")
    if not binned and not corrected:
        raise InputError(
            f"{faults[0]}: expected an Ice-Tethered Profiler's itpNfinal.mat or corNNNN.mat, found "
            "another MATLAB file or a damaged one. Save other data as netCDF or CSV."
        )
    # The binned file holds the same casts as the others.
    return one_buoy(binned or corrected, faults)


def _variables(contents: bytes) -> dict[str, Any]:
    if not contents.startswith(b"MATLAB 7.3"):
        from scipy.io import loadmat
        from scipy.io.matlab import MatReadError

        try:
            return dict(loadmat(io.BytesIO(contents), variable_names=_WANTED))
        except MatReadError as fault:
            raise ValueError(fault) from fault
    # Version 7.3 is HDF5, with axes reversed and text as 16-bit numbers.
    with netcdf_lock(), netCDF4.Dataset("itp.mat", memory=contents) as file:
        file.set_auto_mask(False)
        variables = {key: file[key][...].T for key in _WANTED if key in file.variables}
    for key in {"psdate", "pstart"} & set(variables):
        variables[key] = ["".join(map(chr, variables[key].ravel()))]
    return variables


def _binned_casts(name: str, variables: dict[str, Any]) -> list[ItpCast]:
    lat, lon = variables["lat"].ravel(), variables["lon"].ravel()
    parts = pd.DataFrame(_by_cast(variables["date"], len(lat), axis=0), columns=list(DATE_PARTS))
    times = pd.to_datetime(parts.astype(float), errors="coerce")
    values = {role: _by_cast(variables[key], len(lat), axis=1) for key, role in _BINNED.items()}
    numbers = variables["idn"].ravel() if "idn" in variables else np.arange(len(lat)) + 1
    buoy = _buoy(name, variables)
    return [
        _cast(buoy, int(numbers[k]), times[k], lon[k], lat[k], {r: v[k] for r, v in values.items()})
        for k in range(len(lat))
    ]


def _by_cast(matrix: np.ndarray, count: int, axis: int) -> np.ndarray:
    """With a row a cast. `axis` is where the casts are if the shape does not tell."""
    if count not in matrix.shape:
        raise ValueError(f"{count} positions, but a matrix of shape {matrix.shape}")
    return np.moveaxis(matrix, axis if matrix.shape[axis] == count else 1 - axis, 0)


def _corrected_cast(name: str, variables: dict[str, Any]) -> ItpCast:
    start = f"{variables['psdate'][0]} {variables['pstart'][0]}"
    number = re.search(r"cor(\d+)", PurePath(name).name)
    return _cast(
        _buoy(name, variables),
        int(number[1]) if number else None,
        pd.to_datetime(start, format="%m/%d/%y %H:%M:%S", errors="coerce"),
        variables["longitude"].item(),
        variables["latitude"].item(),
        {role: variables[key].ravel() for key, role in _CORRECTED.items()},
    )


def _buoy(name: str, variables: dict[str, Any]) -> int | None:
    if "itpno" in variables:
        return int(variables["itpno"].item())
    named = re.search(r"(?i)itp(\d+)", PurePath(name).name)
    return int(named[1]) if named else None


def _cast(
    buoy: int | None,
    number: int | None,
    time: Any,
    lon_deg: float,
    lat_deg: float,
    columns: dict[str, np.ndarray],
) -> ItpCast:
    if len({len(values) for values in columns.values()}) > 1:
        raise ValueError("pressure, temperature and salinity of different lengths")
    day = np.nan if pd.isna(time) else time.day_of_year + (time - time.normalize()).seconds / DAY_S
    return ItpCast(buoy, number, time.year, day, False, lon_deg, lat_deg, columns)
