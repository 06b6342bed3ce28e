"""The bulletin: an outlook as a page that a manager can read."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely
import xarray as xr

from clinecast.forecast.outlook.findings import Finding, Outlook
from clinecast.report.outlook.bulletin_map import bulletin_map, laid_out
from clinecast.report.outlook.bulletin_numbers import places_section, series_sections, track_record
from clinecast.report.outlook.bulletin_opening import (
    all_places_paragraphs,
    expectation_paragraph,
    odds_paragraphs,
    opening_events,
    proof_paragraph,
)
from clinecast.report.outlook.bulletin_proof import proof_sections
from clinecast.report.outlook.subject_words import SubjectWords, events_of
from clinecast.report.shared.page import Section
from clinecast.report.shared.result_page import render_result
from clinecast.report.shared.shown_place import LIVE_STEPS, shown_place
from clinecast.report.words.step_text import day_label, month_label
from clinecast.water.locate import Sites, Where

_MOST_OPEN_PLACES, _MOST_LISTED_PLACES = 15, 300
"""A longer table of places is folded away, and a still longer one left to the output file."""
_MOST_DRAWN_AREAS = 6


def write_bulletin(
    path: Path, outlook: Outlook, record: xr.Dataset, at: Where | None = None
) -> None:
    """Of the first start. `at` picks the place or the area that it opens with."""
    bulletin = _Bulletin(outlook, Sites(record), at)
    sections, folds = bulletin.parts()
    sections += bulletin_map(outlook, record, None if outlook.areas else bulletin.number)
    provenance = xr.Dataset(
        attrs={**outlook.attrs, "baseline": outlook.baseline, "start": bulletin.start}
    )
    render_result(path, "Outlook", provenance, bulletin.opening(), sections, folds)


class _Bulletin:
    def __init__(self, outlook: Outlook, sites: Sites, at: Where | None) -> None:
        self.outlook, self.sites = outlook, sites
        self.main = outlook.findings[0]
        self.is_replay = self.main.rows.sizes["init"] > 1
        self.words = SubjectWords(outlook, self.main.subject)
        self.rows = self.main.rows.isel(init=0)
        self.noun = "area" if outlook.areas else "station" if sites.stations else "place"
        self.number = self._shown_area(at) if outlook.areas else self._shown_place(at)
        """Of the place shown, in the Record or among the areas."""

    @property
    def start(self) -> str:
        """The last day or month that the first start had seen whole."""
        axis, init = self.outlook.axis, self.main.rows["init"].values[0]
        if axis.unit == "week":
            return day_label(axis.last_days(np.array([axis.holding(init)]))[0])
        return month_label(init)

    def opening(self) -> list[str]:
        words, series, where = self.words, self._series(self.main), self._where(self.number)
        paragraphs = [
            expectation_paragraph(words, series, where),
            *odds_paragraphs(words, series, self.outlook.baseline),
            *all_places_paragraphs(words, self.rows, self.noun),
        ]
        if self.is_replay:
            starts = self.main.rows.sizes["init"]
            paragraphs.insert(
                0,
                f"This is a test on the past. It shows the first of {starts:,} outlooks, made from "
                f"the record up to {self.start}, beside what came.",
            )
        pooled = [f"all {self.noun}s"] * (self.rows.sizes["place"] > 1)
        if self.main.proof is not None and self.main.proof.sizes["lead"] > 1:
            pooled.append("all times ahead")
        over = f", over {' and '.join(pooled)} together" * bool(pooled)
        if self.main.proof is not None and self.main.proof.sizes["lead"] == 1:
            over += f", {words.ahead(int(self.main.proof['lead'][0]))}"
        return [*paragraphs, proof_paragraph(words, self.main.proof, opening_events(series), over)]

    def parts(self) -> tuple[list[Section], dict[str, list[Section]]]:
        """The open sections, and the folded ones."""
        sections, folds = self._drawn(self.main, self.number), {}
        if self.is_replay:
            every_start = self.main.rows.set_index(place="number").reindex(place=[self.number])
            sections += track_record(self.words, every_start.isel(place=0))
        places = self.rows.sizes["place"]
        if 1 < places <= _MOST_OPEN_PLACES:
            sections.append(places_section(self.words, self.rows, self.noun))
        elif 1 < places <= _MOST_LISTED_PLACES:
            table = places_section(self.words, self.rows, self.noun)
            folds[table.heading] = [Section("", table.text, table=table.table)]
        if self.outlook.areas and places <= _MOST_DRAWN_AREAS:
            others = [int(number) for number in self.rows["number"].values if number != self.number]
            folds["The other areas"] = [
                part for number in others for part in self._drawn(self.main, number)
            ]
        elif places > 1:
            sections.append(Section("", footnote="Choose another place with `at`."))
        proofs = []
        for finding in self.outlook.findings:
            words = SubjectWords(self.outlook, finding.subject)
            if finding is not self.main:
                text = expectation_paragraph(words, self._series(finding), self._where(self.number))
                folds[words.title] = [Section("", text), *self._drawn(finding, self.number)]
            events = events_of(finding.rows)
            proofs += proof_sections(words, finding.proof, events)
        if self.is_replay and proofs:
            # The scores are what a test on the past is run for.
            sections.append(replace(proofs.pop(0), heading="The scores of all the outlooks"))
        return sections, folds | {"Skill in detail": proofs}

    def _series(self, finding: Finding, number: int | None = None) -> xr.Dataset:
        """One place's rows from the first start. They are NaN if the finding lacks the place."""
        rows = finding.rows.isel(init=0).set_index(place="number")
        return rows.reindex(place=[self.number if number is None else number]).isel(place=0)

    def _drawn(self, finding: Finding, number: int) -> list[Section]:
        words, series = SubjectWords(self.outlook, finding.subject), self._series(finding, number)
        return series_sections(words, series, self._where(number))

    def _where(self, number: int) -> str:
        if self.sites.count == 1 and not self.sites.stations and np.isnan(self.sites.lon[0]):
            return "at the record's one place"
        if not self.outlook.areas:
            return f"at {self.sites.name(number)}"
        area = self.outlook.areas[number]
        return "in the sea that the record covers" if area.outline is None else f"in {area.name}"

    def _shown_area(self, at: Where | None) -> int:
        names = [area.name for area in self.outlook.areas]
        if isinstance(at, str) and at in names:
            return names.index(at)
        if at is not None:
            site = self.sites.find(at)
            turns_deg = site.lon + np.array([-360, 0, 360])
            for number, area in enumerate(self.outlook.areas):
                if shapely.intersects_xy(area.outline, turns_deg, site.lat).any():
                    return number
        return int(self.rows["number"][self.rows["mean"].notnull().any("period").values.argmax()])

    def _shown_place(self, at: Where | None) -> int:
        """By default, one that has an outlook and was observed of late."""
        if at is None and self.rows.sizes["place"] == 1:
            return int(self.rows["number"][0])
        expected = self.rows["mean"].mean("period")
        live = self.rows["past"].isel(earlier=slice(-LIVE_STEPS, None)).count("earlier") > 0
        candidates = expected.where(live) if expected.where(live).count() else expected
        return shown_place(
            self.sites, laid_out(candidates, self.rows["number"].values, self.sites), at
        )
