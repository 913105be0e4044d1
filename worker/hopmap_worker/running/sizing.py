"""What a job will take, judged once its input has been read."""

from dataclasses import dataclass
from typing import Self

from hopmap.graph.inspection import Plan
from hopmap.stages import schedule

SMALL_VERTICES, SMALL_EDGES = 5000, 250_000
"""The slot for small jobs passes on any larger, since it would take more than a few seconds."""
SMALL_SECONDS = 10
"""After this, it passes on a job that is slow for another reason."""

LEAST_BYTES = {
    "graph": (100, 35),
    "density": (250, 40),
    "eigenmap": (350, 35),
    "embedding": (500, 75),
}
"""For each vertex and each edge, at a stage's peak: about two thirds of what
`python -m benchmarks.memory` measures. Other stages count as the graph."""


@dataclass(frozen=True)
class Size:
    vertices: int
    edges: int
    least_bytes: int
    """Beyond an idle runner's memory. It errs low, so that no job which would fit is refused."""

    @classmethod
    def of(cls, plan: Plan) -> Self:
        if plan.cloud is not None:
            vertices = len(plan.cloud.points)
            edges = vertices * plan.k
        else:
            assert plan.links is not None
            vertices = plan.links.shape[0]
            edges = min(plan.links.nnz, vertices * plan.k) if plan.trims else plan.links.nnz
        stages = {"graph", *(stage.name for stage in schedule(plan.options.stages))}
        if plan.options.embedding_method == "mds":
            stages.discard("embedding")  # It keeps nothing for each edge.
        rates = [LEAST_BYTES[stage] for stage in stages & LEAST_BYTES.keys()]
        return cls(vertices, edges, max(vertices * each + edges * edge for each, edge in rates))

    @property
    def is_small(self) -> bool:
        return self.vertices <= SMALL_VERTICES and self.edges <= SMALL_EDGES
