"""Applying a model to a file, a batch at a time."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from c45fast.amounts import counted
from c45fast.cli import flags
from c45fast.cli.confusion import Confusion
from c45fast.cli.console import note
from c45fast.cli.decisions import Decisions
from c45fast.data.files.batches import Batch, read_batches
from c45fast.data.files.streams import name_of
from c45fast.data.options import ReadOptions, shown
from c45fast.data.schema import Schema
from c45fast.errors import DataError
from c45fast.estimators.base import Classifier
from c45fast.estimators.loading import load


def load_model(args: Namespace) -> Classifier[Any]:
    """The MODEL argument's classifier, with the threads and any matrix that the flags give."""
    return flags.with_matrix(load(args.model).set_params(n_jobs=args.n_jobs), args)


class NewData:
    """A file's batches, to go through once, and a tally of what was passed over in them.

    The first batch is read at once, to find most faults early.
    """

    def __init__(self, path: str, schema: Schema, options: ReadOptions, **wanted: Any) -> None:
        rest = read_batches(path, schema, options, **wanted)
        first = next(rest)
        self.name, self.carried = name_of(path), list(first.carried)
        self._batches = chain(iter([first]), rest)  # an iterator lets go of it once it is used
        self.unseen = Counter[str]()  # by column, the cells whose category training never saw
        self.rows = self._rows_passed_over = 0

    def __iter__(self) -> Iterator[Batch]:
        for batch in self._batches:
            self.unseen.update(batch.unseen)
            self.rows += batch.rows
            self._rows_passed_over += len(batch.is_case) - batch.rows
            yield batch

    def note(self) -> None:
        """Say what was passed over: categories that training never saw, and rows."""
        for name, count in self.unseen.items():
            note(
                f"{self.name}, column {shown(name)}: {counted(count, 'cell')} with a category "
                "not seen in training, taken as missing."
            )
        note_passed_over(self.name, self._rows_passed_over)


def note_passed_over(name: str, rows: int) -> None:
    """Say how many of a file's rows are no cases, if any are."""
    if rows:
        note(
            f"{name}: passed over {counted(rows, 'row')} of empty cells or totals. "
            "If a row is a case with no known value, write ? in it."
        )


def evaluate(model: Classifier[Any], data: NewData) -> Confusion:
    """How the model does on a file."""
    confusion = Confusion(model.schema_)
    confusion.decisions = Decisions(model.payoffs_) if model.payoffs_ else None
    for batch in data:
        assert batch.labels is not None
        confusion.add(batch.labels, model.classify_encoded(batch.columns), batch.weights)
        if confusion.decisions:
            decided = model.decide_encoded(batch.columns).decision
            confusion.decisions.add(batch.labels, decided, batch.weights)
    if not confusion.total:
        which = "a class and a weight above 0" if confusion.weighted else "a class"
        raise DataError(f"{data.name} has no row with {which}, so there is nothing to score.")
    return confusion
