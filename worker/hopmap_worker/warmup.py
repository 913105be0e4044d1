"""Compile every kernel, or load it from the cache, before a job has to wait for it."""

import sys
from contextlib import nullcontext
from importlib import import_module
from pkgutil import walk_packages
from subprocess import Popen

import numpy as np
from scipy.sparse import csr_array

import hopmap
from hopmap.analysis import analyze
from hopmap.graph.search import nearest
from hopmap.graph.search.cells import Cells
from hopmap.graph.search.descent import Descent
from hopmap.graph.search.queries import PointIndex
from hopmap.graph.search.shortlists import lifted
from hopmap.runtime.progress import unreported
from hopmap.runtime.threads import thread_count

_POINTS = np.random.default_rng(0).standard_normal((400, 80))
_PLANE = _POINTS[:, :2]


def load_kernels() -> None:
    """`warm_up`, with a second process to take half of any compiling."""
    script = f"from {__name__} import warm_up; warm_up(backwards=True)"
    with Popen([sys.executable, "-P", "-c", script]) if thread_count() > 1 else nullcontext():
        warm_up()


def warm_up(*, backwards: bool = False) -> None:
    """Run small analyses that between them reach every kernel, and import what loads lazily.

    Processes share the cache, so two that start from opposite ends each compile about half. The
    maps stand last, so that one process has them ready when the other's first job gets that far.
    """
    exercises = [_lists, _other_methods, _placing, _points, _searching, _union, _maps]
    for exercise in reversed(exercises) if backwards else exercises:
        exercise()
    for module in walk_packages(hopmap.__path__, "hopmap."):
        # No job needs scikit-learn.
        if module.name != "hopmap.estimator":
            import_module(module.name)


def _lists() -> None:
    lists = nearest(_PLANE, 8).indices
    analyze(neighbors=lists, distances="rank", embedding_method="ordinal")


def _other_methods() -> None:
    plane = _plane()
    analyze(adjacency=plane, compute=["all"], labels={"side": _PLANE[:, 0] > 0}, compare="side")
    analyze(
        adjacency=plane, compute=["density"], density_method="path", dimension_method="doubling"
    )
    analyze(points=_PLANE, distances="rank", compute=["density"])
    analyze(adjacency=plane + plane.T, direction_method="ordinal", embedding_method="mds")


def _placing() -> None:
    analyze(adjacency=_plane(), embedding_method="mds").place(neighbors=[[0, 1, 2]])


def _points() -> None:
    analyze(points=_POINTS, sweep=[5])


def _union() -> None:
    plane = _plane()
    analyze(adjacency=plane + plane.T, direction_method="learned", compute=["directed"])


def _searching() -> None:
    for points in (_POINTS, _POINTS.astype(np.float32)):
        nearest(points, 8)
        PointIndex(points).nearest(points[:2], 8)
    rough = lifted(_PLANE)
    (cells := Cells(rough, rough[:4], width=4, probes=2)).probe(2, unreported)
    Descent(cells.points, cells.shortlists, circle=6).round(unreported)


def _maps() -> None:
    points = _POINTS[:200, :3].astype(np.float32)
    for method in ("tsne", "ordinal"):
        analyze(points=points, compute=["embedding"], embedding_method=method)


def _plane() -> csr_array:
    return analyze(points=_PLANE, k=8, compute=["directed"]).graph
