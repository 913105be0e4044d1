"""Turns files or a value in memory into a `Dataset`, in one direction.

`formats` undoes the format, and yields a table. `kinds` names the layouts that the table's columns
allow, weighs the evidence for each, and reads the table by the one that wins. The modules beside
them serve both.
"""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from hopmap.errors import InvalidInput, shown
from hopmap.options import Options
from hopmap.reading.companions import read_ids, read_labels
from hopmap.reading.dataset import Dataset
from hopmap.reading.formats import read_files
from hopmap.reading.formats.documents import read_value
from hopmap.reading.ids import Known, distinct_ids
from hopmap.reading.kinds import interpret
from hopmap.reading.names import find_name
from hopmap.reading.request import Request
from hopmap.reading.table import Table
from hopmap.runtime.limits import Limits


def read(
    path: Any = None,
    *,
    ids: Any = None,
    labels: Any = None,
    options: Options,
    limits: Limits,
    known: Known | None = None,
    **by_kind: Any,
) -> Dataset:
    """Read `path`, or a value under the name of its kind, such as `points`. Nothing is modified.

    `path` is a file, a folder of parts, a list of those, or a value such as an AnnData. `ids` and
    `labels` are paths or values. With `known`, the rows list those vertices and not each other.
    """
    given = [(kind, v) for kind, v in [(options.kind, path), *by_kind.items()] if v is not None]
    if len(given) != 1:
        wanted = "one file, or one of points, adjacency, neighbors and edges"
        raise InvalidInput(f"there are {len(given)} inputs; give {wanted}")
    kind, value = given[0]
    if options.kind not in (None, kind):
        raise InvalidInput(f"kind={options.kind} contradicts the {kind} given; leave kind out")
    request = Request(options, limits, known, labels is not None).with_options(kind=kind)
    # Text given as `points` and the like is never opened: it may come from a remote caller.
    paths = path if isinstance(path, list | tuple) else [path]
    try:
        if all(isinstance(part, str | os.PathLike) for part in paths):
            return _read(read_files(map(Path, paths), request, read_value), ids, labels, request)
        return _read(read_value(value, request), ids, labels, request)
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, UnicodeError) as error:
        reason = str(error)[:200]
        raise InvalidInput(f"a column cannot be read ({reason}); give numbers and text") from error
    finally:
        # Arrow would keep the table's memory for itself, while the analysis asks NumPy for more.
        pa.default_memory_pool().release_unused()


def _read(table: Table, ids: Any, labels: Any, request: Request) -> Dataset:
    if not table.rows:
        raise InvalidInput("the input has no rows; give one for each vertex or edge")
    if ids is not None:
        request = replace(request, ids=read_ids(ids, table.rows, request))
    elif table.ids:
        request = replace(request, ids=distinct_ids(table.ids))
    dataset = interpret(table, request.with_options(**table.settled))
    n, carried = len(dataset.ids), {}
    for name, cells in dataset.labels.items():
        if len(cells) not in (n, table.rows):
            raise InvalidInput(f"{shown(name)} has {len(cells):,} labels for {n:,} vertices")
        # A vertex that is only ever listed has no row, and so no label.
        carried[name] = pa.concat_arrays([cells, pa.nulls(n - len(cells), cells.type)])
    if labels is not None:
        carried |= read_labels(labels, dataset.ids, request)
    for name in request.options.label_columns:
        find_name(name, list(carried), "label_columns")
    notes = list(dict.fromkeys([f"Read the input as {dataset.kind}.", *request.notes]))
    return replace(dataset, labels=carried, notes=notes, recorded_meaning=table.recorded_meaning)
