"""Run as Quinlan's c4.5 does, with its flags, its files and its layout.

It reads STEM.names and STEM.data and, with -u, STEM.test.
"""

import os
from argparse import ArgumentParser, Namespace
from functools import partial

from c45fast.cli import flags
from c45fast.cli.output import C45_FILES
from c45fast.options import number, whole_number

_PERCENT = number("a percentage above 0 and at most 100", lambda v: 0 < v / 100 <= 1)


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add, count = parser.add_argument, partial(flags.parse_value, whole_number(1))
    help = "the files' stem (default: DF)"
    add("-f", dest="stem", type=_stem, metavar="STEM", default="DF", help=help)
    add("-u", dest="unseen", action="store_true", help="also evaluate on STEM.test")
    add("-g", dest="gain", action="store_true", help="choose tests by gain, not gain ratio")
    add(
        "-c",
        dest="percent",
        type=partial(flags.parse_value, _PERCENT),
        help="the confidence level for pruning, in percent (default: 25)",
    )
    for letter, name in (("-s", "subsets"), ("-p", "soft_thresholds")):
        add(letter, dest=name, action="store_true", help=flags.declaration(name).metadata["help"])
    add(
        "-m",
        dest="min_cases",
        type=count,
        metavar="N",
        help="the cases that two branches of a test must hold (default: 2)",
    )
    for letter, name in (("-t", "trials"), ("-w", "window"), ("-i", "increment")):
        add(
            letter,
            dest=name,
            type=count,
            metavar="N",
            help=flags.declaration(name).metadata["help"],
        )
    add("-v", dest="verbosity", choices=["0"], help="the verbosity; there is no trace above 0")
    add("-o", "--output", metavar="MODEL", help="save the best pruned tree to this file")
    flags.add_option(parser, "random_state")
    flags.add_option(parser, "n_jobs")


def _stem(text: str) -> str:
    """A shell completes a stem to the name of one of its files."""
    stem, suffix = os.path.splitext(text)
    return stem if suffix in C45_FILES and not os.path.exists(f"{text}.names") else text


def run(args: Namespace) -> None:
    """Learn, and print the trees and their evaluation."""
    from c45fast.cli.original import run_original

    run_original(args)
