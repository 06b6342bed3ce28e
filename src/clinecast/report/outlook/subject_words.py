"""An outlook's subjects, amounts, periods and events, in the words of a bulletin."""

import math
from typing import NamedTuple, SupportsFloat

import numpy as np
import xarray as xr

from clinecast.core.wording import counted
from clinecast.forecast.outlook.events import DAY_LIMITS, LIMITS, SPELLS, TERCILES, Event
from clinecast.forecast.outlook.findings import Outlook
from clinecast.forecast.outlook.question import BOTTOM, SURFACE, Subject
from clinecast.report.words.phrases import capitalised, metres
from clinecast.report.words.step_text import days_label, month_label


class _Wording(NamedTuple):
    unit: str
    decimals: int | None
    """In a sentence. None gives three significant figures."""
    lowest: str
    highest: str
    less: str = "below"
    more: str = "above"


_WORDINGS = {
    "temperature": _Wording("°C", 1, "coldest", "warmest"),
    "salinity": _Wording("", 2, "freshest", "saltiest"),
    "heat_content": _Wording("GJ/m²", 2, "lowest", "highest"),
    "thermocline_depth": _Wording("m", 0, "shallowest", "deepest", "shallower than", "deeper than"),
    "area": _Wording("km²", None, "smallest", "largest", "less than", "more than"),
    "volume": _Wording("km³", None, "smallest", "largest", "less than", "more than"),
}
_SIGNIFICANT_FIGURES = 3
_SPELL_NAMES = {"heatwave": "marine heatwave", "cold_spell": "cold spell"}
_BY_IMPORTANCE = (*LIMITS, *DAY_LIMITS, *reversed(TERCILES), *SPELLS)


class SubjectWords:
    """For one subject of an outlook."""

    def __init__(self, outlook: Outlook, subject: Subject) -> None:
        self.subject, self._wording = subject, _WORDINGS[subject.quantity.name]
        self.unit, self.baseline = self._wording.unit, outlook.baseline
        self.average = f"{self.baseline} average"
        self.axis, self.is_of_areas = outlook.axis, bool(outlook.areas)
        self.period = "season" if outlook.question.season else outlook.axis.unit
        """What one row is for."""

    def ahead(self, lead: int) -> str:
        """As in "8 months ahead", for a `lead` in steps."""
        return f"{counted(lead * self.axis.step_units, self.axis.unit)} ahead"

    @property
    def name(self) -> str:
        """As in "temperature at 50 m" or "area of bottom water below 10 °C"."""
        quantity, level = self.subject.quantity, self.subject.level
        name = quantity.name.replace("_", " ")
        depth = f"the {level}" if isinstance(level, str) else metres(level)
        top_m = self.subject.top_m
        if top_m and level == SURFACE:
            depth = "the top level"
        if quantity.is_extent:
            ends = {"above": self.subject.above, "below": self.subject.below}
            bounds = [f"{side} {degc:g} °C" for side, degc in ends.items() if degc is not None]
            water = f"water {' and '.join(bounds)}"
            if quantity.of_layer and top_m:
                return f"{name} of {water} from {metres(top_m)} down to {depth}"
            if quantity.of_layer:
                return f"{name} of {water}" + f" in the top {depth}" * (level != BOTTOM)
            if self.subject.level_name in (SURFACE, BOTTOM):
                return f"{name} of {level} {water}"
            return f"{name} of {water} at {depth}"
        if quantity.of_layer:
            return f"{name}{f' from {metres(top_m)}' * bool(top_m)} down to {depth}"
        return f"{name} at {depth}" if self.subject.level_name else name

    @property
    def title(self) -> str:
        return capitalised(self.name)

    def with_unit(self, label: str) -> str:
        return f"{label} ({self.unit})" if self.unit else label

    def number(self, value: SupportsFloat, *, in_table: bool = False) -> str:
        """A table gives temperatures one more decimal, so that its columns add up."""
        value, decimals = float(value), self._wording.decimals
        if decimals is None:
            size = math.floor(math.log10(abs(value))) if value else _SIGNIFICANT_FIGURES
            decimals = min(_SIGNIFICANT_FIGURES - 1 - size, _SIGNIFICANT_FIGURES)
        decimals += in_table and self.unit == "°C"
        return f"{round(value, decimals):z,.{max(decimals, 0)}f}"

    def amount(self, value: SupportsFloat) -> str:
        return f"{self.number(value)} {self.unit}".strip()

    def beyond(self, sign: float) -> str:
        """As in "above" or "shallower than"."""
        return self._wording.more if sign > 0 else self._wording.less

    def beside_average(self, value: SupportsFloat, normal: SupportsFloat) -> str:
        """As in "0.4 °C above the 1991-2020 average of 12.1 °C"."""
        average = f"the {self.average} of {self.amount(normal)}"
        # The difference of the two as they are printed, so that the sentence adds up.
        shown, usual = (float(self.number(each).replace(",", "")) for each in (value, normal))
        if shown == usual:
            return f"level with {average}"
        return f"{self.amount(abs(shown - usual))} {self.beyond(shown - usual)} {average}"

    def event(self, event: Event) -> str:
        """As in "above 12 °C", "warmest third" or "marine heatwave"."""
        if event in SPELLS:
            return _SPELL_NAMES[event.name]
        if event in TERCILES:
            return f"{self._wording.highest if event.side > 0 else self._wording.lowest} third"
        limit = f"{self.beyond(event.side)} {self.subject.limit(event.side):g} {self.unit}".strip()
        return f"any day {limit}" if event in DAY_LIMITS else limit

    def of_event(self, event: Event) -> str:
        """What follows "the chance of"."""
        if event in LIMITS:
            return f"a {self.period}'s mean {self.event(event)}"
        if event in TERCILES:
            return f"the {self.event(event)}"
        return "a " * (event in SPELLS) + self.event(event)

    def periods(self, rows: xr.Dataset) -> list[str]:
        """A label for each period of one start."""
        first_days, last_days = rows["first_day"].values, rows["last_day"].values
        if self.period == "week":
            return list(map(days_label, first_days, last_days))
        if self.period == "month":
            return list(map(month_label, rows["time"].values))
        return list(map(_season_label, first_days, last_days))

    def during(self, period: str) -> str:
        return f"{'for' if self.period == 'week' else 'in'} {period}"


def events_of(rows: xr.Dataset) -> list[Event]:
    """Those that have odds, the user's own limits first."""
    return [
        event
        for event in _BY_IMPORTANCE
        if f"p_{event.name}" in rows and rows[f"p_{event.name}"].count()
    ]


def _season_label(first_day: np.datetime64, last_day: np.datetime64) -> str:
    """As in "Aug 2024", "Jun to Aug 2024" or "Nov 2024 to Mar 2025"."""
    first, last = month_label(first_day), month_label(last_day)
    if first == last:
        return first
    return f"{first.removesuffix(' ' + last.split()[1])} to {last}"
