"""Three clouds of items, with labels as awkward as real ones, and known answers."""

from unicodedata import normalize

import numpy as np

from tests.samples import gaussian

K = 30
_ROWS = np.arange(360)
AISLE = np.repeat(["books", "garden", "toys"], [150, 120, 90])
STRAY, ORIGINAL, COPY = 200, 10, 11

POINTS = gaussian(len(_ROWS), 3) + np.repeat([[0, 0, 0], [14, 0, 0], [0, 9, 0]], [150, 120, 90], 0)
POINTS[STRAY] = [14, 0, 12]
POINTS[COPY] = POINTS[ORIGINAL]

IDS = [f"item{row}" for row in _ROWS]
TITLES = [f"Thing {row}" for row in _ROWS]
TITLES[7] = normalize("NFD", "Crème brûlée torch")
LABELS = {
    "title": TITLES,
    "aisle": AISLE,
    # Books are mostly of April and toys all of May. The garden is even, as the whole is.
    "month": np.where(np.repeat([8, 5, 0], [150, 120, 90]) > _ROWS % 10, "april", "may"),
    "year": [None, *(2021.0 + _ROWS[1:] % 4)],
    "price": 1104.24 + _ROWS,
    "serial": 2**53 + 1 + _ROWS,
    "added": (np.datetime64("2023-01-01") + _ROWS).astype(str),
    "maker": [None if row % 5 == 0 else f"maker {row // 2:03}" for row in _ROWS],
    "embedding_7": _ROWS / 7,
}
