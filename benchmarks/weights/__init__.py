"""Rebuilds the weights that the package ships."""
