"""Write a result into an AnnData, in forms that scanpy plots and `write_h5ad` accepts."""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput
from hopmap.result import Result
from hopmap.stages import COLUMNS, Role


def annotate(result: Result, adata: Any, key: str) -> None:
    rows = _rows_of_cells(result.id_column, pa.array(map(str, adata.obs_names), pa.string()))
    for name, values in result.columns.items():
        role, is_missing = COLUMNS[name].role, (rows < 0).reshape(-1, *[1] * (values.ndim - 1))
        if role is Role.CATEGORY:
            adata.obs[f"{key}_{name}"] = _categories(np.where(is_missing, -1, values[rows]))
            continue
        values = np.where(is_missing, np.nan, values[rows]) if is_missing.any() else values[rows]
        if role is Role.LAYOUT:
            adata.obsm[f"X_{key}" if name == "embedding" else f"X_{key}_{name}"] = values
        else:
            adata.obs[f"{key}_{name}"] = values
    tables = {name: _frame(table) for name, table in result.tables.items()}
    described = {"params": result.options.model_dump(), "summary": result.summary}
    adata.uns[key] = _storable(described) | tables


def _rows_of_cells(ids: pa.Array, cells: pa.Array) -> np.ndarray:
    """The row of each cell, or −1: by name, or by position if the result's rows have no names."""
    rows, positions = pc.index_in(cells, ids).fill_null(-1).to_numpy(), np.arange(len(cells))
    if ids.equals(pa.array(positions).cast(pa.string())):
        if (rows >= 0).all() and (rows != positions).any():
            raise InvalidInput(
                "obs_names are the result's row numbers in another order, so cells could be "
                "matched either way; analyse again with ids=adata.obs_names"
            )
        return positions
    if (rows < 0).all():
        raise InvalidInput(
            f"no cell has an id of the result, whose first is {ids[0].as_py()!r:.40}; analyse with "
            "ids=adata.obs_names"
        )
    return rows


def _categories(numbers: np.ndarray) -> Any:
    """Named by text and ordered by number, as scanpy's own clusters are."""
    from pandas import Categorical

    return Categorical(numbers, np.unique(numbers[numbers >= 0])).rename_categories(str)


def _frame(table: pa.Table) -> Any:
    """In HDF5 a slash parts the names of groups, and only categories can hold missing text."""
    frame = table.to_pandas(strings_to_categorical=True)
    return frame.rename(columns=lambda name: name.replace("/", "_"))


def _storable(value: Any) -> Any:
    """h5ad has no form for a list of records, and older readers none for None."""
    if isinstance(value, dict):
        return {name: _storable(each) for name, each in value.items() if each is not None}
    is_records = isinstance(value, list) and any(isinstance(each, dict) for each in value)
    return json.dumps(value) if is_records else value
