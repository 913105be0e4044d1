"""Read chosen rows and arcs of a graph, as the tests of its kind do on samples."""

import numpy as np
from scipy.sparse import csr_array


def pattern_of(links: csr_array) -> csr_array:
    """Ones for the stored entries, zeros too."""
    return csr_array((np.ones(links.nnz, np.int8), links.indices, links.indptr), shape=links.shape)


def entries_of(links: csr_array, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The entries of `rows` in turn, each with the position of its row among them."""
    starts = links.indptr[rows]
    lengths = links.indptr[rows + 1] - starts
    owner = np.repeat(np.arange(len(rows)), lengths)
    return owner, np.arange(len(owner)) + (starts - lengths.cumsum() + lengths)[owner]


def sources_of(links: csr_array, entries: np.ndarray) -> np.ndarray:
    """The row that each of these entries lies in."""
    return np.searchsorted(links.indptr, entries, side="right") - 1


def sample_arcs(links: csr_array, among: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sources and the entries of about so many lists, of the vertices that `among` marks."""
    chosen = np.flatnonzero(among)
    owner, entries = entries_of(links, chosen := chosen[:: len(chosen) // rows + 1])
    return chosen[owner], entries


def listed_by_both(pattern: csr_array, sources: np.ndarray, entries: np.ndarray) -> csr_array:
    """A row for each of these arcs, which marks the vertices that both its ends list."""
    return pattern[sources].multiply(pattern[pattern.indices[entries]])
