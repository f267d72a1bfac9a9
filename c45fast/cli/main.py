"""Running a command, and ending cleanly whatever happens."""

import gc
import io
import os
import signal
import sys
import warnings
from argparse import Action, ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from c45fast.cli.commands import COMMANDS
from c45fast.cli.console import note
from c45fast.errors import C45Error, DataWarning, OptionError

BAD_INPUT = 2


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message}. See `{self.prog} --help`.")


class _Command(_Parser):
    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Refuse spare words here, where the command's own flags and help are known."""
        parsed, spare = super().parse_known_args(args, namespace)
        if spare:
            self.error(f"unrecognized arguments: {' '.join(spare)}{self._hint(spare[0])}")
        return parsed, spare

    def format_help(self) -> str:
        """The flags are listed below, so the usage line names only the arguments."""
        arguments = [str(action.metavar) for action in self._actions if not action.option_strings]
        self.usage = " ".join(["%(prog)s", *arguments, "[options]"])
        return super().format_help()

    def _hint(self, word: str) -> str:
        from difflib import get_close_matches  # slow to import

        if not word.startswith("-"):
            return ". Join names with commas, and quote a pattern for several files"
        known = [flag for action in self._actions for flag in action.option_strings]
        close = get_close_matches(word.partition("=")[0], known, 1, cutoff=0.75)
        return f" (did you mean {close[0]}?)" if close else ""


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> NoReturn:
        from importlib.metadata import version  # too slow to import for every command

        print("c45fast", version("c45fast"))
        parser.exit()


def make_parser(first_word: str) -> ArgumentParser:
    """The parser of the command that a line starts with, or of them all if it is none."""
    parser = _Parser(prog="c45fast", description="Exact C4.5 and ID3 decision trees, fast.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(
        title="commands", metavar="COMMAND", required=True, parser_class=_Command
    )
    for name in [first_word] if first_word in COMMANDS else COMMANDS:
        module = import_module(f"c45fast.cli.commands.{COMMANDS[name]}")
        summary = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(
            name, help=summary, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def run(argv: Sequence[str]) -> int:
    """Run a command line, and give its exit status."""
    try:
        argv = argv or ["--help"]
        args = make_parser(argv[0]).parse_args(argv)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)  # the reports say what was left out
            args.run(args)
        sys.stdout.flush()
        return 0
    except BrokenPipeError:
        raise
    except C45Error as error:
        message = str(error)
    except OSError as error:
        reason = error.strerror or str(error)
        message = reason if error.filename is None else f"{error.filename}: {reason}."
    except MemoryError:
        message = "There is not enough memory."
    note(f"c45fast: error: {message}")
    return BAD_INPUT


def main() -> NoReturn:
    """The console script."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's pool would only spin
    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # the caller closed it
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, _interrupt)
    try:
        status = run(sys.argv[1:])
    except KeyboardInterrupt as interrupt:
        _end_by(interrupt.args[0] if interrupt.args else signal.SIGINT)
    except BrokenPipeError:
        _end_by(getattr(signal, "SIGPIPE", signal.SIGTERM))
    # Python's shutdown, with NumPy and Arrow loaded, would add about a sixth to a short command.
    # Nothing needs it: every file is closed by now, and the output is flushed.
    os._exit(status)


def _interrupt(number: int, _: object) -> NoReturn:
    raise KeyboardInterrupt(number)


def _end_by(number: int) -> NoReturn:
    """Unfinished files are gone by now. Dying of the signal lets a calling script stop too."""
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)
