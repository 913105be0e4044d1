"""What placing adds to the summary."""

from hopmap.section import Section

MOST_NAMED = 20


class PlacedSummary(Section):
    """`input` describes the new rows. The stages' sections are those of the result beneath."""

    onto_vertices: int
    unplaced: int = 0
    """How many new rows list no known id. All their values are null."""
    unknown_ids: int = 0
    """How many distinct listed ids the old result does not have."""
    first_unknown_ids: list[str] = []
    """Up to twenty of them."""

    def in_words(self) -> list[str]:
        return [f"onto {self.onto_vertices:,} vertices, whose result follows"]
