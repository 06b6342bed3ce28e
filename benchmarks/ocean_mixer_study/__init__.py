"""The Ocean-Mixer paper's experiments."""
