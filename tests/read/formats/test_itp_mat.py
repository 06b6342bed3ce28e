"""Synthetic MATLAB and netCDF files of an Ice-Tethered Profiler."""

import netCDF4
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.io import savemat

from clinecast import InputError, open_track
from clinecast.core.netcdf_lock import netcdf_lock

DBAR = np.arange(10.0, 16)
DEGC = -1.5 + 0.01 * DBAR[:, None] + 0.001 * np.arange(3)
LAT, LON = 78 + 0.01 * np.arange(3), -140 + 0.01 * np.arange(3)
TIMES = np.datetime64("2006-09-04T06:00") + np.arange(3).astype("m8[D]")


def check(track):
    assert_allclose(track.pressure, DBAR)
    assert_allclose(track.temperature.T, DEGC, 1e-6)
    assert_allclose([track.lat, track.lon], [LAT, LON])
    assert abs(track.time.values - TIMES).max() <= np.timedelta64(1, "s")


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_a_binned_file_holds_every_cast(tmp_path, turn):
    fields = {"P": np.tile(DBAR[:, None], 3), "T": DEGC, "S": DEGC + 31}
    dates = [[2006.0, 9, 4 + day, 6, 0, 0] for day in range(3)]
    matrices = {key: turn(values) for key, values in fields.items()}
    savemat(tmp_path / "itp6final.mat", matrices | {"lat": LAT, "lon": LON, "date": dates})
    track = open_track(tmp_path / "itp6final.mat")
    check(track)
    assert track.attrs["platform"] == "ITP 6"


def test_a_folder_of_corrected_casts_names_a_damaged_one(tmp_path):
    for k in range(3):
        cast = {"pr_filt": DBAR, "te_cor": DEGC[:, k], "sa_adj": DEGC[:, k] + 31, "itpno": 6}
        start = {"psdate": f"09/0{4 + k}/06", "pstart": "06:00:00"}
        place = {"latitude": LAT[k], "longitude": LON[k]}
        savemat(tmp_path / f"cor000{k + 1}.mat", cast | start | place, oned_as="column")
    (tmp_path / "cor0004.mat").write_bytes((tmp_path / "cor0003.mat").read_bytes()[:200])
    track = open_track(tmp_path)
    check(track)
    assert "cor0004.mat" in track.attrs["notes"]


def test_a_cf_file_of_a_buoy_is_a_track(netcdf):
    path = netcdf(
        "itp6.nc",
        {"featureType": "trajectoryProfile"},
        time=("profile", np.arange(3.0), {"units": "days since 2006-09-04 06:00"}),
        latitude=("profile", LAT, {"units": "degrees_north"}),
        longitude=("profile", LON, {"units": "degrees_east"}),
        pressure=("profile level", np.tile(DBAR, (3, 1)), {"units": "dbar"}),
        temperature=("profile level", DEGC.T, {"units": "degC"}),
        salinity=("profile level", DEGC.T + 31, {"units": "psu"}),
    )
    check(open_track(path))


def test_another_matlab_file_is_refused(tmp_path):
    savemat(tmp_path / "mine.mat", {"T": DEGC})
    with pytest.raises(InputError, match="another MATLAB file"):
        open_track(tmp_path / "mine.mat")


def test_version_7_3_is_opened_under_the_netcdf_lock(tmp_path, netcdf, monkeypatch):
    fields = {"P": np.tile(DBAR[:, None], 3), "T": DEGC, "S": DEGC + 31}
    dates = np.array([[2006.0, 9, 4 + day, 6, 0, 0] for day in range(3)])
    variables = {key: ("cast level", values.T) for key, values in fields.items()}
    hdf5 = netcdf(
        "body.nc", lat=("cast", LAT), lon=("cast", LON), date=("part cast", dates.T), **variables
    )
    path = tmp_path / "itp6final.mat"
    path.write_bytes(b"MATLAB 7.3 MAT-file".ljust(512) + hdf5.read_bytes())
    lock, library_open, was_locked = netcdf_lock(), netCDF4.Dataset, []

    def watched_open(*args, **kwargs):
        is_free = lock.acquire(blocking=False)
        if is_free:
            lock.release()
        was_locked.append(not is_free)
        return library_open(*args, **kwargs)

    monkeypatch.setattr(netCDF4, "Dataset", watched_open)
    check(open_track(path))
    assert was_locked == [True]
