"""The density's part of the summary."""

from hopmap.section import Section


class DensitySummary(Section):
    method: str | None = None
    absolute: bool = False
    """If false, `log_density` is known only up to a constant in each component."""
    dimension: float | None = None
    """That of the volume which the density is per. If `absolute`, an estimate is made whole."""
    reason: str | None = None
    """Why there is no estimate."""

    def in_words(self) -> list[str]:
        scale = "absolute" if self.absolute else "relative, within each component"
        return [f"unknown: {self.reason}" if self.reason else f"{scale} ({self.method})"]
