"""The forecasters: Ocean-Mixer, the baselines, and the borrowing of weak series."""
