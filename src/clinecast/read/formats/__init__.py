"""A file a format, each listed in the registry."""
