"""What a tree's paths and a rule set have in common, as rows and in words."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from c45fast.amounts import counted
from c45fast.export.conditions import printable

Row = dict[str, Any]


def premise(conditions: Iterable[str]) -> str:
    """A rule's conditions, each already in words, as one."""
    return " AND ".join(conditions) or "TRUE"


def rule_columns(
    premises: Sequence[str],
    labels: NDArray[Any],
    cases: NDArray[np.float64],
    errors: NDArray[np.float64],
    total: float,
) -> dict[str, Iterable[Any]]:
    """The columns that every list of rules begins with."""
    return {
        "rule": range(1, len(premises) + 1),
        "conditions": premises,
        "prediction": labels.tolist(),
        "cases": cases.tolist(),
        "errors": errors.tolist(),
        "coverage": (cases / total).tolist(),
        "confidence": (1 - errors / cases).tolist(),
    }


class RuleList(list[Row]):
    """A dict for each rule, as `pandas.DataFrame` takes them. It prints as a line for each."""

    def __init__(self, rows: Iterable[Row] = (), target: str = "class") -> None:
        super().__init__(rows)
        self.target = target

    @classmethod
    def of(cls, columns: dict[str, Iterable[Any]], target: str) -> Self:
        """The rows of some columns."""
        rows = zip(*columns.values(), strict=True)
        return cls((dict(zip(columns, row, strict=True)) for row in rows), target)

    def __repr__(self) -> str:
        return "\n".join(map(self.line, self))

    def line(self, row: Row) -> str:
        """`Rule 1: IF a <= 3 THEN class = yes  [4 cases, coverage 28.6%, confidence 100.0%]`."""
        conclusion, coverage = printable(f"{self.target} = {row['prediction']}"), row["coverage"]
        share = f"{coverage:.1%}" if coverage >= 0.001 else f"{coverage:.4%}"
        figures = (
            f"{counted(row['cases'], 'case')}, coverage {share}, confidence {row['confidence']:.1%}"
        )
        return f"Rule {row['rule']}: IF {row['conditions']} THEN {conclusion}  [{figures}]"
