"""Whose a flag is, positions as a GPS writes them, and garbled rows, on synthetic tables."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from clinecast import InputError, convert_input
from clinecast.read.reading import ReadOptions
from clinecast.read.sources import find_sources
from clinecast.read.tables.cast_table import read_cast_tables
from clinecast.read.vocabulary.flag_schemes import rule


@pytest.fixture
def read(table):
    def casts(titles, *rows, **options):
        lines = [f"2020-01-01,{depth},{row}\n" for depth, row in enumerate(rows)]
        sources = find_sources(table(f"date,depth,{titles}\n{''.join(lines)}", "casts.csv"))
        (found,) = read_cast_tables(sources, ReadOptions.checked(options)).values()
        return found

    return casts


def test_ghrsst_keeps_4_and_5_however_the_legend_words_them():
    words = ["no_data", "bad", "rain", "useable_but_warm", "useable_but_possible_error", "best"]
    legend = dict(zip("012345", words, strict=True))
    bad = rule(clues="quality_level", legend=legend)(np.arange(6))
    assert np.flatnonzero(~bad).tolist() == [4, 5]


def test_the_number_is_the_flag_of_nerrs(read):
    flags = ["<1> [SDO]", "<1> [SDO]", "<0> (CND)", "<-3> [GIM]", "<4>", "<0>"]
    rows = read("F_Record,Temp,F_Temp", *(f"{{CSM}},10,{flag}" for flag in flags), ",10,<0>").rows
    assert rows["depth"][rows["temperature"].notna()].tolist() == [2, 4, 5, 6]


@pytest.mark.parametrize(
    ("title", "good", "bad", "salinities"),
    [
        ("Qualität", 1, 4, 1),
        ("temp_valid", True, False, 2),
        ("is_valid", 1, 0, 1),
        ("temp_outlier", "no", "yes", 2),
    ],
)
def test_flags_in_other_words(read, title, good, bad, salinities):
    given = f"temp,sal,{title}", f"10,35,{good}", f"9,35,{bad}"
    rows = read(*given).rows
    assert rows["temperature"].dropna().tolist() == [10]
    assert rows["salinity"].count() == salinities
    assert read(*given, flags="none").rows["temperature"].count() == 2


def test_a_bare_flag_spares_values_that_have_their_own(read):
    rows = read("temp,temp_flag,O2,flag", "10,1,5,1", "9,1,5,4", "8,4,5,1").rows
    assert rows["temperature"].dropna().tolist() == [10, 9]


def test_flags_that_drop_everything_are_named_with_a_remedy(table):
    path = table("date,depth,temp,temp_qc\n2020-01-01,0,10,4\n2020-01-01,10,9,4\n", "casts.csv")
    with pytest.raises(InputError, match="flagged 4") as refusal:
        convert_input(path)
    assert convert_input(path, **refusal.value.remedy)["temperature"].count() == 2


@pytest.mark.parametrize("titles", ["temp_north,temp_south", "temp_inlet,temp_lake"])
def test_two_places_are_equal_rivals(read, titles):
    with pytest.raises(InputError, match="expected one column for temperature"):
        read(titles, "10,20", "10,20")


def test_words_are_no_rival_to_numbers(read):
    assert read("Temperature site,temp", "A,10", "A,9").rows["temperature"].tolist() == [10, 9]


@pytest.mark.parametrize(
    ("titles", "cells", "degrees"),
    [
        ("lat,lon", "5517.4N,1559.4W", (55.29, -15.99)),
        ("lat,lon", "-5517.4,130.6", (-55.29, 1.51)),
        ("LatDDMMmm,LongDDMMmm", "30.6,-7530", (0.51, -75.5)),
        ("Lat (DD MM),Lon (DDD MM)", "55 17.4 N,115 59.4 W", (55.29, -115.99)),
    ],
)
def test_degrees_and_minutes_in_one_number(read, titles, cells, degrees):
    rows = read(f"{titles},temp", f"{cells},10").rows
    assert_allclose(rows[["lat", "lon"]], [degrees])


@pytest.mark.parametrize("cells", ["120.5,30.2", "4427,-6332", "4475.5,-6332.1", "44.2,630.5"])
def test_what_may_not_be_minutes_is_refused(read, cells):
    with pytest.raises(InputError, match="expected degrees"):
        read("lat,lon,temp", f"{cells},10")


@pytest.mark.parametrize("junk", ["3.147", "3599.1", "NOFIX"])
def test_a_junk_position_is_a_gap(read, junk):
    sound = ["3530.6,-7530.6,10"] * 15
    casts = read("lat,lon,temp", *sound, f"{junk},-7530.6,10", *sound)
    assert_allclose(casts.rows["lat"].dropna(), 35.51)
    assert any(junk in note and "line 17" in note for note in casts.notes)


def test_shifted_rows_and_rows_of_zeros_are_not_water(read):
    sound = ["29,27,16,7,1,1"] * 3
    casts = read(
        "temp,cond,sal,pH,a,b",
        *sound,
        "70219,100000,29,27,16,7",
        "0,0,0,0,0,0",
        "99999,27,17,7,1,1",
    )
    assert casts.rows["salinity"].dropna().tolist() == [16, 16, 16, 17]
    assert any("shifted" in note and "line 5" in note for note in casts.notes)
