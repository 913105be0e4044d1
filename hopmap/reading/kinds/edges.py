"""Edge lists: a source, a target and perhaps a value in each row."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput
from hopmap.reading.column import MISSING, Column, counts_up
from hopmap.reading.context import Reading
from hopmap.reading.dataset import Dataset
from hopmap.reading.encoding import encode, encode_anew
from hopmap.reading.ids import as_ids
from hopmap.reading.kinds.distances import find_values
from hopmap.reading.kinds.ends import choose_ends, is_direction_open
from hopmap.reading.kinds.positions import find_base, fit_rows, from_base, whole_numbers
from hopmap.reading.labels import as_labels
from hopmap.reading.links import PADDING, link_pairs
from hopmap.reading.table import Table, table_of_unnamed


def from_array(
    array: np.ndarray, distances: np.ndarray | None, ids: pa.Array | None, reading: Reading
) -> Dataset:
    # Graph learning libraries keep the sources and the targets as two long rows.
    columns = list(array if len(array) == 2 and array.shape[1] > 3 else array.T)
    if distances is not None:
        columns = [*columns[:2], distances.ravel()]
    return from_table(table_of_unnamed(columns), ids, reading)


def from_table(table: Table, ids: pa.Array | None, reading: Reading) -> Dataset:
    table.check_rectangular()
    if table.bare and len(table.columns) > 4:
        raise InvalidInput(
            f"each edge has {len(table.columns)} cells; give a source, a target and perhaps a "
            "value, or give lists as neighbors"
        )
    reading.limits.check("max_edges", len(table), "the number of edges")
    source, target = choose_ends(table, reading)
    source.check_filled()
    target.check_filled()
    is_unnamed = ids is None
    number = _number_vertices if ids is None else partial(_look_up, ids=ids, reading=reading)
    sources, targets, ids = number(source, target)
    if is_direction_open(source, target, reading) and _is_backwards(sources, targets):
        source, target = target, source
        sources, targets, ids = number(source, target)
    if table.is_named or len(table.columns) > 2:
        reading.note(f"Each edge runs from {source} to {target}.")
    distances, values = find_values(table, [source, target], sources, None, reading)
    links = link_pairs(sources, targets, values, len(ids), reading, source.locate)
    label_columns = table.label_columns(reading)
    table.note_unused([source, target, *distances, *label_columns], reading)
    labels = as_labels(label_columns)
    if labels:
        first_rows = pc.index_in(
            pa.array(np.arange(len(ids), dtype=sources.dtype)), pa.array(sources)
        )
        labels = {name: cells.take(first_rows) for name, cells in labels.items()}
    listed_only = len(ids) - 1 - int(sources.max()) if is_unnamed else 0
    return Dataset("edges", ids, **links._asdict(), listed_only=listed_only, labels=labels)


def _is_backwards(sources: np.ndarray, targets: np.ndarray) -> bool:
    """Whether it is the targets, and not the sources, that each stand in k rows."""
    return _evenness(sources) < 0.6 and targets.min() != PADDING and _evenness(targets) >= 0.9


def _evenness(ends: np.ndarray) -> float:
    """The share of vertices that have the commonest degree, if many have one above 1."""
    vertices = np.bincount(np.bincount(ends))[1:]
    return float(vertices[1:].max(initial=0) / max(vertices.sum(), 10))


def _number_vertices(source: Column, target: Column) -> tuple[np.ndarray, np.ndarray, pa.Array]:
    """Vertices in the order in which they first list; those that never do come last."""
    sources, listing = encode_anew(as_ids(source))
    targets, ids = encode(as_ids(target), listing, ("-1",))
    ids = ids.cast(pa.string())
    if not all(_is_plain_number(part).false_count == 0 for part in (ids[:1], ids[: len(listing)])):
        return sources, targets, ids
    is_missing = pc.is_in(ids, pa.array(MISSING))
    if is_missing.true_count and len(listing) > 10:
        row = int((targets == pc.index(is_missing, True).as_py()).argmax())
        target.refuse(row, "is missing from a column of numbers", "fill it in or drop the row")
    # Vertices that are numbered 0 to n − 1, or 1 to n, are rows of the caller's own arrays.
    if _is_plain_number(ids[len(listing) :]).false_count == 0:
        numbers = ids.cast(pa.int64()).to_numpy()
        order = np.argsort(numbers)
        if counts_up(numbers[order]) and not counts_up(numbers):
            rank = np.r_[numbers - numbers.min(), PADDING].astype(np.int32)
            return rank[sources], rank[targets], ids.take(order)
    return sources, targets, ids


def _is_plain_number(ids: pa.Array) -> pa.Array:
    return pc.match_substring_regex(ids, r"^(0|[1-9]\d{0,9})$")


def _look_up(
    source: Column, target: Column, ids: pa.Array, reading: Reading
) -> tuple[np.ndarray, np.ndarray, pa.Array]:
    """Ends that are among the given `ids`, or that are positions in them."""
    m = len(source)

    def locate(end: int) -> str:
        return source.locate(end % m)

    cells = [as_ids(column).cast(pa.string()) for column in (source, target)]
    ends, grown = encode(pa.chunked_array([*cells[0].chunks, *cells[1].chunks]), ids, ("-1",))
    if len(grown) > len(ids) and source.nature == target.nature == "whole":
        numbers = whole_numbers(np.r_[source.numbers(), target.numbers()], locate)
        if fit_rows(numbers, len(ids)) or 2 * np.count_nonzero(ends >= len(ids)) > len(ends):
            base = find_base(numbers, len(ids), locate, None)
            reading.note(f"Took the numbers as positions in the ids, counted from {base}.")
            ends = from_base(numbers, base).astype(np.int32)
    is_unknown = ends >= len(ids)
    is_unknown[:m] |= ends[:m] == PADDING
    if is_unknown.any():
        end = int(is_unknown.argmax())
        (source, target)[end // m].refuse(end % m, "is not among the ids", "add it to them")
    return ends[:m], ends[m:], ids
