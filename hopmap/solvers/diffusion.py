"""Averages over ever wider neighbourhoods."""

import numpy as np
from scipy.sparse import csr_array

from hopmap.graph.structure import with_data


def diffused(links: csr_array, values: np.ndarray, steps: int) -> np.ndarray:
    """The mean of `values`, (n,) or (n, m), where a random walk of `steps` steps ends."""
    ones = with_data(links, np.ones(links.nnz, np.float32))
    for _ in range(steps):
        values = ((ones @ values + values).T / (np.diff(links.indptr) + 1)).T
    return values
