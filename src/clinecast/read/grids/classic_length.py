"""How long a classic netCDF file must be, by the offsets in its header.

The library opens one that is cut short without complaint, reads the rest as zeros, and does not
tell the offsets.
"""

import math
import os
from typing import BinaryIO

_TYPE_BYTES = dict(enumerate((1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8), start=1))
"""By type number: byte, char, short, int, float, double, then the five that CDF-5 adds."""


def needed_bytes(file: BinaryIO) -> int:
    """Where the last value ends. `file` is at its start, and the library has accepted it."""
    version = file.read(4)[3]
    count_bytes, offset_bytes = 8 if version == 5 else 4, 4 if version == 1 else 8

    def number(size_bytes: int = count_bytes) -> int:
        if len(digits := file.read(size_bytes)) < size_bytes:
            raise OSError(0, "it ends within its header")
        return int.from_bytes(digits, "big")

    def skip_values(item_bytes: int = 1) -> None:
        file.seek(_padded(number() * item_bytes), os.SEEK_CUR)

    def entries() -> range:
        number(4)  # The list's tag.
        return range(number())

    def skip_attributes() -> None:
        for _ in entries():
            skip_values()
            skip_values(_TYPE_BYTES[number(4)])

    records = number()
    lengths = []
    for _ in entries():
        skip_values()
        lengths.append(number())
    skip_attributes()
    fixed: list[tuple[int, int]] = []
    recorded: list[tuple[int, int]] = []
    for _ in entries():
        skip_values()
        shape = [lengths[number()] for _ in range(number())]
        skip_attributes()
        size_bytes = _TYPE_BYTES[number(4)] * math.prod(filter(None, shape))
        number()  # The stated size, which overflows for a large variable.
        (recorded if 0 in shape else fixed).append((number(offset_bytes), size_bytes))
    # A variable that has the records to itself is not padded.
    record_bytes = sum(_padded(size) if recorded[1:] else size for _, size in recorded)
    ends = [start + size for start, size in fixed]
    ends += [start + (records - 1) * record_bytes + size for start, size in recorded if records]
    return max(ends, default=0)


def _padded(size_bytes: int) -> int:
    return -(-size_bytes // 4) * 4
