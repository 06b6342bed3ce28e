import errno

import pytest

from clinecast import InputError
from clinecast.write.atomic import atomic_output, check_output


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "disk full")])
def test_an_interrupted_write_leaves_the_earlier_result_and_no_litter(tmp_path, fault):
    result = tmp_path / "out.nc"
    result.write_text("earlier")
    with pytest.raises(type(fault)), atomic_output(result) as draft:
        draft.write_text("half")
        raise fault
    assert result.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [result]


def test_a_folder_of_other_files_is_never_replaced(tmp_path):
    (tmp_path / "mine.zarr").mkdir()
    with pytest.raises(InputError, match="found a folder"):
        check_output(tmp_path / "mine.zarr")


def test_an_input_is_never_replaced_under_any_name(tmp_path):
    source = tmp_path / "in.nc"
    source.touch()
    (tmp_path / "link.nc").symlink_to(source)
    with pytest.raises(InputError, match="found the input"):
        check_output(tmp_path / "link.nc", [source])


def test_a_result_too_large_for_the_disk_is_refused(tmp_path):
    with pytest.raises(InputError, match="GB free"):
        check_output(tmp_path / "new" / "out.nc", size_bytes=10**18)
