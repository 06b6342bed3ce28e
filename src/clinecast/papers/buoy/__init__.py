"""The buoy paper's recipe, and the networks that it compares with TSMixer."""
