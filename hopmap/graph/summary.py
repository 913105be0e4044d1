"""What the input turned out to be."""

from hopmap.options import Kind
from hopmap.section import Section


class SearchSummary(Section):
    """How the neighbours of points were found."""

    exact: bool
    recall: float
    """The share of the true neighbours that was found, measured on a sample unless `exact`."""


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

    def in_words(self) -> list[str]:
        edges = f"{self.edges:,} directed" if self.directed else f"{self.edges // 2:,} undirected"
        k = f", k = {self.k}" if self.k else ""
        components = f"{self.components:,} component{'s' * (self.components != 1)}"
        lines = [f"{self.kind}: {self.vertices:,} vertices, {edges} edges{k}, {components}"]
        lines += self.notes
        if self.search and not self.search.exact:
            found = f"{self.search.recall:.1%}"
            lines.append(f"The search was approximate, and found {found} of neighbours.")
        return lines
