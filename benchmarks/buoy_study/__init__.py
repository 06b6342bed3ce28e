"""The buoy paper's experiments."""
