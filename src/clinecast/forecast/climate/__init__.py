"""Forecasts the state of the climate from predictors, and lets each series draw on it."""
