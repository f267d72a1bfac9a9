"""Finding which of a case's values a model needs, given those that it already has."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast.data.schema import Schema
from c45fast.estimators.base import Classifier
from c45fast.estimators.boosted import BoostedC45Classifier
from c45fast.estimators.rules import RuleSetClassifier
from c45fast.estimators.trees import TreeClassifier
from c45fast.gains.cases import holds, is_missing
from c45fast.rules.ruleset import ConditionTable, RuleSet
from c45fast.tree.paths import paths
from c45fast.tree.predict import Predictor
from c45fast.tree.tree import Tree


class Case:
    """One encoded row, in which each value is missing until it is answered."""

    def __init__(self, schema: Schema) -> None:
        self.row = [np.array([-1 if a.is_categorical else np.nan]) for a in schema.attributes]
        self._schema, self._answered = schema, set[int]()

    def answer(self, attribute: int, cell: NDArray[Any]) -> None:
        """Give an attribute its value, which may be a missing one."""
        self.row[attribute] = cell
        self._answered.add(attribute)

    def questions(self, model: Classifier[Any]) -> Iterator[int]:
        """The attributes that a model needs. Each must be answered before the next is taken."""
        if isinstance(model, RuleSetClassifier):
            yield from self._for_rules(model.rule_set_)
        elif isinstance(model, TreeClassifier):
            yield from self._for_tree(model.tree_)
        else:
            assert isinstance(model, BoostedC45Classifier)
            for tree in model.trees_:
                yield from self._for_tree(tree)

    def _for_tree(self, tree: Tree) -> Iterator[int]:
        """The highest test with no answer is truly reached, since all those above it have one."""
        predictor = Predictor(tree, self._schema)
        while True:
            reached = paths(tree, predictor, self.row).indices
            tested = tree.attribute[reached].tolist()
            needed = next((a for a in tested if a >= 0 and a not in self._answered), None)
            if needed is None:
                return
            yield needed

    def _for_rules(self, rule_set: RuleSet) -> Iterator[int]:
        rules, table = rule_set.rules, rule_set.table
        for rule in range(len(rules)):
            conditions = rules.conditions[rules.start[rule] : rules.start[rule + 1]].tolist()
            # A rule that the answers so far rule out costs no question.
            for i in sorted(conditions, key=lambda i: table.attribute[i] not in self._answered):
                if table.attribute[i] not in self._answered:
                    yield table.attribute.item(i)
                if not self._meets(table, i):
                    break
            else:
                return

    def _meets(self, table: ConditionTable, i: int) -> bool:
        condition, cell = table.condition(i, self._schema), self.row[table.attribute[i]]
        return bool(holds(condition, cell)[0] and not is_missing(condition.attribute, cell)[0])
