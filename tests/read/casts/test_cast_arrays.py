"""The layouts of CF's appendix H, and of the archives that use them."""

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_array_equal

from clinecast import InputError, convert_input, open_record, open_track

DAYS = {"units": "days since 2010-01-01", "standard_name": "time"}
DEGC = {"units": "degree_C", "standard_name": "sea_water_temperature"}
CASTS = {
    "time": ("profile", [0.0, 20.0], DAYS),
    "lat": ("profile", [44.0, 44.0], {"units": "degrees_north"}),
    "lon": ("profile", [-124.0, -124.0], {"units": "degrees_east"}),
}


def samples(dims, depth_m, degc):
    return {"z": (dims, depth_m, {"units": "m", "axis": "Z"}), "t": (dims, degc, DEGC)}


LAYOUTS = {
    "contiguous": CASTS
    | samples("obs", [0.0, 10, 0], [9.0, 8, 7])
    | {"rowSize": ("profile", [2, 1], {"sample_dimension": "obs"})},
    "indexed": CASTS
    | samples("obs", [0.0, 0, 10], [9.0, 7, 8])
    | {"parent": ("obs", [0, 1, 0], {"instance_dimension": "profile"})},
    "padded": CASTS | samples("profile level", [[0, 10], [0, np.nan]], [[9, 8], [7, np.nan]]),
    "points": {k: ("row", np.take(v, [0, 0, 1]), about) for k, (_, v, about) in CASTS.items()}
    | samples("row", [0.0, 10, 0], [9.0, 8, 7]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_record(netcdf, layout):
    record = open_record(netcdf("casts.nc", **LAYOUTS[layout]))
    assert_array_equal(record.temperature.squeeze(), [[9, 8], [7, np.nan]])
    assert record.lat.item() == 44


def test_counts_that_miss_samples_are_refused(netcdf):
    counts = {"rowSize": ("profile", [2, 2], {"sample_dimension": "obs"})}
    with pytest.raises(InputError, match="rowSize"):
        open_record(netcdf("casts.nc", **LAYOUTS["contiguous"] | counts))


def test_the_world_ocean_database_packs_each_variable_by_itself(netcdf):
    counts = {"z": [2, 2], "Temperature": [2, 2], "Salinity": [0, 2]}
    flags = {"flag_values": [0, 1, 2], "flag_meanings": "accepted range_out inversion"}
    about = DEGC | {"ancillary_variables": "Temperature_sigfigs Temperature_WODflag"}
    path = netcdf(
        "wod.nc",
        **CASTS,
        **{
            f"{n}_row_size": ("profile", c, {"sample_dimension": f"{n}_obs"})
            for n, c in counts.items()
        },
        z=(
            "z_obs",
            [0.0, 10, 0, 10],
            {"standard_name": "altitude", "positive": "down", "units": "m"},
        ),
        Temperature=("Temperature_obs", [9.0, 8, 7, 6], about),
        Temperature_WODflag=("Temperature_obs", [0, 2, 0, 0], flags),
        Salinity=("Salinity_obs", [33.0, 34.0]),
    )
    record = open_record(path).squeeze()
    assert_array_equal(record.temperature, [[9, np.nan], [7, 6]])
    assert_array_equal(record.salinity, [[np.nan, np.nan], [33, 34]])


FLAGS = {"flag_values": [1, 4], "flag_meanings": "good_data bad_data"}


@pytest.mark.parametrize("layout", ["contiguous", "indexed", "padded"])
@pytest.mark.parametrize("flagged", ["t", "time", "lat"])
def test_flags_of_a_whole_cast_count(netcdf, layout, flagged):
    variables = LAYOUTS[layout] | {"verdict": ("profile", [1, 4], FLAGS)}
    dims, values, about = variables[flagged]
    variables[flagged] = dims, values, about | {"ancillary_variables": "verdict"}
    track = open_track(netcdf("casts.nc", **variables), screen=False)
    assert_array_equal(track.lat, [44, np.nan] if flagged == "lat" else [44])
    assert_array_equal(track.temperature[0], [9, 8])


def test_casts_that_share_a_stamp_stay_apart_and_keep_their_sea_floor(netcdf):
    floor = {"standard_name": "sea_floor_depth_below_sea_surface", "units": "m"}
    more = {"time": ("profile", [0.0, 0.0], DAYS), "bottom": ("profile", [50.0, 50.0], floor)}
    record = open_record(netcdf("a.nc", {"featureType": "profile"}, **LAYOUTS["contiguous"] | more))
    assert_array_equal(record.temperature.squeeze(), [[9, 8], [7, np.nan]])
    assert record.sea_floor_depth.item() == 50


def test_an_oceansites_mooring_obeys_its_flags(netcdf):
    path = netcdf(
        "OS.nc",
        TIME=("TIME", [0.0, 1.0], DAYS),
        DEPTH=("DEPTH", [1.0, 20.0], {"units": "meters", "positive": "down"}),
        LATITUDE=("LATITUDE", [50.0], {"units": "degrees_north"}),
        LONGITUDE=("LONGITUDE", [-145.0], {"units": "degrees_east"}),
        TEMP=("TIME DEPTH", [[9.0, 8], [7, 6]], DEGC),
        TEMP_QC=("TIME DEPTH", np.int8([[1, 4], [2, 0]])),
    )
    record = open_record(path)
    assert_array_equal(record.temperature, [[9, np.nan], [7, 6]])
    assert record.lon == -145


def test_fixed_places_are_no_track(grid):
    with pytest.raises(InputError, match="6 fixed places"):
        open_track(grid())


def test_a_moving_platform_is_a_track_that_survives_a_round_trip(netcdf, tmp_path):
    moved = {"lat": ("profile", [44.0, 46.0], {"units": "degrees_north"})}
    path = netcdf("glider.nc", **LAYOUTS["padded"] | moved)
    track = convert_input(path, output=tmp_path / "track.nc")
    assert track.temperature.dims == ("profile", "pressure")
    xr.testing.assert_equal(convert_input(tmp_path / "track.nc"), track)
