"""A bulletin's map: temperature and its odds at every place, at several levels."""

from dataclasses import replace

import numpy as np
import xarray as xr

from clinecast.forecast.outlook.events import LIMITS
from clinecast.forecast.outlook.findings import Finding, Outlook
from clinecast.forecast.outlook.question import TEMPERATURE, Subject
from clinecast.report.maps.field_map import MapLayer, can_map, field_map
from clinecast.report.outlook.subject_words import SubjectWords, events_of
from clinecast.report.shared.field_styles import map_layer
from clinecast.report.shared.page import Section
from clinecast.report.words.phrases import metres
from clinecast.water.locate import Sites

_MAPPED_ODDS = ("above", "below", "above_normal", "heatwave")


def bulletin_map(outlook: Outlook, record: xr.Dataset, marked: int | None) -> list[Section]:
    """One section, or none if the places cannot be mapped. The place `marked` is ringed."""
    sites = Sites(record)
    if not (outlook.maps and can_map(sites)):
        return []
    first = outlook.maps[0]
    words, rows = SubjectWords(outlook, first.subject), first.rows.isel(init=0)
    window = _Window(record, rows["number"].values)
    outlines = {name: outline for name, outline in outlook.areas if outline is not None}
    drawn = field_map(
        _layers(outlook, window),
        window.sites,
        words.periods(rows),
        words.period,
        marked=None if marked is None else window.renumbered(marked),
        outlines=outlines,
        first_level=_level_label(outlook.findings[0].subject),
    )
    if drawn is None:
        return []
    text = f"An anomaly is the difference from the {words.average} for that time of year."
    text += " The ring marks the place shown above." * (marked is not None)
    text += " Only the water about the areas is mapped." * bool(outlines)
    footnote = "Nothing is hatched, as the outlook could not be tested."
    if first.proof is not None:
        footnote = (
            "A place is hatched if the test found its expected temperature, at that depth and that "
            "far ahead, no better than the seasonal average, or could not score it. Each score "
            "rests on one place's few years, so read the pattern more than the point. Among very "
            "many places, a sample is tested, and the rest follow the nearest."
        )
    return [Section("Map", text, map=drawn, footnote=footnote)]


def laid_out(values: xr.DataArray, numbers: np.ndarray, sites: Sites) -> xr.DataArray:
    """`values`, whose last axis holds the places `numbers`, on the dimensions of `sites`."""
    full = np.full((*values.shape[:-1], sites.count), np.nan, np.float32)
    full[..., numbers] = values.values
    shape = *values.shape[:-1], *sites.sizes.values()
    return xr.DataArray(full.reshape(shape), dims=(*values.dims[:-1], *sites.sizes))


class _Window:
    """The part of a Record that holds some places. A small area of a huge grid keeps its detail."""

    def __init__(self, record: xr.Dataset, numbers: np.ndarray) -> None:
        sizes = Sites(record).sizes
        shape = tuple(sizes.values())
        cuts = tuple(slice(at.min(), at.max() + 1) for at in np.unravel_index(numbers, shape))
        self.sites = Sites(record.isel(dict(zip(sizes, cuts, strict=True))))
        self._numbers = np.arange(np.prod(shape)).reshape(shape)[cuts].ravel()

    def renumbered(self, number: int) -> int | None:
        found = np.flatnonzero(self._numbers == number)
        return int(found[0]) if found.size else None

    def stacked(self, maps: list[Finding], name: str) -> xr.DataArray:
        """A variable of the rows or the proofs of `maps`, on (depth, time, the places)."""
        levels = []
        for finding in maps:
            proof = finding.proof or xr.Dataset()
            field = proof[name] if name in proof else finding.rows[name].isel(init=0)
            numbers = np.searchsorted(self._numbers, finding.rows["number"].values)
            levels.append(laid_out(field, numbers, self.sites))
        labels = [_level_label(finding.subject) for finding in maps]
        return xr.concat(levels, "depth").rename(period="time").assign_coords(depth=labels)


def _layers(outlook: Outlook, window: _Window) -> list[MapLayer]:
    maps, words = outlook.maps, SubjectWords(outlook, outlook.maps[0].subject)
    mean, normal, observed = (window.stacked(maps, name) for name in ("mean", "normal", "observed"))
    unskilled = None if maps[0].proof is None else ~(window.stacked(maps, "skill").variable > 0)

    layers = [
        map_layer("temperature_anomaly", mean - normal, unskilled),
        map_layer("temperature", mean, unskilled),
    ]
    if observed.count():
        came = map_layer("temperature_anomaly", observed - normal)
        layers.append(replace(came, title="Observed temperature anomaly"))
    is_pool = outlook.findings[0].subject.quantity.is_extent
    for event in events_of(maps[0].rows):
        if event.name in _MAPPED_ODDS:
            title = f"Chance: {words.event(event)}"
            chance = 100 * window.stacked(maps, f"p_{event.name}")
            colours = "amp" if event.side > 0 else "ice_r"
            odds = MapLayer(title, chance, "%", colours, 0, unskilled=unskilled, scale=(0, 100))
            # Where a pool is likely to lie is the first thing to see.
            layers.insert(0 if is_pool and event in LIMITS else len(layers), odds)
    return layers


def _level_label(subject: Subject) -> str:
    if isinstance(subject.level, str):
        return Subject(TEMPERATURE, subject.level, top_m=subject.top_m).level_name.capitalize()
    return metres(subject.level)
