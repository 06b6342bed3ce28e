"""Ocean-Mixer's inputs for steps of a week. The network and its training are those of months."""
