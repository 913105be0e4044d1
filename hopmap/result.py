"""The outcome of an analysis, as arrays and as tables."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from hopmap.options import Options
from hopmap.output.columns import vertex_table
from hopmap.output.tables import edge_table
from hopmap.stages import COLUMNS, Column

if TYPE_CHECKING:
    from PIL.Image import Image

    from hopmap.placing.placer import Placer


class Parent(NamedTuple):
    """What placed rows keep of the result that they were placed on."""

    ids: pa.Array
    """One for each column of their `graph`."""
    layout: np.ndarray | None = None
    """Its map, to draw them over. It is not saved."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result:
    """Rows keep the input's order. What was not computed is None; what cannot be known is NaN.

    Each column in the table of stages is an attribute too, such as `log_density`.
    """

    options: Options
    """The options as they took effect."""
    summary: dict[str, Any]
    """A `hopmap.summary.Summary` as plain data."""
    id_column: pa.Array
    labels: dict[str, pa.Array]
    columns: dict[str, np.ndarray]
    """The values of the vertices, by name."""
    tables: dict[str, pa.Table] = field(default_factory=dict)
    """The stages' other tables, by name."""
    graph: csr_array
    """(n, n) ones: who lists whom. An undirected input stays so unless a stage directed it."""
    distances: np.ndarray | None = None
    """The length of each stored entry of `graph`, where known."""
    ranks: np.ndarray | None = None
    """The place of each stored entry of `graph` in its list, from 0 for the nearest, if known."""
    confidence: np.ndarray | None = None
    """The chance that each stored entry of `graph` is right, where direction was recovered."""
    sweep: dict[int, np.ndarray] | None = None
    """The eigenmap at each k of the `sweep` option, turned to match `eigenmap`."""
    images: np.ndarray | None = None
    """(n, height, width) grey levels from 0 to 255, if `image_shape` was given."""
    points: np.ndarray | None = None
    """The input, if that was points. Placing new points needs them."""
    coordinates: list[str] | None = None
    """The names of their columns, if they had any."""
    parent: Parent | None = None
    """Set if these rows were placed onto another result. `graph` then leads to its rows."""

    if TYPE_CHECKING:

        def __getattr__(self, column: str) -> np.ndarray | None: ...

    def __repr__(self) -> str:
        return f"<Result: {', '.join(self.options.compute)} of {len(self.id_column):,} vertices>"

    def __getstate__(self) -> dict[str, Any]:
        """Without what is cached."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def ids(self) -> np.ndarray:
        """The name of each vertex, as a string."""
        return self.id_column.to_numpy(zero_copy_only=False)

    @property
    def dimension(self) -> float | None:
        """The intrinsic dimension. Its range is in `summary["dimension"]`."""
        return (self.summary["dimension"] or {}).get("estimate")

    @property
    def directed(self) -> csr_array | None:
        """The directed kNN graph, as (n, n) ones."""
        return self.graph if "directed" in self.options.compute else None

    def vertices(self) -> pa.Table:
        """One row for each vertex. The columns depend on the options and the labels alone."""
        sweep = self.sweep or {}
        return vertex_table(self.id_column, self.columns, sweep, self.labels, self.options)

    def clusters(self) -> pa.Table | None:
        """One row for each cluster: its size, nearest other, exemplars and commonest labels."""
        return self.tables.get("clusters")

    def edges(self) -> pa.Table:
        """One row for each entry of `graph`: `source`, `target` and, if recovered, `confidence`."""
        lists = self.graph.indptr, self.graph.indices, self.confidence, self.ranks
        return edge_table(self.id_column, *lists, self.parent.ids if self.parent else None)

    # What follows is built on this class, and so is imported late.

    def place(self, path: Any = None, **keywords: Any) -> "Result":
        """New rows on this result's maps and scales: `analyze(path, onto=self, **keywords)`."""
        from hopmap.analysis import analyze

        return analyze(path, onto=self, **keywords)

    @cached_property
    def placer(self) -> "Placer":
        from hopmap.placing.placer import Placer

        # A copy shares the arrays, and leaves no cycle to keep them alive.
        return Placer(replace(self))

    def save(self, path: str | PathLike[str], *, keep_points: bool = True) -> None:
        """Write a file for `hopmap.load`. Without its points, only lists can be placed onto it."""
        from hopmap.output.saved import save_as

        save_as(self, Path(path).resolve(), keep_points=keep_points)

    def annotate(self, adata: Any, key: str = "hopmap") -> None:
        """Write into an AnnData's `obs`, `obsm` and `uns`, under names that start with `key`."""
        from hopmap.output.anndata import annotate

        annotate(self, adata, key)

    def plot(self, color: str | None = None) -> "Image":
        """The map as a Pillow image, which a notebook shows and `.save(path)` writes.

        `color` names a column of `vertices()`, and by default is the density.
        """
        from hopmap.output.notebook import picture

        return picture(self, color)

    def _repr_html_(self) -> str:
        from hopmap.output.notebook import as_html

        return as_html(self)


def _attribute(column: Column) -> property:
    return property(lambda result: result.columns.get(column.name), doc=column.description)


for _column in COLUMNS.values():
    setattr(Result, _column.name, _attribute(_column))
