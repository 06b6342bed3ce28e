"""How a named quantity is made of others, and the cache that makes each one once."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from clinecast.forecast.models.ocean_mixer.history import at_targets

OF_ANCHORS = "anchors."
"""Before a name: that quantity for the region's anchors, rather than for the series forecast."""


class Recipe:
    """A function, the names of the quantities that are its arguments, and its fixed settings."""

    def __init__(self, function: Callable[..., Any], *arguments: str, **settings: Any) -> None:
        self.function = partial(function, **settings)
        self.arguments = arguments

    def scaled(self, gain: float = 1, offset: float = 0) -> "Recipe":
        """Rescaled to lie near zero and vary by about one, as a network learns best from that."""
        return Recipe(lambda *values: gain * self.function(*values) + offset, *self.arguments)

    def at_targets(self) -> "Recipe":
        """For a function that answers by season: its answer by lead."""
        return Recipe(
            lambda leads, *values: at_targets(self.function(*values), leads),
            "leads",
            *self.arguments,
        )


class Quantities(dict[str, Any]):
    """Starts with what is given, and computes any other quantity when it is first looked up."""

    def __init__(self, recipes: Mapping[str, Recipe], given: Mapping[str, Any]) -> None:
        super().__init__(given)
        self.recipes = recipes

    def __missing__(self, name: str) -> Any:
        recipe = self.recipes[name]
        self[name] = recipe.function(*(self[argument] for argument in recipe.arguments))
        return self[name]


class AnchorQuantities(Quantities):
    """Of the anchors themselves, for which "anchors.x" is just "x"."""

    def __missing__(self, name: str) -> Any:
        if name.startswith(OF_ANCHORS):
            return self[name.removeprefix(OF_ANCHORS)]
        return super().__missing__(name)


def needed_of_anchors(recipes: Mapping[str, Recipe], names: Iterable[str]) -> set[str]:
    """What a region's summary must hold for `names` to be computed."""
    needed = set()
    for name in names:
        if name.startswith(OF_ANCHORS):
            needed.add(name)
        elif name in recipes:
            needed |= needed_of_anchors(recipes, recipes[name].arguments)
    return needed
