"""Incoherent transmission loss by rays, for many profiles and depths at once."""
