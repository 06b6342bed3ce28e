import numpy as np
import pytest

from clinecast.core.errors import InputError
from clinecast.core.track import along_track_km, distance_km, make_track, track_from_samples

KM_PER_DEGREE = 111.195


@pytest.mark.parametrize(
    ("a", "b", "degrees"),
    [((179.5, 0), (-179.5, 0), 1), ((0, 89.5), (180, 89.5), 1), ((10, 90), (-70, 90), 0)],
)
def test_distances_have_no_seam(a, b, degrees):
    assert distance_km(*a, *b) == pytest.approx(degrees * KM_PER_DEGREE, abs=1e-3)


def test_a_cast_with_no_position_is_placed_by_its_time():
    track = make_track(
        time=np.array(["2020-01-01", "2020-01-02", "2020-01-05"], "M8[s]"),
        lon_deg=[0, np.nan, 0],
        lat_deg=[80, np.nan, 81],
        pressure_dbar=[],
        values={},
    )
    assert along_track_km(track) == pytest.approx(np.array([0, 0.25, 1]) * KM_PER_DEGREE, abs=1e-3)


def test_samples_are_averaged_to_whole_dbar_and_casts_put_in_order():
    track = track_from_samples(
        time=np.array(["2020-01-02", "2020-01-01"], "M8[s]"),
        lon_deg=[0, 0],
        lat_deg=[80, 80],
        cast=np.array([0, 0, 0, 1, 1]),
        pressure_dbar=np.array([9.6, 10.4, 10.0, 20.0, np.nan]),
        values={"temperature": np.array([1, 3, np.nan, 5, 9])},
    )
    assert track.pressure.values.tolist() == [10, 20]
    np.testing.assert_array_equal(track.temperature, [[np.nan, 5], [2, np.nan]])


def test_an_absurd_track_is_refused_before_it_is_built():
    casts = np.zeros(30_000)
    with pytest.raises(InputError, match="30,000 casts"):
        track_from_samples(
            time=casts.astype("M8[s]"),
            lon_deg=casts,
            lat_deg=casts,
            cast=np.arange(10_000),
            pressure_dbar=np.arange(10_000.0),
            values={},
        )
