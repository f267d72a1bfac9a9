"""What a classifier does with a matrix of costs or payoffs."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast.aligned import table
from c45fast.data.schema import Columns, Schema
from c45fast.errors import OptionError
from c45fast.export.conditions import printable
from c45fast.options import Options
from c45fast.tree.payoffs import Choices, Payoffs, amount_text
from c45fast.tree.predict import count_rows, some_rows

_MOST_SHOWN = 30


def payoffs_of(options: Options, schema: Schema) -> Payoffs | None:
    """The matrix that the `costs` or `payoffs` option gives for these classes, if either does."""
    is_cost = options.costs is not None
    given = options.costs if is_cost else options.payoffs
    if given is None:
        return None
    if isinstance(given, Mapping):
        return Payoffs.from_dict(given, schema, is_cost, "costs" if is_cost else "payoffs")
    from c45fast.data.files.matrix import read_matrix  # it imports Arrow

    read = read_matrix(given)
    labels = dict(zip(schema.class_names, schema.classes.tolist(), strict=True))
    # Decisions that are the classes take their type, so that they compare equal to them.
    are_classes = read.keys() <= labels.keys()
    matrix = {labels[name] if are_classes else name: row for name, row in read.items()}
    return Payoffs.from_dict(matrix, schema, is_cost, os.fspath(given))


def as_options(payoffs: Payoffs | None, schema: Schema) -> dict[str, Any]:
    """The two options that give a matrix again, without any file."""
    options: dict[str, Any] = {"costs": None, "payoffs": None}
    return options if payoffs is None else options | {f"{payoffs.noun}s": payoffs.to_dict(schema)}


class Deciding(ABC):
    """Decisions, from any model's probabilities."""

    @property
    @abstractmethod
    def schema_(self) -> Schema:
        """The columns and classes."""

    @property
    @abstractmethod
    def payoffs_(self) -> Payoffs | None:
        """The matrix of costs or payoffs, if there is one."""

    @abstractmethod
    def weigh_encoded(self, columns: Columns) -> NDArray[np.float64]:
        """`predict_proba` for columns that are already encoded."""

    @abstractmethod
    def _encode(self, X: Any) -> Columns:
        """New rows, encoded by the schema."""

    def decide(self, X: Any) -> NDArray[Any]:
        """Each row's decision of least expected cost, or greatest expected payoff."""
        chosen = self.decide_encoded(self._encode(X)).decision
        return self._require_payoffs().labels.take(chosen)

    def expected_value(self, X: Any) -> NDArray[np.float64]:
        """The expected cost or payoff of each row's best decision."""
        return self.decide_encoded(self._encode(X)).value

    def expected_values(self, X: Any) -> NDArray[np.float64]:
        """The expected cost or payoff of every decision, in the matrix's order, for each row."""
        return self._require_payoffs().expected(self.weigh_encoded(self._encode(X)))

    def decide_encoded(self, columns: Columns) -> Choices:
        """The best decisions and their values, for columns that are already encoded."""
        best = self._require_payoffs().best_in_pieces
        return best(count_rows(columns), lambda rows: self.weigh_encoded(some_rows(columns, rows)))

    def _with_matrix_shown(self, text: str) -> str:
        """The text of a model that has no leaves to show decisions at, and then any matrix."""
        payoffs = self.payoffs_
        if payoffs is None:
            return text
        heading = f"Each row's decision follows from its probabilities and these {payoffs.noun}s"
        if max(payoffs.matrix.shape) > _MOST_SHOWN:
            return f"{text}\n\n{heading}: {len(payoffs.decisions):,} decisions."
        rows = [["decision", *self.schema_.class_names]]
        amounts = zip(payoffs.names, payoffs.matrix.tolist(), strict=True)
        rows += [[name, *map(amount_text, row)] for name, row in amounts]
        return f"{text}\n\n{heading}:\n{table([list(map(printable, row)) for row in rows], '<>')}"

    def _require_payoffs(self) -> Payoffs:
        if self.payoffs_ is None:
            raise OptionError(
                "This model has no costs or payoffs. Give it some with --costs or --payoffs "
                "(with_costs or with_payoffs in Python)."
            )
        return self.payoffs_
