"""The buffers of Arrow arrays, as NumPy arrays.

Data moves through them, because `pyarrow.array`, `pyarrow.scalar` and `to_numpy` import pandas if
it is installed, which takes longer than reading most files.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def chunks_of(array: Any) -> list[Any]:
    """The chunks of an array that hold any row."""
    chunks = array.chunks if isinstance(array, pa.ChunkedArray) else [array]
    return [chunk for chunk in chunks if len(chunk)]


def pooled(count: int, dtype: Any) -> NDArray[Any]:
    """`np.empty`, from Arrow's pool, which has the parser's memory at hand to use again."""
    return np.frombuffer(pa.allocate_buffer(count * np.dtype(dtype).itemsize), dtype)


def end_to_end(pieces: list[NDArray[Any]], dtype: Any) -> NDArray[Any]:
    """Some arrays as one, which is no copy if there is only one."""
    if len(pieces) == 1:
        return pieces[0].astype(dtype, copy=False)
    out = pooled(sum(map(len, pieces)), dtype)
    return np.concatenate(pieces, out=out, casting="unsafe") if pieces else out


def bits(chunk: Any, buffer: int) -> NDArray[np.bool_]:
    """One of a chunk's bitmaps. If it has none, every bit is set."""
    if chunk.buffers()[buffer] is None:
        return np.ones(len(chunk), bool)
    packed = np.frombuffer(chunk.buffers()[buffer], np.uint8)[chunk.offset // 8 :]
    start = chunk.offset % 8
    return np.unpackbits(packed, count=start + len(chunk), bitorder="little")[start:].view(bool)


def nulls(array: Any) -> NDArray[np.bool_] | None:
    """Which rows are null, if any is."""
    return ~end_to_end([bits(c, 0) for c in chunks_of(array)], bool) if array.null_count else None


def fixed(array: Any, letter: str, unit: str = "", cast: Any = None) -> NDArray[Any]:
    """The values of a type of fixed width, whatever lies under the nulls."""
    dtype = np.dtype(f"{letter}{array.type.bit_width // 8}{unit}")
    views = [
        np.frombuffer(chunk.buffers()[1], dtype, len(chunk), chunk.offset * dtype.itemsize)
        for chunk in chunks_of(array)
    ]
    return end_to_end(views, cast or dtype)


def validate(array: Any) -> None:
    """Raise ArrowInvalid if an array is damaged. Arrow checks a dictionary's codes slowly."""
    for chunk in chunks_of(array):
        is_coded = pa.types.is_dictionary(chunk.type)
        are_in_range = is_coded and fixed(chunk.indices, "u").max() < len(chunk.dictionary)
        (chunk.dictionary if are_in_range else chunk).validate(full=True)


def cell_buffers(chunk: Any) -> tuple[NDArray[Any], NDArray[np.uint8]]:
    """The offsets and the bytes of an array of strings."""
    _, offsets, text = chunk.buffers()
    dtype = np.dtype(np.int64 if pa.types.is_large_string(chunk.type) else np.int32)
    offsets = np.frombuffer(offsets, dtype, len(chunk) + 1, chunk.offset * dtype.itemsize)
    return offsets, np.frombuffer(text or b"", np.uint8)
