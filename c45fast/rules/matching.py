"""Which rule is the first to cover each row."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.planes import Planes
from c45fast.data.schema import Columns, Schema
from c45fast.rules.ruleset import ConditionTable, Rules
from c45fast.tasks import Workers, count_threads, pieces, together
from c45fast.tree.predict import ROWS_PER_TASK
from c45fast.tree.tree import starts


class Coder:
    """Codes rows for a table's conditions; see planes.pyx. Any number of threads may use it.

    Each tested attribute is a `column`, with a stretch of planes. Each condition has a stretch of
    `codes`: its categories if it `is_set`, and otherwise its one threshold.
    """

    def __init__(self, table: ConditionTable, schema: Schema) -> None:
        tested, column = np.unique(table.attribute, return_inverse=True)
        self.attributes: list[int] = tested.tolist()
        self._thresholds: list[NDArray[np.float64]] = []
        sizes = np.diff(table.value_start)
        is_set, code_start = sizes > 0, starts(np.maximum(sizes, 1))
        codes, n_planes = np.empty(code_start[-1], np.int32), []
        codes[is_set.repeat(np.diff(code_start))] = table.values + 1
        by_column = np.split(column.argsort(), np.bincount(column).cumsum())
        for a, own in zip(self.attributes, by_column, strict=False):
            numeric = own[~is_set[own]]
            thresholds, ranks = np.unique(table.threshold[numeric], return_inverse=True)
            codes[code_start[numeric]] = ranks + 1
            self._thresholds.append(thresholds)
            n_planes.append((len(schema.attributes[a].values) or len(thresholds) + 1).bit_length())
        self.blank = partial(
            Planes,
            plane_start=starts(np.array(n_planes, np.int64)),
            column=column.astype(np.int32),
            is_set=is_set.view(np.uint8),
            negated=table.negated.view(np.uint8),
            code_start=code_start,
            codes=codes,
        )

    def fill(
        self, planes: Planes, column: int, columns: Columns, rows: slice | NDArray[np.intp]
    ) -> None:
        """Code some rows of one tested attribute."""
        cells = np.require(columns[self.attributes[column]][rows], np.float64, "A")
        planes.fill(column, cells, self._thresholds[column])

    def first_rules(self, rules: Rules, columns: Columns, n_jobs: int | None) -> NDArray[np.int64]:
        """The first rule that covers each row, or else the number of rules."""
        out = np.empty(len(columns[0]), np.int64)

        def match(rows: slice) -> None:
            planes = self.blank(len(out[rows]))
            for column in range(len(self.attributes)):
                self.fill(planes, column, columns, rows)
            planes.match(rules.start, rules.conditions, out[rows])

        runs = pieces(len(out), ROWS_PER_TASK)
        n_threads = min(count_threads(n_jobs), len(runs)) if len(runs) > 1 else 0
        Workers(n_threads).run(together([partial(match, rows) for rows in runs]))
        return out
