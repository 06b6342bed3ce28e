"""Leaves whole buoys out."""

from collections.abc import Iterator, Sequence

from clinecast.core.errors import InputError
from clinecast.eddies.catalogue.crossings import Buoy


def split_buoys(buoys: Sequence[Buoy], folds: int) -> Iterator[tuple[list[Buoy], list[Buoy]]]:
    """Training and test buoys for each fold, dealt so that folds have about as many crossings."""
    if len(buoys) < 2 or folds < 2:
        raise InputError(
            f"expected at least two buoys and two folds, so that each buoy can be left out of "
            f"training, found {len(buoys)} and {folds}. Add buoys, or score a model file."
        )
    dealt: list[list[Buoy]] = [[] for _ in range(min(folds, len(buoys)))]
    for buoy in sorted(buoys, key=lambda buoy: (-len(buoy.crossings), buoy.name)):
        min(dealt, key=lambda fold: sum(len(other.crossings) + 1 for other in fold)).append(buoy)
    for test in dealt:
        yield [buoy for fold in dealt if fold is not test for buoy in fold], test
