"""Files that every worker can open, each of which is one part."""

import os
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from c45fast.cluster.crew import Crew, Future
from c45fast.cluster.parts import Rows, Source
from c45fast.data.column import Column
from c45fast.data.encode import TrainingSet, encode_training
from c45fast.data.files.layout import Layout
from c45fast.data.files.parts import Part, open_parts
from c45fast.data.files.roles import Roles
from c45fast.data.files.streams import expand
from c45fast.data.files.table import typed_table
from c45fast.data.files.totals import blank_rows
from c45fast.data.files.typed import TypedParts, positions_in
from c45fast.data.frames import as_frame
from c45fast.data.options import ReadOptions
from c45fast.errors import OptionError

HEAD_BYTES = 2**20


@dataclass
class FileRows(Rows):
    """Stands in for a `Part` in typing. For what it lacks, it opens the file again."""

    layout: Layout
    name: str
    options: ReadOptions
    positions: dict[str, int]

    def stored(self, wanted: Collection[int]) -> dict[int, Any]:
        """None of the columns: they were converted before they were sent."""
        return {}

    def read(self, wanted: Collection[int], as_text: Collection[int]) -> dict[int, Column]:
        """Some columns, by position."""
        columns = {i: self.columns[i] for i in wanted}
        again = [i for i in as_text if self.layout.is_text and columns[i].kind != "category"]
        return columns | (self._file().read(again, again) if again else {})

    def place(self, row: int | None) -> str:
        """The file and the line of a row."""
        return self._file().place(row)

    def _file(self) -> Part:
        (part,) = open_parts(self.name, self.options)
        return part


class Files(Source):
    """The files that a path or pattern stands for."""

    def __init__(self, paths: Any, options: ReadOptions) -> None:
        self.paths, self.options = absolute_paths(paths), options

    def load(self, crew: Crew) -> list[Future]:
        # The heads alone show a missing file or different columns, long before all is read.
        paths, options = self.paths, self.options
        del self.paths  # workers are sent this object
        layouts = crew.ask(lambda: [crew.submit(None, _read_head, p, options) for p in paths])
        self.layout, self.where = layouts[0], paths[0]
        self.roles = Roles.of(self.layout, options, self.where)
        self.width = len(self.roles.attributes)
        for path, layout in zip(paths, layouts, strict=True):
            positions_in(layout, path, self.layout, self.where, self.roles)
        return [crew.submit(None, _read_file, self, path) for path in paths]

    def select(self, part: FileRows, span: range) -> Rows:
        return part.narrowed([part.positions[name] for name in self.roles.narrowed(span).needed])

    def encode(self, parts: list[Any], span: range, encoding: dict[str, Any]) -> TrainingSet:
        table = typed_table(TypedParts(parts, self.options, span))
        X = replace(as_frame(table.X), rows=len(table.y), offset=span.start)
        return encode_training(X, table.y, table.weights, **encoding)


def absolute_paths(paths: Any) -> list[str]:
    """The files, under names that hold in a worker's own directory too."""
    found = expand(paths)
    if "-" in found:
        raise OptionError("A cluster cannot read standard input. Name files that workers can open.")
    return [os.path.abspath(path) for path in found]


def _read_head(path: str, options: ReadOptions) -> Layout:
    parts: Any = open_parts(path, options, HEAD_BYTES)
    with closing(parts):
        layout: Layout = next(parts).layout
        return layout


def _read_file(source: Files, path: str) -> FileRows:
    (part,), roles = open_parts(path, source.options), source.roles
    positions = positions_in(part.layout, path, source.layout, source.where, roles)
    as_text = {positions[name] for name in roles.needed if name in roles.read_as_text}
    columns = part.read([positions[name] for name in roles.needed], as_text)
    blank = blank_rows(columns.values(), np.full(part.rows, part.layout.is_text))
    return FileRows(
        columns, part.rows, int(blank.sum()), part.layout, path, source.options, positions
    )
