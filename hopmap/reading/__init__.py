"""Turns files or a value in memory into a `Dataset`, in one direction.

`formats` undoes the format, and yields a table or a sparse matrix. `kinds` names the layouts that
the table's columns allow, weighs the evidence for each, and reads the table by the one that wins.
The modules beside them serve both.
"""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from hopmap.errors import InvalidInput, counted, shown
from hopmap.options import Kind, Options
from hopmap.reading.companions import read_ids, read_labels
from hopmap.reading.dataset import Dataset
from hopmap.reading.formats import read_files
from hopmap.reading.formats.documents import read_value
from hopmap.reading.ids import distinct_ids
from hopmap.reading.kinds import interpret
from hopmap.reading.names import find_name
from hopmap.reading.numbering import Known
from hopmap.reading.request import Request
from hopmap.reading.table import Content, Table, as_labels
from hopmap.runtime.limits import Limits

__all__ = ["read"]


def read(
    path: Any = None,
    *,
    points: Any = None,
    adjacency: Any = None,
    neighbors: Any = None,
    edges: Any = None,
    ids: Any = None,
    labels: Any = None,
    options: Options,
    limits: Limits,
    known: Known | None = None,
) -> Dataset:
    """Read exactly one input, and modify nothing.

    `path` is a file, a folder of parts, a list of those, or a value such as an AnnData. `ids` and
    `labels` are paths or values. With `known`, the rows list those vertices and not each other.
    """
    inputs: dict[Kind | None, Any] = {None: path, "points": points, "adjacency": adjacency}
    inputs |= {"neighbors": neighbors, "edges": edges}
    given = [(kind, value) for kind, value in inputs.items() if value is not None]
    if len(given) != 1:
        raise InvalidInput(
            f"there are {len(given)} inputs; give one file, or one of points, adjacency, "
            "neighbors and edges"
        )
    kind, value = given[0]
    if kind is not None and options.kind not in (None, kind):
        raise InvalidInput(f"kind={options.kind} contradicts the {kind} given; leave kind out")
    request = Request(options, limits, known, labels is not None)
    request = request.with_options(kind=kind or options.kind)
    # Text given as `points` and the like is never opened: it may come from a remote caller.
    paths = path if isinstance(path, list | tuple) else [path]
    try:
        if all(isinstance(part, str | os.PathLike) for part in paths):
            return _complete(read_files(map(Path, paths), request), ids, labels, request)
        return _complete(read_value(value, request), ids, labels, request)
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, UnicodeError) as error:
        raise InvalidInput(
            f"a column cannot be read ({str(error)[:200]}); give plain numbers and text"
        ) from error


def _complete(content: Content, ids: Any, labels: Any, request: Request) -> Dataset:
    rows = len(content.data) if isinstance(content.data, Table) else content.data.shape[0]
    if not rows:
        raise InvalidInput("the input has no rows; give one for each vertex or edge")
    if ids is not None:
        request = replace(request, ids=read_ids(ids, rows, request))
    elif content.ids is not None:
        request = replace(request, ids=distinct_ids(content.ids))
    dataset = interpret(content, request.with_options(**content.settled))
    n = len(dataset.ids)
    for column in content.labels:
        if len(column) != n:
            raise InvalidInput(
                f"{shown(column.name)} has {counted(len(column), 'label')} for {n:,} vertices; "
                "give one for each"
            )
    # A vertex that is only ever listed has no row, and so no label.
    carried = {
        name: pa.concat_arrays([cells, pa.nulls(n - len(cells), cells.type)])
        for name, cells in (dataset.labels | as_labels(content.labels)).items()
    }
    if labels is not None:
        carried |= read_labels(labels, dataset.ids, request)
    for name in request.options.label_columns:
        find_name(name, list(carried), "label_columns")
    notes = list(dict.fromkeys([f"Read the input as {dataset.kind}.", *request.notes]))
    return replace(dataset, labels=carried, notes=notes, recorded_meaning=content.recorded_meaning)
