"""What aligning adds to the summary."""

from hopmap.section import Section


class AlignedSummary(Section):
    shared: int
    """How many ids the earlier result has too."""
    added: int
    removed: int
    median_move: float | None = None
    """Of the shared ids on the embedding, over the earlier map's root mean square radius."""
    next_cluster: int = 0
    """No result in this line has used this cluster number, or a higher one."""

    def in_words(self) -> list[str]:
        lines = [f"{self.shared:,} ids shared, {self.added:,} added, {self.removed:,} removed"]
        if self.median_move is not None:
            lines.append(f"the median one moved {self.median_move:.1%} of the map's radius")
        return lines
