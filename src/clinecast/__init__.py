"""Predict the upper ocean from its own past profiles."""

import lazy_loader

# __init__.pyi lists the public names. Each is loaded on first use, so that `--help` is instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
