"""The report of `eddies find`: the census, one map, the sections and the crossings."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from clinecast.core.record import notes
from clinecast.core.wording import counted
from clinecast.eddies.catalogue.buoy_search import BuoySearch
from clinecast.eddies.catalogue.census import COLD_CORE_DEGC
from clinecast.report.eddies.buoy_section import BuoySection
from clinecast.report.eddies.buoy_text import crossing_caption, track_facts
from clinecast.report.eddies.census_map import census_map
from clinecast.report.eddies.census_text import census_sentences, shown_census
from clinecast.report.eddies.drift_plots import crossing_chart
from clinecast.report.eddies.section_viewer import section_viewer
from clinecast.report.shared.page import Section, paragraphs, render_page

_MOST_DRAWN_CROSSINGS = 6
"""The viewer shows every crossing."""
_MOST_ROWS = 1000
_MOST_NAMED_BUOYS, _MOST_OPEN_BUOYS = 5, 20
_TITLES = {
    "core_depth": "core (m)",
    "thickness": "thickness (m)",
    "core_temperature_anomaly": "anomaly (°C)",
    "radius": "radius (km)",
    "swirl_speed": "swirl (m/s)",
    "rossby_number": "Rossby number",
}
_COLOURS = (
    "Temperature is set against the usual water of the same density. Orange water lies above its "
    "usual depth and purple below, so an anticyclone is orange over purple. Lines are density "
    "surfaces. Grey is the mixed layer, or was not sampled. A green box is a crossing, dashed for "
    "a candidate. Its number is that of its row in the table."
)
_NOTES = [
    "Encounters count clear crossings only. A looping buoy may cross one eddy twice; such "
    "crossings share a number under eddy, and widen the interval.",
    "A chord is no measure of the diameter. Radius and swirl come from a fitted vortex, with 80% "
    "intervals, and are left out where the track cannot fix them.",
]


def write_catalogue_page(
    path: Path, searches: Sequence[BuoySearch], crossings: pd.DataFrame
) -> None:
    """`crossings` is what `find_eddies` returns, with the census among its `attrs`."""
    census, synthetic = crossings.attrs["census"], crossings.attrs["synthetic"]
    # Numbered from 1, and without attrs, which pandas would copy for every row.
    found = pd.DataFrame(crossings.to_dict("series")).set_axis(range(1, len(crossings) + 1))
    shown = {one.name: BuoySection.of(one.catalogue) for one in searches if one.catalogue}
    who = searches[0].name if len(searches) == 1 else counted(len(searches), "buoy")
    rates, many = shown_census(census), len(searches) > _MOST_OPEN_BUOYS
    sections = [
        Section(
            "The map",
            "A track is pale where it could not be searched.",
            census_map(searches, found),
        ),
        Section("The census", table=rates.iloc[len(searches) :] if many else rates),
        Section(
            "The section, a month or a crossing at a time",
            footnote=_COLOURS,
            viewer=section_viewer(shown, found),
        ),
        *_surest(shown, found),
    ]
    read = [f"{one.name}: {note}" for one in searches for note in notes(one.track)]
    read += [one.caveat for one in searches if one.catalogue is None]
    render_page(
        path,
        title=f"Eddies under {who}",
        summary=[
            _opening(who, found),
            *census_sentences(census),
            *_doubts(searches),
            *_kinds(found),
        ],
        sections=sections,
        folds={
            "The census, buoy by buoy": [Section("", table=rates)] if many else [],
            f"The table of {counted(len(found), 'crossing')}": _table(found),
            "What was dropped, assumed or not searched": paragraphs(read),
        },
        facts=_facts(searches),
        notes=_NOTES,
        synthetic=synthetic,
    )


def _opening(who: str, found: pd.DataFrame) -> str:
    clear = found[found.grade == "clear"]
    text = f"{who} made no clear crossing of an eddy."
    if len(clear):
        eddies = counted(clear.eddy.nunique(), "eddy")
        text = f"{who} made {counted(len(clear), 'clear crossing')} of {eddies}."
    if others := len(found) - len(clear):
        text += f" Less sure, and not counted: {counted(others, 'candidate')}."
    if likely := round(found.confidence[found.grade != "clear"].sum()):
        text += f" Their confidence suggests about {counted(likely, 'more real crossing')}."
    return text


def _doubts(searches: Sequence[BuoySearch]) -> list[str]:
    if len(searches) == 1:
        return [searches[0].caveat] if searches[0].caveat else []
    names = [search.name for search in searches if search.caveat]
    if not names:
        return []
    listed = ", ".join(names) if len(names) <= _MOST_NAMED_BUOYS else counted(len(names), "buoy")
    return [f"The search was poor or partial for {listed}; the foot of the page says why."]


def _kinds(found: pd.DataFrame) -> list[str]:
    clear = found[found.grade == "clear"]
    if len(clear) < 2:
        return []
    anticyclones, cold = (
        clear.polarity == "anticyclone",
        clear.core_temperature_anomaly < COLD_CORE_DEGC,
    )
    text = (
        f"Of the clear crossings, {anticyclones.mean():.0%} are of anticyclones and "
        f"{cold.mean():.0%} have a cold core. Cores lie from {clear.core_depth.min():.0f} to "
        f"{clear.core_depth.max():.0f} m deep."
    )
    if fitted := clear.radius.count():
        text += (
            f" A vortex could be fitted to {fitted:,}: the median radius is "
            f"{clear.radius.median():.1f} km, and the median swirl "
            f"{clear.swirl_speed.median():.2f} m/s."
        )
    return [text]


def _surest(shown: dict[str, BuoySection], found: pd.DataFrame) -> list[Section]:
    if found.empty:
        return []
    ranked = found.assign(is_clear=found.grade == "clear").sort_values(
        ["is_clear", "confidence", "thickening"], ascending=False
    )
    picked = ranked.head(_MOST_DRAWN_CROSSINGS).sort_index()
    whole = len(picked) == len(found)
    heading = "The crossings" if whole else f"The {len(picked)} surest crossings"
    sections = [Section(heading, "Temperature anomaly, then displacement. Colours are as above.")]
    for number, row in picked.iterrows():
        chart = crossing_chart(shown[row.buoy], row, with_key=number == picked.index[-1])
        sections.append(
            Section("", f"Crossing {number}, {row.buoy}. {crossing_caption(row)}", chart)
        )
    return sections


def _table(found: pd.DataFrame) -> list[Section]:
    if found.empty:
        return []
    columns = ["buoy", "eddy", "centre", "grade", "confidence", "polarity", *_TITLES]
    table = found[columns].head(_MOST_ROWS).rename(columns=_TITLES)
    table["centre"] = table.centre.dt.strftime("%Y-%m-%d %H:%M")
    text = "Times are UTC. The result's own table has more columns, and the intervals."
    if len(found) > _MOST_ROWS:
        text += f" Only the first {_MOST_ROWS:,} rows are shown here."
    return [Section("", text, table=table.reset_index(names=""))]


def _facts(searches: Sequence[BuoySearch]) -> dict[str, object]:
    if len(searches) == 1:
        return track_facts(searches[0].track)
    each = [track_facts(search.track) for search in searches]
    return {str(one["Buoy"]): f"Casts: {one['Casts']}. From {one['Input']}." for one in each}
