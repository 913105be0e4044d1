"""What the input turned out to be."""

from typing import Literal

from hopmap.options import Kind
from hopmap.section import Section


class SearchSummary(Section):
    """How the neighbours of points were found."""

    exact: bool
    recall: float
    """The share of the true neighbours that was found, measured on a sample unless `exact`."""


GraphKind = Literal["knn", "thinned", "truncated", "threshold", "union", "other"]
FILTERED_KINDS = ("thinned", "truncated", "threshold")


class Evidence(Section):
    kind: GraphKind
    """`knn`: each vertex's k nearest. Such lists are `thinned` if links or vertices were dropped,
    `truncated` if each keeps a number of its nearest, and cut by a `threshold` on the score.
    A `union` has lost their direction. No `other` graph gets a density or a dimension."""
    reason: str


class GraphSummary(Evidence):
    """What the graph was taken for, and why."""

    ranked: bool
    """The order of nearness within each list is known."""
    returned: float
    """The share of arcs whose target lists their source."""
    never_listed: float
    """The share of vertices that nobody lists."""


class InputSummary(Section):
    kind: Kind
    vertices: int
    edges: int
    """Ordered pairs without self loops, so an undirected edge counts twice."""
    directed: bool
    k: int
    components: int
    """Weak components."""
    notes: list[str]
    """How the input was read, and what was ignored."""
    search: SearchSummary | None = None
    graph: GraphSummary | None = None

    def in_words(self) -> list[str]:
        edges = f"{self.edges:,} directed" if self.directed else f"{self.edges // 2:,} undirected"
        k = f", k = {self.k}" if self.k else ""
        components = f"{self.components:,} component{'s' * (self.components != 1)}"
        lines = [f"{self.kind}: {self.vertices:,} vertices, {edges} edges{k}, {components}"]
        if graph := self.graph:
            shares = f"{graph.returned:.0%} returned, {graph.never_listed:.0%} never listed"
            lines.append(f"{'ranked ' * graph.ranked}{graph.kind} graph: {shares}")
        lines += self.notes
        if self.search and not self.search.exact:
            found = f"{self.search.recall:.1%}"
            lines.append(f"The search was approximate, and found {found} of neighbours.")
        return lines
