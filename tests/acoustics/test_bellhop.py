import gsw
import numpy as np
import pelagic
import pytest
import xarray as xr

from clinecast import InputError, make_forecast, write_bellhop
from clinecast.acoustics.sea_floor import fit_to_floor
from clinecast.simulate.sea import synthetic_sea

LINK = {"frequency": 3000, "source_depth": 8, "receiver_depth": [10, 30]}
PATH = {"at": (123, 36), "to": (123.5, 36.1), "time": "2000-08"}


@pytest.fixture(scope="module")
def sea():
    return synthetic_sea(years=3)


def stations(names=("A", "B", "C"), degc=10.0):
    shape = (1, 2, len(names))
    dims = ("time", "depth", "station")
    return xr.Dataset(
        {
            "temperature": (dims, np.broadcast_to(degc, shape), {"units": "degC"}),
            "salinity": (dims, np.full(shape, 35.0)),
        },
        {
            "time": [np.datetime64("2020-02-15")],
            "depth": ("depth", [0.0, 100.0], {"units": "m", "positive": "down"}),
            "station": list(names),
            "lon": ("station", 179.98 + 0.02 * np.arange(len(names))),
            "lat": ("station", np.zeros(len(names))),
        },
    )


def solve(path):
    return pelagic.bellhop.load(path).run()


def test_the_profile_ends_on_the_floor():
    levels, speeds = np.array([0.0, 100]), np.array([[1500.0], [1490]])
    depth_m, speed, extended = fit_to_floor(levels, speeds, 80)
    assert (depth_m.tolist(), speed.ravel().tolist(), extended.any()) == ([0, 80], [1500, 1492], 0)
    depth_m, speed, extended = fit_to_floor(levels, speeds, 200)
    assert extended.ravel().tolist() == [False, False, True] and depth_m[-1] == 200
    squeezed = np.diff(gsw.sound_speed(35, 10, [100.8, 201.6]))
    assert speed[-1] - 1490 == pytest.approx(squeezed, abs=0.05)


def test_an_extension_and_the_sediment_are_declared(tmp_path):
    path = tmp_path / "deep.env"
    written = write_bellhop(stations(), output=path, at="a", sea_floor=150, sediment="Silt", **LINK)
    assert "up to 50 m down" in written.attrs["notes"] and "silt" in written.attrs["notes"]
    assert "extended past the data" in path.read_text() and "silt, 1575 m/s" in path.read_text()
    assert np.isfinite(solve(path).field.transmission_loss()).all()


def test_the_direct_arrival_comes_when_and_as_loud_as_it_should(tmp_path):
    path = tmp_path / "arrivals.env"
    link = {"frequency": 100, "source_depth": 50, "receiver_depth": 50, "range": 0.5}
    write_bellhop(stations(), output=path, at="A", sea_floor=100, run="arrivals", **link)
    arrivals = solve(path).arrivals
    first = arrivals.travel_time_s.argmin()
    speed = gsw.sound_speed_t_exact(35.165, 10, 50.3)
    assert arrivals.travel_time_s[first] == pytest.approx(500 / speed, rel=1e-4)
    assert arrivals.amplitude[first] == pytest.approx(1 / 500, rel=0.02)


def test_the_default_loss_is_incoherent_and_absorbs(tmp_path):
    def loss_db(frequency):
        link = {"source_depth": 50, "receiver_depth": 50, "range": 2, "frequency": frequency}
        write_bellhop(stations(), output=tmp_path / "a.env", at="A", sea_floor=100, **link)
        return solve(tmp_path / "a.env").field.transmission_loss().ravel()

    low, high = loss_db(1000), loss_db(10_000)
    assert abs(np.diff(low[50:])).max() < 1
    # Seawater at 10 degC absorbs about 0.06 dB/km at 1 kHz and 0.95 dB/km at 10 kHz.
    assert high[-1] - low[-1] == pytest.approx(2 * 0.89, abs=0.25)


def test_a_path_over_a_grid_follows_its_water_and_floor(sea, tmp_path):
    path = tmp_path / "path.env"
    written = write_bellhop(sea, output=path, **PATH, **LINK)
    assert written.range[-1] == pytest.approx(gsw.distance([123, 123.5], [36, 36.1])[0] / 1e3, 1e-3)
    for end, (lon, lat) in ((0, PATH["at"]), (-1, PATH["to"])):
        floor_m = sea.sea_floor_depth.sel(lon=lon, lat=lat, method="nearest").item()
        assert written.sea_floor_depth[end] == pytest.approx(floor_m, abs=0.01)
    assert written.sizes["range"] > 2 and "SYNTHETIC 2000-08-15" in path.read_text()
    np.testing.assert_allclose(
        np.loadtxt(path.with_suffix(".ssp"), skiprows=2)[:, 1:-1], written.sound_speed, atol=1e-3
    )
    solved = solve(path)
    assert not solved.warnings and np.isfinite(solved.field.transmission_loss()).all()


@pytest.mark.parametrize("run", ["incoherent", "arrivals"])
def test_a_path_of_stations_with_odd_names_a_gap_and_a_slope(tmp_path, run):
    names = ("O'Neil / \u6d77\n5", "missed", "far" * 40)
    path = tmp_path / "path.env"
    written = write_bellhop(
        stations(names, [10, np.nan, 12]),
        **{"output": path, "at": names[0], "to": names[2], "sea_floor": [60, 120, 40], "run": run},
        **LINK,
    )
    assert written.range.values == pytest.approx([0, 4.448], abs=0.01)
    assert "Left out station missed" in written.attrs["notes"]
    assert solve(path).frequency_hz == 3000


def test_a_forecast_and_its_members_through_the_command_line(sea, cli, tmp_path):
    saved, path = tmp_path / "next.nc", tmp_path / "member.env"
    forecast = make_forecast(sea, output=saved, model="climatology", members=3)
    options = "--time 2003-08 --at 122,34 --frequency 3000 --source-depth 8 --receiver-depth 60"
    done = cli("bellhop", saved, "-o", path, "--member", 2, *options.split())
    assert done.returncode == 0 and "Sediment: sand" in done.stderr
    surface = forecast.isel(lat=0, lon=0, depth=0, time=7, member=1)
    absolute = gsw.SA_from_SP(surface.salinity_members.item(), 0, 122, 34)
    expected = gsw.sound_speed_t_exact(absolute, surface.temperature_members.item(), 0)
    assert float(path.read_text().splitlines()[6].split()[1]) == pytest.approx(expected, abs=0.002)
    assert np.isfinite(solve(path).field.transmission_loss()).all()
    with pytest.raises(InputError, match="found 3 members"):
        write_bellhop(forecast, output=path, member=4, **LINK)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"time": None}, "`time`"),
        ({"time": "2010-08"}, "nearest are"),
        ({"time": "August"}, "`time`"),
        ({"at": (36, 123)}, "LON,LAT"),
        ({"at": (100, 36)}, "km off"),
        ({"at": None}, "`at`"),
        ({"to": (127, 36.5)}, "land"),
        ({"to": PATH["at"]}, "leave out `to`"),
        ({"range": 5}, "found both"),
        ({"receiver_depth": 500}, "sea floor at"),
        ({"sea_floor": -80}, "positive down"),
        ({"sediment": "mud pie"}, "sediment"),
        ({"frequency": 0}, "Hz"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(sea, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        write_bellhop(sea, output=tmp_path / "a.env", **(PATH | LINK | change))
    assert not list(tmp_path.iterdir())


def test_neither_floor_nor_salinity_is_guessed(tmp_path):
    request = {"output": tmp_path / "a.env", "at": "A", **LINK}
    with pytest.raises(InputError, match="`sea_floor`"):
        write_bellhop(stations(), **request)
    fresh = stations().drop_vars("salinity")
    with pytest.raises(InputError, match="`salinity`"):
        write_bellhop(fresh, sea_floor=80, **request)
    given = write_bellhop(fresh, sea_floor=80, salinity=35, **request)
    xr.testing.assert_equal(given, write_bellhop(stations(), sea_floor=80, **request))


@pytest.mark.parametrize(("at", "name"), [(12, "12"), ("hl 02", "HL2"), (" B ", "b")])
def test_a_station_is_found_as_it_is_typed(tmp_path, at, name):
    link = {"frequency": 3000, "source_depth": 10, "receiver_depth": 20, "sea_floor": 90}
    written = write_bellhop(stations(("b", "12", "HL2")), output=tmp_path / "a.env", at=at, **link)
    assert written.title.endswith(f"station {name}")
