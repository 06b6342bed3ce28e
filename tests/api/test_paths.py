"""Every public function treats the names that it is given alike."""

import json
from functools import partial

import pytest

import clinecast
from clinecast import InputError
from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.sea import synthetic_sea
from clinecast.write.names import DATASET, MODEL, output_path

SEA = synthetic_sea(years=5, shape=(2, 2), levels=4)
BUOY = synthetic_drift(seed=0, hours_apart=6, lens_every_km=70)[0].isel(profile=slice(240))
LINK = {"frequency": 1000, "source_depth": 5, "receiver_depth": 5, "time": "2001-08"}
PLACE = {"at": (float(SEA.lon[0]), float(SEA.lat[0])), "sea_floor": 50}

# Each function, ready to run, and the ending of what it writes.
JOBS = {
    "convert": (partial(clinecast.convert_input, SEA), ".nc"),
    "layers": (partial(clinecast.compute_layers, SEA), ".nc"),
    "forecast": (partial(clinecast.make_forecast, SEA, model="climatology"), ".nc"),
    "hindcast": (partial(clinecast.run_hindcast, SEA, model="climatology", horizon=1), ".zarr"),
    "train": (partial(clinecast.train_forecaster, SEA, model="climatology"), ".model"),
    "bellhop": (partial(clinecast.write_bellhop, SEA, **LINK, **PLACE), ".env"),
    "find": (partial(clinecast.find_eddies, BUOY), ".csv"),
    "warn": (partial(clinecast.warn_eddies, BUOY), ".csv"),
    "eddies train": (partial(clinecast.train_eddy_model, BUOY, model="threshold"), ".model"),
    "evaluate": (partial(clinecast.evaluate_eddy_model, BUOY), ".csv"),
    "export": (clinecast.export_eddy_model, ".onnx"),
    "replay": (partial(clinecast.replay_schedule, BUOY), ".csv"),
    "next": (partial(clinecast.next_schedule, BUOY), ".json"),
}
REPORTING = [
    partial(clinecast.inspect_input, SEA),
    *(JOBS[name][0] for name in ("convert", "layers", "forecast", "hindcast")),
    *(JOBS[name][0] for name in ("find", "warn", "evaluate", "replay")),
]


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home folder, and beside it an empty working folder."""
    for name in ("home", "work"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "work")
    yield tmp_path / "home"
    assert not list((tmp_path / "work").iterdir())


@pytest.mark.parametrize("name", [name for name in JOBS if name != "export"])
def test_a_tilde_is_the_home_folder(name, home):
    job, suffix = JOBS[name]
    job(output=f"~/out{suffix}")
    assert [path.name for path in home.iterdir()] == [f"out{suffix}"]


def test_inputs_labels_models_and_reports_may_be_at_home_too(home):
    clinecast.convert_input(BUOY, output="~/buoy.nc")
    clinecast.find_eddies("~/buoy.nc", output="~/labels.csv", report="~/page.html")
    clinecast.train_eddy_model("~/buoy.nc", labels="~/labels.csv", model="threshold", output="~/m")
    order = clinecast.next_schedule("~/buoy.nc", model="~/m", output="~/order.json")
    assert json.loads((home / "order.json").read_text()) == order
    assert (home / "page.html").is_file()
    with pytest.raises(InputError, match="found the input"):
        clinecast.replay_schedule("~/buoy.nc", labels="~/labels.csv", output="~/labels.csv")


@pytest.mark.parametrize("name", JOBS)
def test_a_name_may_not_promise_another_format(name, home):
    job, own = JOBS[name]
    others = {".png", ".mat", ".pt", ".html", ".csv", ".json", ".onnx", f"{own}.gz"} - {own}
    others -= {".csv"} if name in ("forecast", "hindcast") else set()
    for suffix in others | (set() if own in DATASET.suffixes else {".nc", ".zarr"}):
        with pytest.raises(InputError, match=f"expected a name that ends in .*{own}"):
            job(output=f"out{suffix}")


@pytest.mark.parametrize("job", REPORTING)
def test_a_report_is_named_as_a_page(job, home):
    with pytest.raises(InputError, match=r"ends in \.html, found \.pdf"):
        job(report="page.pdf")


@pytest.mark.parametrize("name", ["model", "sea.model", "gru.safetensors", "sea.v2", "A.MODEL"])
def test_names_that_promise_nothing_false_are_kept(name):
    assert output_path(name, MODEL).name == name


@pytest.mark.parametrize(("output", "report"), [("same", "same"), ("a.zarr", "a.zarr/page.html")])
def test_a_report_has_a_place_of_its_own(output, report, home):
    with pytest.raises(InputError, match="a name of its own"):
        clinecast.convert_input(SEA, output=output, report=report)


@pytest.mark.parametrize("name", JOBS)
def test_an_output_behind_a_loop_of_links_is_refused(name, home):
    job, suffix = JOBS[name]
    for link in ("loop", f"loop{suffix}"):
        (home / link).symlink_to(link)
    for output in (f"~/loop/out{suffix}", f"~/loop{suffix}"):
        with pytest.raises(InputError, match="in a loop"):
            job(output=output)


@pytest.mark.parametrize(
    "call",
    [
        clinecast.open_record,
        clinecast.run_demo,
        clinecast.train_eddy_model,
        lambda loop: clinecast.open_record(f"{loop}*"),
        lambda loop: clinecast.inspect_input(SEA, report=loop),
        lambda loop: clinecast.make_forecast(SEA, model=loop),
        lambda loop: clinecast.warn_eddies(BUOY, model=loop),
        lambda loop: clinecast.replay_schedule(BUOY, labels=loop),
    ],
)
def test_any_other_loop_of_links_is_refused(call, home):
    (home / "loop").symlink_to("loop")
    with pytest.raises(InputError, match="in a loop"):
        call("~/loop")


def test_a_loop_among_a_folders_files_is_passed_over(home):
    clinecast.convert_input(SEA, output="~/sea.nc")
    (home / "loop.nc").symlink_to("loop.nc")
    assert clinecast.open_record("~").sizes == SEA.sizes


@pytest.mark.parametrize(
    ("name", "words"),
    [("~no-such-user/a.nc", "no home folder"), ("a" * 300, "too long"), ("a\0.nc", "null")],
)
def test_an_impossible_name_is_refused(name, words, home):
    with pytest.raises(InputError, match=words):
        clinecast.convert_input(SEA, output=name)
