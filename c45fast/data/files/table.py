"""A training table, read from one file or from many."""

import json
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast.data import cells
from c45fast.data.arrow import to_table
from c45fast.data.column import Column
from c45fast.data.encode import WEIGHTS
from c45fast.data.files.parts import open_parts
from c45fast.data.files.typed import TypedParts
from c45fast.data.frames import NOTES
from c45fast.data.options import ReadOptions, listed
from c45fast.data.schema import Source
from c45fast.data.threads import for_each_column
from c45fast.errors import DataError, OptionError

IGNORED = "ignored"


@dataclass(frozen=True)
class FileTable:
    """What `read_file` gives."""

    X: Any  # a pyarrow.Table; its metadata tells `fit` how it was read
    y: Any  # a pyarrow.Array, null where a row has no class
    weights: NDArray[np.float64] | None  # also a column of X, where `fit` finds it
    rows_passed_over: int  # empty ones, and totals


def read_table(path: Any, target: str | int | None = None, **options: Any) -> tuple[Any, Any]:
    """Read a table for `fit`, as a `pyarrow.Table` X and a `pyarrow.Array` y.

    `path` is a CSV, TSV, Parquet, ARFF, C4.5 or Excel file, a pattern or list of them, an open
    file, or "-" for standard input. `target` is the class column, by default the last. The other
    options are the fields of `c45fast.data.options.ReadOptions`. A weight column stays in X, where
    `fit` takes it as the weights unless it is given others.
    """
    known = [option.name for option in fields(ReadOptions)]
    if unknown := [name for name in options if name not in known]:
        raise OptionError(f"read_table has no option {listed(unknown)}. It has {', '.join(known)}.")
    table = read_file(path, ReadOptions(None if target is None else str(target), **options))
    return table.X, table.y


def read_file(paths: Any, options: ReadOptions) -> FileTable:
    """`read_table`, with the options as one object."""
    reader = TypedParts(list(open_parts(paths, options)), options)
    table = typed_table(reader)
    if table.X.num_columns == (table.weights is not None):
        notice = cells.notice(json.loads(table.X.schema.metadata[NOTES])["left_out"].items())
        raise DataError(f"{reader.where} has no column to learn from. {notice}")
    return table


def typed_table(reader: TypedParts) -> FileTable:
    """The columns of some parts, end to end."""
    roles, layout, options = reader.roles, reader.layout, reader.options
    left_out = {name: IGNORED for name in roles.ignored if not name.startswith("Unnamed: ")}
    columns: dict[str, Any] = {}
    untyped = [name for name in roles.attributes if name not in reader.stored]
    typed = iter(for_each_column(reader.typed, untyped, len(reader.classes.data)))
    for name in roles.attributes:
        if name in reader.stored:
            columns[name] = reader.stored[name]
            continue
        column = next(typed)
        is_first = name == layout.names[0] and name not in roles.declared
        if is_first and cells.numbers_the_rows(name, column):
            left_out[name] = cells.ROW_NUMBERS
        elif not (name.startswith("Unnamed: ") and column.is_empty()):
            columns[name] = column
        if column.kind == "category" and not column.declared:
            # It stays in X, since a model that was trained on other rows may need it.
            left_out[name] = cells.IDENTIFIER
    weights = None
    if roles.weight is not None:
        weights = reader.weights(roles.weight)
        columns[roles.weight], left_out[roles.weight] = Column("number", weights), WEIGHTS
    found = replace(
        options,
        target=roles.target,
        weight=roles.weight,
        separator=layout.separator if layout.file_format == "csv" else None,
        header=layout.header,
        skip_lines=layout.skipped,
        file_format=layout.file_format,
    )
    notes = {"left_out": left_out, "source": asdict(Source(found, tuple(layout.names)))}
    X, y = to_table(columns, {NOTES: json.dumps(notes)}), reader.labels()
    return FileTable(X, y, weights, sum(part.rows for part in reader.parts) - len(y))
