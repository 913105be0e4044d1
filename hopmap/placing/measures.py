"""The measures and categories of new rows, on the scale of the old ones."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from hopmap.placing.lists import Batch, Lists
from hopmap.placing.regression import Evidence, Regression, known_mean
from hopmap.result import Result
from hopmap.stages import COLUMNS, Role

_REGRESSED = ("radius", "log_density", "outlier_score")
"""These belong to the row itself. Any other measure varies smoothly, and is its list's mean."""
_FEWEST_EXAMPLES, _MOST_EXAMPLES = 500, 6000


class Measures:
    """Keeps what it learns of the old rows for each form of list that it meets."""

    def __init__(self, old: Result, lists: Lists) -> None:
        self._columns, self._lists, self._k = old.columns, lists, old.options.k
        density = old.summary["density"] or {}
        self._has_one_scale = old.distances is not None or bool(density.get("one_scale"))
        self._regressed = {name: old.columns[name] for name in _REGRESSED if name in old.columns}
        if "radius" in self._regressed:
            self._regressed["radius"] = np.log(old.columns["radius"])
        self._fits: dict[tuple[int, bool, bool], dict[str, Regression]] = {}

    def of(self, batch: Batch, *, ranked: bool) -> dict[str, np.ndarray]:
        """`batch` runs from near to far: truly if `ranked`, else by `Lists.central_first`."""
        found = {}
        for name, values in self._columns.items():
            if COLUMNS[name].role is Role.CATEGORY:
                found[name] = _vote(values[batch.members])
            elif COLUMNS[name].role is not Role.LAYOUT and name not in self._regressed:
                found[name] = known_mean(values[batch.members])
        # A new row is in nobody's list, and no copy of those in its own.
        found["in_degree"] = np.zeros(len(batch.members))
        found.pop("duplicate_group", None)
        if not self._regressed:
            return found
        if ranked and not self._lists.ranked:
            batch, ranked = self._lists.central_first(batch), False
        length, measured = batch.members.shape[1], batch.distances is not None
        if (form := (length, ranked, measured)) not in self._fits:
            self._fits[form] = self._fit(*form)
        fits = self._fits[form]
        found |= {name: fits[name].predict(each) for name, each in self._features(batch).items()}
        if "radius" in found:
            is_exact = batch.distances is not None and length == self._k
            found["radius"] = self._lengths(batch)[:, -1] if is_exact else np.exp(found["radius"])
        if "log_density_error" in found:
            unexplained = fits["log_density"].error
            found["log_density_error"] = np.hypot(found["log_density_error"], unexplained)
        if "density_percentile" in found:
            found["density_percentile"] = self._percentile(found["log_density"], found["component"])
        return found

    def _features(self, batch: Batch) -> dict[str, np.ndarray]:
        overlap, summaries = self._lists.overlap(batch), np.empty((len(batch.members), 0))
        if batch.distances is not None:
            lengths = self._lengths(batch)
            nearer = lengths[:, : -(-lengths.shape[1] // 3)]
            around = self._old_radius[batch.members].mean(axis=1)
            summaries = np.log(np.c_[nearer.mean(1), lengths.mean(1), lengths[:, -1], around])
        listers = self._columns["in_degree"][batch.members] - (batch.owners >= 0)[:, None]
        overlap = np.concatenate([overlap, np.log1p(listers)[None]])
        component = self._columns["component"][batch.members]
        comparable = self._has_one_scale or component == _vote(component)[:, None]
        return {
            name: Evidence(
                np.where(comparable, values[batch.members], np.nan), overlap, summaries
            ).features()
            for name, values in self._regressed.items()
        }

    def _lengths(self, batch: Batch) -> np.ndarray:
        assert batch.distances is not None
        return np.where(batch.distances > 0, batch.distances, self._least_length)

    @cached_property
    def _least_length(self) -> float:
        lengths = self._lists.distances
        assert lengths is not None
        return float(np.min(lengths, where=lengths > 0, initial=lengths.max() or 1))

    @cached_property
    def _old_radius(self) -> np.ndarray:
        assert self._lists.distances is not None
        return self._lists.distances[self._lists.indptr[1:] - 1].clip(self._least_length)

    def _fit(self, length: int, ranked: bool, measured: bool) -> dict[str, Regression]:
        examples = list(self._examples(length, ranked, measured))
        rows = np.concatenate([batch.owners for batch in examples])
        features = [self._features(batch) for batch in examples]
        return {
            name: Regression.fit(np.concatenate([each[name] for each in features]), values[rows])
            for name, values in self._regressed.items()
        }

    def _examples(self, length: int, ranked: bool, measured: bool) -> Iterator[Batch]:
        """Old rows' lists, in the form of the new ones."""
        lengths = self._lists.lengths
        # Where a filter left lists short, their length tells of density, so the closest serve.
        enough = np.sort(lengths[lengths >= length])[:_FEWEST_EXAMPLES][-1]
        rows = np.flatnonzero((lengths >= length) & (lengths <= enough))
        # Spaced by value, the sample covers the range, and owes nothing to the order of the rows.
        rows = rows[np.argsort(next(iter(self._regressed.values()))[rows], kind="stable")]
        rows = rows[:: len(rows) // _MOST_EXAMPLES + 1]
        longest = length if self._lists.ranked else int(enough)
        for _, batch in self._lists.batches(rows, longest, are_old=True):
            batch = batch if ranked else self._lists.central_first(batch)
            distances = batch.distances if measured else None
            yield Batch(batch.members[:, :length].copy(), distances, batch.owners)

    def _percentile(self, log_density: np.ndarray, component: np.ndarray) -> np.ndarray:
        group = np.zeros_like(component) if self._has_one_scale else component
        groups, densities, percentiles = self._by_density
        found = np.full(len(group), np.nan)
        for each in np.unique(group):
            part = slice(*np.searchsorted(groups, np.array([each, each + 1], groups.dtype)))
            if part.stop > part.start:
                chosen = group == each
                found[chosen] = np.interp(
                    log_density[chosen], densities[part], percentiles[part], left=0, right=100
                )
        return found

    @cached_property
    def _by_density(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        density = self._columns["log_density"]
        group = self._columns["component"] * (not self._has_one_scale)
        order = np.lexsort((density, group))
        order = order[np.isfinite(density[order])]
        return group[order], density[order], self._columns["density_percentile"][order]


def _vote(values: np.ndarray) -> np.ndarray:
    """The commonest value of each row, where the first counts twice as much as the last."""
    count, length = values.shape
    cells = np.arange(count)[:, None] * (int(values.max()) + 2) + values + 1
    slots = np.unique(cells, return_inverse=True)[1]
    weights = np.tile(np.linspace(2, 1, length), count)
    return values[np.arange(count), np.bincount(slots.ravel(), weights)[slots].argmax(axis=1)]
