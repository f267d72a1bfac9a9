"""Measure a model's error on a file whose classes are known."""

from argparse import ArgumentParser, Namespace

from c45fast.cli import flags
from c45fast.cli.console import progress, say, say_json


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    flags.add_model(parser)
    flags.add_data(parser, without=(*flags.TRAINING_ONLY, "target"))
    parser.add_argument(
        "--target", metavar="COLUMN", help="the class column (default: as in training)"
    )
    flags.add_json(parser)
    flags.add_option(parser, "n_jobs")
    flags.add_matrix(parser)


def run(args: Namespace) -> None:
    """Print the error and the confusion matrix."""
    from c45fast.cli.new_data import NewData, evaluate, load_model

    options, model = flags.reading_options(args), load_model(args)
    with progress() as show:
        show("evaluating", 0)
        data = NewData(args.data, model.schema_, options, labels=True)
        confusion = evaluate(model, data)
    if args.json:
        say_json(confusion.to_dict() | {"unseen_categories": data.unseen})
    else:
        say(confusion.to_text(data.name))
    data.note()
