"""What a graph's values mean. A meaning that they or the file contradict is refused."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hopmap.errors import InvalidInput
from hopmap.graph.order import are_often_tied, is_nearly_complete, order_within_ties, trend
from hopmap.graph.points import check_magnitude
from hopmap.options import Distances
from hopmap.reading.dataset import Dataset

# Searches that expand ‖x − y‖² in float32 leave errors of about this share beyond a bound.
_ROUNDING = 1e-3
# Fewer links than this may be too few to show their order, so the caller is believed.
_FEW = 2000
_FOR_SCORES = (
    "distances=similarity for a cosine, or distances=rank for other scores; make distances "
    "symmetric by their maximum, and not by a sum or a mean"
)


class Order(NamedTuple):
    meaning: Distances
    keys: np.ndarray | None = None
    """For each link, its plain distance or, with `rank`, anything that sorts its list."""
    values: np.ndarray | None = None
    """The input's own values, made to grow with distance, if they tell it."""


def interpret(dataset: Dataset, asked: Distances | None) -> Order:
    """The meaning that takes effect, and what is then known of the links' lengths."""
    links = dataset.links
    assert links is not None
    if asked == "ignore":
        return Order(asked)
    if asked not in (None, "rank"):
        _check_record(asked, dataset.recorded_meaning)
        distances = plain_distances(links.data, asked)
        _check_sense(links, asked)
        return Order(asked, distances, distances)
    # A table of all pairs holds distances or similarities, but a tiny or gappy one, anything.
    n = links.shape[0]
    if asked is None and is_nearly_complete(links) and not _FEW / 4 < links.nnz == n * (n - 1):
        return Order("ignore")
    values = links.data if dataset.has_values else None
    by_position, by_value = (_growing(links, keys) for keys in (dataset.positions, values))
    if by_position is not None and by_value is not None and are_often_tied(links, by_value):
        # Ties keep their order if the values were rounded after sorting, and not before.
        is_kept = trend(links, order_within_ties(links, by_value, by_position)) > 0
        by_position = by_position if is_kept else None
    if by_position is not None or by_value is not None:
        return Order("rank", by_value if by_position is None else by_position, by_value)
    if asked == "rank" and values is None and dataset.positions is not None and links.nnz < _FEW:
        return Order(asked, dataset.positions)
    if asked == "rank":
        raise InvalidInput(
            "distances=rank needs lists in order of nearness, but neither their order nor any "
            "values show that; sort each list nearest first, or use distances=ignore"
        )
    return Order("ignore")


def _growing(links: csr_array, keys: np.ndarray | None) -> np.ndarray | None:
    """`keys` or their negatives, whichever grow with distance, if either do."""
    if keys is None or not (sign := trend(links, keys)):
        return None
    return keys if sign > 0 else -keys.astype(np.result_type(keys, np.int8))


def _check_record(asked: Distances, recorded: str | None) -> None:
    if recorded == "connectivities":
        raise InvalidInput(
            f"distances={asked} does not apply: the file holds connectivities, which are no "
            "distances; leave distances out"
        )
    # Other metrics, such as Manhattan's, are distances as they stand.
    meant = {"correlation": "cosine"}.get(recorded or "", recorded)
    meant = meant if meant in (None, "cosine", "squared") else "plain"
    if meant not in (None, asked):
        raise InvalidInput(
            f"distances={asked} contradicts the file, which records the metric {recorded!r:.40}; "
            f"use distances={meant}"
        )


def _check_sense(links: csr_array, meaning: Distances) -> None:
    is_similarity = meaning == "similarity"
    if trend(links, links.data) == (1 if is_similarity else -1):
        sense, remedy = (
            ("lower", "distances=plain, squared or cosine")
            if is_similarity
            else ("higher", _FOR_SCORES)
        )
        raise InvalidInput(
            f"distances={meaning} contradicts the links, which show that a {sense} value is "
            f"nearer; use {remedy}"
        )


def plain_distances(values: np.ndarray, meaning: Distances) -> np.ndarray:
    values = values.astype(np.float64)
    check_magnitude(values, "distance")
    low, high = values.min(), values.max()
    is_similarity = meaning == "similarity"
    if is_similarity and max(high, -low) > 1 + _ROUNDING:
        raise InvalidInput(
            f"distances=similarity means a cosine, which cannot be {high if high > 1 else low:g}; "
            "for other scores use distances=rank"
        )
    is_negative = not is_similarity and low < -_ROUNDING * max(high, _ROUNDING)
    if is_negative or (meaning == "cosine" and np.mean(values > 2) > 0.01):
        raise InvalidInput(
            f"distances={meaning} cannot be {low if is_negative else high:g}; if the values are "
            "similarities, use distances=similarity, or distances=rank for other scores"
        )
    values = np.maximum(1 - values if is_similarity else values, 0)
    # Between unit vectors, ‖x − y‖² = 2 (1 − similarity).
    return values if meaning == "plain" else np.sqrt(values if meaning == "squared" else 2 * values)
