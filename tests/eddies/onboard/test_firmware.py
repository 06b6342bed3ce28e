"""The exported C, built and run: against the library, and with things going wrong."""

import io
import subprocess

import numpy as np
import pandas as pd
import pytest

import clinecast
from benchmarks.eddies.onboard import missions
from benchmarks.eddies.onboard.buoys import (
    STRICT,
    CBuoy,
    RawCast,
    probabilities,
    raw_casts,
    run_in_numpy,
    same_orders,
)
from benchmarks.eddies.onboard.cortex_m4 import built_image, run_on_board
from clinecast.core.errors import InputError
from clinecast.core.track import time_from_days, track_from_samples
from clinecast.eddies.onboard.c_export import EXAMPLE_MISSION, STATE
from clinecast.eddies.onboard.cast_history import SLOTS
from clinecast.eddies.onboard.ledger import Health
from clinecast.eddies.sampling.mission import plan_for
from clinecast.eddies.sampling.observations import observe
from clinecast.eddies.sampling.orders import Mode, Reason
from clinecast.eddies.sampling.policy import NO_MEMORY, decide
from clinecast.eddies.warning.cast_choice import LONGEST_LAG_DAYS
from clinecast.eddies.warning.classifier import load_model
from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.eddies.warning.targets import OUTPUTS
from clinecast.simulate.drift import synthetic_drift

# One worker then builds the C once for them all.
pytestmark = pytest.mark.xdist_group("firmware")

MODEL = load_model()
PLAN = EXAMPLE_MISSION
TRACK, _ = synthetic_drift(seed=1, days=20, hours_apart=12, unedited=True)
CASTS = raw_casts(TRACK)
LEDGERS_START = STATE.fields["ledgers"][1]
LEDGER_BYTES = STATE["ledgers"].base.itemsize


@pytest.fixture(scope="module")
def sea():
    return missions.Sea.of(seed=3, days=60)


@pytest.fixture
def buoy(library):
    """With a background, and one cast of `CASTS` still to come."""
    buoy = CBuoy(library, PLAN)
    assert buoy.run(CASTS[-12:-1])["order"]["mode"][-1] != Mode.FIXED
    return buoy


def as_track(casts):
    """The library's own binning of raw samples."""
    days, lon, lat, samples = zip(*casts, strict=True)
    dbar, temperature, salinity = np.concatenate(samples, axis=1).astype(float)
    return track_from_samples(
        time=time_from_days(days),
        lon_deg=lon,
        lat_deg=lat,
        cast=np.repeat(np.arange(len(casts)), [own.shape[1] for own in samples]),
        pressure_dbar=dbar,
        values={"temperature": temperature, "salinity": salinity},
    )


def hostile_casts(count):
    """Stubs, wild numbers and bad clocks among good casts."""
    rng = np.random.default_rng(0)
    wild = [np.nan, np.inf, -np.inf, 0, -1, 3e38, -3e38, 1e-44, 297.5, 12_000]
    for cast in range(count):
        *place, samples = CASTS[cast % len(CASTS)]
        place = np.where(rng.random(3) < 0.15, rng.choice([*wild, 1e308, -1e308], 3), place)
        spoilt = rng.random(samples.shape) < rng.choice([0, 0, 0.02, 0.5, 1])
        samples = np.where(spoilt, rng.choice(wild, samples.shape), samples).astype(np.float32)
        yield RawCast(*place, samples[:, : rng.choice([0, 1, 30, 999, 999, 999])])


def test_it_matches_python_on_a_real_buoy(library, real_data):
    track = clinecast.open_track(real_data / "itp" / "itp91.tar.xz", screen=False)
    replies, warned = CBuoy(library, PLAN).run(raw_casts(track)), clinecast.warn_eddies(track)
    np.testing.assert_allclose(probabilities(replies), warned[list(OUTPUTS)], atol=1e-3)
    assert (replies["alarm"] == warned.alarm).all()
    assert same_orders(replies, run_in_numpy(MODEL, PLAN, track)).all()
    assert set(replies["order"]["mode"]) == {Mode.FIXED, Mode.CRUISE, Mode.BURST}


def test_a_buoy_that_obeys_gets_the_orders_that_the_shore_would_give(library, sea):
    plan = PLAN._replace(mission_days=np.float64(60))
    flight = missions.fly(library, plan, sea, np.random.default_rng(0), faults={})
    casts = ScreenedCasts.of(as_track(flight.casts))
    windows, spent = list(casts.windows()), np.cumsum(flight.costs)
    looks, _ = observe(casts, windows, MODEL.classifier.answer, flight.days, spent)
    memory, from_shore = NO_MEMORY, flight.replies.copy()
    for reply, look in zip(from_shore, looks, strict=True):
        memory, reply["order"] = decide(plan, memory, look)
    assert same_orders(flight.replies, from_shore).all()
    assert set(flight.replies["order"]["mode"]) == set(Mode)


def test_samples_may_be_dense_and_in_any_order(library):
    rng, casts = np.random.default_rng(0), []
    for cast in CASTS[:15]:
        samples = np.repeat(cast.samples, 5, axis=1)
        samples += rng.normal(size=samples.shape) * np.array([[0.7], [0.01], [0.01]])
        casts.append(cast._replace(samples=rng.permutation(samples, axis=1)))
    said = probabilities(CBuoy(library, PLAN).run(casts))
    np.testing.assert_allclose(said, MODEL.classifier.predict(as_track(casts)), atol=1e-4)


def test_the_slots_hold_all_that_is_read_at_eight_casts_a_day(library, sea):
    casts = sea.casts[::3][: SLOTS + 60]
    said = probabilities(CBuoy(library, PLAN).run(casts))
    np.testing.assert_allclose(said, MODEL.classifier.predict(as_track(casts)), atol=1e-4)


def test_hourly_casts_are_thinned_by_their_age(library):
    buoy = CBuoy(library, PLAN)
    buoy.run([CASTS[0]._replace(day=hour / 24) for hour in range(24 * 35)])
    days = buoy.memory.view(STATE)[0]["history"]["day"]
    age_hours = np.rint(24 * np.sort(days.max() - days))
    assert list(age_hours[:48]) == list(range(48))
    assert age_hours[-1] >= 24 * LONGEST_LAG_DAYS
    assert (np.diff(age_hours) / age_hours[1:])[48:].max() < 0.04


def test_the_example_survives_anything_under_sanitizers(source, tmp_path):
    sanitizers = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
    files = [source, source.with_name("buoy_example.c")]
    subprocess.run(["gcc", *STRICT, *sanitizers, *files, "-lm"], cwd=tmp_path, check=True)

    def run(casts, more=""):
        lines = []
        for *place, samples in casts:
            lines += [[*place, samples.shape[1]], *samples.T]
        text = "".join(" ".join(map(str, line)) + "\n" for line in lines) + more
        # The leak checker cannot run under a tracer, and there is no heap to leak.
        options = {"env": {"ASAN_OPTIONS": "detect_leaks=0"}, "cwd": tmp_path, "text": True}
        return subprocess.run(["./a.out", "state"], input=text, capture_output=True, **options)

    def rows(casts):
        done = run(casts)
        assert (done.returncode, done.stderr) == (0, "")
        return pd.read_csv(io.StringIO(done.stdout))

    table = pd.concat([rows(CASTS[:6]), rows(CASTS[6:10]), rows(hostile_casts(60))])
    assert list(table.cast) == list(range(1, 71))
    np.testing.assert_allclose(
        table[list(OUTPUTS)][:10], MODEL.classifier.predict(TRACK)[:10], atol=1e-4
    )
    assert table[list(OUTPUTS)].stack().between(0, 1).all()
    assert table.interval_hours.between(PLAN.shortest_hours, PLAN.longest_hours).all()
    assert table.to_dbar.between(PLAN.top_dbar, PLAN.bottom_dbar).all()

    (tmp_path / "state").write_bytes(np.random.default_rng(0).bytes(STATE.itemsize))
    assert set(rows(CASTS[:3]).health) == {"ledger_lost"}
    assert "expected day" in run([], "1 2 3 99999999").stderr
    (tmp_path / "state").write_text("A user's notes")
    assert (run(CASTS[:1]).returncode, (tmp_path / "state").read_text()) == (2, "A user's notes")


def test_it_fits_and_runs_on_a_cortex_m4(source, library, need_programs):
    need_programs("arm-none-eabi-gcc", "qemu-system-arm")
    casts = [*CASTS[:20], *hostile_casts(30)]
    board, on_pc = (
        run_on_board(built_image(source.parent), PLAN, casts),
        CBuoy(library, PLAN).run(casts),
    )
    np.testing.assert_allclose(probabilities(board.replies), probabilities(on_pc), atol=1e-3)
    assert same_orders(board.replies, on_pc).all()
    assert board.flash_bytes <= 256 * 1024
    assert STATE.itemsize < board.static_bytes <= 128 * 1024 - board.stack_bytes


def test_it_calls_nothing_but_libm(library, source):
    listing = ["nm", "--dynamic", "--undefined-only", "--just-symbols", source.with_suffix(".so")]
    called = subprocess.check_output(listing, text=True).split()
    names = {name.partition("@")[0].removesuffix("f") for name in called if name[0] != "_"}
    # A compiler may turn a copy or a clearing into these, even where there is no C library.
    names -= {"memcpy", "memset", "memmove"}
    assert "tanh" in names
    assert names <= {
        "tanh",
        "exp",
        "log",
        "pow",
        "sqrt",
        "sin",
        "cos",
        "sincos",
        "ceil",
        "fmin",
        "fmax",
    }


@pytest.mark.parametrize("copy", [0, 1])
def test_one_damaged_ledger_changes_nothing(buoy, copy):
    sound = buoy.memory.copy()
    expected = buoy.step(CASTS[-1])
    for byte in range(0, LEDGER_BYTES, 7):
        buoy.memory[:] = sound
        buoy.memory[LEDGERS_START + copy * LEDGER_BYTES + byte] ^= 16
        reply = buoy.step(CASTS[-1])
        assert same_orders(reply, expected)
        assert (reply["spent"], reply["health"]) == (expected["spent"], Health.SOUND)


@pytest.mark.parametrize("damaged", [slice(1000, 1001), slice(1000, None)])
def test_a_damaged_history_gives_the_even_schedule_until_there_is_a_background(buoy, damaged):
    before = buoy.resume()
    buoy.memory[damaged] ^= 1
    later = [cast._replace(day=CASTS[-1].day + i / 2) for i, cast in enumerate(CASTS[:8])]
    first, *_, last = buoy.run(later)
    assert (first["health"], first["order"]["mode"]) == (Health.HISTORY_DAMAGED, Mode.FIXED)
    assert first["spent"] > before["spent"]
    assert last["health"] == Health.SOUND
    assert last["order"]["mode"] != Mode.FIXED


def test_a_reset_anywhere_in_a_step_counts_its_cast_once(buoy):
    sound, before = buoy.memory.copy(), buoy.resume()
    assert (buoy.memory == sound).all()
    expected = buoy.step(CASTS[-1])
    for share in np.linspace(0, 1, 40):
        buoy.memory[:] = sound
        buoy.step_until_reset(CASTS[-1], share)
        for reply in (buoy.resume(), buoy.resume()):
            assert reply["casts"] == expected["casts"]
            assert before["spent"] < reply["spent"] <= expected["spent"]


@pytest.mark.parametrize("filling", [0, 255])
def test_memory_that_was_never_started_is_not_a_fresh_mission(buoy, filling):
    buoy.memory[:] = filling
    replies = np.array([buoy.resume(), *buoy.run(CASTS)])
    assert (replies["health"] == Health.LEDGER_LOST).all()
    assert (replies["order"]["mode"] == Mode.FIXED).all()
    assert (replies["order"]["interval_hours"] >= PLAN.fixed_hours).all()


@pytest.mark.parametrize("longest_hours", [12.0, 36.0])
def test_a_ledger_lost_at_any_time_cannot_overspend(library, sea, longest_hours):
    plan = PLAN._replace(mission_days=15.2, longest_hours=longest_hours, resolve=1.0)
    plan = type(plan)(*np.array(plan))
    stalling = {"stall": (5, 3), "all state wiped": (1.5, 1)}
    flights = [
        missions.fly(library, plan, sea, np.random.default_rng(seed), stalling)
        for seed in range(12)
    ]
    assert sum("all state wiped" in flight.faults for flight in flights) > 5
    assert max(missions.share_spent(flight, plan) for flight in flights) <= 1


def test_a_damaged_mission_neither_stops_the_buoy_nor_touches_its_state(buoy):
    before, mission = buoy.memory.copy(), buoy.mission.copy()
    buoy.mission[...] = 0
    reply = buoy.step(CASTS[-1])
    assert reply["health"] == Health.BAD_MISSION
    assert reply["order"]["mode"] != Mode.STOP
    np.testing.assert_array_equal(buoy.memory, before)
    buoy.mission[...] = mission
    buoy.step(CASTS[-1])
    standing = buoy.resume()
    assert (standing["last_day"], standing["last_lat_deg"]) == (CASTS[-1].day, CASTS[-1].lat_deg)


def test_a_clock_that_leaps_ahead_does_not_end_the_mission(buoy):
    before = buoy.resume()
    reply = buoy.step(CASTS[-1]._replace(day=1e9))
    assert (reply["order"]["mode"], reply["order"]["reason"]) == (Mode.FIXED, Reason.CASTS_MISSING)
    assert (
        0 < 24 * (reply["mission_day"] - before["mission_day"]) <= before["order"]["latest_hours"]
    )


def test_with_no_clock_the_warning_goes_by_the_orders(library):
    buoy = CBuoy(library, PLAN)
    replies = buoy.run([cast._replace(day=np.nan) for cast in CASTS[:12]])
    orders = replies["order"]
    np.testing.assert_allclose(24 * np.diff(replies["mission_day"]), orders["interval_hours"][:-1])
    assert np.isinf(orders["drift_km"]).all()
    assert orders["mode"][-1] != Mode.FIXED


def test_missions_with_faults_neither_overspend_nor_stop_early(library, sea):
    met = set()
    for seed in range(15):
        rng = np.random.default_rng(seed)
        plan = missions.random_plan(rng, mission_days=40)
        flight = missions.fly(library, plan, sea, rng)
        met |= flight.faults
        assert missions.share_spent(flight, plan) <= 1 + 1e-9
        assert missions.intervals_short(flight, plan) <= 1
    assert met == set(missions.FAULTS)


def test_the_buoy_refuses_the_missions_that_the_shore_refuses(library):
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(200):
        usual = np.array(PLAN._replace(bottom_dbar=400, mission_days=5, delay_hours=1))
        changed = rng.choice([-1, 0, 0.01, 0.1, 2, 30, np.nan, np.inf], len(usual)) * usual
        plan = PLAN._make(np.where(rng.random(len(usual)) < 0.15, changed, usual))
        plan = plan._replace(metre_cost=1, bottom_dbar=np.minimum(plan.bottom_dbar, 800))
        names = {"per_day": "metres_per_day", "wake_cost": "wake_metres"}
        options = {
            names.get(name, name.removesuffix("_dbar")): x for name, x in plan._asdict().items()
        }
        del options["metre_cost"]
        broken_rule = library.clinecast_check_mission(np.array(plan, float).ctypes)
        verdicts.append(broken_rule is None)
        if broken_rule:
            with pytest.raises(InputError):
                plan_for(TRACK, options)
            with pytest.raises(ValueError, match="must"):
                CBuoy(library, plan)
        else:
            assert plan_for(TRACK, options) == plan
    assert 40 < sum(verdicts) < 160
