"""A station's forecast takes little longer than its imports, so it makes none that it can spare."""

import os
import re

import pytest

from clinecast.simulate.sea import synthetic_sea

SPARED = {"matplotlib", "requests", "scipy", "sklearn", "torch", "zarr"}


@pytest.mark.parametrize("name", ["station.nc", "station.csv"])
def test_a_stations_forecast_loads_no_library_that_it_can_spare(cli, tmp_path, name):
    sea = synthetic_sea(years=8, shape=(2, 2), levels=8, land_share=0)
    station = sea.isel(lat=0, lon=0)
    station.to_netcdf(tmp_path / "station.nc")
    # Without positions: grouping casts by those is a job for SciPy.
    station.to_dataframe()[["temperature", "salinity"]].to_csv(tmp_path / "station.csv")
    # xarray imports pint wherever that is installed, and pint imports SciPy.
    (tmp_path / "pint.py").write_text("raise ImportError")
    traced = os.environ | {"PYTHONVERBOSE": "1"}
    done = cli("forecast", name, "-o", "next.nc", cwd=tmp_path, env=traced)
    assert done.returncode == 0
    loaded = set(re.findall(r"^import '(\w+)'", done.stderr, re.MULTILINE))
    assert "xarray" in loaded
    assert not loaded & SPARED
