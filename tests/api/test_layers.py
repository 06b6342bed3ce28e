import subprocess
import sys

import numpy as np
import pytest
import xarray as xr

from clinecast import InputError, compute_layers
from clinecast.simulate.sea import synthetic_sea


def test_the_command_needs_no_heavy_library_and_records_its_rule(tmp_path):
    synthetic_sea(years=1).drop_vars("salinity").to_netcdf(tmp_path / "sea.nc")
    command = "-X importtime -m clinecast layers sea.nc -o out.nc --critical-gradient 0.3"
    done = subprocess.run(
        [sys.executable, *command.split()], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "gsw" in imported and not imported & {"torch", "matplotlib"}
    assert "No salinity" in done.stderr
    found = xr.load_dataset(tmp_path / "out.nc")
    assert "sound_speed" not in found and "No salinity" in found.attrs["notes"]
    assert found.thermocline_strength.min() >= 0.2999
    assert "0.3 K m-1" in found.thermocline_top.attrs["comment"]
    with pytest.raises(InputError, match="input"):
        compute_layers(tmp_path / "sea.nc", output=tmp_path / "sea.nc")


def test_streaming_gives_the_same_file(tmp_path, monkeypatch):
    synthetic_sea(years=1).to_netcdf(tmp_path / "sea.nc")
    whole = compute_layers(tmp_path / "sea.nc")
    monkeypatch.setattr("clinecast.read.opening.IN_MEMORY_BYTES", 0)
    streamed = compute_layers(tmp_path / "sea.nc", output=tmp_path / "out.zarr")
    assert streamed.chunks and not whole.chunks
    xr.testing.assert_equal(streamed.compute(), whole)


def test_the_20_degree_depth_is_pmels(real_data):
    tao = real_data / "formats" / "tao"
    ours = compute_layers(tao / "t0n140w_dy.cdf").isotherm_depth.squeeze()
    theirs = xr.load_dataset(tao / "iso0n140w_dy.cdf").ISO_6.squeeze()
    apart_m = abs(ours - theirs.where(theirs < 1e30)).dropna("time")
    assert apart_m.size > 10_000 and apart_m.median() < 0.1


def test_sound_speed_is_sea_birds(real_data):
    path = real_data / "formats" / "seabird_cnv" / "sta0860.cnv"
    header, rows = path.read_text("latin-1").split("*END*")
    names = [line.split("= ")[1].split(":")[0] for line in header.splitlines() if "# name" in line]
    theirs = np.loadtxt(rows.splitlines())[:, names.index("svCM")]
    ours = compute_layers(path).sound_speed.values.ravel()
    np.testing.assert_allclose(ours, theirs, atol=0.1, rtol=0)


def test_the_yellow_sea_is_layered_in_august_and_mixed_in_february(real_data):
    found = compute_layers(real_data / "records" / "yellow_sea.nc")
    share = found.thermocline_present.groupby("time.month").mean(...)
    assert share.sel(month=2) < 0.05 and share.sel(month=8) > 0.95
