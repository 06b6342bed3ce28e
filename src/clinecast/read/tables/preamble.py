"""What the lines above a table state for all its rows: "Latitude: 44.5" and the like."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from clinecast.core.dates import DATE_PARTS
from clinecast.core.zones import ZONE_MINUTES
from clinecast.read.dates.date_texts import plain_days
from clinecast.read.tables.rows import is_number, split_line
from clinecast.read.vocabulary.titles import column_meaning
from clinecast.read.vocabulary.words import words_of

SURFACE_DEPTH, BOTTOM_DEPTH = "depth of the surface values", "depth of the bottom values"
_LABELS = ("station", "cast", "platform")
_NUMBERS = ("time", "lat", "lon", "depth", "floor")
_KEY = re.compile(
    r"(?:^|[\t,;]|\s\s|(?<=[\dNSEWm])\s)\s*"  # A line may hold several keys,
    r"(?!(?:[NSEW]|m|ft)\b)"  # of which none starts with the unit of the value before.
    r"([^\W\d][^:=\t,;\d]*?(?:\([^:=\d()]*\))?)\s*[:=]\s*"
)
_ABOUT_DEPTH = r"(?i)\b{}\b(?: \w+)?[ (]+(?:at )?(?:~|ca\.|about)? ?(\d+(?:\.\d+)? ?(?:m|ft))\b"
_ANGLE = r"(?<![\d.])(\d{1,3}(?:\.\d+|(?:\.\d+)? ?[°º][\d.'\"\u2019\u2032\u2033 ]*) ?"
_SPACED_ANGLE = r"(?<![\d.:/-])(\d{1,3} +[0-5]?\d(?: +[0-5]?\d)?(?:\.\d+)? ?"
_IN_PROSE = {
    SURFACE_DEPTH: re.compile(_ABOUT_DEPTH.format("surface")),
    BOTTOM_DEPTH: re.compile(_ABOUT_DEPTH.format("bottom")),
    "latitude": re.compile(rf"{_ANGLE}[NS])\b"),
    "longitude": re.compile(rf"{_ANGLE}[EW])\b"),
}
_SPACED_POSITION = {
    "latitude": re.compile(rf"{_SPACED_ANGLE}[NS])\b"),
    "longitude": re.compile(rf"{_SPACED_ANGLE}[EW])\b"),
}
_NOT_SOUNDED = re.compile(r"-1(?:\.0*)?")
_ANY_DATE = re.compile(r"(?<![\d.])\d\d?([-/.])\d\d?\1(?:19|20)\d\d(?!\d)")
_ISO_TIME = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?")
_MINUTES = r" +[0-5]?\d\.\d+"
_POSITION_AND_TIME = re.compile(
    rf"(?<!\S)(-?[0-8]?\d{_MINUTES}) +(-?[01]?\d?\d{_MINUTES}) +({_ISO_TIME.pattern})"
)
"""Signed degrees and minutes with no label, as on the header line of DFO Newfoundland's casts."""
_ZONE_OR_HALF = re.compile(
    rf"(?i)(?: ?[ap]m\b)?(?: ?(?:z|{'|'.join(ZONE_MINUTES)})\b)?"
    r"(?:[-+]\d\d?(?::?\d\d)?\b| [-+]\d\d:?\d\d\b)?"
)
_NOT_OF_SAMPLES = re.compile(
    r"(?i)(?<![a-z])(cal(?![a-z])|caldate|calib|file|export|print|download|upload|firmware"
    r"|manufactur|history|creat|generat|process|modif)"
)
"""A date with these is of the instrument or of the file, and never of the samples."""
_HEADING = re.compile(r"\[.*\]|[^:=]*:|")
_DATED_CAST = re.compile(
    r"(?i)(?:cast|profile|dive|drop|station)\b[\s#:=]*(?:[\w.-]+[\s,;]+)??(?:on |at )?"
    r"((?:\d\d?[- ][a-z]{3,9}[- ]\d{4}|\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})"
    r"(?:[ T,]+\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?(?:Z|[-+]\d\d:?\d\d)?)?)"
)


def stated_above(lines: Sequence[str], separator: str, given: Collection[object]) -> dict[str, str]:
    """Each key with its value, but for the roles that are `given` by columns."""
    stated: dict[str, str] = {}
    parts: dict[str, str] = {}
    heading, cast_times = "", []
    for line in (line[:300].strip("#%*/! \t") for line in lines):
        heading = line if _HEADING.fullmatch(line) else heading
        if (dated := _DATED_CAST.match(line)) and not _NOT_OF_SAMPLES.search(dated[0]):
            cast_times.append(dated[1])
        cast_times += [time for *_, time in _POSITION_AND_TIME.findall(line)]
        for key, value in _pairs(line, separator):
            if (
                key.lower() in DATE_PARTS
                and value.isdecimal()
                and not _dates_something_else("date", heading)
            ):
                parts.setdefault(key.lower(), value.zfill(2))
            role = _role(key)
            if role == "time" and _dates_something_else(key, heading):
                continue
            if role == "floor" and _NOT_SOUNDED.fullmatch(value):
                continue
            has_value = bool(value) if role in _LABELS else re.match(r"\W*\w{0,9}\W*\d", value)
            # A date above a column of clock times is wanted too.
            if role and has_value and (role not in given or role == "time"):
                stated.setdefault(key, re.sub(r"(?i)\[(deg|gmt|utc)\]$", "", value))
    if "time" not in {*map(_role, stated)}:
        times = cast_times or _from_parts(parts) or _unlabelled_time(lines)
        if len(set(times)) == 1:
            stated["Cast time"] = times[0]
    prose = _in_prose("\n".join(line[:300] for line in lines))
    placed = {"lat", "lon"} & {*given, *map(_role, stated)}
    if placed or not {"latitude", "longitude"} <= set(prose):
        prose = {key: value for key, value in prose.items() if key in (SURFACE_DEPTH, BOTTOM_DEPTH)}
    return stated | prose


def dated_lines(lines: Sequence[str]) -> list[str]:
    """Those that hold a date which may be the samples'."""
    heading, dated = "", []
    for line in (line[:300].strip("#%*/! \t") for line in lines):
        heading = line if _HEADING.fullmatch(line) else heading
        has_date = _ANY_DATE.search(line) or plain_days(line)
        if (
            has_date
            and not _NOT_OF_SAMPLES.search(line)
            and not _dates_something_else("date", heading)
        ):
            dated.append(line)
    return dated


def _unlabelled_time(lines: Sequence[str]) -> list[str]:
    """An ISO date and clock, if it is the only date and no word before it says what it dates."""
    dated = dated_lines(lines)
    found = _ISO_TIME.search(dated[0]) if len(dated) == 1 else None
    if not found:
        return []
    before, after = dated[0][: found.start()], dated[0][found.end() :]
    if re.search(r"[^\W\d]{2}\W*$", before) or dated_lines([before, after]):
        return []
    zone = _ZONE_OR_HALF.match(after)
    return [found[0] + (zone[0] if zone else "")]


def _from_parts(parts: Mapping[str, str]) -> list[str]:
    """The time that lines such as "Year: 2017" and "Month: 1" give together."""
    year, month, day, hour, minute, second = (parts.get(part) for part in DATE_PARTS)
    if not (year and len(year) == 4 and month and day):
        return []
    return [f"{year}-{month}-{day} {hour or '00'}:{minute or '00'}:{second or '00'}"]


def _dates_something_else(key: str, heading: str) -> bool:
    """As "CalDate" is, and a bare "Date" under "[Calibration]". "[File]" may head anything."""
    words = words_of(key)
    is_bare = set(words) <= {"date", "time"}
    about_sensor = re.search("(?i)calib|firmware", heading)
    return bool(_NOT_OF_SAMPLES.search(" ".join(words)) or (is_bare and about_sensor))


def _in_prose(text: str) -> dict[str, str]:
    """As in "Bottom (~5 m) at 32°52'N 117°15'W". Two different values are a range, or a list."""
    found = {key: set(pattern.findall(text)) for key, pattern in _IN_PROSE.items()}
    # One number before an angle may be a station's, but one before each is its degrees.
    spaced = {key: set(pattern.findall(text)) for key, pattern in _SPACED_POSITION.items()}
    found |= spaced if all(spaced.values()) else {}
    for lat, lon, _ in _POSITION_AND_TIME.findall(text):
        found["latitude"].add(lat)
        found["longitude"].add(lon)
    return {key: values.pop() for key, values in found.items() if len(values) == 1}


@lru_cache(maxsize=1024)
def _role(key: str) -> str | None:
    found = column_meaning(key)
    if not found or not found.sure or found.role not in (*_LABELS, *_NUMBERS):
        return None
    # A header's location is as often the whole sea, and its water depth is the floor's.
    return {"location": None, "water": "floor"}.get(found.kind, found.role)


def _pairs(line: str, separator: str) -> list[tuple[str, str]]:
    parts = _KEY.split(line)
    if len(parts) > 1 and not parts[0]:
        values = [value.strip(' \t,;"') for value in parts[2::2]]
        pairs = list(zip(parts[1::2], values, strict=True))
        # As in "Position: Lat: 54 20 N".
        inner = [_KEY.split(value, maxsplit=1) for value in values]
        return pairs + [(p[1], p[2]) for p in inner if p[1:] and _role(p[1]) in ("lat", "lon")]
    if line.count("|") == 1:
        key, value = line.split("|")
        return [(key.strip(), value.strip())]
    cells = [cell for cell in split_line(line, separator) if cell]
    # A line that starts with a number is a row, as of a table of calibrations.
    if cells and is_number(cells[0]):
        return []
    return list(zip(cells[::2], cells[1::2], strict=False))
