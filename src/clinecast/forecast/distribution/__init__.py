"""A forecast is a distribution. Its means, intervals, members and layers all come from that."""

from clinecast.forecast.distribution.marginal import COVERAGE, Distribution

__all__ = ["COVERAGE", "Distribution"]
