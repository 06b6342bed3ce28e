"""A network's plan in plain sentences."""

import math
from collections.abc import Sequence

import numpy as np

from clinecast.acoustics.network.channel import RELIABLE
from clinecast.acoustics.network.connectivity import cut_off
from clinecast.acoustics.network.modem import USUAL_WIND_M_S
from clinecast.acoustics.network.network_plan import NetworkPlan
from clinecast.acoustics.network.relay import LEAST_GAIN, Relay
from clinecast.core.dates import Date, date_span
from clinecast.core.months import mid_month, month_numbers
from clinecast.core.wording import counted
from clinecast.report.words.phrases import listed, percent, position_text, span
from clinecast.report.words.step_text import day_label, month_label

_SURE = 0.995
"""Draws are too few to show that anything is certain."""
_WITHIN_WAVES_M = 10
_FEW_MEMBERS = 20
_NEAREST_NODES = 2


def time_names(times: np.ndarray) -> list[str]:
    """Months, unless some share one."""
    if np.isnat(times).any():
        return ["the water given"]
    if len(np.unique(times.astype("M8[M]"))) == len(times):
        return list(map(month_label, times))
    return [f"the week of {day_label(time)}" for time in times]


def plan_sentences(plan: NetworkPlan) -> list[str]:
    worst = int(plan.worst_to_best()[0])
    sentences = _connection(plan, worst), _depths(plan), _weakest_link(plan, worst)
    return list(filter(None, [*sentences, _relay(plan, worst)]))


def condition_notes(plan: NetworkPlan, doubt_m_s: float) -> list[str]:
    """What the chances take for granted."""
    channel, members = plan.channel, plan.channel.paths.members
    modem, ambient = channel.modem, channel.ambient
    is_forecast = "member" in channel.paths.waters[0].dims
    water = (
        f"a forecast with {counted(members, 'member')}"
        if is_forecast
        else "the input's own, not a forecast"
    )
    few = " So few give only rough chances." * (is_forecast and members < _FEW_MEMBERS)
    doubt = f", unsure by {doubt_m_s:g} m/s" if doubt_m_s else ", taken as known"
    cause = "as given"
    if ambient.noise_db is None:
        wind = f"a wind of {_range(ambient.winds_m_s or [USUAL_WIND_M_S], 'g')} m/s"
        cause = f"from {wind} and shipping of {ambient.shipping:g}"
    calm = " The surface is taken as calm: give `wind` to plan for a rough one."
    return [
        f"Water: {water}.{few}",
        f"Sediment: {channel.sediment}{doubt}.",
        f"Noise: {_range(channel.noise_db, '.0f')} dB in a band of {modem.bandwidth_hz:,.0f} Hz, "
        f"{cause}. For an SNR of {modem.needed_snr_db:g} dB, a link may lose "
        f"{_range(channel.bearable_db, '.0f')} dB.{calm * (ambient.winds_m_s is None)}",
    ]


def left_out_notes(plan: NetworkPlan, time: Date | None) -> list[str]:
    """Of the months in `time` that the plan lacks."""
    if time is None:
        return []
    first, last = month_numbers(date_span(time, "time"))
    lacking = np.setdiff1d(np.arange(first, last + 1), month_numbers(plan.times))
    if first == last or not lacking.size:
        return []
    runs = np.split(lacking, np.flatnonzero(np.diff(lacking) > 1) + 1)
    spans = [span(*map(month_label, mid_month(run[[0, -1]]))) for run in runs]
    is_forecast = "member" in plan.channel.paths.waters[0].dims
    advice = " Without `time`, the year after the record's end is forecast."
    return [
        f"The plan leaves out {listed(spans)}, for which the "
        f"{'forecast' if is_forecast else 'record'} has no water."
        + advice
        * bool(not is_forecast and lacking[-1] == last)
    ]


def _connection(plan: NetworkPlan, worst: int) -> str:
    chances, names = plan.chance_connected(), time_names(plan.times)
    count = len(plan.names)
    goal = ("the two" if count == 2 else f"all {count}") + " nodes can reach each other"
    if plan.gateways:
        goal = f"every node can reach {' or '.join(plan.names[k] for k in plan.gateways)}"
    if len(names) == 1:
        return f"In {names[0]}, the chance that {goal} is {percent(chances[0])}."
    opening = f"From {names[0]} to {names[-1]}, the chance that {goal} is"
    if chances.min() > _SURE or chances.max() < 1 - _SURE:
        return f"{opening} {percent(chances[0])} throughout. The hardest time is {names[worst]}."
    unit = "weeks" if "week" in names[0] else "months"
    reliable = int((chances >= RELIABLE - 1e-6).sum())
    bound = "at least" if reliable else "under"
    how_many = f"{reliable} of" if 0 < reliable < len(names) else "all"
    return (
        f"{opening} {bound} {RELIABLE:.0%} in {how_many} {len(names)} {unit}. "
        f"In {names[worst]}, the hardest time, it is {percent(chances[worst])}."
    )


def _depths(plan: NetworkPlan) -> str:
    by_depth: dict[float, list[str]] = {}
    for placed, depth_m in zip(plan.nodes, plan.depths_m.tolist(), strict=True):
        if math.isnan(placed.node.depth_m):
            by_depth.setdefault(depth_m, []).append(placed.node.name)
    orders = [f"{listed(names)} at {depth_m:g} m" for depth_m, names in sorted(by_depth.items())]
    if not orders:
        return ""
    needs_calm = min(by_depth) < _WITHIN_WAVES_M and plan.channel.ambient.winds_m_s is None
    caution = " Depths near the surface count on a calm sea: check them with `wind`."
    return f"Moor {'; '.join(orders)}.{caution * needs_calm}"


def _weakest_link(plan: NetworkPlan, worst: int) -> str:
    a, b = plan.needed_links(worst)[0]
    link = plan.links[a, b]
    which = f"The weakest link that the network needs joins {plan.names[a]} and {plan.names[b]}"
    if math.isnan(link.reach_km[worst]):
        return f"{which}, and land lies between them."
    reach = f"It would hold nine times in ten at {link.reach_km[worst]:.3g} km."
    return (
        f"{which}, {plan.range_km(a, b):.3g} km apart. In {time_names(plan.times)[worst]} "
        f"it loses {link.loss_db[worst]:.0f} dB, and its chance of holding is "
        f"{percent(link.chance[worst])}. "
        + (reach if link.reach_km[worst] else "No range is short enough for this modem.")
    )


def _relay(plan: NetworkPlan, worst: int) -> str:
    before, relay, names = plan.chance_connected(), plan.relay, time_names(plan.times)
    if relay and relay.chance_connected.min() > before.min() + LEAST_GAIN:
        chance = "lowest chance" if len(names) > 1 else "chance"
        advice = (
            f"One more relay would help most at {_place(plan, relay)}. It would raise the {chance} "
            f"from {percent(before.min())} to {percent(relay.chance_connected.min())}."
        )
        if any(math.isnan(placed.node.depth_m) for placed in plan.nodes):
            advice += " Add it to the nodes and plan again: other depths may then do better still."
        return advice
    if before.min() > 1 - LEAST_GAIN:
        return "No relay is needed."
    text = f"No place was found where one relay would help in {names[worst]}."
    if apart := [plan.names[k] for k in cut_off(plan.margin_db[worst], plan.gateways)]:
        verb, them = ("are", "them") if len(apart) > 1 else ("is", "it")
        text += f" {listed(apart)} {verb} cut off: move {them}, or add several relays."
    if relay:
        time = int((relay.chance_connected - before).argmax())
        text += (
            f" In {names[time]}, one at {_place(plan, relay)}, would raise the chance from "
            f"{percent(before[time])} to {percent(relay.chance_connected[time])}."
        )
    return text


def _place(plan: NetworkPlan, relay: Relay) -> str:
    nearest = [f"{km:.3g} km from {plan.names[node]}" for node, km in relay.away_km.items()]
    position = position_text(relay.lon, relay.lat)
    return f"{position}, {relay.depth_m:g} m deep, {listed(nearest[:_NEAREST_NODES])}"


def _range(values: Sequence[float] | np.ndarray, form: str) -> str:
    return span(format(min(values), form), format(max(values), form))
