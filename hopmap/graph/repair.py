"""Undo what an export did to a graph's links: listing each once, turning them round, promoting."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hopmap.graph.entries import pattern_of
from hopmap.graph.promotions import promoted_links
from hopmap.reading.dataset import Dataset
from hopmap.reading.links import is_reversed


class Repaired(NamedTuple):
    dataset: Dataset
    returned: csr_array
    """The links whose target lists their source."""
    notes: list[str]


def repair(dataset: Dataset) -> Repaired:
    links, positions, notes = dataset.links, dataset.positions, []
    assert links is not None
    if not (returned := _returned(links)).nnz:
        links, positions = _in_both_orders(links), None
        returned = links
        notes.append("No edge is returned, so each is taken as an undirected edge listed once.")
    elif is_reversed(np.diff(links.indptr), np.bincount(links.indices)):
        links, positions = links.T.tocsr(), None
        notes.append("Each vertex is listed equally often, so the links are taken in reverse.")
    if returned.nnz < links.nnz and (is_promoted := promoted_links(links, positions)) is not None:
        kept = np.flatnonzero(~is_promoted)
        indptr = np.searchsorted(kept, links.indptr).astype(np.int32)
        links = csr_array((links.data[kept], links.indices[kept], indptr), shape=links.shape)
        positions, returned = None if positions is None else positions[kept], _returned(links)
        notes.append(
            f"Dropped {is_promoted.sum():,} links that tell no nearness: to an item that is "
            "pinned, at a place that is filled at random, or in a fallback list."
        )
    return Repaired(replace(dataset, links=links, positions=positions), returned, notes)


def _returned(links: csr_array) -> csr_array:
    pattern = pattern_of(links)
    return pattern.multiply(pattern.T)


def _in_both_orders(links: csr_array) -> csr_array:
    # Adding the transpose would drop the stored zeros, which are edges.
    once = links.tocoo()
    ends = np.r_[once.row, once.col], np.r_[once.col, once.row]
    return csr_array((np.r_[once.data, once.data], ends), shape=links.shape)
