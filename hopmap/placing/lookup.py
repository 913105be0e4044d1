"""Read new rows, given as points or as plain lists, against the old ids."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from hopmap.errors import InvalidInput
from hopmap.reading import read
from hopmap.reading.dataset import Dataset


class Known:
    def __init__(self, ids: pa.Array) -> None:
        self.rows = {name: row for row, name in enumerate(ids.to_pylist())}


def read_onto(path: Any, *, known: Known, **inputs: Any) -> Dataset:
    if inputs["neighbors"] is None:
        dataset = read(path, **inputs)
        if dataset.points is None:
            raise InvalidInput("give the new rows as points, or as neighbors in a list of lists")
        return dataset
    lists = [list(dict.fromkeys(map(str, row))) for row in inputs["neighbors"]]
    found = [[known.rows[name] for name in row if name in known.rows] for row in lists]
    indptr = np.cumsum([0, *map(len, found)], dtype=np.int32)
    positions = np.array([at for row in found for at in range(len(row))], np.int32)
    targets = np.array([j for row in found for j in row], np.int32)
    links = csr_array((positions, targets, indptr), (len(lists), len(known.rows))).sorted_indices()
    ids = range(len(lists)) if inputs["ids"] is None else inputs["ids"]
    unknown = {name: None for row in lists for name in row if name not in known.rows}
    dataset = Dataset("neighbors", pa.array(map(str, ids)), links=links, positions=links.data)
    return replace(dataset, unknown=[name for name in unknown if name != "-1"])
