import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_array_equal

from clinecast import open_record

TIME = np.array(["2001-01-15", "2001-02-15"], "M8[s]")
DEPTH = ("depth", [5.0, 50.0], {"units": "m"})


def water(degc, **attrs):
    return {"temp": (("time", "depth"), np.full((2, 2), degc), {"units": "degC", **attrs})}


def write(path, groups):
    tree = xr.DataTree.from_dict(groups)
    tree.to_zarr(path, consolidated=False) if path.suffix == ".zarr" else tree.to_netcdf(path)
    return path


@pytest.mark.parametrize("name", ["sea.nc", "sea.zarr"])
def test_a_group_inherits_coordinates_and_attributes(name, tmp_path):
    root = xr.Dataset({"lat": 40.0, "lon": 5.0}, {"time": TIME, "depth": DEPTH}, {"title": "Sea"})
    groups = {"/": root, "/ocean/physics": xr.Dataset(water(12.0)), "/log": xr.Dataset({"n": 3})}
    record = open_record(write(tmp_path / name, groups))
    assert_array_equal(record.time, TIME)
    assert (record.temperature == 12).all() and record.lat == 40 and record.title == "Sea"
    assert record.input_files == name and "Skipped" not in record.attrs.get("notes", "")


def test_groups_at_different_places_are_stations(tmp_path):
    groups = {"/": xr.Dataset(coords={"time": TIME, "depth": DEPTH})}
    for name, degc, lat in [("north", 8.0, 60.0), ("south", 20.0, 30.0)]:
        groups[name] = xr.Dataset(water(degc) | {"lat": lat, "lon": 5.0})
    record = open_record(write(tmp_path / "moorings.nc", groups))
    assert_array_equal(record.temperature.sel(station=["north", "south"])[0, 0], [8, 20])


def test_a_group_for_each_instrument_is_one_mooring(tmp_path):
    groups = {"/": xr.Dataset({"lat": 40.0, "lon": 5.0})}
    for depth_m, degc in [(10.0, 15.0), (30.0, 9.0)]:
        sensor = {"temp": ("time", [degc] * 2, {"units": "degC"})}
        sensor["depth"] = ((), depth_m, {"units": "m"})
        groups[f"sbe{depth_m:.0f}"] = xr.Dataset(sensor, {"time": TIME})
    record = open_record(write(tmp_path / "mooring.nc", groups))
    assert_array_equal(record.depth, [10, 30])
    assert_array_equal(record.temperature[0].squeeze(), [15, 9])


def test_coordinates_are_found_by_their_paths(tmp_path):
    groups = {
        "/": xr.Dataset(coords={"time": TIME, "depth": DEPTH}),
        "/site": xr.Dataset({"y": ((), 40.0, {"units": "degrees_north"}), "lon": 5.0}),
        "/data": xr.Dataset(water(12.0, coordinates="/site/y ../site/lon")),
    }
    record = open_record(write(tmp_path / "sea.nc", groups))
    assert (record.lat, record.lon) == (40, 5)
