"""Tables with a column for each place, under a heading that says what was measured."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from clinecast.read.tables.cells import Sheet
from clinecast.read.tables.column_roles import TIME_ROLES
from clinecast.read.tables.numbers import numbers_or_nan
from clinecast.read.tables.typed_cells import Table
from clinecast.read.vocabulary.titles import column_meaning
from clinecast.read.vocabulary.words import WORDS, all_words, words_of

_NO_PLACE = {
    *all_words(WORDS["vetoes"]),
    *WORDS["places"]["surface"],
    *WORDS["places"]["in_the_column"],
    *WORDS["not_naming"],
}
_HEADING_LINES = 4
_FEWEST_ROWS = 12
_ALIKE_CORRELATION, _ALIKE_DEGREES = 0.7, 10.0
"""Neighbouring waters share their seasons, and their range."""


def rows_by_place(sheet: Sheet) -> pd.DataFrame | None:
    """A row for each time and place, if that is what all the columns but the dates are."""
    titles, roles = sheet.header.titles, sheet.header.roles
    dates = [k for k, role in enumerate(roles) if role in TIME_ROLES]
    places = [k for k, title in enumerate(titles) if title and k not in dates]
    if not dates or len(places) < 2 or any(sheet.units):
        return None
    if not all(map(_may_name_a_place, (titles[k] for k in places))):
        return None
    if not (heading := _temperature_heading(sheet.above)):
        return None
    table = Table.of_sheets([sheet])
    if not _are_alike([table.text(k) for k in places]):
        return None
    when = {titles[k]: table.text(k) for k in dates}
    return pd.concat(
        pd.DataFrame(when | {"station": titles[k], heading: table.text(k)}) for k in places
    )


def _may_name_a_place(title: str) -> bool:
    """Numbers may be depths, years or sensors, and brackets hold another quantity's unit."""
    words = set(words_of(title))
    found = column_meaning(title)
    is_known = found is not None and found.role != "station"
    return not (is_known or words & _NO_PLACE or re.search(r"[\d(\[]", title))


def _temperature_heading(above: Sequence[str]) -> str | None:
    """A line just above the titles that could be the title of a column of water temperature."""
    worded = [line.strip('#%,;" \t') for line in above if re.search(r"[^\W\d_]", line)]
    for line in worded[::-1][:_HEADING_LINES]:
        if (found := column_meaning(line)) and found.role == "temperature":
            return line
    return None


def _are_alike(columns: Sequence[np.ndarray]) -> bool:
    values = pd.DataFrame(np.column_stack(columns)).apply(numbers_or_nan)
    values = values.where(values.abs() < 99)
    correlations = values.corr(min_periods=_FEWEST_ROWS).to_numpy()
    apart = np.ptp(values.median().to_numpy())
    return bool((correlations > _ALIKE_CORRELATION).all() and apart < _ALIKE_DEGREES)
