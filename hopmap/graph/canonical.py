"""Put the rows in the order of their ids, so that no result depends on how they were exported."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.graph.inspection import Plan
from hopmap.graph.points import Cloud
from hopmap.graph.structure import renumbered, with_data


def in_order_of(ids: pa.Array, plan: Plan) -> tuple[Plan, np.ndarray]:
    """`plan` with its points or links in that order, and where among them each input row went."""
    order = _sorted_rows(ids)
    if plan.cloud is not None:
        if order is None:
            return plan, plan.cloud.spot
        # Equal points stand where the first of their ids does.
        spots = plan.cloud.spot[order]
        order = spots[np.sort(np.unique(spots, return_index=True)[1])]
        cloud = Cloud(plan.cloud.points[order], np.argsort(order)[plan.cloud.spot])
        return replace(plan, cloud=cloud), cloud.spot
    if order is None:
        return plan, np.arange(len(ids))
    assert plan.links is not None
    entries = renumbered(with_data(plan.links, np.arange(plan.links.nnz, dtype=np.int32)), order)
    entries.sort_indices()
    links = with_data(entries, plan.links.data[entries.data])
    values = None if plan.values is None else plan.values[entries.data]
    return replace(plan, links=links, values=values), np.argsort(order)


def _sorted_rows(ids: pa.Array) -> np.ndarray | None:
    """None if the ids are in order already. Short ones come first, so row numbers are."""
    lengths = pc.binary_length(ids)
    growth = np.diff(lengths.to_numpy())
    is_after = pc.greater(ids[1:], ids[:-1]).to_numpy(zero_copy_only=False)
    if np.where(growth, growth > 0, is_after).all():
        return None
    keys = pa.table({"length": lengths, "id": ids})
    order = pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names])
    return order.to_numpy().astype(np.int32)
