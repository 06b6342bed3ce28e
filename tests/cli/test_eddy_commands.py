import json
import shutil
import subprocess
import sys
import zipfile
from typing import Unpack, get_args, get_origin, get_type_hints

import pandas as pd
import pytest
import typer

import clinecast
from clinecast.cli.eddies import app
from clinecast.eddies.warning.classifier import load_model
from clinecast.nets.model_file import ModelFile
from clinecast.read.reading import Reading
from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.drift_lenses import Lens


def drift(seed, days=40):
    return synthetic_drift(seed=seed, days=days, lenses=[Lens(20, thickening_m=45, radius_km=9)])[0]


@pytest.fixture(scope="module")
def inbox(tmp_path_factory):
    """A synthetic buoy as WHOI's level 2 files."""
    folder, track = tmp_path_factory.mktemp("inbox"), drift(3)
    for _, cast in track.groupby("profile"):
        cast = cast.squeeze()
        time, number = pd.Timestamp(cast.time.values), int(cast.profile)
        stamp = f"{time.year} {time.day_of_year + time.hour / 24:.5f}"
        rows = zip(cast.pressure.values, cast.temperature.values, cast.salinity.values, strict=True)
        lines = [
            f"%ITP 900, profile {number}: year day longitude(E+) latitude(N+) ndepths",
            f"{stamp} {cast.lon:.4f} {cast.lat:.4f} {len(cast.pressure)} 0",
            "%year day pressure(dbar) temperature(C) salinity",
            *(f"{stamp} {p:.0f} {t:.4f} {s:.4f}" for p, t, s in rows),
            "%endofdat\n",
        ]
        (folder / f"itp900grd{number:04}.dat").write_text("\n".join(lines))
    return folder


def test_an_operators_zip_needs_no_torch(inbox, tmp_path):
    with zipfile.ZipFile(tmp_path / "itp900.zip", "w") as archive:
        for file in inbox.iterdir():
            archive.write(file, file.name)
    drift(0).to_netcdf(tmp_path / "other.nc")
    script = """
import sys
from clinecast.cli.main import app
for job in ("find", "warn", "replay"):
    arguments = ["eddies", job, "itp900.zip", "-o", f"{job}.csv", "--report", f"{job}.html"]
    app(arguments, standalone_mode=False)
app(["eddies", "next", "itp900.zip", "-o", "next.json"], standalone_mode=False)
app(["eddies", "evaluate", "itp900.zip"], standalone_mode=False)
app(["eddies", "train", "itp900.zip", "--model", "threshold", "-o", "t"], standalone_mode=False)
app(["eddies", "evaluate", "other.nc", "--model", "t"], standalone_mode=False)
assert not {"torch", "matplotlib"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    found, warned, taken = (pd.read_csv(tmp_path / f"{n}.csv") for n in ("find", "warn", "replay"))
    assert found.centre[0].startswith("2020-10-2") and found.centre[0].endswith("Z")
    assert len(warned) == 81
    assert warned.alarm[warned.time.between(found.start[0], found.centre[0])].any()
    assert 20 < len(taken) <= 27
    assert json.loads((tmp_path / "next.json").read_text())["budget"]["per_day"] == 2
    assert (tmp_path / "find.html").read_text().count('class="chart"') == 1 + len(found)


@pytest.mark.parametrize(
    ("job", "options", "extra"),
    [
        ("train_eddy_model", {}, "torch"),
        ("train_eddy_model", {"model": "gru"}, "torch"),
        ("evaluate_eddy_model", {"model": "tsmixer"}, "torch"),
        ("evaluate_eddy_model", {"model": "gru.model"}, "torch"),
        ("warn_eddies", {"model": "gru.model"}, "torch"),
        ("warn_eddies", {"device": "cuda"}, "torch"),
        ("export_eddy_model", {}, "onnx"),
    ],
)
def test_a_job_that_needs_torch_says_so_before_reading(job, options, extra, tmp_path, monkeypatch):
    about = {"model": "gru", "settings": {}, "alarm_level": 0.5, "trained_on": []}
    (tmp_path / "gru.model").write_bytes(ModelFile("eddies", about, {}).to_bytes())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(clinecast.InputError, match=rf'pip install .*\[{extra}\]"$'):
        getattr(clinecast, job)("missing.zip", **options)


@pytest.mark.parametrize(
    ("command", "function"),
    [
        ("find", "find_eddies"),
        ("warn", "warn_eddies"),
        ("train", "train_eddy_model"),
        ("evaluate", "evaluate_eddy_model"),
        ("export", "export_eddy_model"),
        ("replay", "replay_schedule"),
        ("next", "next_schedule"),
    ],
)
def test_keywords_are_the_flags_names(command, function):
    keywords = set()
    for name, kind in get_type_hints(getattr(clinecast, function)).items():
        keywords |= set(get_type_hints(*get_args(kind))) if get_origin(kind) is Unpack else {name}
    keywords -= {"source", "sources", "return", *get_type_hints(Reading)}
    options = typer.main.get_command(app).commands[command].params
    own = [one for one in options if one.name not in ("inputs", *get_type_hints(Reading))]
    assert {one.opts[0] for one in own} == {f"--{name.replace('_', '-')}" for name in keywords}
    assert {one.name for one in own} == keywords


def test_a_warning_says_when_the_latest_cast_could_not_be_judged(cli, tmp_path):
    track = drift(3)
    track.salinity[-2:] = float("nan")
    track.to_netcdf(tmp_path / "buoy.nc")
    done = cli("eddies", "warn", tmp_path / "buoy.nc", "-o", tmp_path / "warned.csv")
    last_usable = pd.Timestamp(track.time.values[-3])
    assert f"The answer rests on casts up to {last_usable:%Y-%m-%d %H:%M} UTC." in done.stdout


def test_a_missions_flags_reach_the_order(cli, inbox):
    done = cli("eddies", "next", inbox, "--top", 20, "--bottom", 350, "--at", 30)
    order = json.loads(done.stdout)
    assert order == clinecast.next_schedule(inbox, top=20, bottom=350, at=30)
    assert (order["top_dbar"], order["from_dbar"], order["to_dbar"]) == (20, 30, 350)
    assert "--top, --bottom: expected" in cli("eddies", "next", inbox, "--top", 380).stderr


def test_late_repeated_and_half_written_files_do_no_harm(inbox, tmp_path):
    folder = shutil.copytree(inbox, tmp_path / "inbox")
    mission = {"casts_per_day": 2, "mission_days": 365}
    newest = folder / "itp900grd0081.dat"
    whole = newest.read_bytes()
    newest.unlink()
    before = clinecast.next_schedule(folder, **mission)
    newest.write_bytes(whole[:3000])
    (folder / "itp900grd0082.dat").touch()
    shutil.copy(folder / "itp900grd0080.dat", folder / "again.dat")
    assert clinecast.next_schedule(folder, **mission) == before
    newest.write_bytes(whole)
    assert clinecast.next_schedule(folder, **mission)["last_cast"] > before["last_cast"]


def test_silence_brings_back_the_fixed_schedule(inbox):
    order = clinecast.next_schedule(inbox, now="2020-11-15T00:00Z", metres_per_day=884)
    assert (order["mode"], order["next_time"]) == ("fixed", "2020-11-15T01:00:00Z")
    assert order["interval_hours"] == pytest.approx(12, abs=0.1)
    assert "120 h" in order["reason"]


def test_train_on_an_edited_catalogue_then_score_another_buoy(tmp_path):
    clinecast.find_eddies(drift(3), output=tmp_path / "mine.csv")
    model = tmp_path / "model"
    clinecast.train_eddy_model(drift(3), labels=tmp_path / "mine.csv", epochs=1, output=model)
    assert load_model(model).trained_on == ["synthetic buoy 3"]
    scores = clinecast.evaluate_eddy_model(drift(0), model=model, report=tmp_path / "page.html")
    inside = scores.query("output == 'p_inside'").set_index(["model", "score"]).value
    assert inside["tsmixer", "average_precision"] > 3 * inside["threshold", "base_rate"]
    assert "synthetic" in (tmp_path / "page.html").read_text().lower()
    with pytest.raises(clinecast.InputError, match="not seen, found synthetic buoy 3"):
        clinecast.evaluate_eddy_model(drift(3), model=model)


def test_a_folder_of_buoys_is_cross_validated(cli, inbox, tmp_path):
    shutil.copytree(inbox, tmp_path / "buoys/first")
    drift(0).to_netcdf(tmp_path / "buoys/second.nc")
    (tmp_path / "buoys/notes.txt").write_text("Deployed in fog.")
    done = cli("eddies", "evaluate", "buoys", "--model", "threshold", "-o", "s.csv", cwd=tmp_path)
    assert "2 folds" in done.stdout, done.stderr
    assert set(pd.read_csv(tmp_path / "s.csv").buoy) == {"all", "ITP 900", "synthetic buoy 0"}


@pytest.mark.parametrize(
    ("job", "options", "message"),
    [
        ("next_schedule", {"casts_per_day": -1}, "`casts_per_day`"),
        ("next_schedule", {"casts_per_day": 1, "metres_per_day": 9}, "found both"),
        ("next_schedule", {"casts_per_day": 1, "longest_hours": 12}, "at least 24.0"),
        ("next_schedule", {"now": "teatime"}, "`now`"),
        ("replay_schedule", {"top": 380}, "at least 60 dbar"),
        ("warn_eddies", {"model": "missing.model"}, "model file"),
        ("train_eddy_model", {"model": "threshold", "epochs": 2}, "found epochs"),
        ("evaluate_eddy_model", {"model": "tsmixer"}, "two buoys"),
    ],
)
def test_bad_options_are_explained(job, options, message):
    with pytest.raises(clinecast.InputError, match=message):
        getattr(clinecast, job)(drift(3, days=25), **options)


@pytest.mark.parametrize("job", ["find_eddies", "warn_eddies", "replay_schedule", "next_schedule"])
def test_inputs_are_checked_and_never_replaced(job, inbox, tmp_path):
    (tmp_path / "out").symlink_to(inbox / "itp900grd0001.dat")
    with pytest.raises(clinecast.InputError, match="found the input"):
        getattr(clinecast, job)(inbox, output=tmp_path / "out")
    with pytest.raises(clinecast.InputError, match="no salinity"):
        getattr(clinecast, job)(drift(3, days=25).drop_vars("salinity"))


@pytest.mark.parametrize("casts", [1, 2])
def test_a_buoy_on_its_first_day(casts):
    track = drift(3, days=25).isel(profile=slice(casts))
    assert clinecast.warn_eddies(track).alarm.tolist() == [0] * casts
    assert clinecast.next_schedule(track)["mode"] == "fixed"
    assert clinecast.replay_schedule(track)["mode"].tolist() == ["fixed"]


def test_a_result_kept_beside_the_casts_can_be_written_again(inbox, tmp_path, caplog):
    folder = shutil.copytree(inbox, tmp_path / "inbox")
    (folder / "itp900rawlocs.dat").write_text("%year day longitude latitude\n2020 275.0 -150 80\n")
    first, second = (clinecast.find_eddies(folder, output=folder / "a.csv") for _ in range(2))
    assert first.equals(second)
    assert caplog.messages == ["Skipped a.csv."]
    assert clinecast.train_eddy_model(folder, model="threshold").trained_on == ["ITP 900"]


def test_a_lower_rate_with_no_end_slows_the_buoy_and_never_stops_it(inbox):
    order = clinecast.next_schedule(inbox, casts_per_day=0.25)
    assert 96 < order["interval_hours"] <= 3 * 96


def test_casts_too_far_apart_are_pointed_out(caplog):
    clinecast.warn_eddies(drift(3).isel(profile=slice(None, None, 10)))
    assert "5 days apart" in caplog.text
