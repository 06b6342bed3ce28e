"""One level of one place through time: its last observations, its forecast and the numbers."""

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.forecast.engine.place_past import PlacePast
from clinecast.forecast.seasons import seasonal_mean
from clinecast.report.forecast.forecast_text import average_name
from clinecast.report.shared.fan import HORIZONS_BACK, Fan, fan_chart
from clinecast.report.shared.field_styles import FIELD_STYLES
from clinecast.report.shared.page import Section
from clinecast.report.words.phrases import level_name
from clinecast.report.words.step_text import month_label, step_labels, unit_of


def has_day_range(forecast: xr.Dataset, name: str = "temperature") -> bool:
    return f"{name}_day_lower" in forecast


def interval_sentence(forecast: xr.Dataset) -> str:
    """What the interval is for, and what it is not for."""
    unit, months = unit_of(forecast), forecast.attrs.get("step_months", 1)
    step = unit if months == 1 else f"{months}-month step"
    if not has_day_range(forecast):
        return (
            f"The 80% interval is for the mean of all that is observed in a {step}. Where that is "
            "many days, single days can lie well outside it."
        )
    return (
        f"The 80% interval is for the mean of a {step}. Single days stray further, so they have "
        "a wider range, which should hold 80% of them: one day in ten lies above even that."
    )


class LevelSeries:
    """One variable at one level of a place's forecast, with what came before it."""

    def __init__(self, column: xr.Dataset, history: PlacePast, name: str, level: int) -> None:
        self.name, self.level, self.forecast = name, level, column.isel(depth=level)
        self.average = average_name(column).removeprefix("the ")
        self.panel, axis, leads = history.panel, history.panel.axis, column.sizes["time"]
        first = axis.holding(column["time"].values[0])
        back = HORIZONS_BACK * max(leads, axis.usual_leads)
        self.steps, self.ahead = np.arange(max(first - back, 0), first + leads), slice(-leads, None)

        known = self._own(self.panel.values)
        self.observed = np.append(known, np.full(leads, np.nan))[self.steps]
        self.is_past = first < len(known)
        """Whether the record goes on through the forecast, as it does in a hindcast."""
        self.normal = self._own(seasonal_mean(self.panel, history.last_training_step, self.steps))
        self.normal[self.ahead] = self._part("") - self._part("_anomaly")
        trained = np.flatnonzero(~np.isnan(known[: history.last_training_step + 1]))
        self.normal_years = axis.year(trained[[0, -1]]) if trained.size else ()
        seen = np.flatnonzero(~np.isnan(known[:first]))
        is_silent = seen.size and seen[-1] < self.steps[0]
        self.last_seen = month_label(axis.stamps(seen)[-1]) if is_silent else None
        """Only if that is too long ago to be drawn."""

    def section(self, where: str) -> Section:
        heading = f"{self.name.capitalize()} at {level_name(self.forecast['depth'])}, {where}"
        years = "-".join(map(str, dict.fromkeys(self.normal_years)))
        footnotes = [interval_sentence(self.forecast)]
        if years and years not in self.average:
            footnotes.append(f"This series' average rests on {years}.")
        text = ""
        if self.last_seen is not None:
            text = f"The last observation before the forecast is from {self.last_seen}."
        chart, footnote = fan_chart(self._fan()), " ".join(footnotes)
        return Section(heading, text, chart, self._table(), footnote=footnote)

    def _own(self, values: np.ndarray) -> np.ndarray:
        return self.panel.pick(self.name, values)[:, 0, self.level]

    def _part(self, suffix: str) -> np.ndarray:
        return self.forecast[self.name + suffix].values

    def _fan(self) -> Fan:
        def ahead(suffix: str) -> np.ndarray:
            values = np.full(len(self.steps), np.nan)
            values[self.ahead] = self._part(suffix)
            return values

        bands = {"80% interval of the mean": (ahead("_lower"), ahead("_upper"))}
        if has_day_range(self.forecast, self.name):
            bands["80% range of single days"] = ahead("_day_lower"), ahead("_day_upper")
        times, label = self.panel.axis.stamps(self.steps), FIELD_STYLES[self.name].label
        return Fan(
            times, self.observed, self.normal, ahead(""), bands, label, self.average, self._days()
        )

    def _days(self) -> tuple[np.ndarray, np.ndarray] | None:
        days, axis = self.panel.days, self.panel.axis
        if days is None:
            return None
        first, last = axis.first_days(self.steps[0]), axis.last_days(self.steps[-1])
        shown = (days.dates >= first) & (days.dates <= last)
        return days.dates[shown], self._own(days.values)[shown]

    def _table(self) -> pd.DataFrame:
        unit = unit_of(self.forecast)
        units = " (°C)" * (self.name == "temperature")
        table = {
            unit.capitalize(): step_labels(self.forecast),
            f"Forecast{units}": _cells(self._part("")),
            "80% interval of the mean": _cells(self._part("_lower"), self._part("_upper")),
        }
        if has_day_range(self.forecast, self.name):
            ends = self._part("_day_lower"), self._part("_day_upper")
            table["80% range of single days"] = _cells(*ends)
        if self.is_past:
            table["Observed"] = _cells(self.observed[self.ahead])
        table[self.average.capitalize()] = _cells(self.normal[self.ahead])
        table["Forecast less average"] = _cells(self._part("_anomaly"), sign="+")
        return pd.DataFrame(table)


def _cells(*ends: np.ndarray, sign: str = "") -> list[str | None]:
    """Values, or ranges from both their ends."""
    return [
        None if np.isnan(row).any() else " to ".join(f"{end:{sign}z.2f}" for end in row)
        for row in np.transpose(ends)
    ]
