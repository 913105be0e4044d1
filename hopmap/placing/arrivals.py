"""Hold new rows and their options against the old result, and turn the rows into lists."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from hopmap.errors import InvalidInput, PointsNotKept
from hopmap.graph.points import great_circle, in_metric, prepare_cloud
from hopmap.graph.search.queries import PointIndex
from hopmap.graph.structure import with_data
from hopmap.graph.values import plain_distances
from hopmap.options import READING_OPTIONS, Distances, Options
from hopmap.placing.lists import Lists
from hopmap.placing.order import are_ranks, ranks_by, which_way, written_trend
from hopmap.reading.dataset import Dataset
from hopmap.result import Result
from hopmap.runtime.progress import Progress
from hopmap.stages import TASKS

_DEFAULTS = Options()


@dataclass(frozen=True)
class Arrivals:
    lists: Lists
    meaning: Distances
    twin: np.ndarray
    """The old row that each new one is a copy of, or −1."""
    points: np.ndarray | None = None
    """As the search took them."""
    notes: list[str] = field(default_factory=list)


class Reception:
    def __init__(self, old: Result, lists: Lists) -> None:
        self._old, self._lists = old, lists
        listing = lists.lengths[lists.lengths > 0]
        self.k = min(old.options.k or int(np.median(listing)), int(listing.max()))
        """How much of a new list is used."""

    def settle(self, asked: Options) -> Options:
        """The old options, but for what to return and how to read the new rows."""
        old = self._old.options
        given = {name: value for name, value in asked if value != getattr(_DEFAULTS, name)}
        own = {name: getattr(asked, name) for name in (*READING_OPTIONS, "distances")}
        for name in given.keys() - {*own, "compute"}:
            if given[name] != getattr(old, name):
                raise InvalidInput(
                    f"{name}={given[name]} differs from the old result's {getattr(old, name)}, "
                    "and placed rows take its options; leave it out"
                )
        if given.get("compute", TASKS) != TASKS:
            if lacking := [task for task in asked.compute if task not in old.stages]:
                raise InvalidInput(
                    f"the old result has no {lacking[0]}; leave it out of compute, or analyse the "
                    "old rows again with it"
                )
            own |= {"compute": asked.compute, "compare": asked.compare}
        return old.model_copy(update=own | {"sweep": [], "image_shape": None})

    def receive(self, dataset: Dataset, options: Options, progress: Progress) -> Arrivals:
        if dataset.points is not None:
            return self._from_points(dataset.points, dataset.coordinates, progress)
        assert dataset.links is not None
        return self._from_links(dataset, dataset.links, options.distances)

    def _from_links(self, dataset: Dataset, links: csr_array, asked: Distances | None) -> Arrivals:
        old, written = self._old, dataset.positions
        positions = None if written is None else ranks_by(links, written, None)
        meaning, twin = asked, np.full(links.shape[0], -1)
        has_values = dataset.has_values and links.nnz > 0
        had_values = old.distances is not None and old.summary["input"]["kind"] != "points"
        if asked is None and has_values and had_values and not are_ranks(links):
            meaning = old.options.distances
        if has_values and meaning is not None and meaning not in ("rank", "ignore"):
            keys = links.data * (-1.0 if meaning == "similarity" else 1.0)
            if asked is None and written_trend(with_data(links, keys), positions) < 0:
                raise InvalidInput(
                    f"the lists run against the old result's distances={meaning}; say what these "
                    "values are with distances"
                )
            ranks = ranks_by(links, keys, positions)
            if old.distances is None:
                return Arrivals(Lists.of(links, ranks, None), "rank", twin)
            distances = plain_distances(links.data, meaning)
            return Arrivals(Lists.of(links, ranks, distances), meaning, twin)
        if asked not in (None, "rank", "ignore") and links.nnz:
            raise InvalidInput(
                f"distances={asked} needs a value for each link, and there is none; add them, or "
                "leave distances out"
            )
        if asked != "ignore" and has_values:
            keys = links.data * float(which_way(links, positions, self._lists))
            return Arrivals(Lists.of(links, ranks_by(links, keys, positions), None), "rank", twin)
        # The lines of an edge list may be in any order, unless the old ones were ranked too.
        is_ranked = asked == "rank" or dataset.kind == "neighbors" or self._lists.ranked
        if asked != "ignore" and positions is not None and is_ranked:
            return Arrivals(Lists.of(links, positions, None), "rank", twin)
        return Arrivals(Lists.of(links, None, None), "ignore", twin)

    def _from_points(
        self, points: np.ndarray, names: list[str] | None, progress: Progress
    ) -> Arrivals:
        old, (count, _) = self._old, points.shape
        queries = in_metric(self._in_old_columns(points, names), old.options.metric)
        found, distances = self._index.nearest(queries, self.k, progress)
        members = self.distinct_points[1][found]
        if old.options.metric == "haversine":
            distances = great_circle(distances)
        indptr = np.arange(count + 1, dtype=np.int32) * np.int32(self.k)
        lengths = None if old.distances is None else distances.ravel()
        lists = Lists(indptr, members.ravel(), lengths, ranked=True)
        twin = np.where(distances[:, 0] == 0, members[:, 0], -1)
        copies = np.count_nonzero(twin >= 0)
        notes = (
            [f"{copies:,} of the points equal old ones, and take their values."] if copies else []
        )
        return Arrivals(lists, "rank" if lengths is None else "plain", twin, queries, notes)

    def _in_old_columns(self, points: np.ndarray, names: list[str] | None) -> np.ndarray:
        old = self._old
        if old.summary["input"]["kind"] != "points":
            raise InvalidInput(
                "the new rows were read as points, but the old result was made from a graph; give "
                "each new row's neighbours among the old ids, with kind=neighbors or edges"
            )
        if old.points is None:
            raise PointsNotKept(
                "the old result does not hold its points; save it with them, or give each new "
                "row's neighbours among the old ids"
            )
        if names and old.coordinates and names != old.coordinates:
            lacking = [name for name in old.coordinates if name not in names]
            extra = [name for name in names if name not in old.coordinates]
            if lacking or extra:
                fault = f"lack the column {lacking[0]!r:.60}" if lacking else ""
                raise InvalidInput(
                    f"the new points {fault or f'have the further column {extra[0]!r:.60}'}; give "
                    "the old points' columns, and set others aside with label_columns"
                )
            points = points[:, [names.index(name) for name in old.coordinates]]
        if points.shape[1] != old.points.shape[1]:
            raise InvalidInput(
                f"the new points have {points.shape[1]} columns and the old ones "
                f"{old.points.shape[1]}; give the same coordinates, or set kind=neighbors if "
                "these are lists"
            )
        return points

    @cached_property
    def distinct_points(self) -> tuple[np.ndarray, np.ndarray]:
        """The old points as the search takes them, and the first row of each."""
        assert self._old.points is not None
        cloud = prepare_cloud(self._old.points, self._old.options.metric)
        return cloud.points, np.unique(cloud.spot, return_index=True)[1].astype(np.int32)

    @cached_property
    def _index(self) -> PointIndex:
        return PointIndex(self.distinct_points[0])
