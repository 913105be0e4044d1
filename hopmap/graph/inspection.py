"""Hold the options against the data and settle their defaults, before any kernel runs."""

from dataclasses import dataclass, field, replace
from math import log
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from hopmap.errors import InvalidInput
from hopmap.graph.copies import is_mostly_copies
from hopmap.graph.groups import Groups, two_groups
from hopmap.graph.kind import directed_kind, union_kind, unlistable_share
from hopmap.graph.order import is_nearly_complete
from hopmap.graph.points import Cloud, prepare_cloud
from hopmap.graph.repair import repair
from hopmap.graph.summary import Evidence
from hopmap.graph.values import interpret
from hopmap.options import Distances, Options
from hopmap.reading.dataset import Dataset
from hopmap.runtime.limits import Limits
from hopmap.section import Caveat

_MOST_COPIES = 0.15
"""The share of links at distance 0 up to which the distances still tell the density."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A checked input: either `cloud` or `links`, which are dropped once the graph is built."""

    options: Options
    """With `k`, `distances` and the methods of dimension and density settled."""
    k: int
    cloud: Cloud | None = None
    links: csr_array | None = None
    """Its data are plain distances, or with `rank` any keys that grow with them, or else ones."""
    values: np.ndarray | None = None
    """For each entry of undirected `links`, the input's own value, if its meaning is not known."""
    directed: bool = True
    unlistable: float = 0
    """The share of vertices that the search passed over, so that a list spans more than k."""
    trims: bool = False
    """The graph to analyse is made of only each vertex's k nearest links."""
    evidence: Evidence
    groups: Groups | None = None
    """Those that `compare` names."""
    notes: list[str] = field(default_factory=list)

    @property
    def has_distances(self) -> bool:
        return self.options.distances not in ("ignore", "rank")

    @property
    def has_order(self) -> bool:
        return self.directed and self.options.distances != "ignore"

    @property
    def not_knn(self) -> Caveat | None:
        if self.evidence.kind != "other":
            return None
        message = "This is no kNN graph, so it is mapped but has no density or dimension."
        return Caveat(code="not_a_knn_graph", message=f"{message} {self.evidence.reason}")


def inspect(dataset: Dataset, options: Options, limits: Limits) -> Plan:
    """Raise `InvalidInput` if `options` cannot apply to `dataset`."""
    if len(dataset.ids) < 2:
        raise InvalidInput(f"neighbours need at least 2 rows, got {len(dataset.ids)}; add rows")
    groups = two_groups(dataset.labels, options.compare) if options.compare else None
    if dataset.points is not None:
        return replace(_plan_points(dataset.points, options, limits), groups=groups)
    return replace(_plan_graph(dataset, options, limits), groups=groups)


def _plan_points(points: np.ndarray, options: Options, limits: Limits) -> Plan:
    if options.distances in ("squared", "cosine", "similarity"):
        raise InvalidInput(
            f"distances={options.distances} describes the values of a graph, but the input is "
            "points; choose how to compare them with metric"
        )
    if options.image_size and np.prod(options.image_size) != points.shape[1]:
        raise InvalidInput(
            f"image_shape={options.image_shape} needs {np.prod(options.image_size)} columns, "
            f"got {points.shape[1]}; correct it, or set other columns aside with label_columns"
        )
    cloud = prepare_cloud(points, options.metric)
    n = len(cloud.points)
    if n < 2:
        raise InvalidInput(f"all {len(points):,} points are equal; give at least 2 distinct ones")
    k = options.k or _default_k(n, limits)
    widest = max([k, *options.sweep])
    if widest >= n:
        raise InvalidInput(
            f"k={widest} needs {widest + 1} distinct points, got {n}; the largest possible k is "
            f"{n - 1}"
        )
    limits.check("max_k", widest, "k")
    limits.check("max_edges", widest * len(points), f"the number of edges at k={widest}")
    merged = f"{len(points):,} rows hold {n:,} distinct points; equal ones are merged and weighed."
    return Plan(
        options=_settled(options, k, options.distances or "plain"),
        k=k,
        cloud=cloud,
        trims=widest > k,
        evidence=Evidence(kind="knn", reason="The neighbours were found from the points."),
        notes=[merged] if n < len(points) else [],
    )


def _default_k(n: int, limits: Limits) -> int:
    return max(1, min(round(2 * log(n)), (n - 1) // 2, limits.max_k))


def _plan_graph(dataset: Dataset, options: Options, limits: Limits) -> Plan:
    if options.image_shape or options.metric != "euclidean":
        name = "image_shape" if options.image_shape else "metric"
        raise InvalidInput(
            f"{name}={getattr(options, name)} applies to points, but the input is a graph; "
            "leave it out, or set kind=points"
        )
    dataset, returned, notes = repair(dataset)
    links = dataset.links
    assert links is not None
    distances, keys, lengths = interpret(dataset, options.distances)
    n, degrees, directed = links.shape[0], np.diff(links.indptr), returned.nnz < links.nnz
    is_table = keys is not None and is_nearly_complete(links)
    # An undirected graph's values may be weights, by which each end's nearest are not the same.
    can_trim = keys is not None and (directed or is_table or distances != "rank")
    if is_table:
        evidence = Evidence(kind="knn", reason="The nearest were picked from a table of all pairs.")
        measured, k = int(np.median(degrees)), options.k or _default_k(n, limits)
    else:
        evidence, measured = (
            directed_kind(links, returned, lengths) if directed else union_kind(degrees, options.k)
        )
        k = options.k or measured
    _check_graph_k(options, degrees, measured, directed=directed, can_trim=can_trim)
    trims = can_trim and (k < measured or is_table)
    if trims:
        evidence = _after_trimming(evidence, degrees, k, directed=directed and measured < n / 2)
    unlistable = 0.0
    if directed and not is_table:
        is_measured = distances not in ("rank", "ignore")
        evidence, unlistable = _corrected_kind(evidence, links, lengths, is_measured)
    is_knn = evidence.kind != "other"
    if is_knn:
        limits.check("max_k", k, "k")
    directed |= trims
    has_weights = dataset.has_values and not directed and distances in ("rank", "ignore")
    data = np.ones(links.nnz, np.int8) if keys is None else keys
    return Plan(
        options=_settled(options, k if is_knn else options.k, distances),
        k=k,
        links=csr_array((data, links.indices, links.indptr), shape=links.shape),
        values=links.data if has_weights else None,
        directed=directed,
        unlistable=unlistable,
        trims=trims,
        evidence=evidence,
        notes=notes,
    )


def _after_trimming(evidence: Evidence, degrees: np.ndarray, k: int, *, directed: bool) -> Evidence:
    """What is left once each vertex keeps only its k nearest links."""
    if k >= len(degrees) / 2:
        return Evidence(kind="other", reason=f"k={k} is not below half of its vertices.")
    is_full = np.mean(degrees >= k) > 0.9
    if is_full and not (directed and evidence.kind in ("other", "thinned")):
        return Evidence(kind="knn", reason=f"Each vertex's {k} nearest links were picked.")
    return evidence


def _corrected_kind(
    evidence: Evidence, links: csr_array, lengths: np.ndarray | None, is_measured: bool
) -> tuple[Evidence, float]:
    """The kind once copies and unlistable vertices are counted, and the share of the latter."""
    is_borne = is_measured and lengths is not None and np.mean(lengths == 0) < _MOST_COPIES
    if not is_borne and is_mostly_copies(links, lengths):
        reason = (
            "Most vertices list copies of themselves, which crowd out their neighbours. Search "
            "again among the distinct rows, or send the points."
        )
        return Evidence(kind="other", reason=reason), 0
    if evidence.kind == "knn" and (share := unlistable_share(links)):
        why = f"Nobody lists {share:.0%} of the vertices, though their lists are like the others."
        return Evidence(kind="thinned", reason=f"{evidence.reason} {why}"), share
    return evidence, 0


def _check_graph_k(
    options: Options, degrees: np.ndarray, measured: int, *, directed: bool, can_trim: bool
) -> None:
    remedy = "send lists in order of nearness, or with their distances"
    if options.sweep and not can_trim:
        raise InvalidInput(f"sweep needs points, distances or ranks; {remedy}")
    # The least degree of an undirected graph can fall short of its k, so the caller may overrule.
    largest = measured if directed else int(np.median(degrees))
    for k, most in [(options.k or 0, largest), (max(options.sweep, default=0), measured)]:
        if k > most:
            raise InvalidInput(
                f"k={k} is more than this graph's vertices list; the largest possible k is {most}"
            )
    if directed and options.k and options.k < measured and not can_trim:
        raise InvalidInput(
            f"k={options.k} is less than the graph's {measured}, and picking the nearest needs "
            f"distances or ranks; leave k out, or {remedy}"
        )


def _settled(options: Options, k: int | None, distances: Distances) -> Options:
    settled: dict[str, Any] = {"k": k, "distances": distances}
    is_relative = distances in ("ignore", "rank")
    for name, from_links in (("dimension_method", "overlap"), ("density_method", "balance")):
        if getattr(options, name) == "auto":
            settled[name] = from_links if is_relative else "distance"
        elif getattr(options, name) == "distance" and is_relative:
            raise InvalidInput(
                f"{name}=distance needs distances; send points, say what the graph's values are "
                f"with the distances option, or use {name}={from_links}"
            )
    if options.sweep and "eigenmap" not in options.compute:
        raise InvalidInput(
            "sweep repeats the eigenmap; add eigenmap to compute, or leave sweep out"
        )
    return options.model_copy(update=settled)
