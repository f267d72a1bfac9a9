"""The steps of `train`. Whatever can be refused is refused before the fit."""

from argparse import Namespace
from dataclasses import replace
from typing import Any, cast

import pyarrow as pa

from c45fast.cli import flags
from c45fast.cli import training_report as report
from c45fast.cli.confusion import Confusion
from c45fast.cli.console import note, progress, say, say_json
from c45fast.cli.new_data import NewData, evaluate, note_passed_over
from c45fast.cli.output import STANDARD, check_model_output
from c45fast.data.census import Census
from c45fast.data.encode import TrainingSet
from c45fast.data.files.streams import expand, name_of
from c45fast.data.files.table import read_file
from c45fast.data.options import ReadOptions
from c45fast.data.schema import Schema
from c45fast.errors import DataError, OptionError
from c45fast.estimators.base import Classifier
from c45fast.estimators.cases import without_weightless_classes
from c45fast.estimators.on_cluster import check_for_cluster

_NODES_SHOWN = 60

_Learnt = tuple[Census, Confusion, NewData | None]  # the last is the test file


def read_training(model: Classifier[Any], path: str, options: ReadOptions) -> TrainingSet:
    """A file, encoded for a learner."""
    with progress() as show:
        show("reading", 0)
        table = read_file(path, options)
        pa.default_memory_pool().release_unused()  # or the fit's memory would add to the parser's
        training = model.encode(table.X, table.y, table.weights)
    note_passed_over(name_of(path), table.rows_passed_over)
    return training


def train(args: Namespace, all_rules: bool = False) -> None:
    """Read, fit, save, and then report, so that no fault in the report loses the model.

    With `all_rules`, the model is a rule set, and the report lists the whole of it.
    """
    model, options = flags.make_classifier(args), flags.reading_options(args)
    _check_files(args)
    learn = _learn_here if getattr(args, "scheduler", None) is None else _learn_on_cluster
    census, confusion, tests = learn(args, model, options)
    _report(args, model, census, confusion, tests, all_rules)
    if not args.json:
        note(f"Saved the model to {args.output}." if args.output else "To save it, add -o MODEL.")


def _learn_here(args: Namespace, model: Classifier[Any], options: ReadOptions) -> _Learnt:
    training = read_training(model, args.data, options)
    used = without_weightless_classes(training, model.class_weight)
    tests = None if args.test is None else _open_test(args.test, used.schema, options)
    with progress() as show:
        show("learning", 0)
        model.fit_encoded(training, show)
    if args.output:
        model.save(args.output)
    census = Census.of(used)
    return census, report.training_confusion(model, used, census.missing), tests


def _learn_on_cluster(args: Namespace, model: Classifier[Any], options: ReadOptions) -> _Learnt:
    check_for_cluster(model)
    from c45fast.cli.on_cluster import count_errors, fit_files

    tests = None

    def open_test(schema: Schema) -> None:
        nonlocal tests
        tests = None if args.test is None else _open_test(args.test, schema, options)

    census = fit_files(model, args.scheduler, args.data, options, open_test)
    if args.output:
        model.save(args.output)
    return census, count_errors(model, args.scheduler, args.data, options), tests


def _check_files(args: Namespace) -> None:
    if args.data == args.test == STANDARD:
        raise OptionError("Standard input cannot be both the training and the --test data.")
    if args.output is not None:
        inputs = expand([args.data, args.test or args.data])
        check_model_output(args.output, *inputs, *flags.matrix_files(args))


def _open_test(path: str, schema: Schema, options: ReadOptions) -> NewData:
    """The test file, weighted as the training file is if it has that column."""
    weight = schema.source.options.weight if schema.source and options.weight else None
    try:
        return NewData(path, schema, replace(options, target=None, weight=weight), labels=True)
    except DataError as error:
        if weight is None or path == STANDARD:
            raise
        unweighted = _open_test(path, schema, replace(options, weight=None))
        note(f"The test rows count 1 each. {error}")
        return unweighted


def _report(
    args: Namespace,
    model: Classifier[Any],
    census: Census,
    confusion: Confusion,
    tests: NewData | None,
    all_rules: bool,
) -> None:
    if not args.json:
        say(
            report.data_to_text(name_of(args.data), census),
            model.to_text(None if all_rules else _NODES_SHOWN),
            report.figures_to_text(model),
            confusion.to_text("Training data"),
        )
    tested = None
    if tests is not None:
        on_test = evaluate(model, tests)
        tested = on_test.to_dict() | {"unseen_categories": tests.unseen}
        if not args.json:
            say("\n" + on_test.to_text("Test data"))
        tests.note()
    if args.json:
        data = report.data_to_dict(census) | {"weighting": model.weighting_}
        found = {"learner": args.learner, "file": args.output} | model.figures()
        whole = {"data": data, "model": found, "training": confusion.to_dict(), "test": tested}
        say_json(whole | ({"rules": cast(Any, model).to_rules()} if all_rules else {}))
