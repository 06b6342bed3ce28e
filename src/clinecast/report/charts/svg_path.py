"""Points as the text of an SVG path."""

import numpy as np

from clinecast.core.runs import runs


def svg_path(x: np.ndarray, y: np.ndarray) -> str:
    """Through the nearest whole numbers, with a break at each NaN."""
    points = np.rint(np.stack([x, y], -1))
    moves = []
    for first, after in runs(np.isfinite(points).all(-1)):
        line = points[first:after].astype(int)
        strides = np.diff(line, axis=0)
        strides = strides[strides.any(-1)]
        if len(strides):
            numbers = " ".join(map(str, strides.ravel().tolist()))
            moves.append(f"M{line[0, 0]} {line[0, 1]}l{numbers}")
    return "".join(moves)
