"""The chance of an eddy at each cast, from that cast and earlier ones alone."""
