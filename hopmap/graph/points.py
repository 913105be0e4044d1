"""A point cloud as the search takes it: distinct points, compared by Euclidean distance."""

from dataclasses import dataclass

import numpy as np

from hopmap.errors import InvalidInput, at_row
from hopmap.graph.copies import first_copy
from hopmap.options import Metric

EARTH_RADIUS_KM = 6371.0088


@dataclass(frozen=True)
class Cloud:
    points: np.ndarray
    """The distinct points, in the order of their first rows."""
    spot: np.ndarray
    """For each input row, its row of `points`."""


def in_metric(points: np.ndarray, metric: Metric) -> np.ndarray:
    """Move `points` to where `metric` ranks as Euclidean distance does."""
    check_magnitude(points, "coordinate")
    if metric == "cosine":
        points = _unit_rows(points)
    elif metric == "haversine":
        points = _on_the_globe(points)
    # One memory layout, so that each kernel is compiled once.
    return np.require(points, requirements=["C", "W"])


def prepare_cloud(points: np.ndarray, metric: Metric) -> Cloud:
    """`points` as `in_metric` gives them, with equal ones merged."""
    points = in_metric(points, metric)
    first = first_copy(points)
    rows = np.flatnonzero(first == np.arange(len(points)))
    return Cloud(points if len(rows) == len(points) else points[rows], np.searchsorted(rows, first))


def check_magnitude(values: np.ndarray, what: str) -> None:
    """Refuse values whose powers would leave the range of floating point."""
    largest = float(max(values.max(), -values.min()))
    if largest and not 1e-60 < largest < 1e60:
        raise InvalidInput(
            f"the largest {what} is {largest:g}; rescale so that it lies between 1e-60 and 1e60"
        )


def great_circle(chords: np.ndarray) -> np.ndarray:
    """Kilometres over the ground between places that are `chords` kilometres apart."""
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chords / (2 * EARTH_RADIUS_KM), 1))


def grey_images(points: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Each point as an image, with the range of all values stretched from 0 to 255."""
    levels = (points - points.min()) * (255 / np.ptp(points))
    return levels.round().astype(np.uint8).reshape(-1, *shape)


def _unit_rows(points: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("ij,ij->i", points, points, dtype=np.float64))
    if not lengths.all():
        raise InvalidInput(
            f"{at_row(lengths.argmin())} is all zeros, so it has no direction for "
            "metric=cosine; remove it or use metric=euclidean"
        )
    return points / lengths.astype(points.dtype)[:, None]


def _on_the_globe(points: np.ndarray) -> np.ndarray:
    if points.shape[1] != 2:
        raise InvalidInput(
            f"metric=haversine needs 2 columns, longitude then latitude, got {points.shape[1]}"
        )
    outside = np.flatnonzero((np.abs(points) > (360, 90)).any(axis=1))
    if len(outside):
        raise InvalidInput(
            f"{at_row(outside[0])}, {points[outside[0]].tolist()}, is no place on the globe; "
            "give longitude first, then latitude from -90 to 90, in degrees"
        )
    longitude, latitude = np.radians(points.T, dtype=np.float64)
    ring = np.cos(latitude)
    unit = np.c_[ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)]
    # Rounding lets the two sides of the date line, and all longitudes at a pole, come out equal.
    return EARTH_RADIUS_KM * unit.round(13)
