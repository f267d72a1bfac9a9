"""The rows of a text file, cut into runs that are parsed apart while later ones still arrive."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from math import ceil
from typing import Any, TypeVar

import pyarrow as pa

from c45fast._kernels.text import last_line_start
from c45fast.data.files import syntax
from c45fast.data.files.layout import Layout, too_long
from c45fast.data.files.streams import count_lines, decoded, in_arrow, viewed
from c45fast.data.limits import MAX_ROW_BYTES
from c45fast.data.threads import for_each_as_it_comes
from c45fast.errors import DataError
from c45fast.tasks import count_threads

_BYTES_PER_COLUMN = 2**16
_LEAST_BYTES, _MOST_BYTES = 2**22, 2**23
_BYTES_PER_THREAD = 2**18  # fewer are parsed sooner than a thread is started

Result = TypeVar("Result")


class RowTooLongError(Exception):
    """No row ends within the limit."""


class UnsettledError(Exception):
    """A run that may start or end inside a row, or that holds a fault."""


def whole_rows(
    pieces: Iterable[Any], size: int, last_end: Callable[[memoryview], int]
) -> Iterator[Any]:
    """Pieces of text cut anew, at the ends of rows, into Arrow buffers of about `size` bytes."""
    held, least, is_first = [], size - size // 4, True
    for piece in pieces:
        held.append(piece)
        if sum(map(len, held)) < least:
            continue
        rest, reach = in_arrow(*held), size + size // 4
        while len(rest) >= least:
            if end := last_end(viewed(rest)[:reach]):
                yield rest[:end]
                rest, reach, is_first = rest[end:], size + size // 4, False
            elif min(reach, len(rest)) > MAX_ROW_BYTES:
                raise RowTooLongError
            elif reach < len(rest):
                reach *= 2
            else:
                break
        held = [rest]
    if any(map(len, held)) or is_first:
        yield in_arrow(*held)


def _run_size(first: Any, columns: int) -> int:
    """Rows that are all at hand, as one Arrow buffer, are shared evenly among the threads."""
    size = min(max(_BYTES_PER_COLUMN * columns, _LEAST_BYTES), _MOST_BYTES)
    threads = min(count_threads(None), len(first) // _BYTES_PER_THREAD)
    if threads < 2 or not isinstance(first, pa.Buffer):
        return size
    runs = threads * ceil(len(first) / size / threads)
    return int(len(first) / runs / 1.24)  # `whole_rows` takes a quarter more


@dataclass
class Run:
    """Some lines of a file, in Arrow buffers."""

    written: Any
    csv: Any  # the same as Arrow reads them rightly; None until that is needed


class Runs:
    """A file's rows. Each line is taken to be a row, which is quick, until they are `settle`d."""

    def __init__(self, pieces: Iterable[Any], layout: Layout, name: str, line: int) -> None:
        self.layout, self.name, self.line = layout, name, line
        self.is_settled = False
        first = next(pieces := iter(pieces))
        self._size = _run_size(first, len(layout.names))
        self._runs: list[Run] = []
        self._fault: Exception | None = None
        self._coming = self._cut(chain([first], pieces), last_line_start)

    def _cut(self, pieces: Iterable[Any], last_end: Callable[[memoryview], int]) -> Iterator[Run]:
        try:
            for rows in whole_rows(pieces, self._size, last_end):
                self._runs.append(Run(rows, rows if self.is_settled else None))
                yield self._runs[-1]
        except Exception as fault:
            lines = sum(count_lines(run.written) for run in self._runs)
            is_long = isinstance(fault, RowTooLongError)
            self._fault = too_long(self.name, self.line + lines) if is_long else fault
            raise self._fault from None

    def _all(self) -> Iterator[Run]:
        if self._fault:  # another thread's error may have hidden it; the file did not just end
            raise self._fault
        return chain(self._runs.copy(), self._coming)

    def _csv(self, run: Run) -> Any:
        if run.csv is None:
            try:
                run.csv = self._rewritten(run.written)
            except DataError:  # its line is not known yet
                raise UnsettledError from None
        return run.csv

    def _rewritten(self, rows: Any) -> Any:
        if self.layout.to_csv and (csv := self.layout.to_csv(viewed(rows), self.line)) is not None:
            rows = in_arrow(csv)
        tidy = syntax.tidied(viewed(rows), self.layout.separator)
        return rows if tidy is None else in_arrow(tidy)

    def first(self) -> Any:
        """The first run."""
        try:
            return self._csv(next(self._all()))
        except UnsettledError:
            self.settle()
            return self.first()

    def buffers(self) -> list[Any]:
        """Every run."""
        return self.map(lambda rows: rows)

    def map(self, work: Callable[[Any], Result]) -> list[Result]:
        """Some work on each run, on threads. If it raises UnsettledError, all is done again."""
        is_long = len(next(self._all()).written) > self._size // 2
        try:
            return for_each_as_it_comes(partial(self._attempt, work), self._all(), is_long)
        except UnsettledError:
            self.settle()
            return self.map(work)

    def _attempt(self, work: Callable[[Any], Result], run: Run) -> Result:
        rows = self._csv(run)
        try:
            return work(rows)
        except UnsettledError:  # it may be only a row of spaces
            run.csv = in_arrow(syntax.without_blank_rows(viewed(rows), self.layout))
            return work(run.csv)

    def settle(self) -> None:
        """Check every row, which is slow, and cut only between them."""
        if self.is_settled:
            return
        rows = self._rewritten(in_arrow(*(run.written for run in self._all())))
        if not syntax.has_sound_rows(viewed(rows), self.layout):
            decoded(rows, self.name, self.line)
            rows = syntax.without_blank_rows(viewed(rows), self.layout)
            syntax.check_rows(rows, self.layout, self.name, self.line)
        self.is_settled, self._runs = True, []
        separator = self.layout.separator
        self._coming = self._cut([rows], lambda text: syntax.last_row_end(text, separator))
