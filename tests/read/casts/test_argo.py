import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose

from clinecast import InputError, convert_input, open_record, open_track

FILL = 99999.0


@pytest.fixture
def argo(netcdf):
    def write(modes, adjusted, flags, name="prof.nc", float_id="1900001", **more):
        count, cells = len(modes), "N_PROF N_LEVELS"

        def values(rows):
            return cells, np.broadcast_to(np.float32(rows), (count, 3)), {"_FillValue": FILL}

        def letters(dims, rows):
            return dims, np.array([list(row) for row in rows], "S1")

        return netcdf(
            name,
            kind="NETCDF3_CLASSIC",
            DATA_MODE=("N_PROF", np.array(list(modes), "S1")),
            PLATFORM_NUMBER=letters("N_PROF STRING8", [float_id + " "] * count),
            CYCLE_NUMBER=("N_PROF", np.arange(count) + 1),
            JULD=("N_PROF", 25000.0 + 10 * np.arange(count), {"units": "days since 1950-01-01"}),
            LATITUDE=("N_PROF", np.arange(count) + 10.0),
            LONGITUDE=("N_PROF", np.arange(count) + 20.0),
            **dict.fromkeys(["PRES", "PRES_ADJUSTED"], values([10, 20, 30])),
            **dict.fromkeys(["TEMP", "TEMP_ADJUSTED"], values(15)),
            PSAL=values(35),
            PSAL_ADJUSTED=values(adjusted),
            PSAL_ADJUSTED_QC=letters(cells, flags),
            **more,
        )

    return write


def test_flagged_values_are_missing(argo):
    track = convert_input(argo("D", [35.0, 3.0, 35.1], ["141"]))
    assert_allclose(track.salinity, [[35.0, np.nan, 35.1]], atol=1e-5)


def test_the_data_mode_chooses_raw_or_adjusted_values(argo):
    path = argo("RAD", [[FILL], [35.1], [FILL]], ["   ", "111", "111"])
    assert_allclose(convert_input(path).salinity[:, 0], [35.0, 35.1, np.nan], atol=1e-5)
    with xr.open_dataset(path) as dataset:
        assert_allclose(convert_input(dataset).salinity[:, 0], [35.0, 35.1, np.nan], atol=1e-5)


def test_a_bad_date_drops_its_cast_and_a_bad_position_only_itself(argo):
    flags = {"JULD_QC": "141", "POSITION_QC": "114"}
    more = {name: ("N_PROF", np.array(list(text), "S1")) for name, text in flags.items()}
    track = convert_input(argo("RRR", FILL, ["111"] * 3, **more))
    assert_allclose(track.lat, [10, np.nan])
    assert track.profile.values.tolist() == [1, 3]


def test_a_profile_graded_f_is_dropped_unless_flags_are_ignored(argo):
    path = argo("RR", FILL, ["111"] * 2, PROFILE_PSAL_QC=("N_PROF", np.array(["B", "F"], "S1")))
    assert_allclose(convert_input(path).salinity[:, 0], [35, np.nan])
    assert_allclose(convert_input(path, flags="none").salinity[:, 0], [35, 35])


def test_a_float_folder_holds_each_profile_twice(argo, tmp_path):
    argo("RR", FILL, ["111"] * 2)
    argo("R", FILL, ["111"], "profiles/R_001.nc")
    assert open_track(tmp_path, screen=False).sizes["profile"] == 2


def test_floats_are_neither_one_track_nor_fixed_places(argo):
    paths = [argo("R", FILL, ["111"], f"{n}.nc", n) for n in ("1900001", "1900002")]
    assert convert_input(paths).platform.values.tolist() == ["1900001", "1900002"]
    with pytest.raises(InputError, match="one platform, found 2"):
        open_track(paths)
    with pytest.raises(InputError, match="fixed places"):
        open_record(paths[0])


def test_dates_are_held_to_the_stated_coverage(argo):
    def stating(year):
        ends = {"time_coverage_start": f"{year}-06-01", "time_coverage_end": f"{year}-06-30"}
        return argo("DD", 35.0, ["111"] * 2, f"{year}.nc", attrs=ends)

    assert convert_input(stating(2018)).temperature.count() == 6
    with pytest.raises(InputError, match="time_coverage_start"):
        convert_input(stating(2005))
