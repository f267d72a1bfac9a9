"""Arrow strings as categories, coded a chunk at a time."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from c45fast._kernels.cells import distinct
from c45fast._kernels.codes import recode
from c45fast.data.buffers import cell_buffers, pooled
from c45fast.data.column import Column, code_type, coded


class Texts(NamedTuple):
    """Some strings, as codes into the distinct ones, which are not yet Python's."""

    codes: NDArray[Any]
    sizes: NDArray[np.int64]
    text: bytearray

    @classmethod
    def of(cls, chunk: Any, skip: NDArray[np.bool_] | None = None) -> "Texts":
        """An array of strings. The rows to skip are missing."""
        codes, sizes, text = distinct(*cell_buffers(chunk), skip)
        return cls(codes.astype(code_type(len(sizes)), copy=False), sizes, text)


def _offsets(sizes: list[NDArray[np.int64]]) -> NDArray[np.int64]:
    return np.concatenate([np.zeros(1, np.int64), *sizes]).cumsum()


def _merged(pieces: list[Texts]) -> Texts:
    text = np.frombuffer(b"".join(piece.text for piece in pieces), np.uint8)
    table, sizes, joined = distinct(_offsets([piece.sizes for piece in pieces]), text)
    codes = out = pooled(sum(len(piece.codes) for piece in pieces), code_type(len(sizes)))
    for piece in pieces:
        recode(piece.codes, table[: len(piece.sizes)], out)
        table, out = table[len(piece.sizes) :], out[len(piece.codes) :]
    return Texts(codes, sizes, joined)


def from_texts(pieces: list[Texts]) -> Column:
    """Strings, end to end, as categories. Raises UnicodeDecodeError if one is not UTF-8."""
    if not pieces:
        return coded([])
    codes, sizes, joined = pieces[0] if len(pieces) == 1 else _merged(pieces)
    buffers = [None, pa.py_buffer(_offsets([sizes])), pa.py_buffer(joined)]
    values = pa.Array.from_buffers(pa.large_string(), len(sizes), buffers).to_pylist()
    return Column("category", codes, values)
