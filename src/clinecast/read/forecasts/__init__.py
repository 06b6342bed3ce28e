"""Reads forecasts that were made earlier, by clinecast or by another model, to be scored."""
