"""The model of a command whose DATA may be a table or a model file."""

from argparse import Namespace
from typing import Any

from c45fast.cli import flags
from c45fast.cli.console import note, progress
from c45fast.cli.new_data import load_model
from c45fast.cli.output import is_model_file
from c45fast.cli.training import read_training
from c45fast.data import cells
from c45fast.data.encode import TrainingSet
from c45fast.errors import OptionError
from c45fast.estimators.base import Classifier


def saved_or_learnt(args: Namespace) -> Classifier[Any]:
    """The model that DATA holds, or the one that the flags learn from it."""
    if is_model_file(args.data):
        for flag in flags.for_training(args):
            raise OptionError(f"{flag} is for learning from a table, but {args.data} is a model.")
        return load_model(Namespace(**vars(args) | {"model": args.data}))
    model = flags.make_classifier(args)
    training = read_noting_left_out(model, args)
    with progress() as show:
        show("learning", 0)
        return model.fit_encoded(training, show)


def read_noting_left_out(model: Classifier[Any], args: Namespace) -> TrainingSet:
    """DATA, encoded for a learner. A note names any column that was left out unasked."""
    training = read_training(model, args.data, flags.reading_options(args))
    if notice := cells.notice(list(training.schema.left_out)):
        note(notice)
    return training
