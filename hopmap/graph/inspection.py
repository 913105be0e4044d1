"""Hold the options against the data and settle their defaults, before any kernel runs."""

from dataclasses import dataclass, field, replace
from math import log
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from hopmap.errors import InvalidInput
from hopmap.graph.degrees import fits_knn, measure_k
from hopmap.graph.points import Cloud, check_magnitude, prepare_cloud
from hopmap.options import Distances, Options
from hopmap.reading.dataset import Dataset
from hopmap.reading.groups import Groups, two_groups
from hopmap.runtime.limits import Limits
from hopmap.section import Caveat


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A checked input: either `cloud` or `links`."""

    options: Options
    """With `k`, `distances` and the methods of dimension and density settled."""
    k: int
    cloud: Cloud | None = None
    links: csr_array | None = None
    """With plain distances as data, unless those are ignored."""
    directed: bool = True
    trims: bool = False
    """The graph to analyse is made of only each vertex's k nearest links."""
    not_knn: Caveat | None = None
    groups: Groups | None = None
    """Those that `compare` names."""
    notes: list[str] = field(default_factory=list)

    @property
    def has_distances(self) -> bool:
        return self.options.distances != "ignore"


def inspect(dataset: Dataset, options: Options, limits: Limits) -> Plan:
    """Raise `InvalidInput` if `options` cannot apply to `dataset`."""
    if len(dataset.ids) < 2:
        raise InvalidInput(f"neighbours need at least 2 rows, got {len(dataset.ids)}; add rows")
    groups = two_groups(dataset.labels, options.compare) if options.compare else None
    if dataset.points is not None:
        return replace(_plan_points(dataset.points, options, limits), groups=groups)
    assert dataset.links is not None
    return replace(_plan_graph(dataset.links, options, limits), groups=groups)


def _plan_points(points: np.ndarray, options: Options, limits: Limits) -> Plan:
    if options.distances in ("squared", "cosine"):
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
    k = options.k or max(1, min(round(2 * log(n)), (n - 1) // 2, limits.max_k))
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
        notes=[merged] if n < len(points) else [],
    )


def _plan_graph(links: csr_array, options: Options, limits: Limits) -> Plan:
    if options.image_shape or options.metric != "euclidean":
        name = "image_shape" if options.image_shape else "metric"
        raise InvalidInput(
            f"{name}={getattr(options, name)} applies to points, but the input is a graph; "
            "leave it out, or set kind=points"
        )
    distances = options.distances or "ignore"
    if distances in ("rank", "similarity"):
        raise InvalidInput(f"distances={distances} cannot be used yet; leave it out")
    if distances != "ignore":
        links = _with_plain_distances(links, distances)
    else:
        links = csr_array((np.ones(links.nnz, np.int8), links.indices, links.indptr), links.shape)
    notes = []
    returned = _returned_links(links)
    if not returned:
        links = _in_both_directions(links)
        notes.append("No edge is returned, so each is taken as an undirected edge listed once.")
    directed = 0 < returned < links.nnz
    degrees = np.diff(links.indptr)
    measured = measure_k(degrees, directed=directed)
    k = options.k or measured
    _check_graph_k(options, degrees, measured, directed)
    trims = k < measured and distances != "ignore"
    if trims:
        degrees, directed, measured = np.minimum(degrees, k), True, k
    is_knn = any(fits_knn(degrees, guess, directed=directed) for guess in {k, measured})
    if is_knn:
        limits.check("max_k", k, "k")
    return Plan(
        options=_settled(options, k if is_knn else options.k, distances),
        k=k,
        links=links,
        directed=directed,
        trims=trims,
        not_knn=None if is_knn else _not_knn(degrees, directed),
        notes=notes,
    )


def _check_graph_k(options: Options, degrees: np.ndarray, measured: int, directed: bool) -> None:
    has_distances = options.distances not in (None, "ignore")
    remedy = "say what the graph's values are with distances=plain, squared or cosine"
    if options.sweep and not has_distances:
        raise InvalidInput(f"sweep needs points or distances; send the points, or {remedy}")
    # The least degree of an undirected graph can fall short of its k, so the caller may overrule.
    largest = measured if directed else int(np.median(degrees))
    for k, most in [(options.k or 0, largest), (max(options.sweep, default=0), measured)]:
        if k > most:
            raise InvalidInput(
                f"k={k} is more than this graph's vertices list; the largest possible k is {most}"
            )
    if directed and options.k and options.k < measured and not has_distances:
        raise InvalidInput(
            f"k={options.k} is less than the graph's {measured}, and picking the nearest needs "
            f"distances; leave k out, or {remedy}"
        )


def _settled(options: Options, k: int | None, distances: Distances) -> Options:
    settled: dict[str, Any] = {"k": k, "distances": distances}
    for name, from_links in (("dimension_method", "overlap"), ("density_method", "balance")):
        if getattr(options, name) == "auto":
            settled[name] = from_links if distances == "ignore" else "distance"
        elif getattr(options, name) == "distance" and distances == "ignore":
            raise InvalidInput(
                f"{name}=distance needs distances; send points, say what the graph's values are "
                f"with the distances option, or use {name}={from_links}"
            )
    if options.sweep and "eigenmap" not in options.compute:
        raise InvalidInput(
            "sweep repeats the eigenmap; add eigenmap to compute, or leave sweep out"
        )
    return options.model_copy(update=settled)


def _with_plain_distances(links: csr_array, meaning: Distances) -> csr_array:
    values = links.data.astype(np.float64)
    check_magnitude(values, "distance")
    # Searches that expand ‖x − y‖² leave rounding errors just below zero.
    if values.min() < -1e-3 * max(values.max(), 1e-3):
        raise InvalidInput(
            f"distances={meaning} cannot be {values.min():g}; if the values are similarities, "
            "use distances=ignore"
        )
    values = np.maximum(values, 0)
    if meaning != "plain":
        # Between unit vectors, ‖x − y‖² = 2 (1 − similarity).
        values = np.sqrt(2 * values if meaning == "cosine" else values)
    return csr_array((values, links.indices, links.indptr), shape=links.shape)


def _returned_links(links: csr_array) -> int:
    pattern = csr_array((np.ones(links.nnz, bool), links.indices, links.indptr), shape=links.shape)
    return pattern.multiply(pattern.T).nnz


def _in_both_directions(links: csr_array) -> csr_array:
    # Adding the transpose would drop the stored zeros, which are edges.
    once = links.tocoo()
    ends = np.r_[once.row, once.col], np.r_[once.col, once.row]
    return csr_array((np.r_[once.data, once.data], ends), shape=links.shape)


def _not_knn(degrees: np.ndarray, directed: bool) -> Caveat:
    return Caveat(
        code="not_a_knn_graph",
        message=(
            f"This is no kNN graph: its {'out-' if directed else ''}degrees run from "
            f"{degrees.min()} to {degrees.max()} (median {np.median(degrees):g}) among "
            f"{len(degrees):,} vertices. It may be a subset, mutual or shared-neighbour graph. "
            "It can be mapped, but density and dimension need each vertex's k nearest neighbours, "
            "with k below half the vertices."
        ),
    )
