"""Amounts, depths, positions and dates, as a sentence gives them."""
