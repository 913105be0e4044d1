"""The outliers' part of the summary."""

from hopmap.section import Section


class Stray(Section):
    id: str
    outlier_score: float


class OutliersSummary(Section):
    method: str | None = None
    """What the score reads: `distances`, `links`, or in a graph that has no density `degree`."""
    strangest: list[Stray] = []
    """The ten highest scores."""
    duplicate_groups: int | None = None
    """How many sets of equal rows there are. Null if the input cannot show them."""
    duplicate_rows: int | None = None
    """How many rows those sets hold in all."""

    def in_words(self) -> list[str]:
        strays = (f"{stray.id!r:.30} ({stray.outlier_score:.1f})" for stray in self.strangest[:3])
        lines = [f"strangest by {self.method}: {', '.join(strays)}"]
        if self.duplicate_groups:
            lines.append(f"{self.duplicate_rows:,} duplicates in {self.duplicate_groups:,} groups")
        return lines
