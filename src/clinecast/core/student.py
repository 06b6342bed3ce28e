"""Student's t, by which small samples widen an interval."""

from statistics import NormalDist
from typing import Any


def student_quantile(share: float, degrees_of_freedom: Any) -> Any:
    """Fisher's expansion about the normal quantile, as importing SciPy would outlast a hindcast.

    It is within 1% up to the 90th percentile from two degrees of freedom, and up to the 97.5th
    from four.
    """
    z = NormalDist().inv_cdf(share)
    first = (z**3 + z) / 4
    second = (5 * z**5 + 16 * z**3 + 3 * z) / 96
    third = (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
    return z + (first + (second + third / degrees_of_freedom) / degrees_of_freedom) / (
        degrees_of_freedom
    )
