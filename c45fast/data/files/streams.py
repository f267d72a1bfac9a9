"""Paths, standard input and compressed files, as bytes."""

import bz2
import codecs
import glob
import gzip
import io
import lzma
import mmap
import os
import shutil
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import pyarrow as pa

from c45fast._kernels.text import count_marks
from c45fast.data.options import flag, listed
from c45fast.errors import DataError

Bytes = bytes | mmap.mmap
COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")


class _MappedFile(mmap.mmap):
    """A file in memory, with Arrow's own mapping of it."""

    for_arrow: Any


def arrow_buffer(data: Bytes) -> Any:
    """The bytes in memory that Arrow owns.

    Its threads may let go of a buffer after a read returns. One of Python's needs the GIL for
    that, which aborts a process that is just then exiting.
    """
    if isinstance(data, _MappedFile):
        return data.for_arrow
    buffer = pa.allocate_buffer(len(data))
    memoryview(buffer).cast("B")[:] = data
    return buffer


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
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise DataError(f"{name} cannot be read: {cause}.") from None


def _buffered(content: bytes) -> Any:
    return io.BufferedReader(io.BytesIO(content))


def _decompressed(stream: Any, name: str, stack: ExitStack) -> Any:
    magic = stream.peek(10)[:10]
    if magic.startswith(b"\x1f\x8b"):
        return gzip.open(stream)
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


def blocks(stream: Any, name: str, encoding: str | None, size: int | None) -> Iterator[Bytes]:
    """A stream's text as UTF-8, in blocks of about `size` bytes, or in one."""
    if encoding is None or codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
        if size is None and is_plain_file(stream) and os.fstat(stream.fileno()).st_size:
            mapped = _MappedFile(stream.fileno(), 0, access=mmap.ACCESS_READ)
            with pa.memory_map(os.fsencode(stream.name)) as file:
                mapped.for_arrow = file.read_buffer(len(mapped))
            yield mapped
        elif size is None:
            whole = io.BytesIO()  # it grows in place, where `read` would join a copy of each piece
            shutil.copyfileobj(stream, whole, 2**18)
            yield whole.getvalue()
        else:
            yield from iter(lambda: stream.read(size), b"")
        return
    try:
        texts = codecs.iterdecode(iter(lambda: stream.read(size or -1), b""), encoding)
        yield from (text.encode() for text in texts)
    except UnicodeError as error:
        raise DataError(
            f"{name} is not {encoding} text ({error}). Name its encoding with {flag('encoding')}."
        ) from None


def viewed(data: Bytes) -> memoryview:
    """The bytes, for a pass over them all. A file's pages are then mapped once, for Arrow too."""
    return memoryview(data.for_arrow if isinstance(data, _MappedFile) else data).cast("B")


def counted(data: Bytes, start: int, marks: Sequence[bytes], end: int | None = None) -> list[int]:
    """How often each mark, of up to three bytes, lies between two offsets. It takes one pass."""
    return count_marks(viewed(data)[start:end], marks)


def holds(data: Bytes, start: int, mark: bytes) -> bool:
    """Whether a mark of up to three bytes lies past an offset."""
    return data.find(mark, start, start + 2**12) >= 0 or any(counted(data, start, [mark]))


def line_break(data: Bytes, start: int) -> bytes:
    """The byte that ends each line."""
    return b"\n" if data.find(b"\n", start) >= 0 else b"\r"


def count_lines(data: Bytes, start: int, end: int) -> int:
    """How many line breaks lie between two offsets."""
    return counted(data, start, [line_break(data, start)], end)[0]


def decoded(data: bytes, name: str, first_line: int = 1, cut: bool = False) -> str:
    """UTF-8 as text. If `cut`, the last character may be incomplete."""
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
        f"{name}, line {first_line + count_lines(data, 0, at)}: this is not UTF-8 text "
        f"({cause}). Save it as UTF-8, or name its encoding, such as {guess}, with "
        f"{flag('encoding')}."
    )
