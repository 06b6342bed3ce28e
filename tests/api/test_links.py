import math

import gsw
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from clinecast import InputError, make_forecast, open_record, plan_links
from clinecast.simulate.sea import synthetic_sea

MODEM = {"frequency": 10_000, "source_level": 165}
AUGUST = {"time": "2002-08", **MODEM}
DEGREES_PER_KM = 1 / 111.195


@pytest.fixture(scope="module")
def sea():
    return synthetic_sea(years=6, shape=(4, 5))


@pytest.fixture(scope="module")
def forecast(sea):
    return make_forecast(sea, members=5, layers=False)


def line(north_km, depths_m, names="ABCD"):
    lat = 34 + DEGREES_PER_KM * np.array(north_km)
    return pd.DataFrame(
        {"name": list(names)[: len(lat)], "lon": 122, "lat": lat, "depth": depths_m}
    )


def test_the_command_writes_every_link_of_every_month(sea, cli, tmp_path):
    sea.isel(time=slice(1, None, 2)).to_netcdf(tmp_path / "surveys.nc")
    line([0, 3, 6], [10, None, 60], ["=G", "B", "C"]).to_csv(tmp_path / "nodes.csv", index=False)
    flags = "--nodes nodes.csv --frequency 10000 --source-level 165 --members 4 -o links.csv"
    flags += " --wind 9,9,8,7,6,5,5,5,6,7,8,9"
    done = cli("links", "surveys.nc", *flags.split(), cwd=tmp_path)
    assert done.returncode == 0 and "Moor B at" in done.stdout and "`" not in done.stdout
    table = pd.read_csv(tmp_path / "links.csv")
    assert (
        " ".join(table.columns[:8]) == "from to time range_km loss_db loss_db_upper snr_db p_link"
    )
    assert len(table) == 6 * 12 and table.time[0] == "2006-01-15T00:00:00Z"
    assert set(table.data) == {"synthetic"} and set(table["from"]) == {"'=G", "B", "C"}
    matrix = table[:6].pivot(index="from", columns="to", values="loss_db")
    np.testing.assert_array_equal(matrix, matrix.T)
    assert table.range_km.max() == pytest.approx(gsw.distance([0, 0], [0, 0.05396])[0] / 1e3, 1e-3)


def test_the_median_and_the_chance_are_those_of_the_members(forecast):
    request = {"nodes": line([0, 5], [10, 60]), "time": "2006-08", "sediment_doubt": 0, **MODEM}
    waters = forecast[["temperature_members", "salinity_members", "sea_floor_depth"]]
    waters = waters.rename(temperature_members="temperature", salinity_members="salinity")
    for name in ("temperature", "salinity"):
        waters[name].attrs = forecast[name].attrs
    each = pd.concat(
        [plan_links(waters.isel(member=k, drop=True), **request)[:1] for k in range(5)]
    )
    assert np.ptp(each.loss_db) > 1
    link = plan_links(forecast, needed_snr=each.snr_db.mean(), **request).iloc[0]
    assert link.loss_db == pytest.approx(each.loss_db.median(), abs=0.02)
    assert link.loss_db_upper == pytest.approx(each.loss_db.max(), abs=0.02)
    assert link.p_link == (each.snr_db > each.snr_db.mean()).mean()


def test_a_record_gives_what_its_saved_forecast_gives(sea, forecast, tmp_path):
    forecast.to_netcdf(tmp_path / "next.nc")
    request = {"nodes": line([0, 5], [10, 60]), "time": "2006-08", **MODEM}
    saved = plan_links(tmp_path / "next.nc", **request)
    pd.testing.assert_frame_equal(saved, plan_links(sea, members=5, **request))
    rough = plan_links(forecast.drop_dims("member"), **request)
    assert "rougher" in rough.attrs["notes"] and abs(rough.loss_db - saved.loss_db).max() < 1


def test_a_large_grid_is_forecast_only_near_the_nodes():
    wide = synthetic_sea(years=3, shape=(24, 24), levels=5)
    request = {"nodes": line([1, 5], [10, 60]), "time": "2003-08", "members": 3, **MODEM}
    part = wide.isel(lat=slice(5), lon=slice(5))
    pd.testing.assert_frame_equal(plan_links(wide, **request), plan_links(part, **request))


def test_a_long_link_needs_only_the_cells_along_it():
    wide = synthetic_sea(years=3, shape=(24, 24), levels=5)
    request = {"nodes": line([1, 250], [10, 60]), "time": "2003-08", "members": 3, **MODEM}
    strip = wide.isel(lat=slice(18), lon=slice(5))
    pd.testing.assert_frame_equal(plan_links(wide, **request), plan_links(strip, **request))


def test_a_node_off_a_large_grid_is_told_the_whole_extent():
    wide = synthetic_sea(years=3, shape=(24, 24), levels=5)
    with pytest.raises(InputError, match="covers 122 to 127 E, 34 to 38 N"):
        plan_links(wide, nodes=line([-300, -305], [10, 60]), **MODEM)


def test_the_sonar_equation(sea):
    request = {"nodes": line([0, 5], [10, 60]), **AUGUST}
    link = plan_links(sea, noise=45, bandwidth=1000, **request).iloc[0]
    assert link.snr_db == pytest.approx(165 - link.loss_db - 75, abs=0.011)
    calm, rough = (plan_links(sea, wind=wind, **request) for wind in (1, [1] * 7 + [9] + [1] * 4))
    noise_db = [
        each.attrs["network"][0]["noise_db"] - 10 * math.log10(4000) for each in (calm, rough)
    ]
    # Wenz's curves at 10 kHz: about 35 dB in light air, and 50 dB in a fresh breeze.
    assert noise_db == pytest.approx([35, 50], abs=2.5) and rough.loss_db[0] > calm.loss_db[0]


def test_doubt_in_the_sediment_moves_the_chance_and_not_the_median(sea):
    request = {"nodes": line([0, 5], [10, 60]), **AUGUST}
    known = plan_links(sea, sediment_doubt=0, **request).iloc[0]
    unsure = plan_links(sea, needed_snr=known.snr_db, **request).iloc[0]
    assert known.loss_db == known.loss_db_upper == unsure.loss_db < unsure.loss_db_upper
    assert 0.4 < unsure.p_link < 0.6


def test_a_link_holds_nine_times_in_ten_at_its_reach(forecast):
    request = {"time": "2006-08", **MODEM}
    reach_km = plan_links(forecast, nodes=line([0, 1], [10, 60]), **request).reach_km[0]
    nearer, there, farther = (
        plan_links(forecast, nodes=line([0, reach_km * k], [10, 60]), **request).p_link[0]
        for k in (0.85, 1, 1.15)
    )
    assert nearer >= 0.9 > farther and there == pytest.approx(0.9, abs=0.05)


def test_depths_routes_and_the_relay_do_what_the_plan_says(sea):
    request = {"gateway": "a", "wind": 5, **AUGUST, "source_level": 162}

    def plan(north_km, depths_m):
        return plan_links(sea, nodes=line(north_km, depths_m), **request)

    def connected(table):
        return table.attrs["network"][0]["p_connected"]

    chosen = plan([0, 5, 10], [60, None, None])
    assert chosen.attrs["nodes"][0]["depth"] == 60 and chosen.from_depth.min() > 35
    assert connected(chosen) > 0.9 and connected(plan([0, 5, 10], [60, 10, 60])) < 0.5
    assert [row["route"] for row in chosen.attrs["routes"]] == ["B > A", "C > B > A"]

    broken = plan([0, 3, 13], [60, 60, 60])
    relay = broken.attrs["relay"]
    north_km = (relay["lat"] - 34) / DEGREES_PER_KM
    assert connected(broken) < 0.1 and north_km == pytest.approx(8, abs=0.01)
    promised = broken.attrs["network"][0]["p_connected_with_relay"]
    assert connected(plan([0, 3, 13, north_km], [60, 60, 60, relay["depth"]])) == promised > 0.9
    assert all(f"5 km from {name}" in broken.attrs["summary"][-1] for name in "BC")


def test_a_relay_that_does_not_help_is_not_advised(sea):
    nodes = pd.DataFrame({"name": list("ABC"), "lon": [122, 124.5, 122.01], "lat": 34, "depth": 10})
    year = {"time": "2002", **MODEM}
    parted = plan_links(sea.where(sea.lon != sea.lon[1]), nodes=nodes, **year).attrs
    assert parted["relay"] is None and "B is cut off" in parted["summary"][-1]
    sound = plan_links(sea, nodes=nodes[::2], **AUGUST).attrs
    assert sound["relay"] is None and sound["summary"][-1] == "No relay is needed."


@pytest.mark.parametrize(("apart_m", "depth_m"), [(0, 60), (2, 60), (0, None)])
def test_nodes_side_by_side_lose_only_by_spherical_spreading(sea, apart_m, depth_m):
    table = plan_links(sea, nodes=line([0, apart_m / 1000], [60, depth_m]), **AUGUST)
    slant_m = math.hypot(max(apart_m, 1), table.from_depth[0] - table.to_depth[0])
    assert table.loss_db[0] == pytest.approx(20 * math.log10(slant_m), abs=0.05)


def test_land_between_two_nodes_cuts_their_link(sea):
    nodes = pd.DataFrame({"name": ["A", "B"], "lon": [122, 124.5], "lat": 34, "depth": 10})
    table = plan_links(sea.where(sea.lon != sea.lon[1]), nodes=nodes, **AUGUST)
    assert table.p_link.max() == 0 and "Land lies on the way from A to B" in table.attrs["notes"]


def test_the_result_says_which_months_it_lacks_and_which_options_made_it(sea):
    request = {"nodes": line([0, 4], [10, 60], ["NA", "B"]), "gateway": ["NA"], "wind": [6]}
    table = plan_links(sea.isel(time=slice(6)), time="2000", **request, **MODEM)
    assert table.time.nunique() == 6 and "leaves out Jul 2000 to Dec 2000" in table.attrs["notes"]
    assert '"wind": "6", "gateway": "NA"' in table.attrs["clinecast_options"]


def test_a_node_without_a_floor_is_named(sea):
    nodes = line([0, 4], [10, 20]).assign(sea_floor=[70, None])
    with pytest.raises(InputError, match="line 3: expected the depth of the sea floor under B"):
        plan_links(sea.drop_vars("sea_floor_depth"), nodes=nodes, **AUGUST)


def test_a_node_on_an_island_among_stations_gets_a_note(real_data):
    nodes = pd.DataFrame({"name": ["Sea", "Heuksando"], "lon": [125.3, 125.42], "lat": 34.67})
    request = {"nodes": nodes.assign(depth=10), "sea_floor": 85, "time": "2023-08", **MODEM}
    notes = plan_links(real_data / "records" / "yellow_sea.nc", **request).attrs["notes"]
    assert "1 km: Heuksando." in notes


def test_a_workbook_holds_the_plan_and_its_nodes_serve_again(sea, tmp_path):
    path = tmp_path / "plan.xlsx"
    first = plan_links(sea, nodes=line([0, 4], [10, None]), output=path, gateway="A", **AUGUST)
    sheets = pd.read_excel(path, None, engine="calamine")
    assert list(sheets) == ["Links", "Nodes", "Network", "Routes", "Plan", "About"]
    again = plan_links(sea, nodes=path, **AUGUST)
    np.testing.assert_allclose(again.loss_db, first.loss_db, atol=0.02)


def test_the_result_beside_the_input_is_not_read_as_water(sea, tmp_path):
    sea.to_netcdf(tmp_path / "sea.nc")
    plan_links(tmp_path, nodes=line([0, 4], [10, 60]), output=tmp_path / "links.csv", **AUGUST)
    assert open_record(tmp_path).attrs["input_files"] == "sea.nc"


def test_the_nodes_are_never_replaced(sea, tmp_path):
    path = tmp_path / "nodes.csv"
    line([0, 4], [10, 60]).to_csv(path, index=False)
    with pytest.raises(InputError, match=r"nodes\.csv"):
        plan_links(sea, nodes=path, output=path, **AUGUST)
    assert path.read_text().startswith("name,lon")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"frequency": 200}, "20 wavelengths"),
        ({"frequency": 12}, "kHz, call again with frequency=12000"),
        ({"wind": "6,calm"}, "found '6,calm'"),
        ({"time": "2011-08"}, "from 2000-01, when the record starts, to 2007-12"),
        ({"nodes": line([0, 4], [10, 60], "AA")}, "'A' again. Rename"),
        ({"source_level": math.nan}, "`source_level`"),
        ({"wind": [1, 2]}, "twelve"),
        ({"gateway": "Z"}, "one of the nodes"),
        ({"time": "1990"}, "`time`"),
        ({"members": 5}, "found observed water"),
        ({"sea_floor": 40}, "line 3: expected B above the sea floor"),
        ({"nodes": line([0, -900], [10, 60])}, "line 3: expected B in the sea"),
        ({"nodes": line([0, 1], [10, 10]).assign(lon=127)}, "found land"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(sea, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        request = {"nodes": line([0, 4], [10, 60]), **AUGUST} | change
        plan_links(sea, output=tmp_path / "links.csv", **request)
    assert not list(tmp_path.iterdir())


def test_the_yellow_seas_thermocline_costs_a_link_that_crosses_it(real_data):
    record = xr.load_dataset(real_data / "records" / "yellow_sea.nc")
    nodes = line([0, 5, 5], [60, 60, 10]).assign(lon=124.7983, lat=lambda rows: rows.lat + 1.335)
    table = plan_links(record, nodes=nodes, sea_floor=85, time="2023", **MODEM)
    loss_db = table[table["from"] == "A"].pivot(index="time", columns="to", values="loss_db")
    cost_db = (loss_db.C - loss_db.B).to_numpy()
    assert len(cost_db) == 12 and cost_db[7] > 5 > 3 > abs(cost_db[1])
