"""The census in words and as a short table, for the terminal and for the page."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

_TOTALS = {"all": "", "all drifting": "Adrift, ", "all moored": "On moorings, "}


def census_sentences(census: Sequence[dict[str, Any]]) -> list[str]:
    """A sentence on the rate for the drifting buoys, and one for any moorings."""
    kinds = len({row["per"] for row in census})
    return [_sentence(row) for row in census[-kinds:]]


def _sentence(total: dict[str, Any]) -> str:
    by_km = total["per"].endswith("km")
    if np.isnan(total["encounters"]):
        text = "nothing could be searched."
    else:
        whole = f"{total['km']:,.0f} km of track" if by_km else f"{total['days']:,.0f} days"
        text = (
            f"{total['searchable_share']:.0%} of {whole} could be searched. That gives "
            f"{total['encounters']:.1f} clear encounters per {'1,000 km' if by_km else '100 days'} "
            f"(95% interval {total['encounters_lower']:.1f} to {total['encounters_upper']:.1f})."
        )
    return _TOTALS[total["buoy"]] + text


def shown_census(census: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """As text. A lone buoy needs no total."""
    rows = []
    for row in census[:1] if len(census) == 2 else census:
        unit = row["per"].split()[1]
        rate = "{encounters:.1f} ({encounters_lower:.1f} to {encounters_upper:.1f}) per {per}"
        rows.append(
            {
                "buoy": row["buoy"],
                "track": f"{row[unit]:,.0f} {unit}",
                "searchable": f"{row['searchable_share']:.0%}",
                "clear": row["clear"],
                "eddies": row["eddies"],
                "candidates": row["candidates"],
                "encounters (95% interval)": (
                    "not searched" if np.isnan(row["encounters"]) else rate.format(**row)
                ),
            }
        )
    return pd.DataFrame(rows)
