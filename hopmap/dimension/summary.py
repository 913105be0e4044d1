"""The dimension's part of the summary."""

from collections.abc import Iterable
from math import exp
from typing import Self

from hopmap.section import Section


class DimensionPart(Section):
    dimension: float
    share: float
    """Of the vertices, from 0 to 1."""


class DimensionSummary(Section):
    estimate: float | None = None
    low: float | None = None
    """With `high`, a range that holds the truth about nine times in ten."""
    high: float | None = None
    method: str | None = None
    reason: str | None = None
    """Why there is no estimate."""
    parts: list[DimensionPart] = []
    """Empty unless parts of the graph differ in dimension. `local_dimension` shows where."""

    @classmethod
    def with_range(cls, method: str, log_estimate: float, errors: Iterable[float]) -> Self:
        """`errors` are a low and a high percentile of log(truth / estimate)."""
        offsets = min(*errors, 0), 0, max(*errors, 0)
        low, estimate, high = (exp(float(log_estimate) + float(offset)) for offset in offsets)
        return cls(method=method, estimate=estimate, low=low, high=high)

    def holding(self, dimension: int) -> Self:
        """With the range, if there is one, widened to reach `dimension`."""
        if not (dimension and self.low and self.high):
            return self
        wider = {"low": min(self.low, dimension), "high": max(self.high, dimension)}
        return self.model_copy(update=wider)

    def in_words(self) -> list[str]:
        if self.estimate is None:
            return [f"unknown: {self.reason}"]
        spread = f", likely {self.low:.3g} to {self.high:.3g}" if self.low and self.high else ""
        parts = ", ".join(f"{part.dimension:.2g} in {part.share:.0%}" for part in self.parts)
        differ = f", but parts differ: {parts}" if parts else ""
        return [f"{self.estimate:.3g}{spread} ({self.method}){differ}"]
