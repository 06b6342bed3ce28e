"""All that a buoy does with one cast. It is array code: NumPy runs it, and the C is made of it."""

from typing import NamedTuple

import numpy as np

from clinecast.eddies.catalogue.isopycnals import COLUMNS
from clinecast.eddies.onboard.buoy_clocks import advance_clocks
from clinecast.eddies.onboard.cast_history import Slot, choose_window
from clinecast.eddies.onboard.ledger import Health, Ledger, Reply, repaying_order
from clinecast.eddies.sampling.mission_plan import Plan, next_stop_dbar
from clinecast.eddies.sampling.orders import Order, Reason, either
from clinecast.eddies.sampling.policy import Observation, decide, even_order
from clinecast.eddies.warning.alarm import alarm_score
from clinecast.eddies.warning.cast_features import has_signal
from clinecast.eddies.warning.cast_screen import screened_levels, usable_casts
from clinecast.eddies.warning.classifier import EddyModel
from clinecast.eddies.warning.model_choice import answer_of
from clinecast.eddies.warning.targets import OUTPUTS
from clinecast.nets.arrays import Array, namespace


class BinnedCast(NamedTuple):
    """A cast as a Track holds it, with a column for each whole dbar. What is not known is NaN."""

    day: Array
    lon_deg: Array
    lat_deg: Array
    top_dbar: Array
    bottom_dbar: Array
    temperature_degc: Array
    salinity: Array


EMPTY_CAST = BinnedCast(*np.full(5, np.nan), *np.full((2, COLUMNS), np.nan, np.float32))


class Update(NamedTuple):
    """What a cast changes in the state."""

    ledger: Ledger
    slot: Slot
    """To be kept in the history, unless its number is 0."""
    row: Array


def step(
    model: EddyModel, plan: Plan, ledger: Ledger, history: Slot, cast: BinnedCast, is_whole: Array
) -> Update:
    """`is_whole` is false if damaged casts have just been dropped from the history."""
    xp, last = namespace(cast.day), ledger.reply
    clocks, is_timed = advance_clocks(
        ledger.clocks, cast.day, last.order, plan, is_first=last.casts == 0
    )
    usable = usable_casts(cast.salinity)
    levels = screened_levels(cast.temperature_degc[None], cast.salinity[None])[:, 0]
    number = xp.where(usable, last.casts + 1, 0)
    slot = Slot(clocks.warning_day, cast.lon_deg, cast.lat_deg, levels, number)
    window, row = choose_window(history, slot)
    predicted = answer_of(model)(window)[0]

    observed = Observation(
        day=clocks.mission_day,
        spent=last.spent + _cost(plan, ledger, cast),
        # With no time there is no speed, and the policy then keeps to its timer.
        lon_deg=xp.where(is_timed, cast.lon_deg, xp.nan),
        lat_deg=cast.lat_deg,
        top_dbar=cast.top_dbar,
        bottom_dbar=cast.bottom_dbar,
        usable=usable,
        comparable=has_signal(window)[0] & is_whole,
        chance=xp.astype(alarm_score(predicted), xp.float64),
    )
    # Speeds and silences go by the reported step, of which the mission may have counted less.
    step_days = clocks.warning_day - ledger.clocks.warning_day
    drift = ledger.memory.drift._replace(day=observed.day - step_days)
    memory, order = decide(plan, ledger.memory._replace(drift=drift), observed)

    is_lost = last.health == int(Health.LEDGER_LOST)
    order = either(is_lost, _order_without_ledger(plan, observed), order)
    health = xp.where(is_whole, int(Health.SOUND), int(Health.HISTORY_DAMAGED))
    reply = Reply(
        order=order,
        to_dbar=next_stop_dbar(order.turn_dbar, last.to_dbar, plan),
        last_day=clocks.reported_day,
        last_lon_deg=cast.lon_deg,
        last_lat_deg=cast.lat_deg,
        **dict(zip(OUTPUTS, xp.unstack(predicted), strict=True)),
        alarm=model.alarm(predicted),
        health=xp.where(is_lost, last.health, health),
        casts=last.casts + 1,
        mission_day=observed.day,
        spent=observed.spent,
    )
    return Update(Ledger(reply, last.to_dbar, clocks, memory), slot, row)


def _cost(plan: Plan, ledger: Ledger, cast: BinnedCast) -> Array:
    """As ordered, however little came of it; or more if it went further, up to a full cast."""
    xp = namespace(cast.day)
    ordered = plan.cost(ledger.at_dbar, ledger.reply.to_dbar)
    seen = xp.minimum(plan.cost(cast.top_dbar, cast.bottom_dbar), plan.full_cast)
    return xp.where(seen > ordered, seen, ordered)


def _order_without_ledger(plan: Plan, observed: Observation) -> Order:
    """With the ledger lost, only a whole mission's length can show that the mission is over."""
    going = repaying_order(plan, observed.day, observed.spent)
    return either(observed.day < plan.mission_days, going, even_order(plan, observed, Reason.OVER))
