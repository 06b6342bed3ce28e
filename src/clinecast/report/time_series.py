"""One level of one place through time: its last observations, its forecast and the numbers."""

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clinecast.core.months import DAY
from clinecast.forecast.engine.place_past import PlacePast
from clinecast.forecast.seasons import seasonal_mean
from clinecast.report.depth_text import level_name
from clinecast.report.page import BLUE, GREY, RED, Section, new_figure
from clinecast.report.sections import FIELDS, time_axis
from clinecast.report.step_text import month_label, step_labels, unit_of

_HORIZONS_BACK = 2
"""The past that is drawn, in horizons: the forecast's own or the usual one, if that is longer."""
_BAR_SHARE_OF_STEP = 0.86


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


class TimeSeriesFigure:
    """One variable at one level of a place's forecast, with what came before it."""

    def __init__(self, column: xr.Dataset, history: PlacePast, name: str, level: int) -> None:
        self.name, self.level, self.forecast = name, level, column.isel(depth=level)
        self.panel, axis, leads = history.panel, history.panel.axis, column.sizes["time"]
        first = axis.holding(column["time"].values[0])
        back = _HORIZONS_BACK * max(leads, axis.usual_leads)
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
        years = " to ".join(map(str, dict.fromkeys(self.normal_years)))
        text = f"The seasonal average is that of {years}." if years else ""
        if self.last_seen is not None:
            text += f" The last observation before the forecast is from {self.last_seen}."
        return Section(heading, text, self._figure(), self._table(), from_right=True)

    def _own(self, values: np.ndarray) -> np.ndarray:
        return self.panel.pick(self.name, values)[:, 0, self.level]

    def _part(self, suffix: str) -> np.ndarray:
        return self.forecast[self.name + suffix].values

    def _figure(self) -> Figure:
        figure = new_figure(3.9)
        axes, stamps = figure.subplots(), self.panel.axis.stamps(self.steps)
        x = time_axis(axes, stamps)
        step_days = np.diff(x).min()
        self._draw_days(axes, stamps[0])
        axes.plot(x, self.observed, "o-", color=RED, lw=1.4, ms=4, label="observed", zorder=4)
        axes.plot(x, self.normal, "--", color=GREY, lw=1.2, label="seasonal average")
        axes.plot(x[self.ahead], self._part(""), "o-", color=BLUE, lw=2, ms=4, label="forecast")
        bands = {"": ("80% interval of the mean", 0.3)}
        if has_day_range(self.forecast, self.name):
            bands["_day"] = ("80% range of single days", 0.14)
        for kind, (label, alpha) in bands.items():
            lower, upper = self._part(f"{kind}_lower"), self._part(f"{kind}_upper")
            width = _BAR_SHARE_OF_STEP * step_days
            axes.bar(x[self.ahead], upper - lower, width, lower, fc=BLUE, alpha=alpha, label=label)
        axes.use_sticky_edges = False
        axes.set(ylabel=FIELDS[self.name][0], xlim=(x[0] - step_days / 2, x[-1] + step_days / 2))
        axes.tick_params(labelright=True)
        axes.grid(axis="y", alpha=0.3)
        figure.legend(loc="outside lower center", ncols=3)
        return figure

    def _draw_days(self, axes: Axes, origin: np.datetime64) -> None:
        days, axis = self.panel.days, self.panel.axis
        if days is None:
            return
        first, last = axis.first_days(self.steps[0]), axis.last_days(self.steps[-1])
        shown = (days.dates >= first) & (days.dates <= last)
        x, values = (days.dates[shown] - origin) / DAY, self._own(days.values)[shown]
        axes.plot(x, values, ".", color=RED, ms=5, mew=0, alpha=0.45, label="observed days")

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
        table["Seasonal average"] = _cells(self.normal[self.ahead])
        table["Forecast anomaly"] = _cells(self._part("_anomaly"), sign="+")
        return pd.DataFrame(table)


def _cells(*ends: np.ndarray, sign: str = "") -> list[str | None]:
    """Values, or ranges from both their ends."""
    return [
        None if np.isnan(row).any() else " to ".join(f"{end:{sign}z.2f}" for end in row)
        for row in np.transpose(ends)
    ]
