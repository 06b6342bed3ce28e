"""Ocean Data View's spreadsheets, with SeaDataNet's and ICES's variants."""

import re

import numpy as np
import pandas as pd

from clinecast.core.dates import DATE_PARTS
from clinecast.core.record import MEASURED
from clinecast.read.casts.samples import Casts
from clinecast.read.formats import layout
from clinecast.read.reading import ReadOptions
from clinecast.read.tables.cast_table import casts_from_frame
from clinecast.read.tables.numbers import numbers_or_nan
from clinecast.read.vocabulary.flag_schemes import judge_flags
from clinecast.read.vocabulary.titles import column_meaning, variable_meaning

_MARKS = re.compile(
    r"(?m)^//(?:<[A-Za-z_]+[ >]|SDN_)|\A(?://.*\n)*\W?Cruise\W+Station\W+(?:Type|yyyy|mon/)"
)
_FLAG = re.compile(r"(?i)Q[VF](?::(\w+)(?::(.+))?)?")
_DECLARATION = re.compile(
    r":(METAVAR|PRIMARYVAR|INDEXED_TEXT|TEXT|DOUBLE|FLOAT|INTEGER|SHORT|BYTE)\b.*"
)
_MAPPING = re.compile(r"<subject>SDN:LOCAL:(.*?)</subject>\s*<object>SDN:P01\d?::(\w+)")
_TIME_ROLES = ("time", *DATE_PARTS)
_METADATA = (*_TIME_ROLES, "lat", "lon", "floor", "station")
_OWN_FILL = -1e10
_SAME_PLACE_DEGREES = 0.1


def recognises(head: str) -> bool:
    # Plain searches first: an archive has thousands of files to try.
    return ("//" in head or "Cruise" in head) and bool(_MARKS.search(head))


def read(name: str, text: str, options: ReadOptions) -> Casts:
    lines = [line for line in text.split("\n") if line.strip()]
    header = "\n".join(line for line in lines if line.startswith("//"))
    lines = [line for line in lines if not line.startswith("//")]
    if len(lines) < 2:
        raise layout.cut_short(name, "titles and rows after the comments", "no rows")
    table = layout.text_frame(name, lines, layout.separator_of(lines[0]))
    titles = [_DECLARATION.sub("", title) for title in table.columns]
    # By place, as titles may repeat.
    columns = {k: table.iloc[:, k] for k, t in enumerate(titles) if not _FLAG.fullmatch(t)}
    known = _known_titles(titles, header, options)
    roles = {k: found.role for k in columns if (found := column_meaning(known[k]))}
    data = [k for k, role in roles.items() if role in ("depth", "pressure", "temperature")]
    metadata = _metadata(titles, roles, min(data, default=len(titles)))
    casts_of_rows = _fill_metadata(columns, metadata)
    for place in set(roles) - set(metadata):
        columns[place] = _without_fills(columns[place], header)
    notes = _apply_flags(table, titles, columns, roles, options)
    labels = _labels(titles, columns, roles, casts_of_rows)
    # A time among the data is each sample's own, and the station's is only the first.
    own_times = [k for k, role in roles.items() if role == "time" and k not in metadata]
    if own_times and (columns[own_times[0]] != "").mean() > 0.5:
        roles = {k: r for k, r in roles.items() if r not in _TIME_ROLES or k in own_times}
        if own_times[0] < min(data, default=0) or "<datatype>t" in header.lower():
            del labels["Cast"]
    wanted = [k for k in columns if roles.get(k) not in (None, "station", "cast", "flag")]
    named = [k for k in columns if titles[k] in options.names.values() and k not in wanted]
    places = sorted(wanted + named) if "temperature" in roles.values() or named else list(columns)
    frame = pd.concat([columns[k].rename(known[k]) for k in places], axis="columns")
    frame = frame.assign(**{title: one for title, one in labels.items() if title not in frame})
    casts = casts_from_frame(name, frame, options)
    casts.notes += notes
    # SeaDataNet writes 0 for a sea floor that is not known.
    casts.rows["floor"] = casts.rows["floor"].where(casts.rows["floor"] > 0)
    return casts


def _known_titles(titles: list[str], header: str, options: ReadOptions) -> list[str]:
    """SeaDataNet's header maps a file's own titles to codes, which say better what they hold."""
    codes = dict(_MAPPING.findall(header))
    known = []
    for title in titles:
        local, bracket, unit = title.partition(" [")
        unit = re.sub(r"=.*\]", "]", unit)  # As in "decibar=10000 pascals".
        code = codes.get(local, "")
        by_title, by_code = variable_meaning(title), variable_meaning(code)
        is_better = by_code and not (by_title and by_title.sure)
        plain = (code if is_better else local) + bracket + unit
        known.append(title if title in options.names.values() else plain)
    return known


def _metadata(titles: list[str], roles: dict[int, str], first_data: int) -> list[int]:
    """The places of the columns that describe a station, and not a sample."""
    return [
        place
        for place, title in enumerate(titles[:first_data])
        if (title == "Cruise" or roles.get(place) in _METADATA)
        and not re.match(r"(?i)time_ISO|time \[(years|days)|Chronological", title)
    ]


def _fill_metadata(columns: dict[int, pd.Series], metadata: list[int]) -> pd.Series:
    """Repeats a station's first row where its others are empty, and numbers the stations."""
    index = next(iter(columns.values())).index
    facts = pd.DataFrame({place: columns[place] for place in metadata}, index=index)
    facts = facts.mask((facts == "").all(axis="columns"), axis="index").ffill().fillna("")
    columns.update({place: facts[place] for place in metadata})
    # A number is the same however it is spelt.
    values = facts.apply(lambda cells: numbers_or_nan(cells.str.normalize("NFKC")))
    facts = facts.astype(object).mask(values.notna(), values)
    return (facts != facts.shift()).any(axis="columns").cumsum()


def _without_fills(cells: pd.Series, header: str) -> pd.Series:
    stated = re.search(r"<MissingValueIndicators>(.*?)<", header)
    fills = numbers_or_nan(pd.Series(stated[1].split() if stated else [], dtype="str")).dropna()
    return cells.mask(numbers_or_nan(cells).isin([_OWN_FILL, *fills]), "")


def _apply_flags(
    table: pd.DataFrame,
    titles: list[str],
    columns: dict[int, pd.Series],
    roles: dict[int, str],
    options: ReadOptions,
) -> list[str]:
    """A flag is of the variable that its title names, of the whole sample, or of its left."""
    notes = []
    for place, title in enumerate(titles):
        if not (flag := _FLAG.fullmatch(title)):
            continue
        scope = (flag[2] or "").upper()
        if scope in ("SAMPLE", "STATION"):
            owners = [k for k, role in roles.items() if role in MEASURED]
        elif flag[2]:
            owners = [k for k in roles if flag[2] in (titles[k], titles[k].partition(" [")[0])]
        else:
            owners = [k for k in sorted(columns) if k < place][-1:]
        flags = table.iloc[:, place]
        flags = flags.replace("", np.nan).ffill() if scope == "STATION" else flags
        scheme = options.flags or (None if flag[1] else "odv")
        bad, why = judge_flags(flags.to_numpy(), clues=f"QV:{flag[1]}", scheme=scheme)
        for owner in set(owners) & set(roles):
            if count := (bad & (columns[owner] != "")).sum():
                notes.append(f"Dropped {count:,} values of {titles[owner]!r} {why}.")
                columns[owner] = columns[owner].mask(bad, "")
    return notes


def _labels(
    titles: list[str], columns: dict[int, pd.Series], roles: dict[int, str], numbers: pd.Series
) -> dict[str, pd.Series]:
    """Each cast's label, and its station's if that is the name of one place."""
    first = {role: columns[place] for place, role in reversed(roles.items())}
    stations = first.get("station", pd.Series("", numbers.index))
    cruises = columns[titles.index("Cruise")] if "Cruise" in titles else ""
    labels = {"Cast": cruises + "/" + stations + "/" + numbers.astype("str")}
    angles = [
        numbers_or_nan(first[role]).groupby(stations) for role in ("lat", "lon") if role in first
    ]
    moves = any((one.max() - one.min()).max() > _SAME_PLACE_DEGREES for one in angles)
    # Every cruise numbers its stations from 1.
    if not moves and not (angles and stations.str.fullmatch(r"\d*").all()):
        labels["Station"] = stations
    return labels
