"""Where results go: never over an input, and never half written."""

import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from c45fast.atomic import atomic_write
from c45fast.cli.console import harmless
from c45fast.errors import OptionError

STANDARD = "-"  # as a file's name: standard input or output
C45_FILES = (".names", ".data", ".test")
_TEXT_TABLES = (".csv", ".tsv", ".arff", *C45_FILES)
_NOT_TEXT = (".parquet", ".xlsx", ".xls", ".ods", ".gz", ".bz2", ".xz", ".zst", ".zip")


class _TrialOverError(Exception):
    pass


def is_model_file(path: str) -> bool:
    """Whether a path names an ordinary file that begins as a model does."""
    from c45fast.tree.file import MAGIC  # it imports NumPy, which help does without

    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def check_model_output(path: str, *inputs: str | None) -> None:
    """Refuse a place that a model cannot be saved to, or where it would replace a table."""
    if path != os.devnull and is_standard_output(path):
        raise OptionError("-o needs the name of a file: the report goes to standard output.")
    _check_output(path, inputs)
    has_content = os.path.isfile(path) and os.path.getsize(path)
    if has_content and path.lower().endswith(_TEXT_TABLES + _NOT_TEXT) and not is_model_file(path):
        raise OptionError(f"The model would overwrite {path}, which is not one. Name another file.")


def check_text_output(path: str, *inputs: str | None) -> None:
    """Refuse a place that text cannot be written to, or where it would replace a model."""
    _check_output(path, inputs)
    if path.lower().endswith(_NOT_TEXT):
        raise OptionError(f"The output is plain text, so it cannot be named {path}.")
    if not is_standard_output(path) and is_model_file(path):
        raise OptionError(f"The output would overwrite the model {path}. Name another file.")


def _check_output(path: str, inputs: tuple[str | None, ...]) -> None:
    """Refuse an output that is one of the inputs or cannot be written, before any work is done."""
    if not path:
        raise OptionError("The name of the output is empty.")
    written = _identity(path, 1)
    for source in _with_companions(inputs):
        if written and written == _identity(source, 0):
            raise OptionError(f"The output would overwrite the input {source}. Name another file.")
    is_device = os.path.exists(path) and not written and not os.path.isdir(path)
    if not is_standard_output(path) and not is_device:
        with suppress(_TrialOverError), atomic_write(path):
            raise _TrialOverError


def _with_companions(inputs: tuple[str | None, ...]) -> Iterator[str]:
    """One of C4.5's files, or their stem, stands for all three."""
    for path in filter(None, inputs):
        yield path
        stem, suffix = os.path.splitext(path)
        yield from ((stem if suffix in C45_FILES else path) + other for other in C45_FILES)


def _identity(path: str, standard: int) -> tuple[int, int] | None:
    """What all the names of an ordinary file have in common."""
    try:
        found = os.stat(standard if path == STANDARD else path)
    except OSError:
        return None
    return (found.st_dev, found.st_ino) if stat.S_ISREG(found.st_mode) else None


def is_standard_output(path: str) -> bool:
    """Whether a path is `-`, or another name of where standard output goes, like /dev/stdout."""
    try:
        return path == STANDARD or os.path.samestat(os.stat(path), os.stat(1))
    except OSError:
        return False


@contextmanager
def open_output(path: str) -> Iterator[Callable[[Any], object]]:
    """A function that writes UTF-8 bytes to a file or to standard output."""
    if not is_standard_output(path):
        with atomic_write(path) as file:
            yield file.write
    elif sys.stdout.isatty():
        yield lambda data: sys.stdout.write(harmless(bytes(data).decode()))
    else:
        yield _write_all


def _write_all(data: Any) -> None:
    # Under `python -u` standard output is raw, and may take only a part.
    rest = memoryview(data)
    while rest:
        rest = rest[sys.stdout.buffer.write(rest) :]
