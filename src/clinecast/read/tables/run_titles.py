"""The titles that an instrument gives its rows: in a line above them, or as a list of channels."""

import re
from collections.abc import Iterator, Sequence

from clinecast.read.tables.rows import RowRun, is_number, split_line

Titles = tuple[str, ...]

_MOST_LINES_BETWEEN = 4
"""Units, rules and the like lie between the titles and the rows."""
_CHANNEL = re.compile(
    r"(?i)[\W\d]*(channel|col(?:umn)?|field|series|parameter|variable|name)[\s#\[]*(\d+)\]?"
    r"(?:\.(name|units?))?\s*[:=\t]\s*([^\t]*[^\W\d][^\t]*)"
)
_SECTION = re.compile(
    r"(?im)^\s*\[(?:channel|sensor|column)[ _]?(\d+)[^\]\n]*\]((?:\n(?!\s*\[).*)*)"
)
_NAME = re.compile(r"(?im)^ *(?:identification|name|parameter|type) *= *(?:\d: *)?(\S.*)")
_UNIT = re.compile(r"(?im)^ *(?:units? *=|range *= *[-\d.,]+ ) *(\S.*)")
_UNCOMPENSATED = re.compile(r"(?m)^COMP.STATUS *: *Do\b")
"""Van Essen's mark of a pressure that still includes the air's."""
_ZONE = re.compile(r"(?m)[=:]\s*((?:UTC|GMT) ?[-+]\d[\d:.]*)\s*$")
_IN_ONE_LINE = re.compile(r"(?i)\W*(fields|columns|units)\s*[:=]\s*(.+)")
_DATE = re.compile(r"\d{1,4}([-/. ])\w{1,3}\1\d{2,4}(?:[ T].*)?")
_CLOCK = re.compile(r"\d\d?:\d\d[\d:.,]*")
_DATE_ORDER = re.compile(r"(?i)\b(?:dd\Wmm\Wy{2,4}|mm\Wdd\Wy{2,4}|y{2,4}\Wmm\Wdd)\b")


def is_setting(line: str) -> bool:
    """As "Model=XR420" and "Channel 1: Temperature" are."""
    return re.match(r"[^,;\t(\[]*(=|:\s)", line) is not None


def titles_above(lines: Sequence[str], run: RowRun) -> Iterator[tuple[int, Titles]]:
    """Each line just above `run` that has a title for each cell, with its number. Nearest first."""
    worded = (k for k in reversed(range(run.line)) if re.search(r"[^\W\d_]", lines[k]))
    for number, _ in zip(worded, range(_MOST_LINES_BETWEEN), strict=False):
        line = lines[number].lstrip("#%*/! ").rstrip()
        if is_setting(line):
            continue
        by_gaps = tuple(re.split(r"\s+-\s+|\s\s+|\t", line))
        for titles in (split_line(line, run.separator), by_gaps, split_line(line, " ")):
            titles = _with_clock(titles, run)
            if len(titles) == run.width and not any(map(is_number, titles)):
                yield number, titles
                break


def titles_listed(lines: Sequence[str], run: RowRun) -> Iterator[Titles]:
    """From each list of channels above `run` that accounts for all its cells."""
    above = [line[:1000] for line in lines[: run.line]]
    orders = set(_DATE_ORDER.findall("\n".join(above)))
    date = f"Date ({orders.pop()})" if len(orders) == 1 else "Date"
    zones = set(_ZONE.findall("\n".join(above)))
    zone = f" ({zones.pop()})" if len(zones) == 1 else ""
    for channels in (*_lists(above), _in_sections("\n".join(above))):
        titles = _with_clock(channels, run)
        # A logger lists its sensors, and not the count and the time that start each row.
        first = [_own_title(run, k, date) for k in range(run.width - len(titles))]
        if titles and all(first) and len(first) + len(titles) == run.width:
            yield (*(title + zone * (title != "Row") for title in first), *titles)


def _lists(lines: Sequence[str]) -> Iterator[Titles]:
    names: dict[str, dict[int, str]] = {}
    units: dict[str, dict[int, str]] = {}
    for line in lines:
        if found := _CHANNEL.match(line):
            into = units if (found[3] or "").lower().startswith("unit") else names
            into.setdefault(found[1].lower(), {})[int(found[2])] = found[4].strip()
        elif found := _IN_ONE_LINE.match(line):
            cells = split_line(found[2], "," if "," in found[2] else " ")
            (units if found[1].lower() == "units" else names)[""] = dict(enumerate(cells))
    for word, listed in names.items():
        unit = units.get(word, {})
        yield tuple(f"{listed[k]} [{unit[k]}]" if k in unit else listed[k] for k in sorted(listed))


def _in_sections(text: str) -> Titles:
    """From sections such as "[Channel 1]", each with a name and perhaps a unit."""
    titles = {}
    for number, settings in _SECTION.findall(text):
        if not (named := _NAME.search(settings)):
            continue
        name, unit = named[1].strip(), "".join(_UNIT.findall(settings)[:1]).strip()
        # As a depth in metres it would keep the ten metres of the air.
        if name.lower() == "pressure":
            unit += "H2O" * (unit in ("m", "cm", "ft"))
            name = "Absolute pressure" if _UNCOMPENSATED.search(text) else name
        titles[int(number)] = f"{name} [{unit}]" if unit else name
    return tuple(titles[number] for number in sorted(titles))


def _own_title(run: RowRun, position: int, date: str) -> str:
    """What a column's cells show it to be, if anything."""
    cells = [row[position] for row in run.rows]
    if all(map(_DATE.fullmatch, cells)):
        return date
    if all(map(_CLOCK.fullmatch, cells)):
        return "Time"
    counts = [int(cell) for cell in cells if cell.isdecimal()]
    return "Row" if counts and counts == list(range(counts[0], counts[0] + len(cells))) else ""


def _with_clock(titles: Titles, run: RowRun) -> Titles:
    """A date and a time of day may be two cells under one title."""
    row = run.rows[0]
    for k, title in enumerate(titles if len(titles) == run.width - 1 else ()):
        if re.search("(?i)date|time", title) and _DATE.fullmatch(row[k]):
            if not _CLOCK.fullmatch(row[k + 1]):
                break
            rest = re.sub(r"(?i)date[\W_]*(and)?|time(stamp)?", "", title).strip(" _")
            return (*titles[:k], f"Date {rest}".strip(), f"Time {rest}".strip(), *titles[k + 1 :])
    return titles
