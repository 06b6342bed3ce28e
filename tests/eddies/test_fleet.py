import pandas as pd
import pytest

import clinecast
from clinecast.eddies.catalogue.labelled_buoys import open_buoys
from clinecast.eddies.fleet import open_fleet
from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.drift_lenses import Lens

LENS = Lens(12, thickening_m=45, radius_km=9)
FIRST, SECOND = (synthetic_drift(seed=seed, days=25, lenses=[LENS])[0] for seed in (3, 0))
SECOND = SECOND.assign_coords(lon=SECOND.lon + 20)


def rows(track):
    return track.to_dataframe().reset_index()


def casts_by_buoy(source):
    return {track.platform: track.sizes["profile"] for track in open_fleet(source)}


def test_files_of_one_drift_are_one_buoy_and_others_are_not(tmp_path):
    rows(FIRST.isel(profile=slice(20))).to_csv(tmp_path / "a1.csv")
    rows(FIRST.isel(profile=slice(20, None))).to_csv(tmp_path / "a2.csv")
    assert list(casts_by_buoy(tmp_path.glob("*.csv")).values()) == [51]
    rows(SECOND).to_csv(tmp_path / "b.csv")
    (tmp_path / "notes.txt").write_text("Deployed in fog.")
    for source in (tmp_path, tmp_path / "*.csv", sorted(tmp_path.glob("*.csv"))):
        assert casts_by_buoy(source) == {"a1.csv": 51, "b.csv": 51}
    with pytest.raises(clinecast.InputError, match=r"missing\.zip"):
        open_fleet([tmp_path, tmp_path / "missing.zip"])


def test_a_file_a_cast_is_one_buoy(tmp_path):
    for cast in range(5):
        rows(FIRST.isel(profile=[cast])).to_csv(tmp_path / f"{cast}.csv")
    assert list(casts_by_buoy(tmp_path).values()) == [5]


def test_one_table_may_hold_many_platforms():
    table = pd.concat([rows(FIRST).assign(platform="A"), rows(SECOND).assign(platform="B")])
    assert casts_by_buoy(table) == {"A": 51, "B": 51}


def test_one_buoy_under_two_names_is_refused():
    with pytest.raises(clinecast.InputError, match="each buoy once"):
        open_fleet([FIRST, FIRST.assign_attrs(platform="copy")])


@pytest.mark.parametrize("name", ["found.csv", "found.xlsx"])
@pytest.mark.parametrize("buoys", [1, 2])
def test_the_table_is_known_as_a_result_and_serves_as_labels(name, buoys, tmp_path):
    for title, track in {"Bøye": FIRST, "other": SECOND}.items():
        if title == "Bøye" or buoys == 2:
            rows(track).assign(platform=title).to_csv(tmp_path / f"{title}.csv")
    first, again = (clinecast.find_eddies(tmp_path, output=tmp_path / name) for _ in range(2))
    assert first.equals(again)
    assert first.buoy.nunique() == buoys
    assert len(pd.concat([first, again])) == 2 * len(first)
    for buoy in open_buoys(tmp_path, labels=tmp_path / name):
        assert buoy.crossings.centre.tolist() == first.centre[first.buoy == buoy.name].tolist()


def test_the_census_is_printed_and_is_a_sheet(cli, tmp_path):
    FIRST.to_netcdf(tmp_path / "a.nc")
    SECOND.to_netcdf(tmp_path / "b.nc")
    done = cli("eddies", "find", "a.nc", "b.nc", "-o", "out.xlsx", cwd=tmp_path)
    total = pd.read_excel(tmp_path / "out.xlsx", "Census", engine="calamine").iloc[-1]
    found = pd.read_excel(tmp_path / "out.xlsx", "Crossings", engine="calamine")
    assert found.buoy.nunique() == 2
    assert (total.buoy, total.clear) == ("all", (found.grade == "clear").sum())
    assert "2 buoys (synthetic)" in done.stdout
    assert f"{total.encounters:.1f} ({total.encounters_lower:.1f} to" in done.stdout


def test_a_folder_with_one_cast_of_each_of_two_itps(real_data):
    assert casts_by_buoy(real_data / "formats/itp") == {"ITP 1": 1, "ITP 99": 1}
