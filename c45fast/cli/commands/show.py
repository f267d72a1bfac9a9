"""Print a saved model, or write it in another format."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from functools import partial
from typing import Any, NamedTuple

from c45fast.cli import flags
from c45fast.cli.output import check_text_output, open_output
from c45fast.data.options import ReadOptions
from c45fast.errors import OptionError
from c45fast.options import whole_number


class Format(NamedTuple):
    """The classifier's method that gives the text, and the flags that it takes as keywords."""

    method: str
    keywords: tuple[str, ...] = ()


FORMATS = {
    "text": Format("to_text", ("max_nodes",)),
    "json": Format("to_json"),
    "svg": Format("to_svg", ("max_nodes", "decisions")),
    "dot": Format("to_dot", ("max_nodes", "decisions")),
    "html": Format("to_html_counted", ("max_nodes", "decisions", "test")),
    "sql": Format("to_sql", ("table", "prefix")),
    "pmml": Format("to_pmml", ("prefix",)),
}
_OTHER_EXTENSIONS = {"gv": "dot", "htm": "html", "xml": "pmml"}
_NEED_GRAPHVIZ = ("png", "jpg", "jpeg", "gif", "pdf", "eps")


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    flags.add_model(parser)
    parser.add_argument(
        "--format", choices=FORMATS, help="by default, that of the output's extension, or text"
    )
    flags.add_output(parser)
    parser.add_argument(
        "--max-nodes",
        type=partial(flags.parse_value, whole_number(1)),
        metavar="N",
        help="show only the heaviest part of the tree (default for a picture: 50)",
    )
    parser.add_argument(
        "--decisions",
        action=BooleanOptionalAction,
        help="draw the decision diagram (default: if the model has costs or payoffs)",
    )
    flags.add_data(parser, flags.TRAINING_ONLY, flag="--test")
    parser.add_argument("--table", metavar="NAME", help="the table that the SQL reads (cases)")
    parser.add_argument(
        "--prefix", metavar="TEXT", help="put before the names of the outputs in SQL and PMML"
    )
    flags.add_matrix(parser)


def run(args: Namespace) -> None:
    """Write the model."""
    from c45fast.estimators.loading import load

    name = args.format or _format_of(args.output)
    method, keywords = FORMATS[name]
    given = flags.given(args, {key for known in FORMATS.values() for key in known.keywords})
    for key in sorted(given.keys() - set(keywords)):
        raise OptionError(f"--{key.replace('_', '-')} is not an option of --format {name}.")
    if args.test is None and flags.reading_options(args) != ReadOptions():
        raise OptionError("The reading options are for --test DATA, which was not given.")
    check_text_output(args.output, args.model, *_test_files(args), *flags.matrix_files(args))
    model = flags.with_matrix(load(args.model), args)
    if not hasattr(model, method):
        others = " or ".join(key for key, known in FORMATS.items() if hasattr(model, known.method))
        raise OptionError(f"A {type(model).__name__} cannot be shown as {name}, only as {others}.")
    if args.test is not None:
        given["test"] = _tested(model, args)
    text = getattr(model, method)(**given).removesuffix("\n") + "\n"
    with open_output(args.output) as write:
        write(text.encode(errors="backslashreplace"))


def _format_of(path: str) -> str:
    extension = os.path.splitext(path)[1][1:].lower()
    if extension in _NEED_GRAPHVIZ:
        raise OptionError(
            f"show cannot write {extension.upper()}. Write .svg, or use Graphviz: "
            f"c45fast show MODEL --format dot | dot -T{extension} > tree.{extension}"
        )
    return extension if extension in FORMATS else _OTHER_EXTENSIONS.get(extension, "text")


def _test_files(args: Namespace) -> list[str]:
    if args.test is None:
        return []
    from c45fast.data.files.streams import expand

    return expand(args.test)


def _tested(model: Any, args: Namespace) -> dict[int, dict[int, float]]:
    """The confusion matrix of the test data."""
    from c45fast.cli.new_data import NewData, evaluate

    data = NewData(args.test, model.schema_, flags.reading_options(args), labels=True)
    confusion = evaluate(model, data)
    data.note()
    return confusion.cells
