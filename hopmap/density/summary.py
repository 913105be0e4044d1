"""The density's part of the summary."""

from hopmap.section import Section


class DensitySummary(Section):
    method: str | None = None
    absolute: bool = False
    """If false, `log_density` is known only up to a constant in each component."""
    dimension: float | None = None
    """That of the volume which the density is per. If `absolute`, an estimate is made whole where
    the data allows just one whole number."""
    one_scale: bool | None = None
    """All vertices can be compared: by distances, by a common threshold, or in one component."""
    unknown: int = 0
    """How many rows are null, because they have no list of their own or too small a component."""
    reason: str | None = None
    """Why there is no estimate."""

    def in_words(self) -> list[str]:
        scale = (
            "absolute"
            if self.absolute
            else "relative" + ", within each component" * (not self.one_scale)
        )
        scale += f", and unknown for {self.unknown:,} rows" * (self.unknown > 0)
        return [f"unknown: {self.reason}" if self.reason else f"{scale} ({self.method})"]
