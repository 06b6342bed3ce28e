"""A plan for an underwater acoustic network: its links, depths and routes through the year."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.acoustics.moment import moments_within
from clinecast.acoustics.network import link_table as tables
from clinecast.acoustics.network.ashore import ashore_notes
from clinecast.acoustics.network.channel import Channel
from clinecast.acoustics.network.modem import USUAL_BAND_SHARE, Ambient, Modem, parse_winds
from clinecast.acoustics.network.network_plan import NetworkPlan, find_gateways, plan_network
from clinecast.acoustics.network.sea_paths import Assumptions, SeaPaths
from clinecast.acoustics.sediment import USUAL_DOUBT_M_S, Sediment, check_doubt
from clinecast.api.sound_inputs import open_deep_water, water_around
from clinecast.api.table_columns import described_columns
from clinecast.core.dates import Date
from clinecast.core.record import with_note
from clinecast.core.wording import for_caller
from clinecast.forecast.engine.request import ModelChoice
from clinecast.forecast.engine.rows import about_table, labelled_synthetic
from clinecast.read.nodes import NodeSource, read_nodes
from clinecast.read.opening import Input, input_paths
from clinecast.read.reading import Reading
from clinecast.report.links.plan_text import condition_notes, left_out_notes, plan_sentences
from clinecast.simulate.label import is_synthetic
from clinecast.write.atomic import check_output
from clinecast.write.names import TABLES, Destination, output_paths
from clinecast.write.provenance import stamp
from clinecast.write.table import write_table


class LinksOptions(ModelChoice, Reading, total=False):
    """The further keywords of `plan_links`."""

    members: int


def plan_links(
    source: Input,
    *,
    nodes: NodeSource,
    frequency: float,
    source_level: float,
    output: Destination = None,
    report: Destination = None,
    time: Date | None = None,
    gateway: str | Sequence[str] | None = None,
    bandwidth: float | None = None,
    needed_snr: float = 10.0,
    wind: float | str | Sequence[float] | None = None,
    shipping: float = 0.5,
    noise: float | None = None,
    sea_floor: float | None = None,
    sediment: str = "sand",
    sediment_doubt: float = USUAL_DOUBT_M_S,
    salinity: float | None = None,
    deep_water: Input | None = None,
    extend: bool = False,
    **options: Unpack[LinksOptions],
) -> pd.DataFrame:
    """A row for each month and ordered pair of nodes: loss, SNR, chance, reach and best route.

    The table's `attrs` hold the rest of the plan: `nodes` with their depths, `network` with the
    chance of being connected at each time, the `routes` to a gateway, the `relay`, and the
    `summary` in sentences.

    Args:
        source: A forecast, or a Record to forecast first: a Dataset or files.
        nodes: A table or its file, with name, lon, lat and depth (m), and perhaps sea_floor (m).
            An empty depth is chosen.
        frequency: The middle of the modem's band, in Hz.
        source_level: In dB re 1 uPa at 1 m.
        output: A .csv or .xlsx to write.
        report: An HTML page to write.
        time: A year, month or day to plan for. Within a Record, its observed water is used.
        gateway: The nodes that reach the shore. Each other node need then reach only one of them.
        bandwidth: In Hz; by default, 40% of the frequency.
        needed_snr: In dB, in that band, for a link to hold.
        wind: In m/s: one speed, or twelve from January. By default the surface is calm, but the
            noise is that of 7 m/s.
        shipping: From 0 for none to 1 for heavy.
        noise: A measured spectrum level in dB re 1 uPa2/Hz, in place of the wind's and the ships'.
        sea_floor: Its depth (m) under nodes that give none, in place of the input's.
        sediment, salinity, deep_water, extend: As for `write_bellhop`.
        sediment_doubt: The standard deviation of the sediment's sound speed, in m/s.
        **options: `members`, by default 50; `horizon`, `predictors`, `model` and `seed`, as for
            `make_forecast`; and those of `open_record`.
    """
    path, page = output_paths(output, TABLES, report)
    outputs = [each for each in (path, page) if each]
    band_hz = USUAL_BAND_SHARE * frequency if bandwidth is None else bandwidth
    modem, bottom = Modem(frequency, source_level, band_hz, needed_snr), Sediment.parse(sediment)
    ambient = Ambient(None if wind is None else parse_winds(wind), shipping, noise)
    check_doubt(sediment_doubt)
    listed, files = read_nodes(nodes)
    gateways = find_gateways(listed, [] if gateway is None else map(str, np.ravel(gateway)))
    deep = open_deep_water(deep_water)
    for written in outputs:
        check_output(written, files + ([] if deep is None else input_paths(deep)))

    water = water_around(listed, source, time, options, outputs)
    moments = moments_within(water, time, keeps_weeks="member" in water.dims)
    assumptions = Assumptions(sea_floor, salinity, deep, extend)
    paths = SeaPaths(moments, listed, assumptions, frequency, ambient)
    plan = plan_network(Channel(paths, modem, ambient, bottom, sediment_doubt), gateways)

    # A grid has land of its own, and a synthetic sea no real coast.
    notes = [] if paths.sites.is_grid or is_synthetic(water.attrs) else ashore_notes(listed)
    notes += [*left_out_notes(plan, time), *dict.fromkeys(plan.notes)]
    notes += condition_notes(plan, sediment_doubt)
    for text in notes:
        logging.getLogger("clinecast").warning(text)
    inherited = {key: water.attrs[key] for key in ("model", "wild_values") if key in water.attrs}
    described = described_columns(tables.LINK_COLUMNS, inherited)
    if deep is not None and "synthetic" in deep.attrs:
        described.attrs["synthetic"] = deep.attrs["synthetic"]
    used = {
        "frequency": frequency,
        "source_level": source_level,
        "time": time,
        "sea_floor": sea_floor,
        "salinity": salinity,
        "extend": extend or None,
        "bandwidth": bandwidth,
        "needed_snr": needed_snr,
        "shipping": shipping,
        "noise": noise,
        "sediment": sediment,
        "sediment_doubt": sediment_doubt,
        "wind": ",".join(f"{speed:g}" for speed in ambient.winds_m_s or ()) or None,
        "gateway": ", ".join(plan.names[node] for node in gateways) or None,
        **{key: options.get(key) for key in ("members", "horizon", "seed")},
    }
    described = with_note(stamp(described, water, "links", **used), *notes)
    return _delivered(plan, described, path, page)


def _delivered(
    plan: NetworkPlan, described: xr.Dataset, path: Path | None, page: Path | None
) -> pd.DataFrame:
    """The table of links, once it and the report are written."""
    table = labelled_synthetic(tables.link_table(plan), described)
    parts = {"nodes": tables.node_table(plan), "network": tables.network_table(plan)}
    if plan.gateways:
        parts["routes"] = tables.gateway_table(plan)
    summary = [for_caller(sentence) for sentence in plan_sentences(plan)]
    if path:
        sheets = {name.title(): labelled_synthetic(part, described) for name, part in parts.items()}
        sheets |= {"Plan": pd.DataFrame({"plan": summary}), "About": about_table(described)}
        write_table(table, path, sheets, name="Links")
    if page:
        from clinecast.report.links.links_page import write_links_page

        write_links_page(page, plan, summary, described)
    # Plain values, as pandas saves a table's attrs as JSON.
    extras = {
        name: json.loads(part.to_json(orient="records", date_format="iso", date_unit="s"))
        for name, part in parts.items()
    }
    table.attrs = described.attrs | extras | {"relay": tables.relay_facts(plan), "summary": summary}
    return table
