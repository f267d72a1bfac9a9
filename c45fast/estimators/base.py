"""What every classifier does."""

import os
import sys
from abc import abstractmethod
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, BinaryIO, Generic, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from c45fast.atomic import Path, atomic_write
from c45fast.data.census import Census
from c45fast.data.encode import NO_CLASS, TrainingSet, encode_labels, encode_new, encode_training
from c45fast.data.frames import is_dask
from c45fast.data.labels import sample_weights
from c45fast.data.schema import Columns, Schema
from c45fast.errors import DataError, NotFittedError
from c45fast.estimators.cases import weighed_cases
from c45fast.estimators.deciding import Deciding, as_options, payoffs_of
from c45fast.estimators.on_cluster import check_for_cluster
from c45fast.estimators.parameters import Parameters, from_plain, to_plain
from c45fast.estimators.registry import learner_name
from c45fast.learn.builder import Progress
from c45fast.learn.weights import Weights
from c45fast.options import Matrix
from c45fast.tree.file import State, require, write_state
from c45fast.tree.payoffs import Payoffs

Model = TypeVar("Model")


@dataclass(frozen=True)
class Fitted(Generic[Model]):
    """All that `fit` sets. It is one object, so a fit takes effect whole or not at all."""

    schema: Schema
    weighting: str | None
    model: Model
    payoffs: Payoffs | None = None


class Classifier(Parameters, Deciding, Generic[Model]):
    """A learner and, once fitted, its model."""

    _fitted: Fitted[Model] | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a table `X` and its classes `y`. Dask collections use the active cluster."""
        if not is_dask(X):
            return self.fit_encoded(encode_training(X, y, sample_weight, **self._encoding()))
        check_for_cluster(self)
        from c45fast.cluster.frames import Frames

        self.fit_parts(Frames(X, y, sample_weight))
        return self

    def fit_parts(
        self, source: Any, progress: Progress = None, check: Callable[[Schema], Any] | None = None
    ) -> Census:
        """Learn on the active cluster. `check` sees the schema before the tree is grown."""
        check_for_cluster(self)
        census, weighting, model = self._learn_on_cluster(source, progress, check)
        self._fitted = Fitted(census.schema, weighting, model)
        return census

    def encode(self, X: Any, y: Any, sample_weight: Any = None) -> TrainingSet:
        """The first half of `fit`: a table, encoded as this learner needs it."""
        return encode_training(X, y, sample_weight, **self._encoding())

    def fit_encoded(self, training: TrainingSet, progress: Progress = None) -> Self:
        """Learn from a table that is already encoded. Any thread may call `progress`."""
        self.check_options()
        payoffs, whole = payoffs_of(self, training.schema), training.schema
        training, weights, weighting = weighed_cases(training, self)
        payoffs = payoffs and payoffs.narrowed(whole, training.schema)
        model = self._learn(training, weights, progress)
        self._fitted = Fitted(training.schema, weighting, model, payoffs)
        return self

    def with_costs(self, costs: Matrix | None) -> Self:
        """A copy of the fitted model that decides by these costs, or by none. It is not refit."""
        return self._with_matrix(costs=costs, payoffs=None)

    def with_payoffs(self, payoffs: Matrix | None) -> Self:
        """`with_costs`, for a matrix in which more is better."""
        return self._with_matrix(costs=None, payoffs=payoffs)

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row of a table, or of a file that `X` names."""
        if is_dask(X):
            return self._lazily(X, type(self).predict)
        return self.classes_.take(self.classify_encoded(self._encode(X)))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The probability of each class, a row for each row of `X`."""
        if is_dask(X):
            return self._lazily(X, type(self).predict_proba)
        return self.weigh_encoded(self._encode(X))

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """The natural logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows that are predicted correctly, of those that have a class."""
        predicted, labels = self._predicted_and_actual(X, y)
        weights: NDArray[Any] = labels != NO_CLASS
        if sample_weight is not None:
            weights = weights * sample_weights(sample_weight, len(labels))
        if not weights.any():
            raise DataError("There is nothing to score: no row has a class and a weight above 0.")
        return float(np.average(predicted == labels, weights=weights / weights.max()))

    def save(self, path: Path) -> None:
        """Write the model to a file, atomically. `load` reads it."""
        self._require_fit()
        with atomic_write(os.path.expanduser(path)) as file:
            self.write(file)

    def write(self, file: BinaryIO) -> None:
        """`save`, to a binary file that is already open."""
        fitted = self._require_fit()
        self.check_options()
        options = self.get_params() | as_options(fitted.payoffs, fitted.schema)
        state = {
            "learner": learner_name(type(self)),
            "options": {name: to_plain(value) for name, value in options.items()},
            "weighting": fitted.weighting,
            "schema": fitted.schema.to_dict(),
            "model": self._to_state(fitted.model),
        }
        write_state(file, state)

    @classmethod
    def restore(cls, state: State) -> Self:
        """The classifier that a model file's state describes."""
        classifier = cls(**{name: from_plain(value) for name, value in state["options"].items()})
        classifier.check_options()
        schema, weighting = Schema.from_dict(state["schema"]), state["weighting"]
        require(weighting in (None, "counts", "relative"), "the weighting is unknown")
        model = classifier._from_state(state["model"], schema)
        require(not isinstance(classifier.costs or classifier.payoffs, str), "it names a file")
        classifier._fitted = Fitted(schema, weighting, model, payoffs_of(classifier, schema))
        return classifier

    @property
    def schema_(self) -> Schema:
        """The columns and classes, as they were read in training."""
        return self._require_fit().schema

    @property
    def weighting_(self) -> str | None:
        """Whether the case weights were taken as "counts" or "relative"; None without any."""
        return self._require_fit().weighting

    @property
    def payoffs_(self) -> Payoffs | None:
        """The matrix of costs or payoffs that the model decides by, if it has one."""
        return self._require_fit().payoffs

    @property
    def classes_(self) -> NDArray[Any]:
        """The classes, in the order of the columns of `predict_proba`."""
        return self.schema_.classes

    @property
    def n_features_in_(self) -> int:
        """The number of columns in training, with any that were left out."""
        return len(self.schema_.inputs)

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The names of the columns in training. Absent if they had none."""
        if not self.schema_.named:
            raise AttributeError("There is no feature_names_in_: the columns had no names.")
        return np.array(self.schema_.inputs, object)

    @property
    @abstractmethod
    def size_(self) -> int:
        """The number of nodes, or of rules."""

    @abstractmethod
    def classify_encoded(self, columns: Columns) -> NDArray[np.int64]:
        """`predict` for columns that are already encoded, as indexes into `classes_`."""

    @abstractmethod
    def weigh_encoded(self, columns: Columns) -> NDArray[np.float64]:
        """`predict_proba` for columns that are already encoded."""

    @abstractmethod
    def to_text(self, max_nodes: int | None = None) -> str:
        """The model as text: all of it, or about `max_nodes` lines."""

    @abstractmethod
    def figures(self) -> dict[str, float]:
        """The model's size and the like, by name, for a report."""

    @abstractmethod
    def _learn(self, training: TrainingSet, weights: Weights, progress: Progress) -> Model:
        """A new model. The classifier itself is not changed."""

    @abstractmethod
    def _to_state(self, model: Model) -> State:
        """The model, for its file."""

    @abstractmethod
    def _from_state(self, state: State, schema: Schema) -> Model:
        """The reverse of `_to_state`. The state may be anything, and must be checked."""

    def _learn_on_cluster(
        self, source: Any, progress: Progress, check: Callable[[Schema], Any] | None
    ) -> tuple[Census, str | None, Model]:
        """`_learn`, for the learners that `check_for_cluster` lets through."""
        raise NotImplementedError

    def _lazily(self, X: Any, answer: Callable[[Self, Any], Any]) -> NDArray[Any]:
        """Answers for a Dask collection, as another. Each task keeps to its own thread."""
        from c45fast.cluster.frames import predict_lazily

        self._require_fit()
        return cast(NDArray[Any], predict_lazily(copy(self).set_params(n_jobs=1), X, answer))

    def _encoding(self) -> dict[str, Any]:
        """What the options, once checked, tell `encode_training`."""
        self.check_options()
        return {"categorical": self.categorical}

    def _with_matrix(self, **options: Matrix | None) -> Self:
        fitted, other = self._require_fit(), copy(self).set_params(**options)
        other.check_options()
        other._fitted = replace(fitted, payoffs=payoffs_of(other, fitted.schema))
        return other

    def _predicted_and_actual(self, X: Any, y: Any) -> tuple[NDArray[Any], NDArray[Any]]:
        predicted, labels = self.classify_encoded(self._encode(X)), encode_labels(self.schema_, y)
        if len(labels) != len(predicted):
            raise DataError(f"X has {len(predicted):,} rows, but y has {len(labels):,}.")
        return predicted, labels

    def _encode(self, X: Any) -> Columns:
        if not isinstance(X, str | os.PathLike):
            return encode_new(self.schema_, X)
        from c45fast.data.files.batches import read_batches  # it imports Arrow

        batches = (batch.columns for batch in read_batches(X, self.schema_))
        return [np.concatenate(parts) for parts in zip(*batches, strict=True)]

    def _require_fit(self) -> Fitted[Model]:
        if self._fitted is not None:
            return self._fitted
        message = f"This {type(self).__name__} is not fitted yet. Call `fit` first."
        if sys.modules.get("sklearn") is None:
            raise NotFittedError(message)
        from c45fast.estimators import sklearn_types

        raise sklearn_types.NotFittedError(message)

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None

    def __sklearn_tags__(self) -> Any:
        from c45fast.estimators.sklearn_types import classifier_tags

        return classifier_tags()

    def get_metadata_routing(self) -> Any:
        """For scikit-learn's metadata routing: `fit` and `score` ask for `sample_weight`."""
        from c45fast.estimators.sklearn_types import request_weights

        return request_weights(type(self).__name__)
