"""The five models that the Ocean-Mixer paper compares, each trained on the user's record alone."""
