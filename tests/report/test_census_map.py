import numpy as np

from clinecast.report.eddies.census_map import shared_numbers


def test_crossings_at_one_place_share_a_label():
    x, y = np.array([[0, 5, 0.2, 5, 9], [0, 5, 0.2, 7, 0]])
    assert [text for _, text in shared_numbers(x, y, reach=1)] == ["1, 3", "2", "4", "5"]
