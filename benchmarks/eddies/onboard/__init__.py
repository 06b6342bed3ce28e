"""Ways to run the exported C, for its benchmark and its tests."""
