"""Shared layers, the training loop, the model file and the registry of models."""
