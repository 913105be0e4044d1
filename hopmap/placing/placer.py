"""Place new rows onto a result. What is costly to prepare is kept for the next rows."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from hopmap.errors import InvalidInput
from hopmap.options import Options
from hopmap.placing.arrivals import Arrivals, Reception
from hopmap.placing.lists import Batch, Lists
from hopmap.placing.measures import Measures
from hopmap.placing.order import ranks_by
from hopmap.placing.summary import MOST_NAMED, PlacedSummary
from hopmap.reading.dataset import Dataset
from hopmap.reading.ids import Known
from hopmap.result import Parent, Result
from hopmap.runtime.progress import Progress, portion
from hopmap.section import Caveat
from hopmap.solvers.insertion import insert
from hopmap.stages import Role, columns_of

_PROJECTION_SAMPLE = 2000


class Placer:
    """A row's answer rests on its own list and on the old rows, never on the other new ones."""

    def __init__(self, old: Result) -> None:
        if old.parent is not None:
            raise InvalidInput(
                "onto is itself made of placed rows; place onto the result that they were placed on"
            )
        self._old, width = old, 0 if old.points is None else old.points.shape[1]
        self.known = Known(
            old.id_column, point_columns=width, has_distances=old.distances is not None
        )
        ranks = old.ranks
        if ranks is None and old.distances is not None:
            ranks = ranks_by(old.graph, old.distances, None)
        self._lists = Lists.of(old.graph, ranks, old.distances)
        self._measures = Measures(old, self._lists)
        self.reception = Reception(old, self._lists)

    def place(self, dataset: Dataset, options: Options, progress: Progress) -> Result:
        old, count = self._old, len(dataset.ids)
        arrivals = self.reception.receive(dataset, options, portion(progress, 0, 0.5))
        lists = arrivals.lists
        columns = {
            column.name: np.full(
                (count, *values.shape[1:]), np.nan if values.dtype.kind == "f" else -1, values.dtype
            )
            for column in columns_of(options.stages)
            if (values := old.columns.get(column.name)) is not None
        }
        done, longest = 0, self.reception.k
        for rows, batch in lists.batches(np.arange(count), longest if lists.ranked else 2**30):
            if not lists.ranked:
                batch = self._lists.central_first(batch)
                batch = Batch(batch.members[:, :longest].copy(), None, batch.owners)
            found = self._measures.of(batch, ranked=lists.ranked)
            if "embedding" in columns:
                points = None if arrivals.points is None else arrivals.points[rows]
                found["embedding"] = self._embedding(batch, points)
            if "eigenmap" in columns:
                found["eigenmap"] = self._eigenmap(batch, found["component"])
            for name in found.keys() & columns.keys():
                columns[name][rows] = found[name]
            done += len(rows)
            progress(0.5 + 0.5 * done / count)
        copies = np.flatnonzero(arrivals.twin >= 0)
        for name in columns.keys() - {"in_degree"}:
            columns[name][copies] = old.columns[name][arrivals.twin[copies]]
        columns["in_degree"][:] = 0
        return self._result(dataset, options, arrivals, columns)

    def _embedding(self, batch: Batch, points: np.ndarray | None) -> np.ndarray:
        if points is None or self._projection is None:
            return insert(self._map, batch.members)
        center, matrix, shift = self._projection
        return np.einsum("ij,jk->ik", points - center, matrix) + shift

    @cached_property
    def _map(self) -> KDTree:
        return KDTree(self._old.embedding, balanced_tree=False, compact_nodes=False)

    @cached_property
    def _projection(self) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
        """The affine function that the map is of the points, if it is one."""
        points, rows = self.reception.distinct_points
        step = len(rows) // _PROJECTION_SAMPLE + 1
        points, layout = points[::step].astype(float), self._old.columns["embedding"][rows[::step]]
        if self._old.summary["embedding"]["method"] != "mds" or len(points) <= 2 * points.shape[1]:
            return None
        center, shift = points.mean(axis=0), layout.mean(axis=0)
        matrix = np.linalg.lstsq(points - center, layout - shift, rcond=1e-6)[0]
        misfit = np.abs((points - center) @ matrix + shift - layout).max()
        return (center, matrix, shift) if misfit <= 1e-4 * layout.std(axis=0).max() else None

    def _eigenmap(self, batch: Batch, component: np.ndarray) -> np.ndarray:
        """The Nyström extension: solve the new row's own line of Lf = λBf.

        Only the largest component's λ are known, so the others take the plain mean.
        """
        columns, summary = self._old.columns, self._old.summary["eigenmap"]
        inside = (columns["component"][batch.members] == component[:, None])[..., None]
        mean = (columns["eigenmap"][batch.members] * inside).sum(axis=1) / inside.sum(axis=1)
        shrinkage = np.array(summary["eigenvalues"])
        if summary["laplacian"] == "unnormalized":
            shrinkage /= self.reception.k
        mean[component == 0, : len(shrinkage)] /= 1 - shrinkage.clip(max=0.5)
        return mean

    def _result(
        self, dataset: Dataset, options: Options, arrivals: Arrivals, columns: dict[str, np.ndarray]
    ) -> Result:
        old, lists = self._old, arrivals.lists
        shape = len(dataset.ids), len(old.id_column)
        entries = np.arange(len(lists.members), dtype=np.int32)
        arcs = csr_array((entries, lists.members, lists.indptr), shape=shape).sorted_indices()
        ranks = arcs.data - np.repeat(lists.indptr[:-1], lists.lengths)
        maps = (old.columns[c.name] for c in columns_of(options.stages) if c.role is Role.LAYOUT)
        return Result(
            options=options.model_copy(update={"distances": arrivals.meaning}),
            summary=self._summary(dataset, arrivals, columns["component"]),
            id_column=dataset.ids,
            labels=dataset.labels,
            columns=columns,
            graph=csr_array((np.ones(arcs.nnz, np.float32), arcs.indices, arcs.indptr), shape),
            ranks=ranks if lists.ranked else None,
            distances=None if lists.distances is None else lists.distances[arcs.data],
            parent=Parent(old.id_column, next(maps, None)),
        )

    def _summary(
        self, dataset: Dataset, arrivals: Arrivals, component: np.ndarray
    ) -> dict[str, Any]:
        old, unknown = self._old.summary, dataset.unknown
        placed = PlacedSummary(
            onto_vertices=len(self._old.id_column),
            unplaced=np.count_nonzero(component < 0),
            unknown_ids=len(unknown),
            first_unknown_ids=unknown[:MOST_NAMED],
        )
        described = {
            "kind": dataset.kind,
            "vertices": len(component),
            "edges": len(arrivals.lists.members),
            "directed": True,
            "components": len(np.unique(component[component >= 0])),
            "notes": dataset.notes + arrivals.notes,
            "search": None if arrivals.points is None else {"exact": True, "recall": 1.0},
        }
        return old | {
            "input": old["input"] | described,
            "placed": placed.model_dump(),
            "aligned": None,
            "warnings": [warning.model_dump() for warning in _warnings(placed)],
        }


def _warnings(placed: PlacedSummary) -> list[Caveat]:
    named = ", ".join(f"{each!r:.40}" for each in placed.first_unknown_ids[:5])
    messages = {
        "unknown_ids": placed.unknown_ids
        and f"The old result lacks {placed.unknown_ids:,} of the listed ids, such as {named}. "
        "They are left out of the lists.",
        "unplaced_rows": placed.unplaced
        and f"No known id is listed by {placed.unplaced:,} of the rows, so their values are null.",
    }
    return [Caveat(code=code, message=text) for code, text in messages.items() if text]
