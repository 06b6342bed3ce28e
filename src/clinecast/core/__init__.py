"""The two shapes of data, the time axis, errors, paths and progress."""
