import numpy as np
import pytest

from clinecast.core.errors import InputError
from clinecast.read.formats.itp import is_itp, read_itp
from clinecast.read.tracks.clocks import mend_clocks

LEVEL_2 = b"""%ITP 7, profile 3: year day longitude(E+) latitude(N+) ndepths
2021  32.25000  -150.5000  78.2500  2 0
%year day pressure(dbar) temperature(C) salinity
2021  32.25100   10   -1.5000   28.0000
2021  32.25200   12   -1.4000   NaN
%endofdat
"""
COPY = b"""2021,33.0,-150.6,78.3,2
%pressure(dbar),nobs,salinity,temperature(C),east(cm/s),north(cm/s)
10.2,4,28.5,-1.6,12.0,-3.0
11.9,4,28.6,-1.3,NaN,NaN
"""


def test_day_one_is_the_start_of_the_year():
    track = read_itp([("a.dat", LEVEL_2)])
    assert track.time.values[0] == np.datetime64("2021-02-01T06:00")
    assert (track.platform, track.profile.item(), track.lon.item()) == ("ITP 7", 3, -150.5)
    np.testing.assert_array_equal(track.salinity, [[28, np.nan]])


@pytest.mark.parametrize("old_new", [(b"", b""), (b",", b";"), (b",", b"\t"), (b"\n", b"\r\n\r\n")])
def test_columns_are_found_by_name_however_a_copy_was_saved(old_new):
    copy = b"\xef\xbb\xbf" + COPY.replace(*old_new)
    assert is_itp(copy)
    track = read_itp([("itp7grd0004.csv", copy), ("a.dat", LEVEL_2)])
    assert track.profile.values.tolist() == [3, 4]
    np.testing.assert_allclose(track.temperature, [[-1.5, -1.4], [-1.6, -1.3]])
    np.testing.assert_allclose(track.east_velocity[:, 0], [np.nan, 0.12])


def test_a_file_cut_at_any_byte_never_gives_a_wrong_value():
    for whole in (LEVEL_2, COPY):
        other = ("other.dat", LEVEL_2.replace(b"32.25000", b"30.00000"))
        expected = read_itp([other, ("itp7grd0003", whole)])
        for length in range(len(whole)):
            track = read_itp([other, ("itp7grd0003", whole[:length])])
            assert track.equals(expected) or (
                track.sizes["profile"] == 1 and "0003" in track.unread
            )


def test_two_buoys_are_not_mixed():
    with pytest.raises(InputError, match="ITPs 7, 8"):
        read_itp([("a.dat", LEVEL_2), ("itp8grd0001.csv", COPY)])


def test_whoi_files(real_data):
    first, second = (
        read_itp([(path.name, path.read_bytes())])
        for path in sorted((real_data / "formats/itp").iterdir())
    )
    assert first.time.values[0] == np.datetime64("2005-08-16T06:00:01")
    assert first.salinity.sel(pressure=10).item() == pytest.approx(28.9558)
    assert second.temperature.sel(pressure=524).item() == pytest.approx(0.7927)


@pytest.mark.parametrize("header", [b"2022  32.25000", b"2021  33.25000", b"0000  32.25000"])
def test_the_samples_outvote_a_misdated_header(header):
    track = read_itp([("a.dat", LEVEL_2.replace(b"2021  32.25000", header))])
    assert track.time.values[0] == np.datetime64("2021-02-01T06:00")
    assert "wrong date" in track.notes


def test_an_impossible_year_is_taken_from_the_file_before():
    typo = ("itp7grd0004.csv", COPY.replace(b"2021", b"2921"))
    assert read_itp([("a.dat", LEVEL_2), typo]).time.values[1] == np.datetime64("2021-02-02")
    with pytest.raises(InputError, match="year 2921"):
        read_itp([typo])


def test_files_with_no_numbers_show_a_bad_clock_by_their_order():
    def copy(cast, day):
        return f"{cast:02}.csv", COPY.replace(b"33.0,-150.6", b"%d,%.1f" % (day, cast / 2 - 150))

    files = [copy(cast, 40 + cast + 9 * (cast == 5)) for cast in range(20)]
    days = mend_clocks(read_itp(files))[0].time.dt.dayofyear
    assert days.values.tolist() == list(range(40, 60))
