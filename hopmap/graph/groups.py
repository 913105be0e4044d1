"""The two groups that `compare` names."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput, counted, listed, shown


@dataclass(frozen=True)
class Groups:
    values: list[str]
    """The label's two values, in sorted order."""
    member: np.ndarray
    """For each row: 0, 1, or −1 if it has no value."""


def two_groups(labels: Mapping[str, pa.Array], name: str) -> Groups:
    """Rows whose label is missing or blank are in neither group."""
    if name not in labels:
        remedy = f"choose from {listed(labels)}" if labels else "the input has none"
        raise InvalidInput(
            f"compare={shown(name)} is no label; {remedy}, or add it with labels or label_columns"
        )
    values = pc.unique(labels[name]).drop_null().sort()
    values = values.filter(pc.not_equal(values.cast(pa.string()), ""))
    if len(values) != 2:
        more = f" and {len(values) - 8:,} more" if len(values) > 8 else ""
        raise InvalidInput(
            f"compare={shown(name)} needs a label with two values, but it has "
            f"{counted(len(values), 'value')}: {listed(values[:8].to_pylist())}{more}; "
            "give a label with two, left empty in the rows that belong to neither"
        )
    member = pc.index_in(labels[name], values).fill_null(-1).to_numpy()
    return Groups(values.cast(pa.string()).to_pylist(), member)
