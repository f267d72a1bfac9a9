"""Every kind of table in memory, seen as names and columns.

pandas, Polars, Arrow and SciPy are recognised only if the caller has already imported them.
"""

import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.objects import as_doubles, transposed, types_of
from c45fast.data.arrays import from_numpy, from_objects, ordinary, plain_categories
from c45fast.data.column import Column, fits_double
from c45fast.data.options import shown
from c45fast.errors import DataError

NOTES = b"c45fast"  # the key of what `read_table` learned, in an Arrow table's metadata
_NUMBERS = {float, int}


@dataclass(slots=True)
class Frame:
    """A table whose columns are converted when they are asked for."""

    rows: int
    width: int
    column: Callable[[int], Column]
    names: list[str] | None = None
    matrix: NDArray[Any] | None = None  # all the cells, if they are numbers of one type
    notes: dict[str, Any] = field(default_factory=dict)
    offset: int | None = None  # if these are only some of a table's columns, where they start
    held: Callable[[int], Any] = lambda i: None  # a column as it is, if that costs next to nothing


def _is(value: object, module: str, *classes: str) -> bool:
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, c) for c in classes))


def is_dask(X: object) -> bool:
    """Whether a table is a Dask collection."""
    return hasattr(type(X), "__dask_graph__")


def positional_names(count: int) -> list[str]:
    """The names of columns that have none."""
    return [f"x{i}" for i in range(count)]


def check_distinct(names: Sequence[str], where: str) -> None:
    """Refuse two columns of one name."""
    if len(set(names)) < len(names):
        name = Counter(names).most_common(1)[0][0]
        raise DataError(f"{where} has two columns named {shown(name)}. Rename or remove one.")


def as_frame(X: Any) -> Frame:
    """Any table that `fit` and `predict` take."""
    if isinstance(X, np.ndarray):
        return _from_array(X)
    if isinstance(X, list | tuple):
        return _from_rows(X if type(X) is list else list(X))
    if isinstance(X, Frame):
        return X
    if is_dask(X):
        raise DataError(
            "X is a Dask collection, which only fit, predict and predict_proba take. "
            "To bring it all to this machine, pass X.compute()."
        )
    if _is(X, "pandas", "DataFrame"):
        return _from_pandas(X)
    if _is(X, "polars", "LazyFrame"):
        X = X.collect()
    if _is(X, "polars", "DataFrame"):
        return _from_arrow(_polars_to_arrow(X))
    if _is(X, "pyarrow", "Table", "RecordBatch"):
        return _from_arrow(X)
    if _is(X, "scipy.sparse", "spmatrix", "sparray"):
        raise DataError("X is a sparse matrix, which is not supported. Pass X.toarray().")
    if isinstance(X, Mapping):
        return _from_mapping(X)
    if isinstance(X, str | os.PathLike):
        raise DataError("X is a path or a string. To read a file: X, y = read_table(path).")
    if hasattr(X, "__arrow_c_stream__") and len(getattr(X, "shape", "2D")) == 2:
        import pyarrow

        if not isinstance(X, pyarrow.ChunkedArray):
            return _from_arrow(pyarrow.table(X))
    return _from_array(np.asarray(X))


def _from_array(X: NDArray[Any]) -> Frame:
    if isinstance(X, np.matrix):
        X = np.asarray(X)
    if (names := X.dtype.names) and X.ndim == 1:
        return Frame(len(X), len(names), lambda i: as_column(X[names[i]], "X"), list(names))
    if X.ndim != 2:
        raise DataError(
            f"X must be a table of rows and columns, not a {X.ndim}-D array. Reshape your data: "
            "X.reshape(-1, 1) is one column, and X.reshape(1, -1) one row."
        )
    kind = X.dtype.kind
    is_matrix = not hasattr(X, "mask") and (kind == "f" or (kind in "iu" and fits_double(X)))
    matrix = ordinary(np.asarray(X)) if is_matrix else None
    return Frame(len(X), X.shape[1], lambda i: from_numpy(X[:, i]), None, matrix)


def _from_rows(rows: list[Any]) -> Frame:
    types = types_of(rows)
    if not types <= {list, tuple}:
        if all(issubclass(found, Mapping) for found in types):
            keys = dict.fromkeys(chain.from_iterable(rows))
            return _from_mapping({key: [row.get(key) for row in rows] for key in keys})
        if any(issubclass(found, str | bytes) or not hasattr(found, "__len__") for found in types):
            return _from_array(np.empty(len(rows)))
        rows = list(map(list, rows))
    width = len(rows[0]) if rows else 0
    if len(set(map(len, rows))) > 1:
        i = next(i for i, row in enumerate(rows) if len(row) != width)
        raise DataError(f"Row {i} of X has {len(rows[i])} values, but row 0 has {width}.")
    if rows and types_of(list(rows[0])) <= _NUMBERS:
        cells = list(chain.from_iterable(rows))
        if types_of(cells) <= _NUMBERS and (doubles := as_doubles(cells)) is not None:
            return _from_array(doubles.reshape(len(rows), width))
    columns = transposed(rows, width)
    return Frame(len(rows), width, lambda i: from_objects(columns[i]), held=columns.__getitem__)


def _from_mapping(X: Mapping[Any, Any]) -> Frame:
    """Columns by name; or one row, if no value is a sequence."""
    cells = list(X.values())
    if all(isinstance(cell, str) or not hasattr(cell, "__len__") for cell in cells):
        cells = [[cell] for cell in cells]
    lengths = {len(cell) if hasattr(cell, "__len__") else 1 for cell in cells}
    if len(lengths) > 1:
        raise DataError(f"The columns of X differ in length: {sorted(lengths)}.")
    rows = max(lengths, default=0)
    names = list(map(str, X))
    return Frame(
        rows, len(cells), lambda i: as_column(cells[i], "X"), names, held=cells.__getitem__
    )


def _polars_to_arrow(values: Any) -> Any:
    try:
        return values.to_arrow()
    except ValueError as error:
        raise DataError(
            f"A Polars column has a type that Arrow lacks ({error}). Cast it."
        ) from None


def _from_arrow(table: Any) -> Frame:
    from c45fast.data.arrow import from_arrow

    schema = table.schema
    return Frame(
        table.num_rows,
        table.num_columns,
        lambda i: from_arrow(table.column(i), schema.field(i)),
        schema.names,
        notes=json.loads((schema.metadata or {}).get(NOTES, "{}")),
    )


def _from_pandas(X: Any) -> Frame:
    labels = X.columns.tolist()
    names = None if labels == list(range(len(labels))) else list(map(str, labels))
    # The public way builds a Series for each column, which takes longer than a small fit.
    array = getattr(X, "_get_column_array", lambda i: X.iloc[:, i].array)
    # Columns of one NumPy type mostly share a block, and are taken from it together.
    held: dict[int, NDArray[Any]] = {}
    for block in getattr(getattr(X, "_mgr", None), "blocks", ()):
        if type(block.values) is np.ndarray:
            held.update(zip(block.mgr_locs.as_array.tolist(), block.values, strict=True))
    return Frame(len(X), len(labels), lambda i: _from_pandas_array(array(i)), names, held=held.get)


def _from_pandas_array(array: Any) -> Column:
    if isinstance(array, np.ndarray):
        return from_numpy(array)
    pandas, dtype = sys.modules["pandas"], array.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        column = Column("category", array.codes, declared=True)
        return column.renamed(plain_categories(dtype.categories.tolist()))
    if isinstance(array, pandas.arrays.ArrowExtensionArray):
        from c45fast.data.arrow import from_arrow

        return from_arrow(array.__arrow_array__())
    if isinstance(dtype, pandas.DatetimeTZDtype):
        column = from_numpy(np.asarray(array.tz_convert(None)))
        column.utc = True
        return column
    if isinstance(dtype, pandas.PeriodDtype):
        return from_numpy(np.asarray(array.to_timestamp()))
    if dtype.kind in "biuf" and dtype.na_value is pandas.NA:
        return from_numpy(array.to_numpy(dtype.numpy_dtype, na_value=dtype.type(0)), array.isna())
    return from_numpy(np.asarray(array))


def is_one_column_table(values: Any) -> bool:
    """Whether `values` is a table with one column, where a plain sequence was due."""
    if isinstance(values, list | tuple):
        return bool(values) and isinstance(values[0], list | tuple) and len(values[0]) == 1
    return tuple(getattr(values, "shape", ()))[1:] == (1,)


def as_column(values: Any, what: str) -> Column:
    """Any sequence of single values: a list, an array or a series."""
    if isinstance(values, Column):
        return values
    if isinstance(values, list | tuple | range):
        return from_objects(list(values))
    if _is(values, "pandas", "Series", "Index"):
        return _from_pandas_array(values.array)
    if _is(values, "pandas.api.extensions", "ExtensionArray"):
        return _from_pandas_array(values)
    if _is(values, "polars", "Series"):
        values = _polars_to_arrow(values)
    if _is(values, "pyarrow", "Array", "ChunkedArray"):
        from c45fast.data.arrow import from_arrow

        return from_arrow(values)
    array = np.asanyarray(values)
    if array.ndim != 1:
        found = f"an array of shape {array.shape}" if array.ndim else type(values).__name__
        raise DataError(f"{what} should be a 1d array, with one value for each row, not {found}.")
    return from_numpy(array)
