"""Compile every kernel, or load it from the cache, before a job has to wait for it."""

from importlib import import_module
from pkgutil import walk_packages

import numpy as np

import hopmap
from hopmap.analysis import analyze
from hopmap.graph.search import nearest


def load_kernels() -> None:
    """Run small analyses that between them reach every kernel, and import what loads lazily."""
    points = np.random.default_rng(0).standard_normal((400, 80))
    plane = analyze(points=points[:, :2], k=8, compute=["directed"]).graph
    analyze(adjacency=plane, compute=["all"], labels={"side": points[:, 0] > 0}, compare="side")
    analyze(adjacency=plane + plane.T, direction_method="ordinal", embedding_method="mds")
    analyze(
        adjacency=plane, compute=["density"], density_method="path", dimension_method="doubling"
    )
    analyze(points=points[:, :2], distances="rank", compute=["density"])
    analyze(points=points, sweep=[5]).place(points=points[:2] / 2)
    analyze(points=points[:200, :3].astype(np.float32), embedding_method="ordinal")
    analyze(points=points.astype(np.float32), compute=["directed"]).place(points=points[:2])
    analyze(
        neighbors=nearest(points[:, :2], 8).indices, distances="rank", embedding_method="ordinal"
    )
    for module in walk_packages(hopmap.__path__, "hopmap."):
        import_module(module.name)
