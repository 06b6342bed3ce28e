"""Finds a table's separator, its row of titles and its row of units."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from clinecast.read.tables.rows import MARKS, RowRun, find_runs, is_number, split_line
from clinecast.read.tables.run_titles import is_setting, titles_above, titles_listed
from clinecast.read.vocabulary.units import is_unit

SEPARATORS = (",", ";", "\t", "|", " ")
_MOST_PLAIN_LINES = 500
"""Searched for titles by their words alone. Any number of remarks may stand among them."""
_ROWS_THAT_END_THE_SEARCH = 5
_LINES_BELOW = 5
"""In which some row must line up with the titles."""
_FORMAT = re.compile(r"(?i)yy|hh|\bsince\b")

RoleOf = Callable[[str], str | None]
"""From a title to the role that it names."""


class Header(NamedTuple):
    line: int
    """Counted from 0."""
    separator: str
    """Of the rows, which the titles need not share."""
    titles: tuple[str, ...]
    roles: tuple[str | None, ...]
    listed: bool = False
    """Whether the titles are from a list of channels. `line` is then the last above the rows."""


def find_header(lines: Sequence[str], role_of: RoleOf) -> Header:
    """The titles of the rows of values. Words that head no rows are a preamble's."""
    named = _naming_most_roles(lines, role_of)
    below = [line for line in _below(lines, named.line) if not line.startswith(MARKS)]
    only_titles = _role_count(named) > 1 and not any(map(is_number, named.titles))
    heads_rows = only_titles and _lined_up_by(named.titles, below)
    doubtful = is_setting("".join(lines[named.line : named.line + 1]))
    if heads_rows and "temperature" in named.roles and not doubtful:
        return named
    runs = list(find_runs(lines))
    headers = [_header_of(run, lines, role_of) for run in runs]
    with_temperature = (h for h in headers if "temperature" in h.roles and _role_count(h) > 1)
    if found := next(with_temperature, None):
        return found
    if heads_rows or not runs:
        return named
    # Rows may have too few or too many cells for their titles, which is told by line later.
    run, header = max(zip(runs, headers, strict=True), key=lambda pair: len(pair[0].rows))
    fits = only_titles or (len(named.titles) == run.width and 0 <= run.line - named.line <= 2)
    if fits and not doubtful and named.separator == run.separator:
        return named
    # Rows that are mostly words make no run, or a short one far below their titles.
    worded = len(named.titles) > 2 and not any(map(is_number, named.titles)) and not doubtful
    return named if worded and not header.titles and _lined_up_by(named.titles, below) else header


def _header_of(run: RowRun, lines: Sequence[str], role_of: RoleOf) -> Header:
    """With no titles, if none fit."""
    found = [(line, titles, False) for line, titles in titles_above(lines, run)]
    found += [(run.line - 1, titles, True) for titles in titles_listed(lines, run)]
    headers = [
        Header(line, run.separator, titles, tuple(map(role_of, titles)), listed)
        for line, titles, listed in found
    ]
    return max(headers, key=_role_count, default=Header(0, run.separator, (), ()))


def _below(lines: Sequence[str], number: int) -> Sequence[str]:
    return lines[number + 1 : number + 1 + _LINES_BELOW]


def _role_count(header: Header) -> int:
    return len(set(header.roles) - {None})


def _naming_most_roles(lines: Sequence[str], role_of: RoleOf) -> Header:
    """The first line, and the separator, that name the most roles."""
    best, best_score, rows_since = Header(0, ",", (), ()), (False, False, 0, False, False), 0
    plain_lines = 0
    for number, line in enumerate(lines):
        is_plain = not line.startswith(MARKS)
        if (plain_lines := plain_lines + is_plain) > _MOST_PLAIN_LINES:
            break
        if not re.search(r"[^\W\d]", line) or len(line) > 100_000:
            continue
        is_data = sum(map(str.isdigit, line)) > sum(map(str.isalpha, line))
        if is_plain and is_data and all(best_score[:2]):
            if (rows_since := rows_since + 1) > _ROWS_THAT_END_THE_SEARCH:
                break
            continue
        below = _below(lines, number)
        for separator in SEPARATORS:
            titles = split_line(line, separator)
            # Prose can hold the same words, but the rows below it do not line up with it.
            if separator == " " and not _lined_up_by(titles, below):
                continue
            roles = tuple(None if is_number(title) else role_of(title) for title in titles)
            count = len(set(roles) - {None})
            # "Station,A,Latitude,44.5" states values, and heads nothing.
            only_titles = count > 1 and not any(map(is_number, titles))
            has_temperature = count > 1 and "temperature" in roles
            in_rows = separator != " " and any(separator in row for row in below)
            score = (only_titles, has_temperature, count, len(titles) > 1, in_rows)
            # Prose may line up by chance, but then the true titles lie between it and the rows.
            under_prose = (
                best.separator == " " != separator
                and 0 < number - best.line < _LINES_BELOW
                and only_titles
                and score[:2] >= best_score[:2]
                and _lined_up_by(titles, below) == separator
            )
            if score > best_score or under_prose:
                best, best_score, rows_since = Header(number, separator, titles, roles), score, 0
    below = _below(lines, best.line)
    if best.separator == " " or not any(best.separator in line for line in below):
        width = len(best.titles) - (best.titles[-1:] == ("",))
        if of_rows := _lined_up_by(best.titles[:width], below):
            return Header(best.line, of_rows, best.titles[:width], best.roles[:width])
    return best


def _lined_up_by(titles: Sequence[str], lines: Sequence[str]) -> str | None:
    """The separator that gives some row of numbers a cell for each title."""
    for separator in ("\t", " ", ";", ",", "|"):
        rows = (split_line(line, separator) for line in lines if separator in line)
        if any(len(row) == len(titles) and any(map(is_number, row)) for row in rows):
            return separator
    return None


def as_units(cells: Sequence[str], roles: Sequence[str | None]) -> tuple[str, ...]:
    """The cells of the row under the titles if they are units, and otherwise nothing."""
    for cell, role in zip(cells, roles, strict=False):
        # Salinity's unit may be 1 or 0.001, and so may a flag's.
        if role not in (None, "salinity", "flag") and is_number(cell):
            return ()
    units = tuple(cell.strip(" ()[]") for cell in cells)
    if not any(is_unit(unit) or _FORMAT.search(unit) for unit in units):
        return ()
    return (units + ("",) * len(roles))[: len(roles)]


def cells_under(line: str, titles_line: str, header: Header) -> tuple[str, ...]:
    """The cells of `line`. Blanks cannot mark an empty cell, so fewer go by where they stand."""
    if header.separator != " ":
        return split_line(line, header.separator)
    blanked = re.sub(r"^[;#%*/!]+", lambda marks: " " * len(marks[0]), line.expandtabs())
    cells = list(re.finditer(r"\"[^\"]*\"|[(\[].*?[)\]]|\S+", blanked))
    if not 0 < len(cells) < len(header.titles):
        return split_line(blanked, " ")
    middles, end = [], 0
    for title in header.titles:
        end = titles_line.expandtabs().find(title, end) + len(title)
        middles.append(end - len(title) / 2)
    under = {
        min(range(len(middles)), key=lambda k: abs(middles[k] - sum(cell.span()) / 2)): cell[0]
        for cell in cells
    }
    if len(under) < len(cells):
        return split_line(blanked, " ")
    return tuple(under.get(k, "").strip('"') for k in range(len(middles)))
