"""The classifier that is a rule set."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast.data.encode import TrainingSet
from c45fast.data.schema import Columns, Schema
from c45fast.estimators.base import Classifier
from c45fast.export.heaviest import checked_max_nodes
from c45fast.export.plain import strict_json
from c45fast.learn.builder import Progress
from c45fast.learn.recipe import c45_recipe
from c45fast.learn.weights import Weights
from c45fast.options import RuleOptions
from c45fast.rules import listing
from c45fast.rules.explain import RuleExplanations, reason_lines
from c45fast.rules.fit import fit_rules
from c45fast.rules.matching import Coder
from c45fast.rules.ruleset import RuleSet
from c45fast.rules.state import rule_set_from_state, rule_set_to_state
from c45fast.tree.file import State


@dataclass(frozen=True, eq=False)
class RuleModel:
    """A fitted rule set, laid out for predicting and worded when that is first needed."""

    rule_set: RuleSet
    schema: Schema

    @cached_property
    def coder(self) -> Coder:
        """What finds the rules that cover rows."""
        return Coder(self.rule_set.table, self.schema)

    @cached_property
    def reasons(self) -> list[str]:
        """Each rule in words."""
        return reason_lines(self.rule_set, self.schema)

    def __reduce__(self) -> tuple[Any, ...]:
        return RuleModel, (replace(self.rule_set), self.schema)  # without their caches


class RuleSetClassifier(RuleOptions, Classifier[RuleModel]):
    """An ordered list of rules and a default class, made from an unpruned C4.5 tree.

    A row gets the class of the first rule that covers it. A missing value meets no condition.
    """

    @property
    def rule_set_(self) -> RuleSet:
        """The rules, as flat arrays."""
        return self._require_fit().model.rule_set

    @property
    def size_(self) -> int:
        """The number of rules, without the default."""
        return len(self.rule_set_.rules)

    def apply(self, X: Any) -> NDArray[np.int64]:
        """The index in `to_rules()` of the rule that each row uses; `size_` for the default."""
        return self._fired(self._encode(X))

    def to_rules(self) -> listing.RuleRows:
        """A row for each rule and a last for the default. It prints as a line for each."""
        return listing.rule_rows(self.rule_set_, self.schema_)

    def to_dict(self) -> dict[str, Any]:
        """The rules as plain data, ready for JSON."""
        return listing.to_dict(self.rule_set_, self.schema_)

    def to_json(self) -> str:
        """`to_dict` as strict JSON text."""
        return strict_json(json.dumps(self.to_dict(), ensure_ascii=False, indent=1))

    def to_text(self, max_nodes: int | None = None) -> str:
        """The rules with their use and errors: all, or the `max_nodes` that are used most."""
        text = listing.to_text(self.rule_set_, self.schema_, checked_max_nodes(max_nodes))
        return self._with_matrix_shown(text)

    def explain(self, X: Any) -> RuleExplanations:
        """Each row's reason: the first rule that covers it."""
        return self.explain_encoded(self._encode(X))

    def explain_encoded(self, columns: Columns) -> RuleExplanations:
        """`explain` for columns that are already encoded."""
        reasons, fired = self._require_fit().model.reasons, self._fired(columns)
        return RuleExplanations(self.rule_set_, self.schema_, reasons, fired)

    def classify_encoded(self, columns: Columns) -> NDArray[np.int64]:
        return self.rule_set_.answer.take(self._fired(columns))

    def weigh_encoded(self, columns: Columns) -> NDArray[np.float64]:
        return self.rule_set_.probabilities.take(self._fired(columns), axis=0)

    def figures(self) -> dict[str, float]:
        return {
            "rules": self.size_,
            "conditions": len(self.rule_set_.rules.conditions),
            "unpruned_leaves": self.rule_set_.outcome.leaves,
        }

    def _learn(self, training: TrainingSet, weights: Weights, progress: Progress) -> RuleModel:
        recipe = c45_recipe(self.tree_options())
        rule_set = fit_rules(training, weights, recipe, self.n_jobs, progress)
        return RuleModel(rule_set, training.schema)

    def _to_state(self, model: RuleModel) -> State:
        return rule_set_to_state(model.rule_set)

    def _from_state(self, state: State, schema: Schema) -> RuleModel:
        return RuleModel(rule_set_from_state(state, schema), schema)

    def _fired(self, columns: Columns) -> NDArray[np.int64]:
        model = self._require_fit().model
        return model.coder.first_rules(model.rule_set.rules, columns, self.n_jobs)
