"""Whether one dimension describes the whole graph."""

import numpy as np

from hopmap.dimension.summary import DimensionPart

# The core and the rim of one normal cloud differ by less, and a sheet and a solid by more.
_LEAST_RATIO = 1.4
_LEAST_SHARE, _FEWEST_VERTICES = 0.03, 50
_MOST_VALUES = 20_000


def dimension_parts(local: np.ndarray) -> list[DimensionPart]:
    """Up to four groups of unlike local dimension, lowest first, or none if they are all alike."""
    values = np.log(np.sort(local[np.isfinite(local)]))
    fewest = max(_LEAST_SHARE, _FEWEST_VERTICES / max(len(values), 1))
    values = values[:: len(values) // _MOST_VALUES + 1]
    groups = [values]
    for _ in range(2):
        groups = [half for group in groups for half in _halves(group, fewest * len(values))]
    return [
        DimensionPart(dimension=np.exp(np.median(group)), share=len(group) / len(values))
        for group in groups
        if len(groups) > 1
    ]


def _halves(values: np.ndarray, fewest: float) -> list[np.ndarray]:
    """Sorted values, split where that explains most variance (Otsu, 1979), if it is enough."""
    n = len(values)
    if n < 2 * fewest or n < 2:
        return [values]
    below = np.arange(1, n)
    explained = np.cumsum(values - values.mean())[:-1] ** 2 / (below * (n - below))
    low, high = np.split(values, [explained.argmax() + 1])
    differ = np.median(high) - np.median(low) > np.log(_LEAST_RATIO)
    return [low, high] if differ and min(len(low), len(high)) >= fewest else [values]
