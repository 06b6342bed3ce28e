import numpy as np
import pytest

from clinecast.report.words.step_text import days_label


@pytest.mark.parametrize(
    ("first", "last", "label"),
    [
        ("2024-02-03", "2024-02-09", "3 to 9 Feb 2024"),
        ("2024-02-26", "2024-03-03", "26 Feb to 3 Mar 2024"),
        ("2024-02-03", "2024-08-03", "3 Feb to 3 Aug 2024"),
        ("2023-12-28", "2024-01-03", "28 Dec 2023 to 3 Jan 2024"),
    ],
)
def test_days_repeat_neither_month_nor_year(first, last, label):
    assert days_label(np.datetime64(first, "s"), np.datetime64(last, "s")) == label
