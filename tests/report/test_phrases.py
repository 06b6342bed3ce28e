import pytest

from clinecast.report.words.phrases import metres


@pytest.mark.parametrize(
    ("depths_m", "text"),
    [
        ((14.55, 29.09), "15 to 29 m"),
        ((0.494, 5727.917), "0.5 to 5728 m"),
        ((12.1, 12.4), "12.1 to 12.4 m"),
        ((0.01, 0.04), "0.01 to 0.04 m"),
        ((1000,), "1000 m"),
    ],
)
def test_depths_are_rounded_but_kept_apart(depths_m, text):
    assert metres(*depths_m) == text
