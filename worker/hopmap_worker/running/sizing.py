"""What a job will take, judged once its input has been read."""

from dataclasses import dataclass
from typing import Self

from hopmap.graph.inspection import Plan
from hopmap.stages import schedule

SMALL_VERTICES, SMALL_EDGES = 5000, 250_000
"""The slot for small jobs passes on any larger, since it would take more than a few seconds."""
SMALL_SECONDS = 10
"""After this, it passes on a job that is slow for another reason."""

# All of these lie a little above what `python -m benchmarks.memory` measures.
_PEAK_BYTES = {"directed": (200, 45), "clusters": (750, 50)}
"""For each vertex and each edge, at a stage's peak."""
_USUAL_PEAK_BYTES = (450, 50)
_BYTES_PER_DISTANCE, _BYTES_PER_WEIGHT, _BYTES_PER_COORDINATE = 25, 50, 200
_COPIES_OF_POINTS = 2
_WORKSPACE_BYTES = 170_000_000
"""Batches, and freed memory that the allocator holds. Both stop growing in a large job."""


@dataclass(frozen=True)
class Size:
    vertices: int
    edges: int
    peak_bytes: int
    """Beyond an idle runner's memory. It errs high, so that a job which starts can finish."""

    @classmethod
    def of(cls, plan: Plan) -> Self:
        if plan.cloud is not None:
            vertices = len(plan.cloud.points)
            edges = vertices * plan.k
        else:
            assert plan.links is not None
            vertices = plan.links.shape[0]
            edges = min(plan.links.nnz, vertices * plan.k) if plan.trims else plan.links.nnz
        return cls(vertices, edges, _peak_bytes(plan, vertices, edges))

    @property
    def is_small(self) -> bool:
        return self.vertices <= SMALL_VERTICES and self.edges <= SMALL_EDGES


def _peak_bytes(plan: Plan, vertices: int, edges: int) -> int:
    stages = [stage.name for stage in schedule(plan.options.stages)]
    rates = [_PEAK_BYTES.get(stage, _USUAL_PEAK_BYTES) for stage in stages]
    size = max(vertices * each + edges * edge for each, edge in rates)
    size += edges * _BYTES_PER_DISTANCE * plan.has_distances
    size += edges * _BYTES_PER_WEIGHT * (plan.values is not None)
    if {"embedding", "eigenmap"}.intersection(stages):
        size += vertices * _BYTES_PER_COORDINATE * max(plan.options.n_components - 2, 0)
    if plan.cloud is not None:
        size += _COPIES_OF_POINTS * plan.cloud.points.nbytes
    return size + min(2 * size, _WORKSPACE_BYTES)
