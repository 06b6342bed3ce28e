"""What the readers of text layouts share."""

import csv

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError


def text_frame(name: str, lines: list[str], separator: str) -> pd.DataFrame:
    """Trimmed cells under the titles in the first line. Titles may repeat, and rows end early."""
    # Between tabs, a quotation mark is part of the text, unless the titles are quoted too.
    if separator == "\t" and not lines[0].startswith('"'):
        titles, *rows = (line.split(separator) for line in lines)
    else:
        titles, *rows = csv.reader(lines, delimiter=separator)
    for row in rows:
        if "".join(row[len(titles) :]).strip():
            raise InputError(
                f"{name}: expected {len(titles)} cells in a row, as there are titles, found "
                f"{len(row)} in {separator.join(row)[:60]!r}. Correct or remove that row."
            )
    width = len(titles)
    cells = [[cell.strip() for cell in row[:width]] + [""] * (width - len(row)) for row in rows]
    return pd.DataFrame(cells, columns=[title.strip() for title in titles], dtype="str")


def separator_of(titles: str) -> str:
    return "\t" if "\t" in titles else max(",;", key=titles.count)


def times(name: str, texts: pd.Series, spelling: str) -> np.ndarray:
    """datetime64[s] of texts in one strptime `spelling`; NaT for an empty one."""
    parsed = pd.to_datetime(texts, format=spelling, errors="coerce")
    if (wrong := parsed.isna() & (texts != "")).any():
        raise InputError(f"{name}: expected a date, found {texts[wrong].iloc[0]!r}. Correct it.")
    return parsed.to_numpy("datetime64[s]")


def as_grid(rows: pd.DataFrame) -> xr.Dataset:
    """One station's samples on time and depth, as its provider's netCDF would hold them."""
    grid = rows.groupby(["time", "depth"])[["temperature", "salinity"]].first()
    dataset = grid.dropna(axis="columns", how="all").to_xarray()
    dataset = dataset.expand_dims(lat=rows["lat"].iloc[:1], lon=rows["lon"].iloc[:1])
    units = {"temperature": "degC", "salinity": "psu", "depth": "m"}
    for name in set(units) & set(dataset.variables):
        dataset[name].attrs["units"] = units[name]
    return dataset


def check_row_count(name: str, count: int, stated: str) -> None:
    """`stated` is what the header says of it, if anything."""
    if not count or (stated.isdigit() and count < int(stated)):
        raise cut_short(name, f"{stated or 'some'} rows", str(count))


def cut_short(name: str, expected: str, found: str) -> InputError:
    return InputError(
        f"{name}: expected {expected}, found {found}. The file is cut short or was edited. "
        "Download it again."
    )
