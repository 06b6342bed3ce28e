"""Predictors as their providers lay them out. The numbers are synthetic."""

import calendar

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from clinecast import InputError
from clinecast.read.predictors.given import read_predictors

MONTHS = pd.period_range("1990-01", "1999-10", freq="M")
VALUES = np.random.default_rng(0).normal(size=len(MONTHS)).round(2)
NAMES = [name.upper() for name in calendar.month_abbr[1:]]
SEASONS = ["DJFMAMJJASONDJ"[k : k + 3] for k in range(12)]


def by_date(form):
    return "".join(form(month, value) + "\n" for month, value in zip(MONTHS, VALUES, strict=True))


def by_year(form, gap, separator=""):
    cells = [*map(form.format, VALUES), gap, gap]
    rows = ([str(1990 + k), *cells[12 * k : 12 * k + 12]] for k in range(10))
    return "".join(separator.join(row) + "\n" for row in rows)


TABLES = {
    "iso.csv": "time,AMO\n" + by_date(lambda m, v: f"{m},{v}"),
    "untitled_dates.csv": ",x\n" + by_date(lambda m, v: f"{m}-01,{v}"),
    "psl.csv": "Date, NINA34 missing value -9999 https://psl.noaa.gov/data/timeseries/month/\n"
    + by_date(lambda m, v: f"{m}-01, {v}")
    + "1999-11-01,-9999.000\n",
    "german.csv": "Klimaindex\n\nDatum;Wert\n"
    + by_date(lambda m, v: f"15.{m.month:02}.{m.year};" + str(v).replace(".", ",")),
    "cpc.indices": "YR MON NINO3.4\n" + by_date(lambda m, v: f"{m.year} {m.month:3} {v:7}"),
    "named_months.csv": "Year,Month,DMI\n"
    + by_date(lambda m, v: f"{m.year},{NAMES[m.month - 1]},{v}")
    + "1999,NOV,-99.9\n",
    "untitled.ascii": by_date(lambda m, v: f" {m.year} {m.month:4} {v:8}"),
    "pmel.dat": "Warm Water Volume\n5N-5S, 120E-80W\n\n date   Anomaly\n"
    + by_date(lambda m, v: f"{m.year}{m.month:02} {v:.7E}"),
    "decimal.txt": "year soi\n" + by_date(lambda m, v: f"{m.year + (m.month - 0.5) / 12:.3f} {v}"),
    "long.csv": "time,index,value\n" + by_date(lambda m, v: f"{m},a,{v}\n{m},b,{-v}"),
    "psl.data": " 1990 1999\n" + by_year("{:8.2f}", "   -9.00") + "  -9\n Nino 3.4\n 1991 base\n",
    "cpc_soi": f"PRESSURE\n ANOMALY\n\nYEAR {' '.join(NAMES)}\n{by_year('{:6.2f}', '-999.9')}"
    + f"\n STANDARDIZED\nYEAR {' '.join(NAMES)}\n{by_year('{:6.1f}', '-999.9')}",
    "exponents.txt": "# NPGO\n# YEAR MONTH NPGO index\n"
    + by_date(lambda m, v: f"  {m.year:.7e}  {m.month:.7e}  {v:.7e}"),
    "row_numbers.csv": ",time,x,lat\n" + by_date(lambda m, v: f"{m.ordinal},{m},{v},5"),
    "periods.txt": by_date(lambda m, v: f"{m.year}{m.month:02}01,{m.year}{m.month:02}28,{v}"),
    "tokyo.csv": "time,x\n" + by_date(lambda m, v: f"{m}-01T00:00:00+09:00,{v}"),
    "typeset.csv": "time,x\n" + by_date(lambda m, v: f"{m}," + str(v).replace("-", "\u2212")),
    "pivoted.csv": pd.Series(VALUES, [MONTHS.year, MONTHS.strftime("%b")]).unstack().to_csv(),
    "short_last_row.txt": by_year("{:8.2f}", ""),
    "wide.csv": f"Year,{','.join(NAMES)}\n" + by_year("{}", "", ","),
}
THREE_MONTH_MEANS = {
    "oni.txt": "SEAS YR ANOM\n" + by_date(lambda m, v: f"{SEASONS[m.month - 1]} {m.year} {v}"),
    "oni.csv": f"Year,{','.join(SEASONS)}\n" + by_year("{}", "", ","),
}


def only(given):
    (predictor,), _paths = read_predictors(given)
    return predictor


@pytest.mark.parametrize("name", TABLES | THREE_MONTH_MEANS)
def test_tables(name, tmp_path):
    (tmp_path / name).write_text((TABLES | THREE_MONTH_MEANS)[name])
    predictor = only(tmp_path / name)
    # A three-month mean is known only once its last month is over.
    assert predictor.first_month == 12 * 1990 + (name in THREE_MONTH_MEANS)
    assert predictor.values.shape[1] == 1 + (name in ("long.csv", "cpc_soi"))
    np.testing.assert_allclose(predictor.values[:, 0], VALUES, atol=1e-6)


def test_water_years_are_refused(tmp_path):
    titles = ",".join(NAMES[9:] + NAMES[:9])
    (tmp_path / "water.csv").write_text(f"Year,{titles}\n" + by_year("{}", "", ","))
    with pytest.raises(InputError, match="rows that start in October"):
        only(tmp_path / "water.csv")


def test_frames_and_datasets_of_indices():
    series = pd.Series(VALUES, MONTHS, name="pdo")
    dated = series.to_timestamp().rename_axis("time")
    parts = pd.DataFrame({"year": MONTHS.year, "month": MONTHS.month, "pdo": VALUES})
    wide = parts.pivot(index="year", columns="month", values="pdo")
    for given in (series, dated.reset_index(), parts, parts[::-1], wide, dated.to_xarray()):
        np.testing.assert_allclose(only(given).values[:, 0], VALUES, atol=1e-6)


@pytest.fixture
def grid():
    lat, lon = np.arange(-9.0, 10, 2), np.arange(1.0, 360, 2)
    values = 20 + VALUES[:, None, None] * np.sin(np.radians(lon)) + 0 * lat[:, None]
    coords = {"time": MONTHS.to_timestamp(), "lat": lat, "lon": lon}
    return xr.DataArray(values, coords, name="sst").where(
        abs(xr.DataArray(lon, dims="lon") - 66) > 6
    )


def test_grids_as_providers_write_them(grid, tmp_path):
    expected = only(grid)
    assert expected.values.shape == (len(MONTHS), 5 * 58)
    western = grid.assign_coords(lon=(grid.lon + 180) % 360 - 180).sortby("lon")
    lat, lon = (each.values for each in xr.broadcast(grid.lat, grid.lon))
    days = pd.date_range("1990-01-01", "1999-11-05")
    files = {
        "ice.nc": western.fillna(-1000).rename(lat="latitude", lon="longitude")[:, ::-1],
        "zeros.nc": grid.fillna(0).rename("anything").expand_dims(zlev=[0.0]).transpose("lon", ...),
        "late_kelvin.nc": grid.where(grid.time.dt.year < 1998, grid + 273.15),
        "daily.nc": grid.reindex(time=days, method="ffill"),
        "analysis.nc": xr.Dataset({"analysis_error": 0 * grid + 1, "analysed_sst": grid}),
        "curved.nc": xr.Dataset(
            {"tos": (("time", "j", "i"), grid.values)},
            {"time": grid.time, "latitude": (("j", "i"), lat), "longitude": (("j", "i"), lon)},
        ),
    }
    for name, dataset in files.items():
        dataset.to_netcdf(tmp_path / name)
    for year, part in grid.groupby("time.year"):
        part.to_netcdf(tmp_path / f"year{year}.nc")
    for name in (*files, "year*.nc"):
        found = only(tmp_path / name)
        np.testing.assert_allclose(found.values, expected.values, atol=1e-4, err_msg=name)
        assert found.first_month == 12 * 1990


def test_a_file_may_hold_both_kinds_of_grid(grid):
    both = xr.Dataset({"sla": (100 * grid).assign_attrs(units="cm"), "ugos": grid, "sst": grid})
    kinds = [predictor.kind for predictor in read_predictors([both, grid])[0]]
    assert kinds == ["sea surface temperature", "sea level"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "an empty file"),
        ("a,b\n1,2\n3,4\n5,6\n", "with dates"),
        ("time,name\n2000-01,a\n2000-02,b\n2000-03,c\n", "columns of indices"),
        ("time,x\n2000-01,1\n2000-02,2\n2000-03,1\n", "found 3 such months"),
        (
            "time,x\n" + "".join(f"{y}-01-01,{y % 3}\n" for y in range(1850, 2000)),
            "values 12 months apart",
        ),
        ("time,x\n" + by_date(lambda month, _value: f"{month},1"), "none that rises and falls"),
        (by_year("({:.2f})", "", ","), r"row of 1990, found '\(0.13\)'"),
    ],
)
def test_unusable_tables_are_refused_with_the_cause(text, cause, tmp_path):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(InputError, match=f"bad.csv.*{cause}"):
        read_predictors(tmp_path / "bad.csv")


def test_air_pressure_is_no_sea_level(grid):
    assert only(grid.rename("slp").assign_attrs(long_name="Sea Level Pressure")).kind == "grid"


def test_unusable_grids_are_refused_with_the_cause(grid):
    with pytest.raises(InputError, match="in 1999-01 it jumps"):
        read_predictors(grid - 20 * (grid.time.dt.year == 1999))
    with pytest.raises(InputError, match="Found u, v"):
        read_predictors(xr.Dataset({"u": grid, "v": grid}))
    with pytest.raises(InputError, match="member too"):
        read_predictors(grid.expand_dims(member=2))
