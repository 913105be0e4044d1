"""The outcome of an analysis, as arrays and as tables."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from hopmap.options import Options
from hopmap.output.tables import edge_table


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result:
    """Rows keep the input's order. What was not computed is None; what cannot be known is NaN."""

    options: Options
    """The options as they took effect."""
    summary: dict[str, Any]
    """A `hopmap.summary.Summary` as plain data."""
    id_column: pa.Array
    labels: dict[str, pa.Array]
    component: np.ndarray
    """The weak component of each vertex, numbered from 0, largest first."""
    in_degree: np.ndarray
    graph: csr_array
    """(n, n) ones: who lists whom. An undirected input stays so unless a stage directed it."""
    distances: np.ndarray | None = None
    """The length of each stored entry of `graph`, where known."""
    confidence: np.ndarray | None = None
    """The chance that each stored entry of `graph` is right, where direction was recovered."""
    dimension: float | None = None
    log_density: np.ndarray | None = None
    """Natural log; from a graph alone, up to a constant in each component."""
    density_percentile: np.ndarray | None = None
    radius: np.ndarray | None = None
    """Distance to the k-th neighbour; from a graph alone, up to a factor in each component."""
    embedding: np.ndarray | None = None
    eigenmap: np.ndarray | None = None
    sweep: dict[int, np.ndarray] | None = None
    """The eigenmap at each k of the `sweep` option, turned to match `eigenmap`."""
    images: np.ndarray | None = None
    """(n, height, width) grey levels from 0 to 255, if `image_shape` was given."""

    def __repr__(self) -> str:
        return f"<Result: {', '.join(self.options.compute)} of {len(self.id_column):,} vertices>"

    @cached_property
    def ids(self) -> np.ndarray:
        """The name of each vertex, as a string."""
        return self.id_column.to_numpy(zero_copy_only=False)

    @property
    def directed(self) -> csr_array | None:
        """The directed kNN graph, as (n, n) ones."""
        return self.graph if "directed" in self.options.compute else None

    def vertices(self) -> pa.Table:
        """One row for each vertex. The columns depend on the options and the labels alone."""
        columns = {"id": self.id_column, "component": self.component, "in_degree": self.in_degree}
        if "density" in self.options.compute:
            for name in ("log_density", "density_percentile", "radius"):
                columns[name] = self._nullable(getattr(self, name))
        layouts = {"embedding": self.embedding, "eigenmap": self.eigenmap}
        layouts |= {f"eigenmap_k{k}": layout for k, layout in (self.sweep or {}).items()}
        for name, layout in layouts.items():
            if layout is not None:
                columns |= {f"{name}_{axis}": values for axis, values in enumerate(layout.T, 1)}
        for name, values in self.labels.items():
            while name in columns:
                name = f"label_{name}"
            columns[name] = values
        return pa.table(columns)

    def edges(self) -> pa.Table:
        """One row for each entry of `graph`: `source`, `target` and, if recovered, `confidence`."""
        return edge_table(self.id_column, self.graph.indptr, self.graph.indices, self.confidence)

    def _nullable(self, values: np.ndarray | None) -> pa.Array:
        if values is None:
            return pa.nulls(len(self.id_column), pa.float64())
        return pa.array(values, mask=np.isnan(values))
