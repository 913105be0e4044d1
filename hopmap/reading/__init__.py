"""Turns a file or a value in memory into a `Dataset`, in two steps.

`formats` yields `Content`: a table, an array or a sparse matrix. `kinds` settles whether that is
points, adjacency, neighbors or edges, and reads it so. The modules beside them serve both.
"""

import os
from dataclasses import replace
from typing import Any

import pyarrow as pa

from hopmap.errors import InvalidInput
from hopmap.options import Kind, Options
from hopmap.reading.companions import read_ids, read_labels
from hopmap.reading.context import Content, Reading, counted, shown
from hopmap.reading.dataset import Dataset
from hopmap.reading.formats.files import read_file
from hopmap.reading.formats.values import read_value
from hopmap.reading.kinds import interpret
from hopmap.reading.table import Table
from hopmap.runtime.limits import Limits

__all__ = ["read"]


def read(
    path: str | os.PathLike[str] | None = None,
    *,
    points: Any = None,
    adjacency: Any = None,
    neighbors: Any = None,
    edges: Any = None,
    ids: Any = None,
    labels: Any = None,
    options: Options,
    limits: Limits,
) -> Dataset:
    """Read exactly one input. `ids` and `labels` are paths or values. Nothing is modified."""
    inputs: dict[Kind | None, Any] = {
        None: path,
        "points": points,
        "adjacency": adjacency,
        "neighbors": neighbors,
        "edges": edges,
    }
    given = [(kind, source) for kind, source in inputs.items() if source is not None]
    if len(given) != 1:
        raise InvalidInput(
            f"there are {len(given)} inputs; give one file, or one of points, adjacency, "
            "neighbors and edges"
        )
    kind, source = given[0]
    if kind is not None and options.kind not in (None, kind):
        raise InvalidInput(f"kind={options.kind} contradicts the {kind} given; leave kind out")
    reading = Reading(options.model_copy(update={"kind": kind or options.kind}), limits)
    # Text given as `points` and the like is never opened: it may come from a remote caller.
    is_file = kind is None and isinstance(source, str | os.PathLike)
    try:
        content = read_file(source, reading) if is_file else read_value(source, reading)
        return _complete(content, ids, labels, reading)
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, UnicodeError) as error:
        raise InvalidInput(
            f"a column cannot be read ({str(error)[:200]}); give plain numbers and text"
        ) from error


def _complete(content: Content, ids: Any, labels: Any, reading: Reading) -> Dataset:
    data, options = content.data, reading.options
    rows = len(data) if isinstance(data, Table) else data.shape[0]
    if not rows:
        raise InvalidInput("the input has no rows; give one for each vertex or edge")
    if not isinstance(data, Table):
        _check_no_columns_named(content, options)
    elif content.labels or (data.bare and content.ids is not None):
        # These options were met by arrays beside the table.
        met: dict[str, Any] = {"id_column": None, "label_columns": []}
        reading = replace(reading, options=options.model_copy(update=met))
    ids = content.ids if ids is None else read_ids(ids, rows, reading)
    dataset = interpret(content, ids, reading)
    n = len(dataset.ids)
    carried = {name: _lengthened(cells, n) for name, cells in dataset.labels.items()}
    for name, cells in content.labels.items():
        if len(cells) != n:
            raise InvalidInput(
                f"{shown(name)} has {counted(len(cells), 'label')} for {n:,} vertices; "
                "give one for each"
            )
        carried[name] = cells
    if labels is not None:
        carried |= read_labels(labels, dataset.ids, reading)
    notes = [f"Read the input as {dataset.kind}.", *reading.notes]
    return replace(dataset, labels=carried, notes=notes, recorded_meaning=content.recorded_meaning)


def _check_no_columns_named(content: Content, options: Options) -> None:
    """An option that names a column of a bare matrix must not pass unheeded."""
    unmet = {
        "label_columns": options.label_columns and not content.labels,
        "id_column": options.id_column and content.ids is None,
        "source_column": options.source_column,
        "target_column": options.target_column,
    }
    for option, is_unmet in unmet.items():
        if is_unmet:
            raise InvalidInput(
                f"{option}={shown(getattr(options, option))} names a column, but the input is a "
                "matrix without names; leave it out, and give ids or labels beside the input"
            )


def _lengthened(cells: pa.Array, n: int) -> pa.Array:
    """A vertex that is only ever listed has no row, and so no label."""
    return pa.concat_arrays([cells, pa.nulls(n - len(cells), cells.type)])
