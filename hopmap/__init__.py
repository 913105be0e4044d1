"""Density, intrinsic dimension, edge direction and a map from a k-nearest-neighbour graph."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hopmap.errors import HopmapError, HopmapWarning, InvalidInput, LimitExceeded, NotConverged

if TYPE_CHECKING:
    from hopmap.analysis import analyze
    from hopmap.estimator import HopMap as HopMap
    from hopmap.options import Options
    from hopmap.output.restore import load
    from hopmap.result import Result

__all__ = [
    "HopmapError",
    "HopmapWarning",
    "InvalidInput",
    "LimitExceeded",
    "NotConverged",
    "Options",
    "Result",
    "analyze",
    "load",
]

# Imported on first use, so that the API process and `hopmap --help` never load numba.
# `HopMap` is not in `__all__`, because it needs scikit-learn.
_LAZY_EXPORTS = {
    "analyze": "analysis",
    "HopMap": "estimator",
    "Options": "options",
    "Result": "result",
    "load": "output.restore",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"hopmap.{_LAZY_EXPORTS[name]}"), name)
