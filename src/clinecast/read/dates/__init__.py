"""Dates from texts and from numbers, for every reader."""
