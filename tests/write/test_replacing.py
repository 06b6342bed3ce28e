"""What a result may replace, and what it keeps of it."""

import json
import os
import shutil
import stat

import pytest
import xarray as xr
import zarr

from clinecast import InputError, convert_input, open_record
from clinecast.simulate.sea import synthetic_sea
from clinecast.write.atomic import atomic_output

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")
SEA = synthetic_sea(years=2, shape=(2, 3), levels=4)
LATER = SEA.isel(time=slice(12, None))


def contents(folder):
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def store(tmp_path):
    convert_input(SEA, output=tmp_path / "out.zarr")
    return tmp_path / "out.zarr"


def as_first_released(store):
    root = json.loads((store / "zarr.json").read_text())
    del root["attributes"]["clinecast_checksum"]
    root["attributes"]["clinecast_version"] = "0.1.0"
    (store / "zarr.json").write_text(json.dumps(root))


def copy_through_xarray(store):
    xr.load_dataset(store).to_zarr(store, mode="w")


def add_derived_array(store):
    ours = xr.load_dataset(store)
    ours.assign(mine=ours.temperature * 2).to_zarr(store, mode="a")


def change_values(store):
    zarr.open_array(store / "temperature")[0] = 3


ADDITIONS = [
    copy_through_xarray,
    add_derived_array,
    lambda store: xr.Dataset({"mine": ("x", [1, 2])}).to_zarr(store, mode="w"),
    lambda store: xr.Dataset({"mine": ("x", [1, 2])}).to_zarr(store, mode="w", zarr_format=2),
    lambda store: xr.Dataset({"mine": ("x", [1, 2])}).to_zarr(store, group="mine", mode="a"),
    lambda store: zarr.create_array(store / "mine", shape=2, dtype="f4"),
    lambda store: (store / "notes.txt").write_text("mine"),
    lambda store: (store / "temperature" / "c" / ".notes").write_text("mine"),
    lambda store: (store / "zarr.json").write_text("[]"),
]


def assert_refused_and_untouched(store):
    before = contents(store.parent)
    with pytest.raises(InputError, match="did not write, or that was changed"):
        convert_input(LATER, output=store)
    assert contents(store.parent) == before


def test_our_store_is_replaced_whole_wherever_it_was_copied(store, tmp_path):
    copy = shutil.copytree(store, tmp_path / "copy.zarr", copy_function=shutil.copy)
    for path in (store, copy):
        convert_input(LATER.drop_vars("salinity"), output=path)
        assert open_record(path).sizes["time"] == 12
        assert not (path / "salinity").exists()
    assert set(tmp_path.iterdir()) == {store, copy}


@pytest.mark.parametrize(
    "work", [*ADDITIONS, change_values, lambda store: zarr.open_group(store).attrs.update(by="me")]
)
def test_a_store_with_a_users_work_in_it_is_refused(store, work):
    work(store)
    assert_refused_and_untouched(store)


@pytest.mark.parametrize("work", ADDITIONS)
def test_so_is_such_a_store_of_the_first_release(store, work):
    as_first_released(store)
    work(store)
    assert_refused_and_untouched(store)


def test_a_store_of_the_first_release_is_replaced_but_kept(store, caplog):
    as_first_released(store)
    change_values(store)
    before = contents(store)
    for _ in range(2):
        convert_input(LATER, output=store)
    assert open_record(store).sizes["time"] == 12
    assert contents(store.with_name("out.zarr.0.1.0")) == before
    assert caplog.text.count("kept as out.zarr.0.1.0") == 1


def test_a_file_added_while_the_work_runs_is_not_lost(store):
    with pytest.raises(InputError), atomic_output(store) as draft:
        draft.mkdir()
        (store / "notes.txt").write_text("mine")
    assert (store / "notes.txt").read_text() == "mine"


def test_a_file_named_as_a_store_is_refused(tmp_path):
    (tmp_path / "zipped.zarr").write_text("mine")
    with pytest.raises(InputError, match="found a file"):
        convert_input(SEA, output=tmp_path / "zipped.zarr")


@pytest.mark.parametrize("kind", [stat.S_IFIFO, stat.S_IFSOCK, stat.S_IFCHR])
def test_a_device_or_pipe_is_neither_replaced_nor_read(kind, tmp_path):
    node = tmp_path / "node"
    try:
        os.mknod(node, kind | 0o600)
    except PermissionError:
        pytest.skip("only root may make a device")
    (tmp_path / "link.nc").symlink_to(node)
    for output in (node, tmp_path / "link.nc"):
        with pytest.raises(InputError, match="a device, pipe or socket"):
            convert_input(SEA, output=output)
    with pytest.raises(InputError, match="a device or pipe"):
        open_record(node)
    assert stat.S_IFMT(node.stat().st_mode) == kind


def test_a_log_behind_an_open_stream_is_not_replaced(tmp_path):
    with (tmp_path / "log").open("a") as log, pytest.raises(InputError, match="a device"):
        convert_input(SEA, output=f"/dev/fd/{log.fileno()}")


@pytest.mark.parametrize("kept", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_mode(kept, tmp_path):
    paths = {"output": tmp_path / "out.nc", "report": tmp_path / "out.html"}
    for path in paths.values():
        path.touch()
        path.chmod(kept)
    convert_input(SEA, **paths)
    assert [mode(path) for path in paths.values() if path.stat().st_size] == [kept, kept]


def test_a_replaced_store_keeps_its_modes(store):
    for path in (store, *store.rglob("*")):
        path.chmod(0o770 if path.is_dir() else 0o660)
    convert_input(LATER, output=store)
    modes = {(path.is_dir(), mode(path)) for path in (store, *store.rglob("*"))}
    assert modes == {(True, 0o770), (False, 0o660)}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may give a file away")
def test_a_replaced_file_keeps_its_owners(tmp_path):
    path = tmp_path / "out.nc"
    path.touch()
    os.chown(path, 1234, 5678)
    convert_input(SEA, output=path)
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)
