"""The one error that users are meant to see."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

Choices = Mapping[str, Mapping[str, Any]]


class InputError(ValueError):
    """A fault that the user can mend.

    The message names the file, what was expected, what was found and what to do. The command
    line prints it and exits with status 2.
    """

    def __init__(
        self,
        cause: str,
        remedy: Mapping[str, Any] | None = None,
        choices: Choices | None = None,
    ) -> None:
        """`remedy` holds the keywords that mend the call, such as {"names": {"depth": "z"}}.

        For ambiguous input, `choices` holds a remedy under each thing that may be true of it, such
        as {"the day comes first": {"dates": "dmy"}, "the month does": {"dates": "mdy"}}.
        """
        super().__init__(cause)
        self.cause, self.remedy, self.choices = cause, dict(remedy or {}), dict(choices or {})

    def advice(self, spelt: Callable[[Mapping[str, Any]], str]) -> str:
        """What follows the cause. `spelt` words a remedy as an order, such as "run: ..."."""
        if self.remedy:
            order = spelt(self.remedy)
            return f" {order[0].upper()}{order[1:]}"
        return "".join(f"\nIf {case}, {spelt(remedy)}" for case, remedy in self.choices.items())

    def __str__(self) -> str:
        return self.cause + self.advice(_as_call)


def one_for_role(role: str, names: Iterable[str]) -> Choices:
    """A choice for each of the variables or columns that could fill `role`."""
    return {f"it is {name!r}": {"names": {role: name}} for name in names}


def _as_call(remedy: Mapping[str, Any]) -> str:
    return f"call again with {', '.join(f'{key}={value!r}' for key, value in remedy.items())}."
