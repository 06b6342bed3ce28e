import gzip
import shutil
import tarfile
import zipfile

import pytest

from clinecast import InputError, open_record
from clinecast.read import sources
from clinecast.read.sources import find_sources


@pytest.mark.parametrize("kind", ["zip", "gztar", "xztar"])
def test_netcdf_is_read_inside_archives(grid, tmp_path, kind):
    grid("in/a.nc", [14], kind="NETCDF3_CLASSIC")
    grid("in/b.nc", [45])
    (tmp_path / "in/._a.nc").write_text("left by macOS")
    archive = shutil.make_archive(tmp_path / "run", kind, tmp_path / "in")
    assert open_record(archive).sizes["time"] == 2


def test_a_name_with_brackets_is_not_a_glob(tmp_path):
    for name in ("a[1].csv", "a1.csv", "b.txt"):
        (tmp_path / name).touch()
    assert [s.path.name for s in find_sources(tmp_path / "a[1].csv")] == ["a[1].csv"]
    assert [s.named for s in find_sources(str(tmp_path / "*.csv"))] == [False, False]


@pytest.mark.parametrize(("limit", "most"), [("MOST_MEMBERS", 2), ("MOST_UNPACKED_BYTES", 99)])
def test_limits_are_checked_before_unpacking(tmp_path, monkeypatch, limit, most):
    (tmp_path / "a.csv").write_bytes(bytes(100))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as z, tarfile.open(tmp_path / "a.tar", "w") as t:
        for name in "abc":
            z.write(tmp_path / "a.csv", name)
            t.add(tmp_path / "a.csv", name)
    for name in "abc":
        (tmp_path / f"{name}.gz").write_bytes(gzip.compress(bytes(100)))
    monkeypatch.setattr(sources, limit, most)
    monkeypatch.setattr(zipfile.ZipFile, "read", None)
    for pattern in ("a.zip", "a.tar", "*.gz"):
        with pytest.raises(InputError, match="at most"):
            find_sources(tmp_path / pattern)


@pytest.mark.parametrize("name", ["a.zip", "a.tar.xz", "a.csv.gz", "missing.nc"])
def test_broken_or_missing_files_are_named(tmp_path, name):
    if name != "missing.nc":
        (tmp_path / name).write_bytes(gzip.compress(bytes(range(256)))[:50])
    with pytest.raises(InputError, match=name):
        find_sources(tmp_path / name)


def test_a_format_that_is_not_read_is_named(table):
    with pytest.raises(InputError, match=r"Excel.*found casts\.parquet\. Save it"):
        open_record(table("\x00\x01", "casts.parquet"))


@pytest.mark.parametrize("kind", ["zip", "gztar"])
@pytest.mark.parametrize("marker", ["zarr.json", ".zgroup"])
def test_a_packed_zarr_store_is_named_as_one(tmp_path, kind, marker):
    (tmp_path / "sea/temp").mkdir(parents=True)
    (tmp_path / "sea" / marker).write_text('{"zarr_format": 2}')
    (tmp_path / "sea/temp/0.0").write_bytes(bytes(8))
    with pytest.raises(InputError, match="found a Zarr store inside"):
        open_record(shutil.make_archive(tmp_path / "packed", kind, tmp_path / "sea"))
