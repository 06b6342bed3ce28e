"""When to profile next, given the warning and what is left of the battery."""
