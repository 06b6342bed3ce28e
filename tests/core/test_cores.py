import threading

import pytest
import xarray as xr

from clinecast import run_hindcast
from clinecast.core import cores
from clinecast.simulate.sea import synthetic_sea


@pytest.fixture(autouse=True)
def several_cores(monkeypatch):
    monkeypatch.setattr(cores, "CPU_COUNT", 3)


def test_items_are_worked_on_at_once_and_answered_in_order():
    all_begun = threading.Barrier(3, timeout=30)

    def doubled(item):
        all_begun.wait()
        return 2 * item

    assert cores.side_by_side(doubled, [3, 1, 2]) == [6, 2, 4]


def test_work_inside_such_work_starts_no_more_threads():
    def threads_used(_item):
        inner = cores.side_by_side(lambda _: threading.get_ident(), range(3))
        return {threading.get_ident(), *inner}

    assert [len(used) for used in cores.side_by_side(threads_used, range(2))] == [1, 1]


def test_a_fault_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        cores.side_by_side(lambda item: 1 / item, [1, 0, 2])


def test_a_hindcast_is_the_same_on_any_number_of_cores(monkeypatch):
    sea = synthetic_sea(seed=3, years=9, shape=(4, 5), levels=8)
    on_three = run_hindcast(sea, members=4)
    monkeypatch.setattr(cores, "CPU_COUNT", 1)
    xr.testing.assert_equal(run_hindcast(sea, members=4), on_three)
