"""The steps of `c4.5`. Whatever can be refused is refused before the fit."""

from argparse import Namespace
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from c45fast.cli import flags
from c45fast.cli import original_layout as layout
from c45fast.cli.confusion import Confusion
from c45fast.cli.console import note, progress, say
from c45fast.cli.new_data import NewData
from c45fast.cli.output import check_model_output
from c45fast.cli.training import read_training
from c45fast.data.encode import NO_CLASS, TrainingSet
from c45fast.data.files.batches import Batch
from c45fast.data.files.c45 import declared_values
from c45fast.data.match import match_values
from c45fast.data.options import ReadOptions
from c45fast.data.schema import Attribute, Columns, Schema
from c45fast.errors import DataError
from c45fast.estimators.trees import C45Classifier, fit_together
from c45fast.export.text import to_text
from c45fast.learn.trials import Trials
from c45fast.tree.predict import Predictor, some_rows
from c45fast.tree.tree import Tree, starts

_READING = ReadOptions(file_format="c45")


class _Rows(NamedTuple):
    """Rows to evaluate on. Their labels count through the classes as they are declared."""

    columns: Columns
    labels: NDArray[Any]


def run_original(args: Namespace) -> None:
    """Read, fit, save, and then report."""
    criterion, confidence = "gain" if args.gain else None, args.percent and args.percent / 100
    options = Namespace(**vars(args), learner="c45", criterion=criterion, confidence=confidence)
    model, data = flags.make_classifier(options), f"{args.stem}.data"
    assert isinstance(model, C45Classifier)
    if args.output is not None:
        check_model_output(args.output, data)
    values = declared_values(f"{args.stem}.names")
    training = read_training(model, data, _READING)
    declared = _Declared(training.schema, values)
    tests = _read_test(f"{args.stem}.test", declared.schema) if args.unseen else None
    with progress() as show:
        (trials,) = fit_together([model], training, show)
    if args.output:
        model.save(args.output)
    if training.rows_without_class:
        note(f"{data}: rows left out for having no class: {training.rows_without_class:,}.")
    report = _Report(model, trials, declared)
    say(report.heading(training, data), *report.trees())
    own = _Rows(training.columns, declared.class_place[training.labels])
    say("\n" + report.evaluation("training", [own], with_matrix=False))
    if tests:
        say("\n" + report.evaluation("test", tests, with_matrix=True))
    note(f"Saved the model to {args.output}." if args.output else "To save it, add -o MODEL.")


def _read_test(path: str, schema: Schema) -> list[_Rows]:
    data = NewData(path, schema, _READING, labels=True)
    rows = list(map(_with_a_class, data))
    if not any(len(part.labels) for part in rows):
        raise DataError(f"{path} has no row with a class, so there is nothing to score.")
    data.note()
    return rows


def _with_a_class(batch: Batch) -> _Rows:
    assert batch.labels is not None
    kept = np.flatnonzero(batch.labels != NO_CLASS)
    return _Rows(some_rows(batch.columns, kept), batch.labels[kept])


class _Declared:
    """The order that the .names file gives to classes and values. A model has them sorted."""

    def __init__(self, trained: Schema, values: dict[str | None, list[str]]) -> None:
        places = [_places(a, values.get(a.name, [])) for a in trained.attributes]
        self._first_value = starts(np.array([len(of_one) for of_one in places]))
        self._value_place = np.concatenate(places)
        classes = values.get(None) or trained.class_names
        self.class_place = _places(trained.class_attribute, classes)
        self.schema = replace(trained, classes=np.array(classes, object))

    def branch_order(self, tree: Tree) -> NDArray[np.int64]:
        """A key for each node. Among categories, leaves come first, and each kind as declared."""
        node = np.arange(len(tree)).repeat(np.diff(tree.value_start))
        first = self._first_value[tree.attribute[tree.parent[node]]]
        order = np.full(len(tree), np.iinfo(np.int64).max)
        after_leaves = len(self._value_place) * ~tree.is_leaf[node]
        np.minimum.at(order, node, after_leaves + self._value_place[first + tree.values])
        return order


def _places(attribute: Attribute, declared: list[str]) -> NDArray[np.int64]:
    """Where each of an attribute's values is declared. With no list, they stay as they are."""
    if not declared or not attribute.values:
        return np.arange(len(attribute.values))
    as_declared = replace(attribute, values=tuple(declared))
    return np.array(match_values(as_declared, attribute.values, in_file=True))


class _Report:
    def __init__(self, model: C45Classifier, trials: Trials, declared: _Declared) -> None:
        self.model, self.trials, self.declared = model, trials, declared

    def heading(self, training: TrainingSet, path: str) -> str:
        schema = training.schema
        n_attributes = len(schema.source.columns) - 1 if schema.source else len(schema.inputs)
        return f"Read {len(training.labels)} cases ({n_attributes} attributes) from {path}"

    def trees(self) -> list[str]:
        """As in the original, a tree that pruning left as it was is printed once."""
        blocks, estimator = [], self.model.recipe().estimator
        for number, (unpruned, tree, _) in enumerate(self.trials.each):
            if len(self.trials.each) > 1:
                blocks.append(layout.underlined(f"Trial {number}"))
            blocks += ["Decision Tree:", self._text(unpruned, None)]
            if len(tree) != len(unpruned) or self.model.extras_in_use():
                estimates = estimator(tree.weight, tree.errors)
                blocks += ["Simplified Decision Tree:", self._text(tree, estimates)]
        return blocks

    def evaluation(self, title: str, parts: list[_Rows], with_matrix: bool) -> str:
        lines = []
        for unpruned, tree, summary in self.trials.each:
            before, after = self._confusion(unpruned, parts), self._confusion(tree, parts)
            estimate = summary.expected_errors / tree.weight[0]
            lines.append(layout.Line(len(unpruned), before, len(tree), after, estimate))
        text = layout.evaluation(title, lines, self.trials.best)
        return f"{text}\n\n{layout.matrix(lines[self.trials.best].after)}" if with_matrix else text

    def _text(self, tree: Tree, errors: NDArray[np.float64] | None) -> str:
        order = self.declared.branch_order(tree)
        return to_text(tree, self.model.schema_, errors=errors, order=order)

    def _confusion(self, tree: Tree, parts: list[_Rows]) -> Confusion:
        predictor, confusion = Predictor(tree, self.model.schema_), Confusion(self.declared.schema)
        for columns, labels in parts:
            predicted = predictor.classes(columns, self.model.n_jobs)
            confusion.add(labels, self.declared.class_place[predicted])
        return confusion
