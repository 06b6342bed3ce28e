import numpy as np
import pytest

import clinecast
from clinecast.eddies.catalogue.crossings import overlaps
from clinecast.read.tracks.positions import mend_positions
from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.drift_lenses import Lens

LENSES = [Lens(day, thickening_m=45, radius_km=9) for day in (20, 60)]
DRIFT, CROSSINGS = synthetic_drift(seed=3, days=80, lenses=LENSES)
TRACK = DRIFT.assign_coords(lon=DRIFT.lon - DRIFT.lon[0].item() - 120)
FEW = [0, 39, 40, 41, 120, 160]


def moved(track, casts, change):
    lon, lat = track.lon.values.copy(), track.lat.values.copy()
    lon[casts], lat[casts] = change(lon[casts], lat[casts])
    return track.assign_coords(lon=("profile", lon), lat=("profile", lat))


@pytest.mark.parametrize("casts", [FEW, np.r_[50:80]], ids=len)
@pytest.mark.parametrize(
    "change",
    [
        lambda lon, lat: (0, 0),
        lambda lon, lat: (-999, 99),
        lambda lon, lat: (0, lat),
        lambda lon, lat: (lon, lat - 5),
    ],
)
def test_false_positions_go_and_no_others(casts, change):
    mended, (note, _) = mend_positions(moved(TRACK, casts, change))
    assert mended.equals(moved(TRACK, casts, lambda lon, lat: (np.nan, np.nan)))
    assert note.endswith(f": {len(casts)}.")


@pytest.mark.parametrize("cast", [40, 41])
def test_a_jump_that_only_one_neighbour_rules_out(cast):
    mended, _ = mend_positions(moved(TRACK, [cast], lambda lon, lat: (lon, lat + 0.45)))
    assert np.flatnonzero(mended.lat.isnull()).tolist() == [cast]


@pytest.mark.parametrize(
    ("casts", "signs"), [(FEW, (-1, 1)), (FEW, (1, -1)), (np.r_[:110], (-1, 1))]
)
def test_a_lost_sign_is_given_back(casts, signs):
    spoilt = moved(TRACK, casts, lambda lon, lat: (signs[0] * lon, signs[1] * lat))
    assert mend_positions(spoilt)[0].equals(TRACK)


def test_ships_moorings_and_the_date_line_are_left_alone():
    count = np.arange(TRACK.sizes["profile"])
    for lon, lat in ((count * 2.0 - 170, 10), (-140, 75), ((count / 10 + 352) % 360 - 180, 80)):
        assert mend_positions(moved(TRACK, count, lambda *_, at=(lon, lat): at))[1] == []


@pytest.mark.parametrize(
    "change", [lambda lon, lat: (np.nan, lat), lambda *at: (at[0][0], at[1][0])]
)
def test_crossings_with_no_position_are_listed_with_none(change, caplog, tmp_path):
    plain = CROSSINGS.query("thickening > 40")
    spoilt = moved(TRACK, slice(80, None), change)
    found = clinecast.find_eddies(spoilt, report=tmp_path / "page.html").query("grade == 'clear'")
    np.testing.assert_array_equal(overlaps(plain, found), np.eye(2))
    unknown = found[["longitude", "latitude", "chord_length"]].isna()
    assert unknown.to_numpy().tolist() == [[False] * 3, [True] * 3]
    assert "usual headway is assumed" in caplog.text
    assert "usual headway is assumed" in (tmp_path / "page.html").read_text()


def test_a_track_that_was_screened_and_then_spoilt_is_checked_again():
    spoilt = moved(clinecast.open_track(TRACK), FEW, lambda lon, lat: (-lon, lat))
    assert clinecast.find_eddies(spoilt).equals(clinecast.find_eddies(TRACK))


def test_the_warning_takes_a_false_position_as_a_missing_one():
    missing, false = (
        clinecast.warn_eddies(moved(TRACK, FEW, lambda lon, lat, at=at: (at, at)))
        for at in (np.nan, 0)
    )
    assert false.equals(missing)


def test_a_real_buoy_keeps_its_crossings(real_data):
    track = clinecast.open_track(real_data / "itp/itp1.tar.xz", screen=False)
    whole = clinecast.find_eddies(track)
    centres = np.isin(track.profile, whole.profile.astype(int))
    assert clinecast.find_eddies(moved(track, centres, lambda lon, lat: (-lon, lat))).equals(whole)
    found = clinecast.find_eddies(moved(track, centres, lambda lon, lat: (0, 0)))
    clear = whole[whole.grade == "clear"]
    assert len(clear) > 10
    assert overlaps(clear, found).any(1).all()
