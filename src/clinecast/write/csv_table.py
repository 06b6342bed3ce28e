"""Tables as CSV: times in ISO 8601 and UTC, and text that a spreadsheet will not run."""

from pathlib import Path

import pandas as pd

from clinecast.write.atomic import atomic_output

ISO_UTC = "%Y-%m-%dT%H:%M:%SZ"


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write `table` without its index, whole or not at all."""
    safe = table.copy()
    for name in table.select_dtypes(exclude=["number", "datetime", "bool"]):
        safe[name] = table[name].map(_as_text)
    with atomic_output(path) as draft:
        safe.to_csv(
            draft, index=False, date_format=ISO_UTC, float_format="%.7g", lineterminator="\n"
        )


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(tuple("=+-@\t\r"))
    return f"'{cell}" if is_formula else cell
