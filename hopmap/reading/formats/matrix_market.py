"""Matrix Market files."""

import codecs
import io
from typing import IO

import scipy.io

from hopmap.errors import InvalidInput
from hopmap.reading.formats.objects import as_data
from hopmap.reading.request import Request
from hopmap.reading.table import Content


def read_matrix_market(stream: IO[bytes], request: Request) -> Content:
    # SciPy's parser reads past a last line that has no end and past a NUL, and knows no plus sign.
    data = stream.read().removeprefix(codecs.BOM_UTF8).strip() + b"\n"
    for space in (b" ", b"\t", b"\n") if b"+" in data else ():
        data = data.replace(space + b"+", space)
    if b"\0" in data:
        raise ValueError("it holds a NUL byte")
    rows, columns, entries, layout, field, symmetry = scipy.io.mminfo(io.BytesIO(data))
    is_symmetric = symmetry == "symmetric" and rows == columns
    if field == "complex" or not (is_symmetric or symmetry == "general"):
        raise InvalidInput(
            f"the {rows} × {columns} matrix is {field} and {symmetry}, so it cannot hold links; "
            "save it as a real or pattern matrix, general or square and symmetric"
        )
    if not entries:
        raise InvalidInput(f"the {rows} × {columns} matrix is empty; check what was exported")
    request.check_vertices(rows)
    if layout == "array":
        entries = rows * columns
        request.check_size(8 * entries)
    request.limits.check("max_edges", entries, "the number of edges that the file declares")
    if entries > len(data):
        raise ValueError(f"it is too short for the {entries:,} entries that it declares")
    matrix = scipy.io.mmread(io.BytesIO(data), spmatrix=False)
    return Content(as_data(matrix, request), {"kind": request.options.kind or "adjacency"})
