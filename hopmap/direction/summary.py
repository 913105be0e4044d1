"""The direction's part of the summary."""

from hopmap.section import Section


class DirectedSummary(Section):
    method: str
    """`given` if the input is returned as it is."""
    edges: int
    expected_correct: float | None = None
    """The share of the recovered edges that is expected to be right."""
    reason: str | None = None
    """Why an undirected input was left undirected."""

    def in_words(self) -> list[str]:
        share = self.expected_correct
        trust = "" if share is None else f", about {share:.0%} of them right"
        return [self.reason or f"{self.edges:,} edges{trust} ({self.method})"]
