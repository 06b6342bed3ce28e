"""What names, units and flags mean, kept as data."""
