"""The clusters' part of the summary."""

from collections import defaultdict
from functools import partial

from pydantic import field_validator

from hopmap.section import Section

MOST_LISTED = 100
_MOST_PRINTED = 8
_LEAST_GAIN = 0.1
"""In the share of rows whose label their cluster tells, over guessing the commonest for all."""


class LabelShare(Section):
    value: str
    share: float
    """Of the cluster's rows, from 0 to 1."""


class Cluster(Section):
    cluster: int
    """Its number in the `cluster` column."""
    size: int
    name: str | None = None
    """The value that most of it has, of the one label that the clusters predict best."""
    exemplars: list[str] = []
    """The ids of its densest members, densest first."""
    labels: dict[str, list[LabelShare]] = {}
    """The commonest values of each label that is not a measurement."""
    nearest: int | None = None
    """The cluster that it is closest to joining. Null if no edge leads to one."""
    valley_depth: float | None = None
    """The log of how much thinner the graph is between the two than within them."""

    def majority(self, label: str) -> str | None:
        return next((each.value for each in self.labels[label] if each.share > 0.5), None)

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

    @field_validator("largest")
    @classmethod
    def _named(cls, clusters: list[Cluster]) -> list[Cluster]:
        """Names follow from the labels, so a summary that was stored without them gets them too."""
        gain = partial(_gain, clusters)
        label = max(clusters[0].labels if clusters else (), key=gain, default=None)
        if label is None or gain(label) <= _LEAST_GAIN:
            return clusters
        return [each.model_copy(update={"name": each.majority(label)}) for each in clusters]

    def in_words(self) -> list[str]:
        unassigned = f", and {self.unassigned:,} rows in none" if self.unassigned else ""
        lines = [line for each in self.largest[:_MOST_PRINTED] for line in each.in_words()]
        hint = " (no valley parts the graph; a higher resolution would cut it)" * (self.count == 1)
        return [f"{self.count:,}{unassigned}{hint}", *lines]


def _gain(clusters: list[Cluster], label: str) -> float:
    """Purity alone would not do: half of any cluster has one of two conditions."""
    rows: dict[str, float] = defaultdict(float)
    guessed = 0.0
    for cluster in clusters:
        for place, each in enumerate(cluster.labels[label]):
            rows[each.value] += each.share * cluster.size
            guessed += each.share * cluster.size * (place == 0)
    return (guessed - max(rows.values(), default=0)) / sum(cluster.size for cluster in clusters)
