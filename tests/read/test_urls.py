"""Every server here is the test's own, on loopback."""

import gzip
import json
import shutil
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from clinecast import InputError, convert_input, open_record, train_forecaster
from clinecast.read import urls
from clinecast.simulate.sea import synthetic_sea

TABLE = b"time,depth,temperature\n2020-01-05,0,12\n2020-01-05,10,11\n"
ERDDAP_ERROR = b'Error {\n  code=404;\n  message="Not Found: Your query produced no results.";\n}\n'


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(urls, "user_cache_path", lambda _: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def site():
    """`pages` maps a path to its body and headers; `sent` lists the paths whose body was sent."""
    pages, sent = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body, headers = pages.get(self.path, (ERDDAP_ERROR, {"status": 404}))
            time.sleep(headers.get("wait_s", 0))
            unchanged = self.headers.get("If-None-Match", "") == headers.get("ETag")
            self.send_response(304 if unchanged else headers.get("status", 200))
            for name, value in ({"Content-Length": len(body)} | headers).items():
                if value is not None:
                    self.send_header(name, value)
            self.end_headers()
            if not unchanged:
                sent.append(self.path)
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as root:
        yield SimpleNamespace(root=root, pages=pages, sent=sent)


def top_degc(url):
    return open_record(url).temperature.values.flat[0]


def test_a_file_is_downloaded_again_only_when_it_has_changed(site):
    site.pages["/a.csv"] = TABLE, {"ETag": "1"}
    assert top_degc(f"{site.root}/a.csv") == top_degc(f"{site.root}/a.csv") == 12
    assert site.sent == ["/a.csv"]
    site.pages["/a.csv"] = TABLE.replace(b",12", b",13"), {"ETag": "2"}
    assert top_degc(f"{site.root}/a.csv") == 13


def test_each_erddap_query_has_its_own_copy_for_an_hour(site, monkeypatch):
    query = "/erddap/tabledap/ctd.csv?time,depth,temperature&depth%3C"
    site.pages[f"{query}20"] = TABLE, {}
    site.pages[f"{query}30"] = TABLE.replace(b",12", b",13"), {}
    assert [top_degc(f"{site.root}{query}{end}") for end in (20, 30, 20)] == [12, 13, 12]
    assert len(site.sent) == 2
    monkeypatch.setattr(urls, "FRESH_FOR_S", 0)
    top_degc(f"{site.root}{query}20")
    assert len(site.sent) == 3


def test_netcdf_archives_and_redirects(site, tmp_path):
    synthetic_sea(years=2, shape=(2, 2), levels=3).to_netcdf(tmp_path / "sea.nc")
    site.pages["/sea.nc.gz"] = gzip.compress((tmp_path / "sea.nc").read_bytes()), {}
    site.pages["/old/sea.nc.gz"] = b"", {"status": 302, "Location": "/sea.nc.gz"}
    found = open_record(f"{site.root}/old/sea.nc.gz")
    xr.testing.assert_equal(found, open_record(tmp_path / "sea.nc"))


@pytest.mark.parametrize("kind", ["gz", "zip", "gztar", "xlsx"])
def test_a_download_with_no_ending_is_known_by_its_content(site, tmp_path, kind):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.csv").write_bytes(TABLE)
    packed = tmp_path / f"a.{kind}"
    if kind == "gz":
        packed.write_bytes(gzip.compress(TABLE))
    elif kind == "xlsx":
        pd.read_csv(tmp_path / "in/a.csv").to_excel(packed, index=False)
    else:
        packed = Path(shutil.make_archive(tmp_path / "a", kind, tmp_path / "in"))
    site.pages["/download"] = packed.read_bytes(), {}
    xr.testing.assert_equal(open_record(f"{site.root}/download"), open_record(tmp_path / "in"))


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (None, r"error 404 \(Not Found: Your query produced no results"),
        ((b"", {"status": 503}), "error 503"),
        ((b"<html>Log in</html>", {"Content-Type": "text/html"}), "a web page"),
        ((TABLE, {"Content-Length": 999}), "cut short"),
        ((TABLE, {"wait_s": 3}), "did not answer in time"),
        ((TABLE, {"Content-Length": 10**11}), "at most"),
        ((TABLE * 100, {"Content-Length": None}), "at most"),
        ((gzip.compress(TABLE * 100), {"Content-Encoding": "gzip"}), "at most"),
    ],
)
def test_a_failed_download_names_its_cause_and_leaves_nothing(
    site, cache, monkeypatch, page, cause
):
    monkeypatch.setattr(urls, "MOST_DOWNLOAD_BYTES", 1000)
    if "time" in cause:
        monkeypatch.setattr(urls, "SILENCE_TIMEOUT_S", 0.1)
    site.pages |= {"/a.csv": page} if page else {}
    with pytest.raises(InputError, match=cause):
        open_record(f"{site.root}/a.csv")
    assert not list(cache.iterdir())


def test_a_server_that_is_gone_is_no_excuse_for_old_data():
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler)) as root:
        pass
    with pytest.raises(InputError, match="no server there"):
        open_record(f"{root}/a.csv")


def test_passwords_and_keys_reach_no_result_and_no_message(site, tmp_path, cache):
    synthetic_sea(years=3, shape=(1, 2), levels=2).to_netcdf(tmp_path / "sea.nc")
    site.pages["/sea.nc?key=SECRET"] = (tmp_path / "sea.nc").read_bytes(), {}
    root = site.root.replace("://", "://ann:SECRET@")
    url = f"{root}/sea.nc?key=SECRET"
    assert "SECRET" not in json.dumps(convert_input(url).attrs, default=str)
    assert b"SECRET" not in train_forecaster(url, model="climatology").to_bytes()
    assert not any(b"SECRET" in file.read_bytes() for file in cache.glob("*/*"))
    with pytest.raises(InputError) as refusal:
        open_record(f"{root}/none.nc?key=SECRET")
    assert "SECRET" not in str(refusal.value)


def test_other_addresses_are_refused():
    with pytest.raises(InputError, match=r"an http\(s\) URL"):
        open_record("ftp://127.0.0.1/a.nc")


@pytest.fixture
def opendap():
    """A synthetic sea, and the address at which pydap serves it."""
    from wsgiref.simple_server import WSGIRequestHandler, make_server

    from pydap.handlers.lib import BaseHandler
    from pydap.model import BaseType, DatasetType

    sea = synthetic_sea(years=3, shape=(3, 4), levels=3).drop_vars("sea_floor_depth")
    served = DatasetType("sea")
    for name, variable in xr.conventions.cf_encoder(sea.variables, {})[0].items():
        attrs = {key: value for key, value in variable.attrs.items() if isinstance(value, str)}
        served[name] = BaseType(name, variable.values.astype(float), variable.dims, attrs)

    def answer(request, respond):
        if request["PATH_INFO"].endswith((".dds", ".das", ".dods")):
            return BaseHandler(served)(request, respond)
        respond("400 Bad Request", [])
        return []

    quiet = type("Quiet", (WSGIRequestHandler,), {"log_message": lambda *_: None})
    with serving(make_server("127.0.0.1", 0, answer, handler_class=quiet)) as root:
        yield sea, f"{root}/thredds/dodsC/sea"


@pytest.mark.parametrize("ending", ["", ".html"])
def test_an_opendap_data_set_is_cut_where_it_lies(opendap, ending):
    sea, address = opendap
    cut = {"depth": (0, 1), "period": ("2001", "2001")}
    found, expected = open_record(address + ending, **cut), open_record(sea, **cut)
    np.testing.assert_array_equal(found.temperature, expected.temperature)
    np.testing.assert_array_equal(found.time, expected.time)


def test_too_much_of_an_opendap_data_set_is_refused(opendap, monkeypatch):
    _sea, address = opendap
    monkeypatch.setattr("clinecast.read.opening.MOST_DOWNLOAD_BYTES", 5000)
    with pytest.raises(InputError, match="`region`"):
        open_record(address)
    assert open_record(address, period=("2001", "2001")).sizes["time"] == 12
