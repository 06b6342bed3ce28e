"""Packs numbers into a page, for templates/unpack.js to read."""

import base64
import zlib

import numpy as np

_MISSING = np.iinfo(np.int16).min


def packed(values: np.ndarray) -> str:
    """As deflated 16-bit whole numbers, in base64."""
    whole = np.rint(np.clip(values.astype(float), _MISSING + 1, -_MISSING - 1))
    stored = np.nan_to_num(whole, nan=_MISSING).astype("<i2")
    return base64.b64encode(zlib.compress(stored.tobytes())).decode()
