"""The reports of water as it was observed: an input, or its layers."""
