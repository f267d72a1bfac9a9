"""The flags that several commands share. Each comes from the declaration of its option."""

import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Collection
from contextlib import suppress
from dataclasses import Field, fields
from functools import partial
from typing import TYPE_CHECKING, Any

from c45fast.cli.output import STANDARD, is_model_file
from c45fast.data.options import ReadOptions
from c45fast.errors import OptionError
from c45fast.estimators.registry import LEARNERS
from c45fast.options import Options, Values, flag_of

if TYPE_CHECKING:
    from c45fast.estimators.base import Classifier

TRAINING_ONLY = ("ignore", "categorical", "letter_case")  # a model's schema settles these
MATRICES = ("costs", "payoffs")

_READING = {option.name: option for option in fields(ReadOptions)}
_READING_FORMS: dict[str, dict[str, Any]] = {
    "text": {},
    "list": {"action": "append"},
    "number": {"type": int},
    "switch": {"action": BooleanOptionalAction},
}
# `categorical` is left to the reader, whose table keeps those columns declared.
_LEARNING = {
    option.name: option
    for learner in reversed(LEARNERS.values())
    for option in fields(learner.options)
    if option.name not in _READING
}
_PAIR = re.compile(r"\s*(.+?)\s*=\s*([-+.\deE]+)\s*(?:,|\Z)", re.DOTALL)


def add_model(parser: ArgumentParser) -> None:
    """Add the MODEL argument."""
    parser.add_argument("model", metavar="MODEL", help="a model file that `train -o` wrote")


def add_output(parser: ArgumentParser) -> None:
    """Add `-o`, for a result that goes to standard output by default."""
    help = "write to this file, not to standard output"
    parser.add_argument("-o", "--output", metavar="FILE", default=STANDARD, help=help)


def add_saving_and_testing(parser: ArgumentParser) -> None:
    """Add `-o` and `--test`, for a command that learns a model."""
    parser.add_argument("-o", "--output", metavar="MODEL", help="save the model to this file")
    help = "also measure the error on this file"
    parser.add_argument("--test", metavar="DATA", type=_table, help=help)


def add_json(parser: ArgumentParser) -> None:
    """Add `--json`."""
    parser.add_argument("--json", action="store_true", help="print the report as JSON")


def add_data(
    parser: ArgumentParser,
    without: Collection[str] = (),
    flag: str = "data",
    or_model: bool = False,
) -> None:
    """Add the DATA argument, under another name if given, and the reading options, but for some."""
    help = "a CSV, TSV, Parquet, ARFF, Excel or C4.5 file, or - for standard input"
    parser.add_argument(flag, metavar="DATA", type=str if or_model else _table, help=help)
    group = parser.add_argument_group("reading")
    for name, option in _READING.items():
        if name not in without:
            shown = {key: option.metadata[key] for key in ("metavar", "choices")}
            group.add_argument(
                flag_of(option),
                help=_help(option),
                **{key: value for key, value in shown.items() if value},
                **_READING_FORMS[option.metadata["form"]],
            )


def _table(path: str) -> str:
    if is_model_file(path):
        raise ArgumentTypeError(f"{path} is a model, not a table")
    return path


def reading_options(args: Namespace) -> ReadOptions:
    """The reading options that were given."""
    options = given(args, _READING)
    if words := options.get("missing_words"):  # Python 3.11's argparse reads `--flag=--` as []
        options["missing_words"] = ["--" if word == [] else word for word in words]
    return ReadOptions(**options)


def add_learner(
    parser: ArgumentParser,
    choices: Collection[str] = tuple(LEARNERS),
    without: Collection[str] = (),
) -> None:
    """Add `--learner` and those learners' options, but for some. The first is the default."""
    group, default = parser.add_argument_group("learning"), next(iter(choices))
    group.add_argument(
        "--learner", choices=choices, default=default, help=f"what to learn (default: {default})"
    )
    names = (option.name for choice in choices for option in fields(LEARNERS[choice].options))
    for name in dict.fromkeys(names):
        if name in _LEARNING and name not in without:
            add_option(group, name)


def add_option(parser: Any, name: str) -> None:
    """Add one of the learners' options to a parser or a group."""
    add_declared(parser, declaration(name))


def declaration(name: str) -> Field[Any]:
    """One of the learners' options."""
    return _LEARNING[name]


def add_declared(parser: Any, option: Field[Any], **changes: Any) -> None:
    """Add any option, with some changes to what `add_argument` is told."""
    name, values = option.name, option.metadata["values"]
    form: dict[str, Any]
    if values.type is bool:
        form = {"action": BooleanOptionalAction}
    elif values.choices:
        form = {"choices": values.choices}
    else:
        metavar = {int: "N", float: "X", dict: "NAME=X,..."}.get(values.type, name.upper())
        metavar = "CSV" if name in MATRICES else metavar
        form = {"type": partial(parse_value, values), "metavar": metavar}
    parser.add_argument(flag_of(option), help=_help(option), **{"dest": name} | form | changes)


def add_matrix(parser: ArgumentParser) -> None:
    """Add `--costs` and `--payoffs`, for a saved model."""
    group = parser.add_argument_group("deciding, in place of any matrix that the model has")
    for name in MATRICES:
        add_option(group, name)


def with_matrix(model: "Classifier[Any]", args: Namespace) -> "Classifier[Any]":
    """A fitted model, with the matrix that `--costs` or `--payoffs` gives if either does."""
    Options(**given(args, MATRICES)).check_options()
    if getattr(args, "costs", None):
        return model.with_costs(args.costs)
    return model.with_payoffs(args.payoffs) if getattr(args, "payoffs", None) else model


def matrix_files(args: Namespace) -> list[str]:
    """The files that `--costs` and `--payoffs` name."""
    return list(given(args, MATRICES).values())


def for_training(args: Namespace) -> list[str]:
    """Those of the flags given that mean nothing to a saved model."""
    options = _READING | _LEARNING
    return [flag_of(options[n]) for n in given(args, options) if n not in (*MATRICES, "n_jobs")]


def make_classifier(args: Namespace) -> "Classifier[Any]":
    """The unfitted classifier that the flags describe."""
    learner, options = LEARNERS[args.learner], given(args, _LEARNING)
    for name in sorted(options.keys() - learner.options.__dataclass_fields__.keys()):
        raise OptionError(
            f"{flag_of(_LEARNING[name])} is not an option of --learner {args.learner}."
        )
    classifier = learner.load()(**options)
    classifier.check_options()
    return classifier


def parse_value(values: Values, text: str) -> Any:
    """An option's value, from a flag's text."""
    with suppress(ValueError):
        if values.accepts(value := _parsed(values.type, text)):
            return value
    raise ArgumentTypeError(f"must be {values.description}, not {text!r}")


def _parsed(kind: type, text: str) -> Any:
    if kind is dict:
        pairs = {name: float(number) for name, number in _PAIR.findall(text)}
        return pairs if pairs and not _PAIR.sub("", text) else text
    return text.split(",") if kind is list else kind(text)


def given(args: Namespace, names: Collection[str]) -> dict[str, Any]:
    """Those of some flags that were given, by name."""
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def _help(option: Field[Any]) -> str:
    default = ("on" if option.default else "off") if option.type is bool else option.default
    text: str = option.metadata["help"] + ("" if default is None else f" (default: {default})")
    return text.replace("%", "%%")
