"""Print each attribute's gain and gain ratio at a node, or the working for a whole tree."""

from argparse import ArgumentParser, Namespace
from functools import partial
from math import isnan
from typing import Any

from c45fast.cli import flags
from c45fast.cli.console import say, say_json
from c45fast.errors import OptionError
from c45fast.options import whole_number


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    flags.add_data(parser)
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="CONDITION",
        help="go down a branch first, such as outlook=sunny or 'humidity<=75'; may be repeated",
    )
    parser.add_argument(
        "--node",
        type=partial(flags.parse_value, whole_number(0)),
        metavar="N",
        help="go to this node of the finished tree, counting level by level from the root, 0",
    )
    parser.add_argument(
        "--steps", action="store_true", help="work through a small table's whole tree"
    )
    flags.add_json(parser)
    flags.add_learner(parser, ("c45", "id3"))


def run(args: Namespace) -> None:
    """Print the table or the working."""
    from c45fast.cli.saved_or_learnt import read_noting_left_out
    from c45fast.estimators.gains import steps_for, table_for
    from c45fast.estimators.trees import TreeClassifier

    if args.steps and (args.where or args.json or args.node is not None):
        raise OptionError(
            "--steps is text for the whole tree: it takes no --where, --node or --json."
        )
    model = flags.make_classifier(args)
    assert isinstance(model, TreeClassifier)
    training = read_noting_left_out(model, args)
    if args.steps:
        return say(steps_for(model, training).text)
    table = table_for(model, training, args.where, args.node)
    if not args.json:
        return say(str(table))
    weights = {str(label): weight for label, weight in table.weights.items()}
    rows = [{key: _plain(value) for key, value in row.items()} for row in table]
    node = {"node": table.place, "weights": weights, "entropy": table.entropy}
    say_json(node | {"winner": table.winner, "verdict": table.verdict, "attributes": rows})


def _plain(value: Any) -> Any:
    """JSON has no NaN."""
    return None if isinstance(value, float) and isnan(value) else value
