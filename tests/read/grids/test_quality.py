"""Whose flags are whose."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from clinecast import open_record
from clinecast.read.grids import quality

QARTOD = {
    "flag_values": np.int8([1, 2, 3, 4, 9]),
    "flag_meanings": "PASS NOT_EVALUATED SUSPECT FAIL MISSING",
}


def failing(day, attrs=QARTOD, good=1, bad=4):
    return "time depth", np.where(np.arange(4) == day, bad, good).astype("i1")[:, None], attrs


@pytest.fixture
def dropped(netcdf):
    def read(ancillary="", reading=None, **more):
        path = netcdf(
            "a.nc",
            time=("time", np.arange(4.0), {"units": "days since 2000-01-01"}),
            depth=("depth", [5.0], {"units": "m"}),
            temp=("time depth", [[8.0]] * 4, {"units": "degC", "ancillary_variables": ancillary}),
            **more,
        )
        record = open_record(path, **reading or {})
        days = np.flatnonzero(record.temperature.isnull()).tolist()
        return days, record.attrs.get("notes", "")

    return read


@pytest.mark.parametrize("most_at_once", [1, 100])
def test_every_flag_of_a_value_counts(dropped, monkeypatch, most_at_once):
    monkeypatch.setattr(quality, "_JUDGED_AT_ONCE_VALUES", most_at_once)
    flags = {"flat": failing(-1), "spike": failing(1), "temp_qc_agg": failing(2, {})}
    assert dropped("flat spike", **flags)[0] == [1, 2]
    assert dropped("flat spike", {"flags": "none"}, **flags)[0] == []


def test_the_note_names_only_flags_that_dropped_something(dropped):
    _, note = dropped("flat spike", flat=failing(-1), spike=failing(1))
    assert note == "Dropped the values of temp that spike flags 4 (the file's legend)."


def test_flags_of_other_values_and_of_provenance_do_not_count(dropped):
    water = ("time depth", [[7.0]] * 4, {"units": "degC"})
    source = {"flag_values": np.int8([1, 4]), "flag_meanings": "bottle mooring"}
    others = {
        "air_temp": water,
        "air_temp_qc": failing(0),
        "temp_raw": water,
        "temp_raw_qc": failing(1),
        "temp_doxy_qc": failing(2),
        "origin": failing(3, source),
    }
    assert dropped("origin", **others) == ([], "")


def test_flags_on_fewer_dimensions_and_of_the_time_count(dropped):
    whole, clock = (("time", failing(day)[1][:, 0], QARTOD) for day in (0, 3))
    assert dropped("profile_flag", profile_flag=whole, time_qc=clock)[0] == [0, 3]


@pytest.mark.parametrize(("scheme", "days"), [("WOCE", []), ("IMOS standard flags", [2])])
def test_a_flag_is_read_by_its_own_scheme(dropped, scheme, days):
    assert dropped(temp_flag=failing(2, {"conventions": scheme}, 2, 6))[0] == days


def test_a_whole_cast_flag_reaches_the_samples_of_a_ragged_array(netcdf):
    legend = {"flag_values": np.int8([0, 1]), "flag_meanings": "accepted annual_sd_out"}
    path = netcdf(
        "wod.nc",
        time=("casts", [0.0, 1.0, 2.0], {"units": "days since 2000-01-01"}),
        row_size=("casts", [2, 2, 2], {"sample_dimension": "obs"}),
        z=("obs", [0.0, 10] * 3, {"units": "m", "standard_name": "depth"}),
        Temperature=("obs", [9.0, 8, 7, 6, 5, 4], {"units": "degC"}),
        Temperature_WODprofileflag=("casts", np.int8([0, 1, 0]), legend),
    )
    values = open_record(path).temperature.values
    assert_array_equal(values[np.isfinite(values)], [9, 8, 5, 4])
