"""Acoustic networks: loss beside Bellhop's, speed beside Bellhop's, and plans beside what came."""
