"""A model's predictions as CSV."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast.cli import csv_writer
from c45fast.data.arrow import to_strings
from c45fast.data.files.batches import Batch
from c45fast.data.options import shown
from c45fast.errors import OptionError
from c45fast.estimators.base import Classifier
from c45fast.export.routes import answer_names
from c45fast.tasks import pieces

_CELLS_AT_ONCE = 2**21
_EXPLAINED_AT_ONCE = 2**13  # a row with gaps may take thousands of paths


class Predictions:
    """The output's columns: the class; any probabilities, decision and reason; carried cells."""

    def __init__(
        self, model: Classifier[Any], with_probabilities: bool, with_reasons: bool
    ) -> None:
        classes = model.schema_.class_names
        self._model, self._with_probabilities = model, with_probabilities
        self._rows_read = self._lines_written = 0
        self._labels = csv_writer.as_cells(to_strings(classes))
        self._names = answer_names(model.schema_)[: None if with_probabilities else 1]
        if payoffs := model.payoffs_:
            self._decisions = csv_writer.as_cells(to_strings(payoffs.names))
            self._names += payoffs.columns
        self._explain = getattr(model, "explain_encoded", None) if with_reasons else None
        if self._explain:
            self._names.append("explanation")
        elif with_reasons:
            raise OptionError(f"A {type(model).__name__} cannot explain its predictions.")

    def header(self, carried: Sequence[str]) -> Any:
        """The bytes of the first line."""
        for name in sorted(set(carried) & set(self._names)):
            raise OptionError(f"Cannot carry {shown(name)}: the output has a column of that name.")
        return csv_writer.header([*self._names, *carried])

    def lines(self, batch: Batch) -> Iterator[Any]:
        """A batch's lines as bytes, in pieces whose size does not grow with the classes.

        A row that is no case gets empty cells, if a later case needs it to stay in line.
        """
        places = self._rows_read + np.flatnonzero(batch.is_case)
        self._rows_read += len(batch.is_case)
        step = _CELLS_AT_ONCE // (len(self._names) + len(batch.carried))
        if self._explain:
            step = min(step, _EXPLAINED_AT_ONCE)
        for rows in pieces(batch.rows, step):
            carried = (cells[rows] for cells in batch.carried.values())
            answers = self._answers([column[rows] for column in batch.columns])
            columns = [*answers, *map(csv_writer.as_cells, carried)]
            lines = places[rows] - self._lines_written
            yield csv_writer.lines([csv_writer.spaced(cells, lines) for cells in columns])
            self._lines_written += lines[-1] + 1

    def _answers(self, columns: list[NDArray[Any]]) -> list[Any]:
        cells = [self._labels.take(csv_writer.numbers(self._model.classify_encoded(columns)))]
        if self._with_probabilities:
            cells += map(csv_writer.number_cells, self._model.weigh_encoded(columns).T)
        if self._model.payoffs_:
            decision, value = self._model.decide_encoded(columns)
            cells.append(self._decisions.take(csv_writer.numbers(decision)))
            cells.append(csv_writer.number_cells(value))
        if self._explain:
            reasons, codes = self._explain(columns).coded_reasons()
            distinct = csv_writer.as_cells(to_strings(reasons))
            cells.append(distinct.take(csv_writer.numbers(codes)))
        return cells
