import pytest
from numpy.testing import assert_array_equal

from clinecast import InputError, open_record

BLOCKS = "2001/01/15 00:00:00 2 2\n-0. {}\n-10. {}\n2001-02-15 00:00:00\t2\t1\n-10. {}\n0. {}\n"


def test_temperature_and_salinity_are_joined(table):
    table(BLOCKS.format(7, 8, 8.5, 7.5), "sprof.dat")
    record = open_record(table(BLOCKS.format(5, 4, 3, 2), "t_prof_file.dat").parent)
    assert_array_equal(record.depth, [0, 10])
    assert_array_equal(record.temperature.squeeze(), [[5, 4], [2, 3]])
    assert_array_equal(record.salinity.squeeze(), [[7, 8], [7.5, 8.5]])


@pytest.mark.parametrize(
    ("name", "last", "words"), [("oxygen.dat", 2, "t_prof.dat"), ("tprof.dat", "", "2 rows")]
)
def test_refusals(table, name, last, words):
    with pytest.raises(InputError, match=words):
        open_record(table(BLOCKS.format(5, 4, 3, last), name))
