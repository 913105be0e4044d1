"""The embedding's part of the summary."""

from hopmap.section import Section


class EmbeddingSummary(Section):
    method: str
    recall: float
    """The share of each vertex's neighbours that are also its nearest on the map."""

    def in_words(self) -> list[str]:
        return [f"keeps {self.recall:.1%} of neighbours ({self.method})"]
