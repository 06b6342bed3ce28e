"""Forecasts for weak series: those that are stale or short-lived.

A weak series' own past says little of its normal or of its present state, so it takes both from
its donors: live, long series at the levels and places around it.
"""

from clinecast.forecast.models.borrowing.borrower import Borrowed, borrow

__all__ = ["Borrowed", "borrow"]
