"""Paths, standard input and compressed files, as bytes."""

import bz2
import codecs
import glob
import io
import lzma
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import pyarrow as pa
from zlib_ng import gzip_ng, zlib_ng  # it inflates twice as fast as zlib

from c45fast._kernels.text import count_marks
from c45fast.data.options import flag, listed
from c45fast.errors import DataError

Bytes = bytes | memoryview
COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")

_BLOCK_BYTES = 2**21


def in_arrow(*pieces: Any) -> Any:
    """Some bytes, end to end, in memory that Arrow owns.

    Its threads may let go of a buffer after a read returns. One of Python's needs the GIL for
    that, which aborts a process that is just then exiting.
    """
    filled = list(filter(len, pieces))
    if len(filled) == 1 and isinstance(filled[0], pa.Buffer):
        return filled[0]
    buffer = pa.allocate_buffer(sum(map(len, filled)))
    writer = pa.FixedSizeBufferWriter(buffer)
    for piece in filled:
        writer.write(piece)
    return buffer


def viewed(data: Any) -> memoryview:
    """The bytes of any buffer."""
    return memoryview(data).cast("B")


def expand(paths: Any) -> list[Any]:
    """The files that a path, a pattern, an open file or a list of them stands for."""
    found: list[Any] = []
    for path in paths if isinstance(paths, list | tuple) else [paths]:
        if hasattr(path, "read"):
            found.append(path)
        elif isinstance(path, str | bytes | os.PathLike):
            name = os.path.expanduser(os.fsdecode(path))
            found += [name] if os.path.exists(name) else sorted(glob.glob(name)) or [name]
        else:
            raise DataError(f"Expected a path or an open file, not {type(path).__name__}.")
    if not found:
        raise DataError("No file was given.")
    return found


def name_of(path: Any) -> str:
    """What a message calls a file."""
    if isinstance(path, str):
        return "standard input" if path == "-" else path
    return str(getattr(path, "name", "the file"))


@contextmanager
def opened(path: Any) -> Iterator[Any]:
    """A file's bytes, decompressed, as a stream that can `peek`. "-" is standard input."""
    name = name_of(path)
    try:
        with ExitStack() as stack:
            if isinstance(path, str):
                stream = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
            else:
                content = path.read()
                stream = _buffered(content.encode() if isinstance(content, str) else content)
            yield _decompressed(stream, name, stack)
    except FileNotFoundError as error:
        raise DataError(f"{error.filename or name}: no such file.") from None
    except IsADirectoryError:
        pattern = os.path.join(name, "*.csv")
        raise DataError(f"{name} is a folder. Name a file, or several: '{pattern}'.") from None
    except (OSError, EOFError, zlib.error, zlib_ng.error, lzma.LZMAError) as error:  # type: ignore[misc]
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise DataError(f"{name} cannot be read: {cause}.") from None


def _buffered(content: bytes) -> Any:
    return io.BufferedReader(io.BytesIO(content))


def _decompressed(stream: Any, name: str, stack: ExitStack) -> Any:
    magic = stream.peek(10)[:10]
    if magic.startswith(b"\x1f\x8b"):
        return gzip_ng.open(stream)  # type: ignore[no-untyped-call]
    if magic.startswith(b"BZh") and magic[4:] == b"1AY&SY":
        return bz2.open(stream)
    if magic.startswith(b"\xfd7zXZ\0"):
        return lzma.open(stream)
    if magic.startswith(b"\x28\xb5\x2f\xfd"):
        return io.BufferedReader(pa.CompressedInputStream(stream, "zstd"))
    if magic.startswith(b"PK\3\4") and name.lower().endswith(".zip"):
        return stack.enter_context(_only_member(stream, name))
    return stream


@contextmanager
def _only_member(stream: Any, name: str) -> Iterator[Any]:
    import zipfile  # it is slow to import

    try:
        archive = zipfile.ZipFile(stream)
        members = [m for m in archive.namelist() if m[-1:] != "/" and m[:9] != "__MACOSX/"]
        if len(members) != 1:
            raise DataError(f"{name} holds {listed(members) or 'nothing'}. Unpack the one to read.")
        yield archive.open(members[0])
    except (RuntimeError, zipfile.BadZipFile) as error:
        raise DataError(f"{name} cannot be unpacked: {error}.") from None


def is_plain_file(stream: Any) -> bool:
    """Whether a stream is an uncompressed file on disk, opened by its path."""
    raw = getattr(stream, "raw", None)
    return isinstance(raw, io.FileIO) and raw.name != "<stdin>" and os.path.isfile(raw.name)


def mapped(stream: Any) -> Any:
    """A plain file, as an Arrow buffer."""
    with pa.memory_map(os.fsencode(stream.name)) as file:
        return file.read_buffer()


def blocks(stream: Any, name: str, encoding: str | None, size: int | None) -> Iterator[Any]:
    """A stream's text as UTF-8, in blocks of about `size` bytes, or as is quickest."""
    if encoding is None or codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
        if size is None and is_plain_file(stream) and os.fstat(stream.fileno()).st_size:
            yield mapped(stream)
        else:
            yield from iter(lambda: stream.read(size or _BLOCK_BYTES), b"")
        return
    try:
        texts = codecs.iterdecode(iter(lambda: stream.read(size or _BLOCK_BYTES), b""), encoding)
        yield from (text.encode() for text in texts)
    except UnicodeError as error:
        raise DataError(
            f"{name} is not {encoding} text ({error}). Name its encoding with {flag('encoding')}."
        ) from None


def counted(data: Bytes, *marks: bytes) -> list[int]:
    """How often each mark, of up to three bytes, occurs. It takes one pass."""
    return count_marks(viewed(data), marks)


def holds(data: Bytes, mark: bytes) -> bool:
    """Whether a mark of up to three bytes occurs."""
    return mark in bytes(data[: 2**12]) or any(counted(data, mark))


def count_lines(data: Bytes) -> int:
    """How many line breaks there are, of any kind."""
    lf, cr = counted(data, b"\n", b"\r")
    return lf + cr - (counted(data, b"\r\n")[0] if lf and cr else 0)


def decoded(rows: Bytes, name: str, first_line: int = 1, cut: bool = False) -> str:
    """UTF-8 as text. If `cut`, the last character may be incomplete."""
    data = bytes(rows)
    try:
        text = codecs.getincrementaldecoder("utf-8")().decode(data, final=not cut)
        at = data.find(b"\0")
    except UnicodeDecodeError as error:
        at = error.start
    if at < 0:
        return text
    guess = "utf-16" if b"\0" in data[:100] else "cp1252"
    cause = "it holds a NUL byte" if data[at] == 0 else f"byte 0x{data[at]:02x}"
    raise DataError(
        f"{name}, line {first_line + count_lines(data[:at])}: this is not UTF-8 text "
        f"({cause}). Save it as UTF-8, or name its encoding, such as {guess}, with "
        f"{flag('encoding')}."
    )
