"""The eigenmap's part of the summary."""

from typing import Literal

from hopmap.section import Section

Laplacian = Literal["normalized", "unnormalized"]


class SweepStep(Section):
    k: int
    eigenvalues: list[float]


class EigenmapSummary(Section):
    laplacian: Laplacian
    eigenvalues: list[float]
    """One for each column, of the largest component."""
    sweep: list[SweepStep] = []

    def in_words(self) -> list[str]:
        eigenvalues = ", ".join(f"{value:.3g}" for value in self.eigenvalues)
        return [f"eigenvalues {eigenvalues} ({self.laplacian})"]
