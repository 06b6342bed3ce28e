"""Bytes as text."""

from typing import NamedTuple

from clinecast.core.errors import InputError

_UNICODE = ("utf_8", "utf_16")
_WESTERN = ("cp1252", "latin_1")
"""A few letters in a table cannot tell one legacy encoding from another, so none is guessed at."""
_ANY_MESS = 9
"""Tables of numbers look like noise to the library, which would otherwise reject them."""


class Text(NamedTuple):
    content: str
    """With Unix line ends."""
    guessed_encoding: str | None

    @property
    def note(self) -> str | None:
        return self.guessed_encoding and (
            f"Took text that is not Unicode as {self.guessed_encoding}. If names look wrong, give "
            "its encoding with `encoding`, such as cp949 or shift_jis."
        )


def decoded(data: bytes, encoding: str | None, name: str) -> Text:
    """`data` as Unicode if it is that, else in the user's `encoding`, else in a Western one."""
    from charset_normalizer import from_bytes
    from charset_normalizer.utils import iana_name

    allowed = [*_UNICODE, *([iana_name(encoding, strict=False)] if encoding else _WESTERN)]
    matches = from_bytes(data, cp_isolation=allowed, threshold=_ANY_MESS, steps=1, chunk_size=64)
    best = min(matches, key=lambda match: allowed.index(match.encoding), default=None)
    if best is None:
        raise InputError(f"{name}: expected text in {encoding}, found bytes that it does not have.")
    content = str(best).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return Text(content, None if encoding or best.encoding in _UNICODE else best.encoding)
