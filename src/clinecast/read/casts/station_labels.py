"""Finds stations under titles that the vocabulary does not know, from how a column behaves.

Stations are visited side by side, round after round. Weather comes and goes, a cruise number never
comes back, and replicates agree.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.core.months import month_numbers
from clinecast.read.casts.cast_steps import SHORT_SPAN
from clinecast.read.casts.numbering import numbered
from clinecast.read.casts.replicates import SURE_ERRORS
from clinecast.read.casts.samples import OTHER, Casts, other_columns, station_or_cast
from clinecast.read.vocabulary.words import WORDS, word_lists, words_of

_TITLES = word_lists("labels.toml")
_TIMES_OF_DAY = _TITLES.pop("times_of_day")
_MOST_IN_TURN = 12
_RECURRING_MONTHS = 3
_MOST = 0.8
_MOST_UNLIKELY_LABELS = 30
_DIFFERENT_DEGC, _FAR_APART_DEGC, _UNMISTAKABLE_DEGC = 0.1, 0.5, 1.0
"""From the mean of all labels."""


def split_by_labels(casts: Casts, placed_by: str, name: str) -> None:
    """Divide each `station` among the labels of any column that shows it to be several places.

    `placed_by` is what gave the stations so far: "name", "position", or nothing.
    """
    titles = [title.removeprefix(OTHER) for title in other_columns(casts.rows)]
    columns = [_LabelColumn(title, casts.rows) for title in titles]
    columns = [column for column in columns if column.may_be_places]
    doubted = None
    for column in sorted(columns, key=lambda column: column.rank, reverse=True):
        column = _LabelColumn(column.title, casts.rows)
        verdict = column.names_places(placed_by)
        if verdict:
            _split(casts, column.labels, placed_by)
            casts.notes.append(
                f"Told stations apart by {column.title!r}. If it marks repeats at one place, "
                "name it as the cast."
            )
            placed_by, doubted = "name", None
        elif verdict is None:
            doubted = doubted or column
    if doubted:
        raise InputError(
            f"{name}: expected one place, found casts of the same months and depths that only "
            f"{doubted.title!r} tells apart ({', '.join(doubted.labels.unique()[:4])}).",
            choices=station_or_cast(doubted.title),
        )


def _split(casts: Casts, labels: pd.Series, placed_by: str) -> None:
    rows = casts.rows
    labels = labels.replace("", "unnamed")
    if placed_by:
        is_divided = labels.groupby(rows["station"]).transform("nunique") > 1
        labels = (rows["station"] + ", " + labels).where(is_divided, rows["station"])
    rows = rows.assign(station=labels.astype(object))
    casts.rows = rows.assign(number=numbered(rows, "number", "station"))


@dataclass
class _LabelColumn:
    title: str
    rows: pd.DataFrame

    @cached_property
    def labels(self) -> pd.Series:
        """A label that is written on a cast's first row holds for the rest."""
        labels = self.rows[OTHER + self.title]
        return (
            labels.where(labels != "").groupby(self.rows["number"]).ffill().fillna("").astype(str)
        )

    @cached_property
    def _kind(self) -> str:
        """By the last word that labels.toml has: a sample point is a place, a site type is not."""
        words = [word for word in words_of(self.title) if word not in WORDS["naming"]]
        for word in reversed(words):
            for kind, known in _TITLES.items():
                if word in known or word.startswith(tuple(w for w in known if len(w) > 4)):
                    # A river's stage is no river.
                    return "" if kind == "places" and word != words[-1] else kind
        return ""

    @cached_property
    def _is_text(self) -> bool:
        names = pd.Series(self.labels.unique()).replace("", "0")
        return bool(pd.to_numeric(names, errors="coerce").isna().any())

    @property
    def may_be_places(self) -> bool:
        count = self.rows[OTHER + self.title].nunique()
        if count < 2:
            return False
        return not self._is_unlikely or (count <= _MOST_UNLIKELY_LABELS and self._is_text)

    @cached_property
    def _is_unlikely(self) -> bool:
        """Whether its title or its blanks speak against places, so that only the water can tell."""
        return bool(self._kind == "circumstances" or (self.labels != "").mean() < _MOST)

    @property
    def rank(self) -> tuple[object, ...]:
        """Of two columns that name the same places, the one that spells them out."""
        names = self.labels.drop_duplicates()
        is_likely = self._kind != "means" and not self._is_unlikely
        return is_likely, self._is_text, len(names), names.str.len().mean()

    def names_places(self, placed_by: str) -> bool | None:
        """None if it could as well be either."""
        if not self._holds_through_casts():
            return False
        is_place = self._kind == "places" and not self._is_unlikely
        if is_place and not placed_by and (self._is_text or self._recurs()):
            return True
        if not (self._recurs() and self._run_side_by_side()):
            return False
        if is_place:
            return True
        at_once = self._sampled_at_once()
        if not at_once and self._follows_the_clock():
            return False
        in_rounds = self._visited_in_rounds() or (at_once and self._is_text)
        difference_degc = self._difference_degc()
        if self._is_unlikely:
            is_regular = self._visited_in_rounds() and (at_once or self._kind != "circumstances")
            return is_regular and self._kind != "means" and difference_degc > _UNMISTAKABLE_DEGC
        if self._kind == "means":
            is_doubtful = not placed_by and in_rounds and difference_degc > _FAR_APART_DEGC
            return None if is_doubtful else False
        if in_rounds and (
            difference_degc > _DIFFERENT_DEGC or (self._is_text and placed_by != "name")
        ):
            return True
        if placed_by or not (in_rounds or self._is_text):
            return False
        return True if difference_degc > _FAR_APART_DEGC else None

    @cached_property
    def _is_long(self) -> bool:
        return bool(self.rows["time"].max() - self.rows["time"].min() > SHORT_SPAN)

    @cached_property
    def _samples(self) -> pd.DataFrame:
        rows = self.rows[["station", "number", "time", "depth", "temperature"]]
        step = month_numbers(rows["time"]) if self._is_long else 0
        rows = rows.assign(label=self.labels, step=step, metre=rows["depth"].round())
        rows["cell"] = numbered(rows, "station", "step", "metre")
        rows["shared"] = rows.groupby("cell")["label"].transform("nunique") > 1
        return rows

    @cached_property
    def _visits(self) -> pd.DataFrame:
        return self._samples.drop_duplicates(["number", "label"])

    def _holds_through_casts(self) -> bool:
        """Unlike a measurement. Rows of several stations may be mixed, but then depths repeat."""
        mixed = self._samples.groupby(["number", "depth"]).size().groupby("number").max()
        return len(self._visits) <= mixed.sum() / _MOST

    def _recurs(self) -> bool:
        by_label = self._visits.groupby(["station", "label"])
        if self._is_long:
            return (by_label["step"].transform("nunique") >= _RECURRING_MONTHS).mean() >= _MOST
        return self._sampled_at_once() or (by_label["step"].transform("size") > 1).mean() >= _MOST

    def _run_side_by_side(self) -> bool:
        """Whether the lesser labels mostly share their steps and depths with another."""
        samples = self._samples
        rows = samples.groupby(["station", "label"])["shared"].agg(["sum", "size"])
        lesser = rows.sort_values("size").groupby("station").head(-1)
        return bool(lesser["sum"].sum() > lesser["size"].sum() / 3)

    def _sampled_at_once(self) -> bool:
        shared = self._samples[self._samples["shared"]]
        together = shared.groupby(["cell", "time"], dropna=False)["label"].transform("nunique")
        return bool((together > 1).mean() > 0.5)

    def _follows_the_clock(self) -> bool:
        """As the hour, the day of the month or the tide does in one logger's record."""
        visits = self._visits.sort_values("time")
        pauses = visits.groupby("station")["time"].diff().dropna()
        if (pauses == pauses.median()).mean() > _MOST and pauses.median() <= pd.Timedelta(hours=12):
            return not self._takes_turns(visits)
        numbers, clock = pd.to_numeric(visits["label"], errors="coerce"), visits["time"].dt
        return any((numbers == part).mean() > _MOST for part in (clock.day, clock.hour))

    def _takes_turns(self, visits: pd.DataFrame) -> bool:
        """Whether a few names or counts change with every visit, as day and night would not."""
        labels = visits["label"]
        names = set(labels)
        counts = names == {str(count + 1) for count in range(len(names))}
        of_the_day = any(":" in name or set(words_of(name)) & set(_TIMES_OF_DAY) for name in names)
        if len(names) > _MOST_IN_TURN or of_the_day or not (self._is_text or counts):
            return False
        return bool((labels != labels.groupby(visits["station"]).shift()).mean() > _MOST)

    def _visited_in_rounds(self) -> bool:
        """Whether a step usually has the labels of its year, and each as often as the others."""
        visits = self._visits.assign(year=self._visits["step"] // 12)
        counts = visits.groupby(["station", "year", "step", "label"]).size()
        steps = counts.groupby(["station", "year", "step"]).agg(["min", "max", "size"])
        in_year = visits.groupby(["station", "year"])["label"].nunique()
        present = steps["size"] / in_year
        even = steps["max"] - steps["min"] <= np.maximum(1, steps["max"] / 4)
        return bool(present.mean() >= _MOST and even.mean() >= _MOST)

    def _difference_degc(self) -> float:
        """The most that a label's water surely differs from the mean of those beside it."""
        shared = self._samples[self._samples["shared"]]
        excess = shared["temperature"] - shared.groupby("cell")["temperature"].transform("mean")
        occasion = shared["step" if self._is_long else "cell"]
        by_occasion = excess.groupby([shared["station"], shared["label"], occasion]).mean()
        found = by_occasion.groupby(level=[0, 1]).agg(["mean", "sem"]).abs()
        return float(found["mean"].where(found["mean"] > SURE_ERRORS * found["sem"], 0).max())
