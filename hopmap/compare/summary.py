"""The comparison's part of the summary."""

from hopmap.section import Section


class Group(Section):
    value: str
    size: int


class ClusterContrast(Section):
    cluster: int
    first: int
    """How many of its rows are of the first group."""
    second: int
    log_ratio: float
    """The log of its share of the second group over its share of the first."""
    log_ratio_error: float
    p_value: float
    """That it holds the groups in the proportion of the rest, corrected for the clusters' count."""


class CompareSummary(Section):
    label: str
    first: Group
    second: Group
    """`log_ratio` is positive where this group is the denser."""
    p_value: float
    """That the groups are drawn from one distribution, if rows are independent."""
    differ: bool
    """Whether `p_value` is below 0.05."""
    clusters: list[ClusterContrast] = []
    """Up to ten in which the groups differ, most clearly first."""

    def in_words(self) -> list[str]:
        first, second = (f"{group.value!r:.30}" for group in (self.first, self.second))
        verdict = "differ" if self.differ else "show no difference"
        return [
            f"{first} and {second} {verdict} (p = {self.p_value:.2g})",
            *(
                f"cluster {each.cluster} has more of {second if each.log_ratio > 0 else first}: "
                f"log ratio {each.log_ratio:.2f} ± {each.log_ratio_error:.2f}"
                for each in self.clusters[:3]
            ),
        ]
