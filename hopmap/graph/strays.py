"""Points so far from the rest, as a fill value puts them, that they would rule any mean."""

from typing import NamedTuple, Self

import numpy as np

from hopmap.runtime.threads import thread_map

_GAP = 1000.0
_SAMPLE = 2000
_BLOCK_ENTRIES = 2**17


def last_before_gap(sizes: np.ndarray) -> float:
    """The largest of `sizes`, but for any that lie past a thousandfold gap above the median."""
    sizes = sizes[sizes > 0]
    if not len(sizes):
        return 0.0
    largest, median = float(sizes.max()), float(np.median(sizes[:: len(sizes) // _SAMPLE + 1]))
    if largest <= _GAP * median:
        return largest
    upper = np.r_[median, np.sort(sizes[sizes > median]), np.inf]
    return float(upper[np.argmax(upper[1:] / _GAP > upper[:-1])])


class Bulk(NamedTuple):
    """The smallest cube around the median that holds all points but the strays."""

    center: np.ndarray
    reach: float
    strays: np.ndarray
    """Their rows."""

    @classmethod
    def of(cls, points: np.ndarray) -> Self:
        center = np.median(points[:: len(points) // _SAMPLE + 1], axis=0)
        blocks = np.array_split(points, points.size // _BLOCK_ENTRIES + 1)
        away = np.concatenate(thread_map(lambda block: np.abs(block - center).max(axis=1), blocks))
        reach = last_before_gap(away) or 1.0
        return cls(center, reach, np.flatnonzero(away > reach))
