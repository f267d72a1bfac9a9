"""The classifiers that are one tree.

The larger exports are imported when they are used, so that no other command waits for them.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from c45fast.data.census import Census
from c45fast.data.encode import TrainingSet
from c45fast.data.schema import Columns, Schema
from c45fast.estimators.base import Classifier, Fitted
from c45fast.estimators.cases import weighed_cases
from c45fast.estimators.pictured import Pictured
from c45fast.export.plain import to_dict, to_json
from c45fast.export.text import to_text
from c45fast.learn.builder import Progress
from c45fast.learn.cases import Cases
from c45fast.learn.fit import Summary, fit_tree
from c45fast.learn.recipe import Recipe, c45_recipe, id3_recipe
from c45fast.learn.trials import Extras, Trials, fit_trials
from c45fast.learn.weights import Weights
from c45fast.options import Options, SingleTreeOptions, TreeOptions
from c45fast.tree.file import State
from c45fast.tree.importance import importances
from c45fast.tree.paths import paths
from c45fast.tree.predict import Predictor
from c45fast.tree.state import from_state, to_state, tree_from_state
from c45fast.tree.tree import Tree

if TYPE_CHECKING:
    from c45fast.export.explain import Explainer, Explanations
    from c45fast.rules.paths import PathRules


@dataclass(frozen=True, eq=False)
class TreeModel:
    """A fitted tree, laid out for predicting when that is first needed."""

    tree: Tree
    summary: Summary
    schema: Schema

    @cached_property
    def predictor(self) -> Predictor:
        """What routes rows down the tree."""
        return Predictor(self.tree, self.schema)

    @cached_property
    def explainer(self) -> "Explainer":
        """What words the paths that rows take."""
        from c45fast.export.explain import Explainer

        return Explainer(self.tree, self.schema, self.predictor)

    def __reduce__(self) -> tuple[Any, ...]:
        return TreeModel, (replace(self.tree), self.summary, self.schema)  # without their caches


class TreeClassifier(Classifier[TreeModel], Pictured):
    """What C4.5 and ID3 have in common."""

    @property
    def tree_(self) -> Tree:
        """The tree, as flat arrays."""
        return self._require_fit().model.tree

    @property
    def size_(self) -> int:
        """The number of nodes."""
        return len(self.tree_)

    @property
    def summary_(self) -> Summary:
        """What training found, beside the tree."""
        return self._require_fit().model.summary

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of the information that the tree's tests gain."""
        return importances([self.tree_], self.schema_)

    def get_depth(self) -> int:
        """The most tests on any path."""
        return len(self.tree_.level_start) - 2

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        return int(np.count_nonzero(self.tree_.is_leaf))

    def apply(self, X: Any) -> NDArray[np.int64]:
        """The node at which each row ends; if missing values divide it, where most of it does."""
        return self._require_fit().model.predictor.ends(self._encode(X), self.n_jobs)

    def decision_path(self, X: Any) -> Any:
        """A sparse matrix of rows by nodes, with a 1 wherever any share of a row passes.

        It is a `scipy.sparse.csr_matrix` or, without SciPy, a `Paths` with the same layout.
        """
        model = self._require_fit().model
        found = paths(model.tree, model.predictor, self._encode(X), self.n_jobs)
        try:
            from scipy.sparse import csr_matrix
        except ImportError:
            return found
        ones = np.ones(len(found.indices), np.int64)
        return csr_matrix((ones, found.indices, found.indptr), found.shape)

    def to_dict(self) -> dict[str, Any]:
        """The tree as plain data, ready for JSON."""
        return to_dict(self.tree_, self.schema_, self.payoffs_)

    def to_json(self) -> str:
        """`to_dict` as JSON text, however deep the tree is."""
        return to_json(self.tree_, self.schema_, self.payoffs_)

    def to_text(self, max_nodes: int | None = None) -> str:
        """The tree in C4.5's layout: all of it, or its heaviest `max_nodes` nodes."""
        return to_text(self.tree_, self.schema_, max_nodes=max_nodes, payoffs=self.payoffs_)

    def to_rules(self) -> "PathRules":
        """One IF-THEN rule for each leaf. They print as text, and `pandas.DataFrame` takes them."""
        from c45fast.rules.paths import path_rules

        return path_rules(self.tree_, self.schema_, self.payoffs_)

    def to_sql(self, table: str | Sequence[str] = "cases", *, prefix: str = "") -> str:
        """A SELECT of the table's columns, `prediction` and each `probability_<class>`.

        A model with costs or payoffs adds `decision`, and `expected_cost` or `expected_payoff`.
        It runs in SQLite, DuckDB and PostgreSQL. `prefix` goes before the added columns' names.
        """
        from c45fast.export.sql import to_sql

        return to_sql(self.tree_, self.schema_, table, prefix=prefix, payoffs=self.payoffs_)

    def to_pmml(self, *, prefix: str = "") -> str:
        """A PMML 4.4 document with the same outputs as `to_sql`."""
        from c45fast.export.pmml import to_pmml

        return to_pmml(self.tree_, self.schema_, prefix=prefix, payoffs=self.payoffs_)

    def explain(self, X: Any) -> "Explanations":
        """Each row's reason: its path or, if missing values divide it, its paths and shares."""
        return self.explain_encoded(self._encode(X))

    def explain_encoded(self, columns: Columns) -> "Explanations":
        """`explain` for columns that are already encoded."""
        return self._require_fit().model.explainer.explain(columns)

    def classify_encoded(self, columns: Columns) -> NDArray[np.int64]:
        return self._require_fit().model.predictor.classes(columns, self.n_jobs)

    def weigh_encoded(self, columns: Columns) -> NDArray[np.float64]:
        return self._require_fit().model.predictor.probabilities(columns, self.n_jobs)

    def figures(self) -> dict[str, float]:
        return {
            "unpruned_size": self.summary_.unpruned_size,
            "size": len(self.tree_),
            "leaves": self.get_n_leaves(),
            "depth": self.get_depth(),
            "estimated_error": self.summary_.expected_errors / float(self.tree_.weight[0]),
        }

    @abstractmethod
    def recipe(self) -> Recipe:
        """What the options tell the builder."""

    def _learn(self, training: TrainingSet, weights: Weights, progress: Progress) -> TreeModel:
        schema, columns, labels = training.schema, training.columns, training.labels
        tree, summary = fit_tree(
            schema, columns, labels, weights, self.recipe(), self.n_jobs, progress
        )
        return TreeModel(tree, summary, schema)

    def _learn_on_cluster(
        self, source: Any, progress: Progress, check: Callable[[Schema], Any] | None
    ) -> tuple[Census, str | None, TreeModel]:
        from c45fast.cluster.fit import fit_on_cluster

        options = Options(class_weight=self.class_weight, weighting=self.weighting)
        census, weighting, tree, summary = fit_on_cluster(
            source,
            self._encoding(),
            partial(weighed_cases, options=options),
            self.recipe(),
            progress,
            check,
        )
        return census, weighting, TreeModel(tree, summary, census.schema)

    def _to_state(self, model: TreeModel) -> State:
        return {"summary": to_state(model.summary), "tree": to_state(model.tree)}

    def _from_state(self, state: State, schema: Schema) -> TreeModel:
        summary = from_state(Summary, state["summary"])
        return TreeModel(tree_from_state(state["tree"], schema), summary, schema)


class C45Classifier(SingleTreeOptions, TreeClassifier):
    """A C4.5 decision tree."""

    def recipe(self) -> Recipe:
        return c45_recipe(self)

    def _learn(self, training: TrainingSet, weights: Weights, progress: Progress) -> TreeModel:
        if not self.extras_in_use():
            return super()._learn(training, weights, progress)
        cases = Cases(training.schema, training.columns, training.labels, weights, self.n_jobs)
        (trials,) = fit_trials(cases, [self.recipe()], Extras.of(self), progress)
        return _best_model(trials, training.schema)


class ID3Classifier(TreeOptions, TreeClassifier):
    """An ID3 decision tree: information gain, a branch for each value, and no pruning.

    It has no thresholds, and takes each distinct number as a category.
    """

    def recipe(self) -> Recipe:
        return id3_recipe(self)

    def _encoding(self) -> dict[str, Any]:
        return super()._encoding() | {"all_categorical": True}


def fit_together(
    models: Sequence[C45Classifier], training: TrainingSet, progress: Progress = None
) -> list[Trials]:
    """Fit checked classifiers that differ only in `min_cases` and `confidence`, sharing the work.

    They get no costs or payoffs. The result has each one's trees, before and after pruning.
    """
    first = models[0]
    training, weights, weighting = weighed_cases(training, first)
    cases = Cases(training.schema, training.columns, training.labels, weights, first.n_jobs)
    fitted = fit_trials(cases, [model.recipe() for model in models], Extras.of(first), progress)
    for model, trials in zip(models, fitted, strict=True):
        model._fitted = Fitted(training.schema, weighting, _best_model(trials, training.schema))
    return fitted


def _best_model(trials: Trials, schema: Schema) -> TreeModel:
    _, tree, summary = trials.each[trials.best]
    return TreeModel(tree, summary, schema)
