"""Numbers and angles as people and spreadsheets spell them."""

import contextlib
import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from clinecast.read.dates.date_texts import BadText

# "1,250" and "1.250" may be either a decimal or a thousand; every other spelling shows its mark.
_EITHER = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_ANGLE = re.compile(
    r"(?P<before>[nsew]?)\s*(?P<sign>[-+]?)(?P<degrees>\d+(?:\.\d+)?)[\s°º:d]*"
    r"(?:(?<=[\s°º:d])(?P<minutes>\d+(?:\.\d+)?)[\s'\u2019\u2032:]*)?"
    r"(?:(?<=[\s'\u2019\u2032:])(?P<seconds>\d+(?:\.\d+)?)[\s\"'\u201d\u2033]*)?(?P<after>[nsew]?)"
)


def _tidy(texts: Sequence[str]) -> pd.Series:
    column = pd.Series(texts, dtype="str").str.replace("[\u2212\u2013]", "-", regex=True)
    return column.str.replace(r"(?<=\d)[ '\u2019](?=\d{3}(?!\d))", "", regex=True)


def decimal_marks(texts: Sequence[str]) -> set[str]:
    """The decimal marks that `texts` show beyond doubt."""
    column = _tidy(texts)
    sure = column[~column.str.fullmatch(_EITHER)]
    patterns = {".": r"[-+]?[\d,]*\.\d+(?:[eE].*)?", ",": r"[-+]?[\d.]*,\d+(?:[eE].*)?"}
    return {mark for mark, pattern in patterns.items() if sure.str.fullmatch(pattern).any()}


def parse_numbers(texts: Sequence[str], table_marks: Callable[[], set[str]]) -> np.ndarray:
    """float64 for each text, NaN for an empty one.

    `table_marks` gives the decimal marks of the whole table, to settle a column that shows none.
    """
    with contextlib.suppress(ValueError):
        # Nearly every column is plain, and needs none of what follows.
        plain = np.array([text or "nan" for text in texts], float)
        points = [text for text in texts if "." in text]
        shows_mark = not points or any(not re.fullmatch(_EITHER, text) for text in points)
        if shows_mark and not np.isinf(plain).any() and "_" not in "".join(texts):
            return plain
    column = _tidy(texts)
    either = column.str.fullmatch(_EITHER)
    marks = decimal_marks(texts) or (table_marks() if either.any() else set())
    if not marks and (unsure := either & column.str.contains(",")).any():
        advice = "The comma may mark decimals or thousands. Save the table with decimal points"
        raise BadText(int(unsure.argmax()), "a plain number", advice)
    if len(marks) == 1:
        grouping = "," if "." in marks else "."
        grouped = column.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+(?:\D\d+)?")
        column = column.mask(grouped, column.str.replace(grouping, ""))
    numbers = numbers_or_nan(column).to_numpy(float)
    if (bad := ~np.isfinite(numbers) & (column != "").to_numpy()).any():
        raise BadText(int(bad.argmax()), "a number", "Correct it, or leave the cell empty")
    return numbers


def numbers_or_nan(cells: pd.Series) -> pd.Series:
    """With a decimal point or comma; NaN for any other text."""
    return pd.to_numeric(cells.str.replace(",", "."), errors="coerce")


def parse_degrees(texts: Sequence[str]) -> np.ndarray:
    """Signed degrees from decimal degrees, or degrees and minutes, with or without a hemisphere."""
    degrees = np.full(len(texts), np.nan)
    for position, text in enumerate(texts):
        if not text:
            continue
        text = (
            re.sub(r",(?=[nsew]$)", " ", text.lower())
            .replace(",", ".")
            .replace("\u2212", "-")
            .replace("\u2013", "-")
        )
        text = re.sub(r"orth|outh|ast|est", "", re.sub(r"\s*deg(rees?)?_?", " ", text)).strip()
        if re.fullmatch(r"[-+]?\d*\.?\d+(?:e[-+]?\d+)?", text):
            degrees[position] = float(text)
            continue
        match = _ANGLE.fullmatch(text)
        parts = [float(match[k] or 0) for k in ("degrees", "minutes", "seconds")] if match else []
        if not match or max(parts[1:]) >= 60:
            raise BadText(position, "degrees such as -63.32 or 63 19.2 W", "Correct it")
        negative = match["sign"] == "-" or (match["before"] or match["after"]) in ("s", "w")
        degrees[position] = (parts[0] + parts[1] / 60 + parts[2] / 3600) * (-1 if negative else 1)
    return degrees
