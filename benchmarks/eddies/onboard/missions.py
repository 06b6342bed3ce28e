"""Synthetic missions, in which a profiler obeys the C's orders while things go wrong.

The simulator keeps its own time and its own count of energy, and tells the C neither.
"""

from typing import NamedTuple

import numpy as np

from benchmarks.eddies.onboard.buoys import CBuoy, RawCast, raw_casts
from clinecast.core.track import position_km
from clinecast.eddies.onboard.c_export import STATE
from clinecast.eddies.onboard.ledger import Health
from clinecast.eddies.sampling.mission_plan import Plan, travel_hours
from clinecast.eddies.sampling.orders import Mode
from clinecast.simulate.drift import synthetic_drift

TOP_DBAR, BOTTOM_DBAR = 8, 760
FAULTS = {
    "flipped bit": (3, 1),
    "history wiped": (1, 1),
    "one ledger wiped": (2, 1),
    "all state wiped": (0.3, 1),
    "reset in a step": (4, 1),
    "reset between casts": (4, 1),
    "clock jumps": (2, 1),
    "clock stuck": (1, 20),
    "no time": (1, 20),
    "wild times": (1, 10),
    "stall": (3, 5),
    "empty casts": (3, 5),
    "no position": (2, 20),
    "false positions": (2, 5),
    "asleep for days": (0.5, 1),
}
"""How many of each a mission has on average, and for how many casts each lasts on average."""


class Sea(NamedTuple):
    """A synthetic drift, with a cast on offer each hour."""

    casts: list
    places_km: np.ndarray

    @classmethod
    def of(cls, seed, days):
        track, _ = synthetic_drift(
            seed=seed, days=days, hours_apart=1, unedited=True, bottom_dbar=BOTTOM_DBAR
        )
        return cls(raw_casts(track), position_km(track.lon.values, track.lat.values))

    def hour(self, day):
        """A mission that outlasts the drift goes back along it."""
        last = len(self.casts) - 1
        return last - abs(round(24 * day) % (2 * last) - last)


class Flight(NamedTuple):
    casts: list
    """As the C was given them."""
    replies: np.ndarray
    days: np.ndarray
    costs: np.ndarray
    """Both as they truly were."""
    faults: set


def random_plan(rng, mission_days):
    metre_cost, wake_cost = [(1, 50), (1, 0), (1, 300), (0, 1)][rng.integers(4)]
    bottom_dbar, casts_per_day = rng.choice([300, 500, BOTTOM_DBAR]), rng.uniform(0.5, 3)
    numbers = Plan(
        per_day=casts_per_day * (wake_cost + metre_cost * (bottom_dbar - TOP_DBAR)),
        metre_cost=metre_cost,
        wake_cost=wake_cost,
        mission_days=mission_days,
        top_dbar=TOP_DBAR,
        bottom_dbar=bottom_dbar,
        shortest_hours=rng.choice([0.5, 1, 2]),
        longest_hours=rng.choice([1, 1.5, 3, 3, 4]) * 24 / casts_per_day,
        delay_hours=0,
        resolve=rng.choice([0, 0.3, 0.6, 1]),
    )
    return Plan(*np.array(numbers, float))


def fly(library, plan, sea, rng, faults=FAULTS):
    """Until the C says stop. With its ledger lost it cannot, so then until the last day."""
    buoy, clock = CBuoy(library, plan), _Clock(rng)
    even_casts = plan.total / plan.full_cast
    remaining, met = dict.fromkeys(faults, 0), set()
    reply, day, at_dbar, log = buoy.resume(), 0.0, plan.bottom_dbar, []
    while reply["order"]["mode"] != Mode.STOP:
        if reply["health"] == Health.LEDGER_LOST and day > plan.mission_days:
            break
        for name, (count, lasting) in faults.items():
            begins = rng.random() < count / even_casts
            remaining[name] = rng.geometric(1 / lasting) if begins else max(remaining[name] - 1, 0)
        now = {name for name, casts in remaining.items() if casts}
        met |= now

        to_dbar = reply["to_dbar"]
        if "stall" in now and to_dbar < at_dbar:
            to_dbar = to_dbar + rng.random() * (at_dbar - to_dbar)
        cast = _measured(sea.casts[sea.hour(day)], clock.read(day, now), at_dbar, to_dbar, now, rng)
        _damage(buoy.memory, now, rng)
        if "reset in a step" in now:
            buoy.step_until_reset(cast, rng.random())
        else:
            reply = buoy.step(cast)
        if now & {"reset in a step", "reset between casts"}:
            reply = buoy.resume()
        log.append((cast, reply, day, plan.cost(at_dbar, to_dbar)))

        wait_hours = _wait_hours(reply["order"], plan, sea, day, "no position" not in now)
        day += max(wait_hours, travel_hours(at_dbar, to_dbar)) / 24
        day += rng.uniform(1, 10) if "asleep for days" in now else 0
        at_dbar = to_dbar
    casts, *columns = zip(*log, strict=True)
    return Flight(list(casts), *map(np.array, columns), met)


def share_spent(flight, plan):
    return flight.costs.sum() / plan.total


def intervals_short(flight, plan):
    """How long before the mission's end the stop came, in longest intervals. Under 1 is on time."""
    stopped = flight.replies["order"]["mode"][-1] == Mode.STOP
    return 24 * (plan.mission_days - flight.days[-1]) / plan.longest_hours if stopped else 0.0


def _wait_hours(order, plan, sea, day, has_fixes):
    """The controller's part: it has a timer, and looks at its position once an hour."""
    if not (has_fixes and np.isfinite(order["drift_km"])):
        return order["interval_hours"]
    for hours in np.arange(plan.shortest_hours, order["latest_hours"]):
        moved_km = sea.places_km[sea.hour(day + hours / 24)] - sea.places_km[sea.hour(day)]
        if np.linalg.norm(moved_km) >= order["drift_km"]:
            return hours
    return order["latest_hours"]


class _Clock:
    def __init__(self, rng):
        self.rng, self.offset_days, self.shown = rng, 20_000.0, np.nan

    def read(self, day, faults):
        # From an hour to thirty years, either way.
        error_days = self.rng.choice([-1, 1]) * np.exp(
            self.rng.uniform(np.log(1 / 24), np.log(1e4))
        )
        self.offset_days += error_days if "clock jumps" in faults else 0
        if "clock stuck" not in faults:
            self.shown = day + self.offset_days + (error_days if "wild times" in faults else 0)
        return np.nan if "no time" in faults else self.shown


def _measured(offered, reported_day, from_dbar, to_dbar, faults, rng):
    dbar = offered.samples[0]
    passed = (dbar >= min(from_dbar, to_dbar)) & (dbar <= max(from_dbar, to_dbar))
    place = offered.lon_deg, offered.lat_deg
    if "false positions" in faults:
        place = rng.uniform(-90, 90, 2) * rng.integers(2)
    if "no position" in faults:
        place = np.nan, np.nan
    return RawCast(reported_day, *place, offered.samples[:, passed & ("empty casts" not in faults)])


def _damage(memory, faults, rng):
    def part(name):
        dtype, offset = STATE.fields[name]
        return memory[offset : offset + dtype.itemsize]

    if "flipped bit" in faults:
        target = [memory, part("ledgers")][rng.integers(2)]
        target[rng.integers(len(target))] ^= np.uint8(1 << rng.integers(8))
    wipes = {
        "history wiped": part("history"),
        "one ledger wiped": part("ledgers").reshape(2, -1)[rng.integers(2)],
        "all state wiped": memory,
    }
    for name, target in wipes.items():
        if name in faults:
            target[:] = rng.integers(256, size=len(target)) * rng.integers(2)
