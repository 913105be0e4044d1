"""The clusters' part of the summary."""

from hopmap.section import Section

MOST_LISTED = 100
_MOST_PRINTED = 8


class LabelShare(Section):
    value: str
    share: float
    """Of the cluster's rows, from 0 to 1."""


class Cluster(Section):
    cluster: int
    """Its number in the `cluster` column."""
    size: int
    exemplars: list[str] = []
    """The ids of its densest members, densest first."""
    labels: dict[str, list[LabelShare]] = {}
    """The commonest values of each label that is not a measurement."""
    nearest: int | None = None
    """The cluster that it is closest to joining. Null if no edge leads to one."""
    valley_depth: float | None = None
    """The log of how much thinner the graph is between the two than within them."""

    def in_words(self) -> list[str]:
        facts = [f"{self.size:,} rows around {self.exemplars[0]!r:.30}"]
        facts += [
            f"{common[0].share:.0%} {common[0].value!r:.30}"
            for common in list(self.labels.values())[:2]
            if common
        ]
        if self.nearest is not None:
            facts.append(f"nearest to {self.nearest} (valley {self.valley_depth:.1f})")
        return [f"{self.cluster}: {', '.join(facts)}"]


class ClustersSummary(Section):
    count: int = 0
    unassigned: int = 0
    """How many rows are in no cluster, for want of links."""
    largest: list[Cluster] = []
    """Up to a hundred, largest first. `clusters.csv` has them all."""

    def in_words(self) -> list[str]:
        unassigned = f", and {self.unassigned:,} rows in none" if self.unassigned else ""
        lines = [line for each in self.largest[:_MOST_PRINTED] for line in each.in_words()]
        hint = " (no valley parts the graph; a higher resolution would cut it)" * (self.count == 1)
        return [f"{self.count:,}{unassigned}{hint}", *lines]
