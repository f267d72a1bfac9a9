"""The classifier that is a committee of boosted trees."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast.data.encode import TrainingSet
from c45fast.data.schema import Columns, Schema
from c45fast.estimators.base import Classifier
from c45fast.export.heaviest import checked_max_nodes
from c45fast.export.plain import to_dict, to_json
from c45fast.export.text import to_text
from c45fast.learn.boost import boost
from c45fast.learn.builder import Progress
from c45fast.learn.cases import Cases
from c45fast.learn.recipe import c45_recipe
from c45fast.learn.weights import Weights
from c45fast.options import BoostOptions
from c45fast.tree.file import State, require
from c45fast.tree.importance import importances
from c45fast.tree.predict import Committee
from c45fast.tree.state import to_state, tree_from_state
from c45fast.tree.tree import Tree

_FEWEST_NODES_SHOWN = 15  # of a tree; less would say nothing


@dataclass(frozen=True, eq=False)
class BoostedModel:
    """Fitted trees, laid out for predicting when that is first needed."""

    trees: tuple[Tree, ...]
    schema: Schema

    @cached_property
    def committee(self) -> Committee:
        """What takes the trees' vote."""
        return Committee(self.trees, self.schema)

    def __reduce__(self) -> tuple[Any, ...]:
        return BoostedModel, (tuple(map(replace, self.trees)), self.schema)  # without their caches


class BoostedC45Classifier(BoostOptions, Classifier[BoostedModel]):
    """C4.5 trees, each grown with more weight on the mistakes of the last.

    They vote, and a tree's vote for a class is weighted by its confidence in that class.
    """

    @property
    def trees_(self) -> tuple[Tree, ...]:
        """The trees in order, as flat arrays. Boosting may have stopped before `n_rounds`."""
        return self._require_fit().model.trees

    @property
    def size_(self) -> int:
        """The number of nodes in all the trees."""
        return sum(map(len, self.trees_))

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of the information that all the trees' tests gain."""
        return importances(self.trees_, self.schema_)

    def to_dict(self) -> dict[str, Any]:
        """The trees as plain data, in a list under "trees"."""
        return {"trees": [to_dict(tree, self.schema_) for tree in self.trees_]}

    def to_json(self) -> str:
        """`to_dict` as JSON text, however deep the trees are."""
        trees = ", ".join(to_json(tree, self.schema_).strip() for tree in self.trees_)
        return f'{{"trees": [{trees}]}}'

    def to_text(self, max_nodes: int | None = None) -> str:
        """Each tree in C4.5's layout or, within `max_nodes`, the heaviest parts of the first."""
        trees = shown = self.trees_
        max_nodes, each = checked_max_nodes(max_nodes), None
        if max_nodes is not None and max_nodes < self.size_:
            shown = trees[: max(max_nodes // _FEWEST_NODES_SHOWN, 1)]
            each = max_nodes // len(shown)
        blocks = [
            f"Tree {number} of {len(trees)}:\n\n{to_text(tree, self.schema_, max_nodes=each)}"
            for number, tree in enumerate(shown, 1)
        ]
        if len(shown) < len(trees):
            blocks.append(f"Showing {len(shown):,} of {len(trees):,} trees.")
        return self._with_matrix_shown("\n\n".join(blocks))

    def classify_encoded(self, columns: Columns) -> NDArray[np.int64]:
        return self._require_fit().model.committee.classes(columns, self.n_jobs)

    def weigh_encoded(self, columns: Columns) -> NDArray[np.float64]:
        return self._require_fit().model.committee.probabilities(columns, self.n_jobs)

    def figures(self) -> dict[str, float]:
        return {"trees": len(self.trees_), "size": self.size_}

    def _learn(self, training: TrainingSet, weights: Weights, progress: Progress) -> BoostedModel:
        cases = Cases(training.schema, training.columns, training.labels, weights, self.n_jobs)
        trees = boost(cases, c45_recipe(self), self.n_rounds, progress)
        return BoostedModel(tuple(trees), training.schema)

    def _to_state(self, model: BoostedModel) -> State:
        return {"trees": [to_state(tree) for tree in model.trees]}

    def _from_state(self, state: State, schema: Schema) -> BoostedModel:
        require(isinstance(state["trees"], list) and len(state["trees"]), "there is no tree")
        return BoostedModel(tuple(tree_from_state(t, schema) for t in state["trees"]), schema)
