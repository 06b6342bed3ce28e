"""Runs a forecaster over a Record of any size: blocks, scratch files and Dask."""
