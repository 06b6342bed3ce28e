"""A bulletin's fan, and its tables of values and odds."""

from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.forecast.distribution import COVERAGE
from clinecast.forecast.outlook.events import LIMITS, SPELLS, TERCILES
from clinecast.forecast.outlook.question import THERMOCLINE_DEPTH
from clinecast.report.outlook.subject_words import SubjectWords, events_of
from clinecast.report.shared.fan import HORIZONS_BACK, Fan, fan_chart
from clinecast.report.shared.page import Section
from clinecast.report.words.phrases import capitalised, percent

_INTERVAL = f"{COVERAGE:.0%} interval"
_MOST_DRAWN_OUTLOOKS = 120


def series_sections(words: SubjectWords, series: xr.Dataset, where: str) -> list[Section]:
    """Of one place's rows from one start."""
    if not series["mean"].count():
        return []
    periods = {words.period.capitalize(): words.periods(series)}
    footnote = f"The interval is for the mean of a {words.period}, not for single days."
    if words.subject.quantity == THERMOCLINE_DEPTH:
        footnote += " Each depth is the middle of two levels, so it moves in steps."
    values = Section(
        f"{words.title} {where}",
        chart=fan_chart(_fan(words, series)),
        table=pd.DataFrame(periods | _values(words, series) | _thresholds(words, series)),
        footnote=footnote,
    )
    if not events_of(series):
        return [values]
    table = pd.DataFrame(periods | _odds(words, series))
    return [values, Section("The odds", table=table, footnote=_definitions(words, series))]


def track_record(words: SubjectWords, rows: xr.Dataset) -> list[Section]:
    """One place's outlooks from every start that looked as far ahead as the first one did."""
    lead = int(rows["lead"][0, 0])
    alike = rows["lead"].values == lead
    times, observed, normal, mean, lower, upper = (
        rows[name].values[alike][-_MOST_DRAWN_OUTLOOKS:]
        for name in ("time", "observed", "normal", "mean", "lower", "upper")
    )
    if np.isfinite(mean + observed).sum() < 2:
        return []
    bands, label = {_INTERVAL: (lower, upper)}, _axis_label(words)
    fan = Fan(times, observed, normal, mean, bands, label, words.average)
    made = f"made {words.ahead(lead)}"
    text = f"The latest {len(times):,} outlooks that were {made}, beside what came."
    chart = fan_chart(replace(fan, is_unbroken=words.period != "season"))
    return [Section("The track record", text, chart)]


def places_section(words: SubjectWords, rows: xr.Dataset, noun: str) -> Section:
    """A line for each place, in the first period that has an outlook."""
    period = int(rows["mean"].notnull().any("place").values.argmax())
    first = rows.isel(period=period)
    table = {noun.capitalize(): first["name"].values} | _odds(words, first)
    for spell in SPELLS:
        if f"{spell.name}_days" in rows and (days := first[f"{spell.name}_days"]).max() > 0:
            table[f"Days of {words.event(spell)} so far"] = [
                None if np.isnan(length) else f"{length:.0f}" for length in days.values
            ]
    table |= _values(words, first)
    text = f"{words.title} {words.during(words.periods(rows)[period])}."
    return Section(f"Every {noun}", text, table=pd.DataFrame(table))


def _fan(words: SubjectWords, series: xr.Dataset) -> Fan:
    is_seasonal = words.period == "season"
    if not is_seasonal:
        back = HORIZONS_BACK * max(series.sizes["period"], words.axis.usual_leads)
        series = series.isel(earlier=slice(-back, None))

    def joined(earlier: str, later: str) -> np.ndarray:
        return np.concatenate([series[earlier].values, series[later].values])

    def ahead(name: str) -> np.ndarray:
        return np.append(np.full(series.sizes["earlier"], np.nan), series[name].values)

    limits = {event: words.subject.limit(event.side) for event in LIMITS}
    return Fan(
        times=joined("earlier_time", "time"),
        observed=joined("past", "observed"),
        normal=joined("past_normal", "normal"),
        mean=ahead("mean"),
        bands={_INTERVAL: (ahead("lower"), ahead("upper"))},
        label=_axis_label(words),
        normal_name=words.average,
        limits={
            f"limit: {words.event(event)}": limit
            for event, limit in limits.items()
            if limit is not None
        },
        is_unbroken=not is_seasonal,
    )


def _axis_label(words: SubjectWords) -> str:
    return words.with_unit(words.subject.quantity.name.replace("_", " ").capitalize())


def _cells(words: SubjectWords, *ends: xr.DataArray) -> list[str | None]:
    """Values, or ranges from both their ends."""
    return [
        None if np.isnan(row).any() else " to ".join(words.number(v, in_table=True) for v in row)
        for row in np.transpose([end.values for end in ends])
    ]


def _values(words: SubjectWords, rows: xr.Dataset) -> dict[str, list[str | None]]:
    columns = {
        words.with_unit("Expected"): _cells(words, rows["mean"]),
        _INTERVAL: _cells(words, rows["lower"], rows["upper"]),
    }
    if rows["observed"].count():
        columns["Observed"] = _cells(words, rows["observed"])
    return columns | {words.average: _cells(words, rows["normal"])}


def _thresholds(words: SubjectWords, series: xr.Dataset) -> dict[str, list[str | None]]:
    events, columns = events_of(series), {}
    if TERCILES[0] in events:
        ends = (series[f"{event.name}_threshold"] for event in TERCILES)
        columns["Middle third"] = _cells(words, *ends)
    if SPELLS[0] in events:
        columns["Heatwave above"] = _cells(words, series["heatwave_threshold"])
    return columns


def _odds(words: SubjectWords, rows: xr.Dataset) -> dict[str, list[str | None]]:
    return {
        capitalised(words.event(event)): [
            None if np.isnan(chance) else percent(chance, in_table=True)
            for chance in rows[f"p_{event.name}"].values
        ]
        for event in events_of(rows)
    }


def _definitions(words: SubjectWords, series: xr.Dataset) -> str:
    events, years = events_of(series), words.baseline
    sentences = []
    if TERCILES[0] in events:
        sentences.append(f"The thirds are those of {years} at the same time of year.")
    if SPELLS[0] in events and words.period == "week" and "heatwave_days" in series:
        sentences.append(
            f"A marine heatwave is five days or more above the seasonal 90th percentile of "
            f"{years}, and a cold spell as many below the 10th (Hobday et al. 2016). The odds are "
            "those of a week's holding any day of one."
        )
    elif SPELLS[0] in events:
        sentences.append(
            f"A marine heatwave is a {words.period} above the seasonal 90th percentile of {years}, "
            "and a cold spell one below the 10th (Jacox et al. 2022)."
        )
    return " ".join(sentences)
