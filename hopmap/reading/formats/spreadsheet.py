"""Excel workbooks. A sheet is read as its CSV would be, with its title and header."""

import csv
import io
import warnings
from itertools import islice
from typing import IO

import openpyxl

from hopmap.errors import InvalidInput, listed
from hopmap.reading.formats.text import table_of_text
from hopmap.reading.names import matching
from hopmap.reading.request import Request
from hopmap.reading.table import Content


def read_xlsx(stream: IO[bytes], request: Request) -> Content:
    """The only sheet with a table, or the one that `key` names."""
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        # Some writers state a wrong extent.
        sheet.reset_dimensions()
    key = request.options.key
    name = matching(key, book.sheetnames) if key else None
    # A sheet of a few remarks is no rival to a table.
    rows = {s.title: len(list(islice(filter(any, s.values), 10))) for s in book.worksheets}
    sheets = [title for title, count in rows.items() if count == max(rows.values())]
    if name is None and len(sheets) != 1:
        raise InvalidInput(f"the sheets {listed(sheets)} all hold tables; choose one as key")
    text = io.StringIO()
    writer = csv.writer(text)
    for row in book[name or sheets[0]].values:
        writer.writerow(row)
        request.check_size(8 * text.tell())
    table = table_of_text(text.getvalue().encode(), request.with_options(delimiter=","))
    return Content(table, {"key": None if name else key})
