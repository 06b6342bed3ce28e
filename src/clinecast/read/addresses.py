"""What can be said of a URL without fetching it."""

import re

MOST_DOWNLOAD_BYTES = 10_000_000_000


def is_url(text: str) -> bool:
    return bool(re.match(r"(?i)https?://", text))


def shown(text: str) -> str:
    """A path as it is; a URL without its password or query, which may hold a key."""
    return re.sub(r"[?#].*", "", re.sub(r"(?<=://)[^/?#]*@", "", text)) if "://" in text else text
