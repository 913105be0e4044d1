"""What the stages share. Each reads what earlier ones found, and adds its own."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from hopmap.aligning.earlier import Earlier
from hopmap.graph.inspection import Plan
from hopmap.graph.linking import Linked
from hopmap.graph.structure import Graph
from hopmap.options import Options
from hopmap.section import Caveat


@dataclass(kw_only=True)
class Findings:
    """Arrays have a row for each vertex of `graph`, not for each row of the input."""

    plan: Plan
    linked: Linked
    graph: Graph
    """`linked.graph`, with its direction once that has been recovered."""
    ids: pa.Array
    """With `labels`, by row of the input."""
    labels: dict[str, pa.Array]
    earlier: Earlier | None = None
    """What `align_to` names."""
    confidence: np.ndarray | None = None
    """The chance that each recovered arc is right."""
    dimension: float | None = None
    volume_dimension: tuple[float, float] = (0, 0)
    """That of the volume which an absolute density is per, and its standard error."""
    radius: np.ndarray | None = None
    """Finite and positive for every vertex, if the graph supports a density at all."""
    local_dimension: tuple[str, np.ndarray] | None = None
    """How it was found, and its value or NaN at each vertex. `dimension` looks for parts in it."""
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    """Under their names in the table of stages."""
    tables: dict[str, pa.Table] = field(default_factory=dict)
    """What is not of single vertices, such as `clusters`."""
    sweep: dict[int, np.ndarray] = field(default_factory=dict)
    warnings: list[Caveat] = field(default_factory=list)

    @property
    def options(self) -> Options:
        return self.plan.options
