"""A saved result as a `Result` again."""

import zipfile
from os import PathLike

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from hopmap.errors import InvalidInput
from hopmap.output.columns import read_vertex_table
from hopmap.output.saved import UNREADABLE, SavedResult
from hopmap.result import Parent, Result

_FIXED_TABLES = {"vertices", "graph", "parent"}


def load(path: str | PathLike[str]) -> Result:
    """Read what `Result.save`, `hopmap run --save` or the service wrote. No code in it is run."""
    try:
        with zipfile.ZipFile(path) as archive:
            is_whole = archive.testzip() is None
    except zipfile.BadZipFile:
        is_whole = False
    if not is_whole:
        raise InvalidInput(UNREADABLE)
    return restore(SavedResult.open(path))


def restore(saved: SavedResult) -> Result:
    """The result owns its memory, so the file may then be replaced or deleted."""
    vertices = _copied(saved.vertices)
    columns, sweep, labels = read_vertex_table(vertices, saved.options)
    # The first release did not record which columns were computed, but left the others null.
    filled = [name for name, values in columns.items() if not np.isnan(values).all()]
    computed = saved.manifest.get("columns", filled)
    arcs = saved.table("graph")
    values = {
        name: arcs[name].chunk(0).values.to_numpy().copy() if name in arcs.column_names else None
        for name in ("targets", "distance", "rank", "confidence")
    }
    indptr, parent = arcs["targets"].chunk(0).offsets.to_numpy().copy(), saved.parent_ids
    shape = len(vertices), len(vertices if parent is None else parent)
    graph = csr_array((np.ones(indptr[-1], np.float32), values["targets"], indptr), shape=shape)
    # Kernels do not check their indices.
    graph.check_format()
    tables = {name.removesuffix(".arrow") for name in saved.members if name.endswith(".arrow")}
    return Result(
        options=saved.options,
        summary=saved.summary.model_dump(),
        id_column=vertices["id"].chunk(0),
        labels=labels,
        columns={name: columns[name] for name in computed if name in columns},
        tables={name: _copied(saved.table(name)) for name in sorted(tables - _FIXED_TABLES)},
        graph=graph,
        distances=values["distance"],
        ranks=values["rank"],
        confidence=values["confidence"],
        sweep=sweep or None,
        images=None if saved.images is None else saved.images.copy(),
        points=saved.array("points").copy() if "points.npy" in saved.members else None,
        coordinates=saved.manifest.get("coordinates"),
        parent=None if parent is None else Parent(parent),
    )


def _copied(table: pa.Table) -> pa.Table:
    columns = [pa.concat_arrays(each.chunks or [pa.nulls(0, each.type)]) for each in table.columns]
    return pa.table(columns, table.schema)
