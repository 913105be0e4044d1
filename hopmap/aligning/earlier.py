"""An earlier result, matched by id to the vertices of the analysis that is to keep to it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.aligning.summary import AlignedSummary
from hopmap.errors import InvalidInput
from hopmap.options import Options
from hopmap.result import Result

_FEWEST_SHARED = 3


@dataclass(frozen=True)
class Earlier:
    result: Result
    rows: np.ndarray
    """The earlier row of each row or vertex, or −1."""
    shared: int
    """How many ids both have."""

    @classmethod
    def match(cls, result: Result, ids: pa.Array) -> Self:
        if result.parent is not None:
            raise InvalidInput(
                "align_to is made of placed rows; align to the result that they were placed on"
            )
        rows = pc.index_in(ids, result.id_column).fill_null(-1).to_numpy()
        shared = np.count_nonzero(rows >= 0)
        if shared < min(_FEWEST_SHARED, len(ids), len(result.id_column)):
            ours, theirs = ids[0].as_py(), result.id_column[0].as_py()
            raise InvalidInput(
                f"align_to shares {shared} ids with the input: its first is {theirs!r:.40}, and "
                f"the input's {ours!r:.40}; name the rows alike, or leave align_to out"
            )
        return cls(result, rows, int(shared))

    def settle(self, asked: Options, *, is_points: bool) -> Options:
        """`asked`, with the earlier k for points, whose default k and radii would change with n."""
        old = self.result.options
        if asked.n_components != old.n_components:
            raise InvalidInput(
                f"n_components={asked.n_components} differs from align_to's {old.n_components}; "
                "make them equal"
            )
        if is_points and not asked.k and old.k and old.k < len(self.rows) / 2:
            return asked.model_copy(update={"k": old.k})
        return asked

    def by_vertex(self, vertex: np.ndarray) -> Self:
        """Given the vertex of each row. Equal points follow the first of their earlier rows."""
        rows, none = self.rows, len(self.result.id_column)
        first = np.full(vertex.max() + 1, none, np.int32)
        np.minimum.at(first, vertex, np.where(rows < 0, none, rows))
        rows = np.where(first < none, first, -1)
        return type(self)(self.result, rows, self.shared)

    def column(self, name: str) -> np.ndarray | None:
        """Each vertex's earlier value, with NaN or −1 for none. None if no vertex had one."""
        if name not in self.result.columns:
            return None
        values = self.result.columns[name][self.rows]
        values[self.rows < 0] = np.nan if values.dtype.kind == "f" else -1
        return values if (values >= (-np.inf if values.dtype.kind == "f" else 0)).any() else None

    def section(self, stage: str) -> dict[str, Any]:
        return self.result.summary.get(stage) or {}

    @property
    def next_cluster(self) -> int:
        used = self.result.columns.get("cluster", np.array([-1]))
        return max(self.section("aligned").get("next_cluster", 0), int(used.max()) + 1)

    def summary(self, columns: dict[str, np.ndarray], rows: int) -> AlignedSummary:
        """Of an analysis of so many `rows`, which found `columns` for its vertices."""
        before, move = self.column("embedding"), None
        if before is not None and "embedding" in columns:
            spread = np.sqrt(np.nanvar(self.result.columns["embedding"], axis=0).sum()) or 1
            move = np.nanmedian(np.linalg.norm(columns["embedding"] - before, axis=1)) / spread
        used = columns.get("cluster", np.array([-1]))
        return AlignedSummary(
            shared=self.shared,
            added=rows - self.shared,
            removed=len(self.result.id_column) - self.shared,
            median_move=move,
            next_cluster=max(self.next_cluster, used.max() + 1),
        )
