"""How good the eddy catalogue, the warning, the sampling and the export are."""
