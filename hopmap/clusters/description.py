"""What is said of each cluster, as a table of them all and as a summary of the largest."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.clusters.summary import MOST_LISTED, Cluster, ClustersSummary, LabelShare

_EXEMPLARS, _COMMON_VALUES = 5, 3


@dataclass(frozen=True, kw_only=True)
class Description:
    """Every array has a row for each cluster. Among whole numbers, −1 stands for none."""

    size: np.ndarray
    nearest: np.ndarray
    valley_depth: np.ndarray
    exemplars: list[pa.Array]
    """The id of each one's densest member, then that of its second densest, and so on."""
    labels: dict[str, list[tuple[pa.Array, pa.Array]]]
    """For each label, the commonest value and its share, then the second, and so on."""

    def table(self) -> pa.Table:
        """A row for each cluster that has members, in the order of their numbers."""
        columns: dict[str, Any] = {
            "cluster": np.arange(len(self.size), dtype=np.int32),
            "size": self.size,
            "nearest": pa.array(self.nearest, pa.int32(), mask=self.nearest < 0),
            "valley_depth": pa.array(self.valley_depth, mask=self.nearest < 0),
        }
        columns |= {f"exemplar_{place}": ids for place, ids in enumerate(self.exemplars, 1)}
        for label, common in self.labels.items():
            for place, (values, shares) in enumerate(common, 1):
                columns |= {f"{label}_value_{place}": values, f"{label}_share_{place}": shares}
        return pa.table(columns).filter(self.size > 0)

    def summary(self, rows: int) -> ClustersSummary:
        count = np.count_nonzero(self.size)
        largest = np.argsort(-self.size, kind="stable")[: min(count, MOST_LISTED)]
        return ClustersSummary(
            count=count,
            unassigned=rows - self.size.sum(),
            largest=[self._entry(number) for number in largest.tolist()],
        )

    def _entry(self, number: int) -> Cluster:
        linked = self.nearest[number] >= 0
        labels = {
            label: [
                LabelShare(value=values[number].as_py(), share=shares[number].as_py())
                for values, shares in common
                if values[number].is_valid
            ]
            for label, common in self.labels.items()
        }
        return Cluster(
            cluster=number,
            size=self.size[number],
            exemplars=[ids[number].as_py() for ids in self.exemplars if ids[number].is_valid],
            labels=labels,
            nearest=self.nearest[number] if linked else None,
            valley_depth=self.valley_depth[number] if linked else None,
        )


def exemplars(
    cluster: np.ndarray, count: int, density: np.ndarray, ids: pa.Array
) -> list[pa.Array]:
    """The ids of the densest members of each of `count` clusters."""
    return [ids.take(best) for best in _highest(cluster, count, density, _EXEMPLARS)]


def common_labels(
    cluster: np.ndarray, size: np.ndarray, labels: Mapping[str, pa.Array]
) -> dict[str, list[tuple[pa.Array, pa.Array]]]:
    """The commonest values of each label in each cluster, as text, with their shares."""
    common = {}
    for name, cells in labels.items():
        if (
            pa.types.is_floating(cells.type)
            and pc.any(pc.not_equal(cells, pc.floor(cells))).as_py()
        ):
            continue
        coded = cells.dictionary_encode()
        code, values = coded.indices.fill_null(-1).to_numpy(), coded.dictionary.cast(pa.string())
        keys = (cluster.astype(np.int64) * len(values) + code)[(cluster >= 0) & (code >= 0)]
        keys, counts = np.unique(keys, return_counts=True)
        owner, value = np.divmod(keys, max(len(values), 1))
        common[name] = [
            (values.take(pc.take(value, best)), pc.take(counts / size[owner], best))
            for best in _highest(owner, len(size), counts, _COMMON_VALUES)
        ]
    return common


def _highest(group: np.ndarray, count: int, scores: np.ndarray, places: int) -> list[pa.Array]:
    """The position of each group's highest score, then of its second; null once it has no more."""
    order = np.lexsort((-scores, group))
    bounds = np.searchsorted(group[order], np.arange(count + 1))
    wanted = (bounds[:-1] + place for place in range(places))
    return [pc.take(order, pa.array(each, mask=each >= bounds[1:])) for each in wanted]
