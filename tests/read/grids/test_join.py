import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

from clinecast import InputError, convert_input, open_record
from clinecast.write.dataset import write_dataset

TZYX = "time depth lat lon"


def test_each_file_keeps_its_own_packing(grid, tmp_path):
    for name, day, offset in (("b.nc", 14, 5.0), ("a.nc", 45, 25.0)):
        packing = {"scale_factor": 0.0001, "add_offset": offset, "units": "degC"}
        grid(f"in/{name}", [day], temp=(TZYX, np.full((1, 2, 2, 3), 10000, "i2"), packing))
    convert_input(tmp_path / "in", output=tmp_path / "out.nc")
    assert_allclose(xr.load_dataset(tmp_path / "out.nc").temperature[:, 0, 0, 0], [6, 26])


@pytest.mark.parametrize("shared_day", [45, 46])
def test_a_restart_overlap_is_merged_if_equal_and_else_refused_by_name(grid, shared_day):
    first = grid("a.nc", [-17, 14, 45])
    assert open_record([first, grid("b.nc", [shared_day, 73, 104])]).sizes["time"] == 5
    with pytest.raises(InputError, match=r"a\.nc and .*c\.nc.*2001-02-15"):
        open_record([first, grid("c.nc", [shared_day, 73, 104], degc=11)])


def test_a_month_with_no_salinity_file_is_a_gap(grid, tmp_path):
    grid("t.nc", [14, 45, 73])
    salt = (TZYX, np.full((2, 2, 2, 3), 35.0))
    grid("s.nc", [0, 59], temp=None, salt=salt)
    assert_array_equal(open_record(tmp_path).salinity[:, 0, 0, 0], [35, np.nan, 35])


def test_different_grids_are_refused(grid):
    other = grid("b.nc", [45], lat=("lat", [50.0, 51.0], {"units": "degrees_north"}))
    with pytest.raises(InputError, match=r"grid\.nc and .*b\.nc.*lat"):
        open_record([grid(), other])


def test_moorings_become_stations_on_all_their_depths(netcdf, tmp_path):
    def mooring(code, lon, name, depths, value, **more):
        netcdf(
            f"{name}{code}.cdf",
            {"platform_code": code},
            "NETCDF3_CLASSIC",
            time=("time", [0.0, 1.0], {"units": "days since 1990-01-01 12:00:00"}),
            depth=("depth", depths, {"units": "m"}),
            lat=("lat", [0.0], {"units": "degree_north"}),
            lon=("lon", [lon], {"units": "degree_east"}),
            **{name: (TZYX, np.full((2, len(depths), 1, 1), value))},
            **more,
        )

    flags = (TZYX, np.reshape([1.0, 2, 5, 3], (2, 2, 1, 1)))
    mooring("0n140w", 220.0, "T_20", [1.0, 20.0], 25.0, QT_5020=flags)
    mooring("0n140w", 220.0, "S_41", [1.0], 35.0)
    mooring("0n165e", 165.0, "T_20", [1.0, 50.0], 29.0)
    record = open_record(tmp_path)
    assert record.station.values.tolist() == ["0n140w", "0n165e"]
    assert_array_equal(record.lon, [220, 165])
    assert_array_equal(record.temperature[1].T, [[np.nan, 25, np.nan], [29, np.nan, 29]])
    assert_array_equal(record.salinity[0, 0], [35, np.nan])


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF4"])
@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.99])
def test_a_broken_download_is_refused(grid, kind, share):
    path = grid(days=range(100), kind=kind, attrs={"title": "été"})
    whole = path.read_bytes()
    assert open_record(path).sizes["time"] == 100
    path.write_bytes(whole[: int(len(whole) * share)])
    with pytest.raises(InputError, match=r"grid\.nc.*again"):
        open_record(path.parent)


def test_a_damaged_zarr_store_is_refused(grid, tmp_path):
    convert_input(grid(), output=tmp_path / "a.zarr")
    (tmp_path / "a.zarr/temperature/c/0/0/0/0").write_bytes(b"half")
    with pytest.raises(InputError, match=r"a\.zarr.*damaged"):
        open_record(tmp_path / "a.zarr")


def test_a_folder_skips_results_and_never_has_an_input_replaced(grid, tmp_path):
    path = grid()
    forecast = open_record(path).assign_attrs(clinecast_command="forecast")
    write_dataset(forecast.assign(temperature=forecast.temperature + 5), tmp_path / "forecast.nc")
    for _ in range(2):
        result = convert_input(tmp_path, output=tmp_path / "tidy.nc", depth=(0, 10))
        assert_array_equal(result.temperature, 10)
    assert_array_equal(open_record(sorted(tmp_path.iterdir())).temperature, 10)
    assert_array_equal(open_record(tmp_path / "forecast.nc").temperature, 15)
    with pytest.raises(InputError, match="found the input"):
        convert_input(tmp_path, output=path)


def test_a_file_for_each_depth_is_stacked(grid):
    def level(name, depth_m, days, **more):
        temp = (TZYX, np.full((len(days), 1, 2, 3), 20.0 - depth_m), {"units": "degC"})
        return grid(name, days, depth=("depth", [depth_m], {"units": "m"}), temp=temp, **more)

    paths = [level("a.nc", 10, [14]), level("b.nc", 2, [14, 45]), level("c.nc", 2, [73])]
    record = open_record([*paths, level("d.nc", 10, [73])])
    assert_array_equal(record.depth, [2, 10])
    assert_array_equal(record.temperature[..., 1, 2], [[18, 10], [18, np.nan], [18, 10]])
    with pytest.raises(InputError, match="different values of depth"):
        open_record([*paths, level("later.nc", 3, [104])])
    with pytest.raises(InputError, match="different values of lat"):
        open_record([*paths, level("e.nc", 3, [14], lat=("lat", [1.0, 2.0]))])
