"""The one error that users are meant to see."""

from collections.abc import Mapping
from typing import Any


class InputError(ValueError):
    """A fault that the user can mend.

    The message names the file, what was expected, what was found and what to do. The command
    line prints it and exits with status 2.
    """

    def __init__(self, cause: str, remedy: Mapping[str, Any] | None = None) -> None:
        """`remedy` holds the keywords that mend the call, such as {"names": {"depth": "z"}}."""
        super().__init__(cause)
        self.cause, self.remedy = cause, dict(remedy or {})

    def __str__(self) -> str:
        keywords = ", ".join(f"{keyword}={value!r}" for keyword, value in self.remedy.items())
        return f"{self.cause} Call again with {keywords}." if keywords else self.cause
