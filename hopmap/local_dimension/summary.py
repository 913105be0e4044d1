"""The local dimension's part of the summary."""

from hopmap.section import Section


class LocalDimensionSummary(Section):
    method: str | None = None
    median: float | None = None
    low: float | None = None
    """With `high`, the range that holds eight rows in ten."""
    high: float | None = None
    reason: str | None = None
    """Why there is no estimate."""

    def in_words(self) -> list[str]:
        if self.median is None:
            return [f"unknown: {self.reason}"]
        return [f"{self.median:.3g}, mostly {self.low:.3g} to {self.high:.3g} ({self.method})"]
