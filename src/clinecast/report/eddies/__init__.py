"""The reports of the eddy commands."""
