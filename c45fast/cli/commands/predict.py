"""Predict the class of each row of a file.

The output is CSV: a header, then a line for each row in order, with the predicted class first.
A model with costs or payoffs adds each row's best decision and its expected value.
"""

from argparse import ArgumentParser, Namespace

from c45fast.amounts import counted
from c45fast.cli import flags
from c45fast.cli.console import progress
from c45fast.cli.output import STANDARD, check_text_output, open_output


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    flags.add_model(parser)
    flags.add_data(parser, without=(*flags.TRAINING_ONLY, "target", "weight"))
    flags.add_output(parser)
    parser.add_argument("--proba", action="store_true", help="add each class's probability")
    parser.add_argument("--explain", action="store_true", help="add each row's reason, in words")
    parser.add_argument(
        "--carry",
        action="append",
        default=[],
        metavar="COLUMNS",
        help="input columns, such as an id, to copy to the output",
    )
    flags.add_option(parser, "n_jobs")
    flags.add_matrix(parser)


def run(args: Namespace) -> None:
    """Write the predictions."""
    from c45fast.cli.ahead import ahead
    from c45fast.cli.new_data import NewData, load_model
    from c45fast.cli.predictions import Predictions
    from c45fast.data.files.streams import expand

    options = flags.reading_options(args)
    check_text_output(args.output, args.model, *expand(args.data), *flags.matrix_files(args))
    model = load_model(args)
    predictions = Predictions(model, args.proba, args.explain)
    with open_output(args.output) as write, progress(args.output != STANDARD) as show:
        data = NewData(args.data, model.schema_, options, carry=args.carry)
        write(predictions.header(data.carried))
        for batch in ahead(iter(data), model.n_jobs):
            for lines in predictions.lines(batch):
                write(lines)
            show(f"predicted {counted(data.rows, 'row')}", 0)
    data.note()
