import pickle

import numpy as np
import pytest

from clinecast.read.reading import FLAG_SCHEMES
from clinecast.read.vocabulary.flag_schemes import judge_flags, rule


def kept(flags, clues="flag", **rest):
    flags = np.array(flags)
    return list(dict.fromkeys(flags[~rule(clues=clues, seen=flags, **rest)(flags)].tolist()))


@pytest.mark.parametrize(
    ("clues", "good"),
    [
        ("TEMP_QC Argo reference table 2", [0, 1, 2, 5, 8]),
        ("TEMP_QC OceanSITES reference table 2", [0, 1, 2, 5, 7, 8]),
        ("TEMP_quality_control IMOS standard flags", [0, 1, 2, 5]),
        ("CTDSAL_FLAG_I", [0, 1, 2, 5]),
        ("CTDSAL_FLAG_W", [1, 2, 6, 7]),
        ("SALNTY_FLAG_W", [1, 2, 6]),
        ("BTLNBR_FLAG_W", [1, 2]),
        ("temperature_qartod_flag", [1, 2]),
        ("QV:ODV:Temperature", [0, 1]),
        ("QV:SEADATANET\nODV spreadsheet", [0, 1, 2, 5, 8]),
        ("Temperature_WODflag", [0]),
        ("Temperature_WODprofileflag", [0]),
        ("QT_5020", [1, 2, 3]),
    ],
)
def test_each_scheme_keeps_what_its_table_calls_usable(clues, good):
    assert kept(range(10), clues) == good


@pytest.mark.parametrize(
    ("flags", "good"),
    [
        ([1, 1, 1, 2, 3, 4, 9], [1, 2]),
        ([1, 1, 0, 4], [1, 0]),
        ([1, 1, 0, 8], [1, 0]),
        ([0, 0, 0, 1, 2], [0]),
        ([0, 1, 5, 6, 7], [0]),
        ([2, 2, 3, 4], [2]),
        ([9, 9, 9, 4, 1], [1]),
        ([3, 3, 3, 1], [1]),
        ([0, 0, -3], [0]),
        (
            ["good", "Bad", "not good", "SUSPECT", "", "not evaluated"],
            ["good", "", "not evaluated"],
        ),
        (["A", "A", "X"], ["A"]),
        (["", "", "X"], [""]),
    ],
)
def test_with_no_scheme_only_what_is_safe_is_kept(flags, good):
    assert kept(flags) == good


@pytest.mark.parametrize(
    "flags",
    [[1, 4, -128], [1.0, 4.0, np.nan], [b"1", b"4", b" "], ["1.0", "4,0", ""], [49, 52, -127]],
)
def test_every_way_to_store_a_flag_reads_alike(flags):
    verdict = judge_flags(np.array(flags), clues="QV:SEADATANET", scheme=None)
    assert verdict.bad.tolist() == [False, True, False]
    assert verdict.note == "flagged 4 (SeaDataNet flags)"


@pytest.mark.parametrize(
    ("meanings", "good"),
    [
        ("accepted range_out inversion cruise", [0]),
        ("bad_data_that_are_potentially_correctable no_qc_performed not_used good", [1, 3]),
        ("unknown_problem no_problems_noted leaking did_not_trip_correctly", [1]),
        ("not_calibrated despiked not_sampled unknown", [0, 1, 3]),
    ],
)
def test_a_legend_overrules_any_scheme(meanings, good):
    legend = {str(flag): meaning for flag, meaning in enumerate(meanings.split())}
    assert kept(range(4), "Argo", legend=legend) == good


def test_a_programme_in_the_header_counts_only_if_its_scheme_fits():
    assert kept([2, 2, 6], "flag\nWOCE flags") == [2, 6]
    assert kept([0, 0, 1], "flag\nnear WOCE line P16") == [0]


@pytest.mark.parametrize("scheme", FLAG_SCHEMES)
def test_every_scheme_of_the_option_gives_a_rule_that_travels(scheme):
    judge = pickle.loads(pickle.dumps(rule(clues="flag", scheme=scheme)))
    assert judge(np.full((2, 3), 4, ">i2")).tolist() == [[scheme != "none"] * 3] * 2


def test_a_sample_of_good_flags_does_not_condemn_other_good_ones():
    judge = rule(clues="flag", seen=np.ones(5))
    assert judge(np.arange(5)).tolist() == [False, False, False, True, True]
