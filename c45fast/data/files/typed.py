"""The columns of a training file's parts, typed together, with each fault given its line."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast.data import cells, dates, numerals
from c45fast.data.arrays import as_dates_if_whole_days
from c45fast.data.arrow import as_one, to_arrow
from c45fast.data.column import CellError, Column, UnorderedCellError
from c45fast.data.files.layout import NO_HEADER, Layout
from c45fast.data.files.parts import Part
from c45fast.data.files.roles import Roles
from c45fast.data.files.survey import Evidence, Plan, decide, joined
from c45fast.data.files.totals import blank_rows, ends_with_totals, filled_length
from c45fast.data.labels import checked_weights, first_fraction
from c45fast.data.limits import MAX_CLASSES, MAX_ROWS, check_limit
from c45fast.data.match import match_names
from c45fast.data.options import ReadOptions, flag, listed, shown
from c45fast.errors import DataError


class TypedParts:
    """The columns of all the parts, typed together: all the attributes, or a `span` of them."""

    def __init__(self, parts: list[Part], options: ReadOptions, span: range | None = None) -> None:
        self.parts, self.options = parts, options
        self.layout, self.where = parts[0].layout, parts[0].name
        self.roles = Roles.of(self.layout, options, self.where)
        self.roles = self.roles if span is None else self.roles.narrowed(span)
        self._has_first = span is None or span.start == 0
        first = self.layout, self.where, self.roles
        self._positions = [positions_in(part.layout, part.name, *first) for part in parts]
        self.stored = self._stored()
        self._raw: dict[str, list[Column]] = {}
        self._load()
        self._kept: NDArray[np.intp] | None = None  # the rows that are not blank, unless all are
        self._labelled: list[NDArray[np.bool_]] | None = None  # by part, unless all rows are
        self.classes = self._classes()

    def _stored(self) -> dict[str, Any]:
        """The attributes, and the class, that need no typing, as Arrow arrays."""
        each = list(zip(self.parts, self._positions, strict=True))
        ready = [(part.stored([at[n] for n in self.roles.needed]), at) for part, at in each]
        found = {}
        for name in (*self.roles.attributes, self.roles.target):
            arrays = [held[at[name]] for held, at in ready if at[name] in held]
            is_alike = len(arrays) == len(each) and len({array.type for array in arrays}) == 1
            if is_alike and name not in self.roles.declared and not cells.is_unnamed(name):
                found[name] = as_one(arrays)
        return found

    def _load(self) -> None:
        passed_on = self.stored.keys() - {self.roles.target}  # the classes are still checked
        wanted = [name for name in self.roles.needed if name not in passed_on]
        self._read(wanted, self.roles.read_as_text)
        rows = sum(part.rows for part in self.parts)
        if not rows:
            raise DataError(f"{self.where} is empty: it has no rows of data.")
        check_limit(rows, MAX_ROWS, "rows", self.where)
        if self.layout.is_text:
            mixed = [n for n in wanted if self._needs_text(n)]
            if mixed:
                self._read(mixed, set(mixed))

    def _needs_text(self, name: str) -> bool:
        """Whether the parts' own conversions disagree with each other or with a declaration."""
        kinds = {(column.kind, column.utc) for column in self._raw[name]}
        wrong = {"number": "datetime", "date": "number"}.get(self.roles.declared.get(name, ""))
        return len(kinds) > 1 or kinds.pop()[0] == wrong

    def _read(self, names: list[str], as_text: set[str]) -> None:
        self._raw |= {name: [] for name in names}
        for part, positions in zip(self.parts, self._positions, strict=True):
            texts = {positions[name] for name in names if name in as_text}
            columns = part.read([positions[name] for name in names], texts)
            for name in names:
                self._raw[name].append(columns[positions[name]])

    @contextmanager
    def _placing(self, name: str) -> Iterator[None]:
        """Give a fault in a column its file and line. A row counts from the first part's first."""
        try:
            yield
        except CellError as error:
            row = error.row if error.row is None or self._kept is None else self._kept[error.row]
            for part, column in zip(self.parts, self._raw[name], strict=True):
                found = column.row_of(error) if row is None else int(row)
                if found is not None and found < part.rows:
                    raise error.placed(part.place(found), name) from None
                row = None if row is None else row - part.rows
            raise error.placed(self.where, name) from None

    def _plan(self, name: str) -> Plan:
        first, *others = self._raw[name]
        is_free = self.layout.is_text and name not in self.roles.declared
        is_whole = not others and self._labelled is None
        if is_free and is_whole and cells.are_plainly_names(first.values, len(first.data)):
            return Plan(cells.Reading("identifier"), self.layout.words)  # with no need of a tally
        evidence = Evidence()
        for i, column in enumerate(self._raw[name]):
            rows = None if self._labelled is None else self._labelled[i]
            evidence.add(
                Evidence.of(
                    column if rows is None or column.kind != "category" else column.take(rows)
                )
            )
        return decide(evidence, self.layout, self.options, self.roles.declared.get(name))

    def _converted(self, name: str, plan: Plan) -> Column:
        columns = self._raw[name]
        if self._labelled is not None and plan.reading and plan.reading.form in ("number", "date"):
            columns = list(map(_without_strays, columns, self._labelled))
        column = joined([plan.convert(column) for column in columns])
        return column if self._kept is None else column.take(self._kept)

    def typed(self, name: str) -> Column:
        """A column in its final form. Categories are declared, unless they are an identifier."""
        with self._placing(name):
            plan = self._plan(name)
            column = as_dates_if_whole_days(self._converted(name, plan))
            if column.kind == "category" or self.roles.declared.get(name) == "category":
                is_identifier = plan.reading and plan.reading.form == "identifier"
                return replace(column.as_categories(), declared=not is_identifier)
            if column.data.dtype.kind != "f":
                column.numbers()  # refuses those that a double would round
            return column

    def labels(self) -> Any:
        """The classes as an Arrow array."""
        if self.roles.target in self.stored and self.classes.kind == "category":
            return self.stored[self.roles.target].combine_chunks()
        return to_arrow(self.classes)

    def weights(self, name: str) -> NDArray[np.float64]:
        """The weight column. A row with no class needs no weight."""
        with self._placing(name):
            try:
                weights = checked_weights(self._as_weights(name), self.classes.gaps())
            except UnorderedCellError as error:  # its ways out are those of an attribute
                remedy = f"Correct it, or choose another column with {flag('weight')}."
                problem = f"cannot be a weight: weights are numbers, all in one unit. {remedy}"
                raise CellError(problem, error.cell, error.row) from None
            if not weights.any():
                raise CellError("every weight is zero.")
            return weights

    def _as_weights(self, name: str) -> Column:
        plan = self._plan(name)
        if self.layout.is_text and plan.reading and plan.reading.form != "number":
            plan = replace(plan, reading=cells.Reading("number", self.layout.mark or ""))
        return self._converted(name, plan)

    def _classes(self) -> Column:
        name = self.roles.target
        if self._has_first:
            self._check_header()
        self._find_rows_without_class()
        column = self.typed(name)
        with self._placing(name):
            if column.is_empty():
                raise CellError(f"no row has a class. Choose the class with {flag('target')}.")
            classes = _as_classes(column)
        if column.unit:  # the classes 5% and 10% keep their names
            self.roles.declared[name] = "category"
            return self.typed(name)
        return classes

    def _check_header(self) -> None:
        name = self.roles.target
        if self.options.header is not None or not self.layout.is_sheet:
            return
        numbers = [n for n, raw in self._raw.items() if raw[0].kind == "number"]
        is_data = all(map(numerals.is_number, numbers)) and any("." in n for n in numbers)
        is_a_class = self._holds_its_name(name) and not self._is_surely_header(numbers)
        if is_a_class or is_data:
            cause = f"its class cell, {shown(name)}, is also a value of that column"
            raise DataError(
                f"{self.where}, line {self.layout.skipped + 1} does not look like a header: "
                f"{cause if is_a_class else 'it has numbers above numbers'}. {NO_HEADER}. "
                "If it does name the columns, remove any copies of it below, or insist with "
                "--header (header=True)."
            )

    def _holds_its_name(self, name: str) -> bool:
        return any(value.strip() == name for raw in self._raw[name] for value in raw.values)

    def _is_surely_header(self, numbers: list[str]) -> bool:
        """A column `spam` may hold `spam`. A row of data has no word above a column of numbers."""
        if all(map(self._holds_its_name, self._raw)):
            return False  # a copy of the header may be among the rows
        words = (n for n in numbers if n[:1].isalpha() and n.lower() not in self.options.words)
        are_words = not any(map(numerals.is_number, numbers)) and any(words)
        is_named = self.options.target == self.roles.target and not self.roles.target.isdigit()
        return are_words or is_named

    def _find_rows_without_class(self) -> None:
        """Such rows have no say in what a column is, and blank ones and totals are no rows."""
        if not self.layout.is_text:
            return
        with self._placing(self.roles.target):
            plan = self._plan(self.roles.target)
        gaps = [plan.cleaned(column).gaps() for column in self._raw[self.roles.target]]
        spare = []
        for i, no_class in enumerate(gaps):
            columns = [raw[i] for raw in self._raw.values()]
            spare.append(blank_rows(columns, no_class))
            filled = slice(end := filled_length(spare[i]))
            columns = [column.take(filled) for column in columns]
            if self.layout.is_sheet and ends_with_totals(columns, self.layout):
                spare[i][end - 1] = no_class[end - 1] = True
        if any(map(np.any, gaps)):
            self._labelled = [~rows for rows in gaps]
        if any(map(np.any, spare)):
            self._kept = np.flatnonzero(~np.concatenate(spare))


def positions_in(own: Layout, name: str, first: Layout, where: str, roles: Roles) -> dict[str, int]:
    """Where a file has each column of the first file, which is called `where`."""
    if own.is_text != first.is_text:
        raise DataError(f"{name} and {where} are different kinds of file.")
    found = zip(first.names, match_names(first.names, own.names, loose=True), strict=True)
    positions = {column: i for column, i in found if i is not None}
    odd = [n for n in first.names if n not in positions and n not in roles.ignored]
    taken = {*positions.values()}
    odd += [n for i, n in enumerate(own.names) if i not in taken and n not in own.ignored]
    if odd:
        raise DataError(f"{name} and {where} have different columns: {listed(odd)}.")
    return positions


def _without_strays(column: Column, labelled: NDArray[np.bool_]) -> Column:
    """Text that only rows with no class hold, such as "Total", made missing."""
    if column.kind != "category":
        return column
    counts = column.take(labelled).counts()
    return column.renamed(
        [
            text if n or numerals.is_number(text.strip()) or dates.is_date(text.strip()) else None
            for text, n in zip(column.values, counts, strict=True)
        ]
    )


def _as_classes(column: Column) -> Column:
    """The class column as categories or as integers."""
    row = None
    if column.kind == "category" and not column.declared:
        fault = "nearly every row has its own value, as in an identifier"
    elif column.kind == "category":
        if len(column.values) > MAX_CLASSES:  # some may be unused
            check_limit(len(column.tally()), MAX_CLASSES, "classes", "The class column")
        return column
    elif column.kind != "number":
        fault = "it holds dates or times"
    elif (row := first_fraction(column)) is not None:
        fault = f"it holds continuous numbers, such as {column.data[row]}"
    elif (count := len(column.as_categories().tally())) > cells.MANY_VALUES:
        fault = f"it holds {count:,} different numbers"
    elif np.nanmax(np.abs(column.numbers())) < 2**63:
        gaps = column.gaps()
        return Column("number", np.where(gaps, 0, column.data).astype(np.int64), missing=gaps)
    else:
        fault = "it holds numbers past 2^63"
    raise CellError(
        f"{fault}, and this is a classifier. Choose the class column with {flag('target')}, or "
        "take its values as classes with --categorical.",
        row=row,
    )
