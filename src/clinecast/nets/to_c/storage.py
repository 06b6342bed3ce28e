"""Which traced arrays are stored, and where in the arena. The rest are worked out where read."""

from collections import defaultdict
from collections.abc import Sequence

from clinecast.nets.to_c.spelling import item_bytes
from clinecast.nets.to_c.traced import Traced

_LARGEST_SHORTCUT_BYTES = 1024
_MOST_MENTIONS = 64
"""A larger array is worked out again at each read, unless the C would repeat it so often."""
_REREADING = 1.25
"""Reads of each element, beyond which storing pays."""
_ALIGNMENT_BYTES = 8


def size_bytes(array: Traced) -> int:
    """What storing it takes."""
    return -(-array.size * item_bytes(array.dtype) // _ALIGNMENT_BYTES) * _ALIGNMENT_BYTES


def _ancestry(results: Sequence[Traced]) -> list[Traced]:
    """`results` and all that they rest on, operands first."""
    found, waiting = set(results), list(results)
    while waiting:
        new = set(waiting.pop().operands) - found
        found |= new
        waiting.extend(new)
    return sorted(found, key=lambda array: array.serial)


def lifetimes(results: Sequence[Traced]) -> dict[Traced, int]:
    """The arrays to store, in order, each with the `serial` of its last reader.

    `results` are written to places of their own, in the same order, and nothing reads them.
    """
    reads: dict[Traced, float] = defaultdict(float)
    mentions: dict[Traced, int] = defaultdict(int)
    last_reader: dict[Traced, int] = defaultdict(int)
    stored = {}
    for array in reversed(_ancestry(results)):
        is_reread = not array.is_free and reads[array] > _REREADING * array.size
        is_worth_room = (
            mentions[array] > _MOST_MENTIONS or size_bytes(array) <= _LARGEST_SHORTCUT_BYTES
        )
        if array.fold or (is_reread and is_worth_room):
            stored[array] = last_reader[array]
        if array in stored or not mentions[array]:
            reads[array] = array.size * (array.fold.terms if array.fold else 1)
            mentions[array], last_reader[array] = 1, array.serial
        shares = array.shares or (1,) * len(array.operands)
        for operand, share in zip(array.operands, shares, strict=True):
            reads[operand] += share * reads[array]
            mentions[operand] += mentions[array]
            last_reader[operand] = max(last_reader[operand], last_reader[array])
    return dict(reversed(stored.items()))


def arena_offsets(last_reader: dict[Traced, int]) -> dict[Traced, int]:
    """In bytes. From the largest down, each array takes the first gap that is free all its life."""
    offsets: dict[Traced, int] = {}
    for array in sorted(last_reader, key=size_bytes, reverse=True):
        taken = sorted(
            (start, start + size_bytes(other))
            for other, start in offsets.items()
            if other.serial <= last_reader[array] and array.serial <= last_reader[other]
        )
        offset = 0
        for start, end in taken:
            if offset + size_bytes(array) <= start:
                break
            offset = max(offset, end)
        offsets[array] = offset
    return offsets
