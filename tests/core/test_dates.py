from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest

from clinecast import InputError
from clinecast.core.dates import date_span

SPELLINGS = {
    ("2024-01-01", "2024-12-31T23:59:59"): ["2024", 2024, np.datetime64("2024")],
    ("2024-02-01", "2024-02-29T23:59:59"): [
        *("2024-02", "2024-2", "2024/02", "2024.2", "02/2024", "Feb 2024"),
        np.datetime64("2024-02"),
    ],
    ("2024-02-25", "2024-02-25T23:59:59"): [
        *("2024-02-25", " 2024/2/25", "2024.02.25", "20240225", "25/02/2024", "2/25/2024"),
        *("25.02.24", "2.25.2024", "25 Feb 2024", "February 25th, 2024", date(2024, 2, 25)),
    ],
    ("2024-02-25T06", "2024-02-25T06:59:59"): ["2024-02-25T06"],
    ("2024-02-25T06:30", "2024-02-25T06:30:59"): ["2024-02-25T06:30Z", "2024-02-25 15:30+09:00"],
    ("2024-02-25T06:30", "2024-02-25T06:30"): [
        *("20240225 063000", "1708842600", datetime(2024, 2, 25, 6, 30, tzinfo=UTC)),
        *(pd.Timestamp("2024-02-25 06:30"), np.datetime64("2024-02-25T06:30", "ns")),
    ],
}


@pytest.mark.parametrize(("span", "spellings"), SPELLINGS.items())
def test_a_date_spans_as_much_as_it_leaves_unsaid(span, spellings):
    for given in spellings:
        assert date_span(given, "time") == tuple(map(np.datetime64, span)), given


@pytest.mark.parametrize("given", ["", "soon", "01/02/2024", "2024-13", "2023-02-29", "NaT", None])
def test_what_is_no_date_or_could_be_two_is_refused(given):
    with pytest.raises(InputError, match="`now`: expected a date"):
        date_span(given, "now")
