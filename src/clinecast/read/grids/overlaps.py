"""Times that more than one file holds."""

from collections.abc import Sequence

import numpy as np

from clinecast.core.errors import InputError
from clinecast.core.months import month_numbers
from clinecast.core.record import usual_spacing_days
from clinecast.read.grids.pieces import GridPiece

SAME_VALUE = 2e-3
"""Files packed with different scales round the same value differently."""


def joined_times(pieces: Sequence[GridPiece]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The times of all the files together, in order; and those of each."""
    stamps = _shared_stamps(pieces)
    times = np.unique(np.concatenate(stamps))
    return times[~np.isnat(times)], stamps


def _shared_stamps(pieces: Sequence[GridPiece]) -> list[np.ndarray]:
    """Each file's times. Monthly means that files stamp on different days get one stamp."""
    stamps = [piece.coords["time"].values for piece in pieces]
    main = [s for p, s in zip(pieces, stamps, strict=True) if "temperature" in p.values] or stamps
    times = np.unique(np.concatenate(main))
    if len(pieces) == 1 or not usual_spacing_days(times[~np.isnat(times)]) >= 27:
        return stamps
    months, firsts = np.unique(month_numbers(times), return_index=True)

    def shared(own: np.ndarray) -> np.ndarray:
        found = np.searchsorted(months, month_numbers(own)).clip(max=len(months) - 1)
        earliest = times[firsts[found]]
        close = abs(own - earliest) < np.timedelta64(20, "D")
        return np.where(close & (months[found] == month_numbers(own)), earliest, own)

    return [shared(own) for own in stamps]


def conflict(first: GridPiece, second: GridPiece, name: str, time: np.datetime64) -> InputError:
    names = " and ".join(dict.fromkeys([first.name, second.name]))
    return InputError(
        f"{names}: expected one {name} for {time}, found two that differ. "
        "Leave out one file, or cut the repeated time from it."
    )
