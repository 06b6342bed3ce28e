"""Shore records, files of one variable, and short or repeated titles, on synthetic rows."""

import pytest
from numpy.testing import assert_allclose

from clinecast import InputError, convert_input
from clinecast.read.reading import ReadOptions
from clinecast.read.sources import find_sources
from clinecast.read.tables.cast_table import read_cast_tables

PROSE = "Pier Surface (~0.5m) and Bottom (~5m) Data\nThe pier is at 32°30'N 117°15'W\n"


@pytest.fixture
def read(tmp_path):
    def casts(**texts):
        for name, text in texts.items():
            (tmp_path / f"{name}.csv").write_text(text, "utf-8")
        found = read_cast_tables(find_sources(tmp_path), ReadOptions.checked({}))
        assert len(found) == len(texts)
        return next(iter(found.values()))

    return casts


def test_a_file_for_each_variable_joins_at_the_depths_in_prose(read):
    rows = read(
        salt=PROSE + "date,SURF_SAL,BOT_SAL\n2020-07-02,33,34",
        temp=PROSE + "date,SURF_TEMP,BOT_TEMP\n2020-07-01,20,12\n2020-07-02,21,13",
    ).rows
    assert_allclose(rows["depth"], [0.5, 5, 0.5, 5])
    assert_allclose(rows["temperature"], [20, 12, 21, 13])
    assert_allclose(rows["salinity"].fillna(0), [0, 0, 33, 34])
    assert_allclose(rows[["lat", "lon"]], [[32.5, -117.25]] * 4)


def test_each_place_keeps_its_own_salinity(read):
    rows = read(
        north_temp="date,temp\n2020-07-01,10",
        north_sal="date,sal\n2020-07-01,30",
        south_temp="date,temp\n2020-07-01,20",
        south_sal="date,sal\n2020-07-01,35",
    ).rows
    assert_allclose(rows[["temperature", "salinity"]], [[10, 30], [20, 35]])


@pytest.mark.parametrize("depth", ["Depth", "Bottom depth", "Water depth"])
def test_the_bottom_takes_a_column_of_depths(read, depth):
    rows = read(a=f"date,{depth},Surface temp,Bottom temp\n2020-07-01,40,20,12").rows
    assert_allclose(rows[["depth", "temperature"]], [[0, 20], [40, 12]])


def test_a_bottom_with_no_depth_is_left_out_or_refused(read):
    casts = read(a="date,SURF_TEMP,BOT_TEMP\n2020-07-01,,12\n2020-07-02,20,12")
    assert_allclose(casts.rows["temperature"].dropna(), [20])
    assert any("Left out the bottom's 'BOT_TEMP'" in note for note in casts.notes)
    with pytest.raises(InputError, match="expected a depth for 'Bottom temp'"):
        read(a="date,Bottom temp\n2020-07-01,12")


def test_the_first_of_two_namesakes_is_read_but_not_of_three(read):
    assert read(a="depth,Temp,Temp\n1,20,21").rows["temperature"].item() == 20
    with pytest.raises(InputError, match="title of its own"):
        read(a="depth,Temp,Temp,Temp\n1,20,21,22")


@pytest.mark.parametrize(
    "titles", ["Tem-TSG,Sal-TSG", "Tmp,Sal", "WT,S", "Vanntemperatur,Saltholdighet", "水溫,鹽度"]
)
def test_short_and_foreign_titles(read, titles):
    rows = read(a=f"date,{titles}\n2020-07-01,20,33").rows
    assert_allclose(rows[["temperature", "salinity"]], [[20, 33]])


@pytest.mark.parametrize(
    ("remark", "lon"), [("positive west", -64), ("east positive west negative", 64)]
)
def test_the_sign_of_longitudes_is_the_headers(read, remark, lon):
    text = f"Longitude is {remark}\nyyyymmdd_in,lat,lon,dep1,temp\n20200701,31,64,5,20"
    rows = read(a=text).rows
    assert (rows["lon"].item(), str(rows["time"].item())[:10]) == (lon, "2020-07-01")


def test_stations_with_a_file_each_take_its_name(tmp_path):
    for name, lat in (("Egg_Island", 51), ("Bonilla", 53)):
        rows = "".join(f"2020-{month:02}-15,{lat},-128,{month}\n" for month in range(1, 13))
        (tmp_path / f"{name}_-_Daily.csv").write_text(f"date,lat,lon,temp\n{rows}")
    assert set(convert_input(tmp_path)["station"].values) == {"Egg_Island", "Bonilla"}
