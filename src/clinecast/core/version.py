"""The release number, read by the build and stamped on results."""

__version__ = "0.1.0"
