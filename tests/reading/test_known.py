"""New rows that list the vertices of an earlier result."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from hopmap import InvalidInput
from hopmap.reading.ids import Known
from tests.reading.support import NAMES, NUMBERS, SKUS, N, lines, load

LISTS = np.array([[7, 0, 3], [1, 9, 4]])


def ranked(dataset):
    links = dataset.links
    parts = (np.split(part, links.indptr[1:-1]) for part in (links.indices, dataset.positions))
    return [row[np.argsort(places)].tolist() for row, places in zip(*parts, strict=True)]


@pytest.mark.parametrize("old", [NAMES, NUMBERS, NUMBERS + 1, SKUS], ids=lambda old: str(old[0]))
@pytest.mark.parametrize("rows", [1, 2])
def test_each_layout_names_the_old_ids(saved, old, rows):
    known, lists, new = Known(pa.array(old)), old[LISTS[:rows]], ["p", "q"][:rows]
    edges = pd.DataFrame({"sku": np.repeat(new, 3), "other": lists.ravel(), "score": 0.5})
    wide = pd.DataFrame(lists).add_prefix("n").assign(id=new)
    logged = pd.DataFrame({"query": new, "hits": lists.tolist()})
    for source in (
        {"neighbors": lists, "ids": new},
        {"neighbors": dict(zip(new, lists.tolist(), strict=True))},
        {"neighbors": [{"id": a, "near": b} for a, b in zip(new, lists.tolist(), strict=True)]},
        {"neighbors": {a: dict.fromkeys(b, 0.5) for a, b in zip(new, lists.tolist(), strict=True)}},
        {"edges": edges},
        {"path": saved(logged.to_json(orient="records", lines=True))},
        {"path": saved(edges.to_csv(index=False))},
        {"path": saved(wide.to_csv(index=False))},
        {"path": saved(lines([a, *b] for a, b in zip(new, lists, strict=True)))},
    ):
        dataset = load(**source, known=known)
        assert (dataset.ids.to_pylist(), ranked(dataset)) == (new, LISTS[:rows].tolist()), source
        assert dataset.links.shape == (rows, N)


def test_numbers_are_rows_if_the_old_ids_are_no_numbers():
    known = Known(pa.array(NAMES))
    assert ranked(load(neighbors=LISTS, known=known)) == LISTS.tolist()
    assert ranked(load(neighbors=[7, 0, 3], known=known)) == [[7, 0, 3]]
    matrix = sparse.csr_array((np.ones(6), LISTS.ravel(), [0, 3, 6]), shape=(2, N))
    assert ranked(load(adjacency=matrix, known=known)) == LISTS.tolist()
    with pytest.raises(InvalidInput, match="a column for each earlier vertex"):
        load(adjacency=matrix[:, 1:], known=known)


def test_unknown_ids_are_dropped_and_named():
    known = Known(pa.array([f"v{i}" for i in range(5000)]))
    dataset = load(neighbors=[["v9", "gone", "v2"], ["lost", "gone"], []], known=known)
    assert (ranked(dataset), dataset.unknown) == ([[9, 2], [], []], ["gone", "lost"])
    for lists in ([["gone"]], [[], []]):
        assert load(neighbors=lists, known=known).links.nnz == 0
