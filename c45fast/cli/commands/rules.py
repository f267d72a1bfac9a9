"""Learn a rule set, or print a model as IF-THEN rules.

DATA is a table to learn from, or a model file that `-o` wrote.
"""

from argparse import ArgumentParser, Namespace

from c45fast.cli import flags
from c45fast.cli.console import say, say_json
from c45fast.cli.output import is_model_file
from c45fast.errors import OptionError


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    flags.add_data(parser, or_model=True)
    help = "not a rule set, but a rule for each leaf of a tree (by default, of --learner c45)"
    parser.add_argument("--paths", action="store_true", help=help)
    flags.add_saving_and_testing(parser)
    flags.add_json(parser)
    flags.add_learner(parser, ("rules", "c45", "id3"))
    parser.set_defaults(learner=None)


def run(args: Namespace) -> None:
    """Print the rules."""
    from c45fast.cli.training import train

    args.learner = args.learner or ("c45" if args.paths else "rules")
    if args.paths == (args.learner == "rules"):
        verb = "cannot be combined with" if args.paths else "needs"
        raise OptionError(f"--learner {args.learner} {verb} --paths.")
    if not args.paths and not is_model_file(args.data):
        return train(args, all_rules=True)
    for name in flags.given(args, ("output", "test")):
        raise OptionError(f"--{name} is only for learning a rule set from a table.")
    _print_rules(args)


def _print_rules(args: Namespace) -> None:
    from c45fast.cli.saved_or_learnt import saved_or_learnt
    from c45fast.estimators.rules import RuleSetClassifier
    from c45fast.estimators.trees import TreeClassifier

    model = saved_or_learnt(args)
    kind = type(model).__name__
    if args.paths and isinstance(model, TreeClassifier):
        say_json(model.to_rules()) if args.json else say(str(model.to_rules()))
    elif args.paths:
        raise OptionError(f"--paths needs one tree, which a {kind} is not.")
    elif isinstance(model, RuleSetClassifier):
        say_json({"rules": model.to_rules()}) if args.json else say(model.to_text())
    else:
        raise OptionError(
            f"{args.data} holds a {kind}. A rule set is learnt from a table: give that instead, "
            "or add --paths for a rule for each leaf of a tree."
        )
