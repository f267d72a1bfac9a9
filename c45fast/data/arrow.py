"""Arrow arrays as columns, and back."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from c45fast.data.arrays import from_numpy, from_objects, plain_categories
from c45fast.data.buffers import bits, chunks_of, end_to_end, fixed, nulls
from c45fast.data.column import Column, code_type, coded, fits_double
from c45fast.data.texts import Texts, from_texts
from c45fast.data.threads import for_each_column

_STYLE, _UNIT = b"c45fast.style", b"c45fast.unit"
# The last timestamp, which stands for infinity, is past this once it is rounded to a double.
_LATEST = np.nextafter(2.0**63, 0)


def from_arrow(array: Any, field: Any = None) -> Column:
    """An Arrow array, chunked or not, as a column."""
    column = _convert(array)
    if field is not None and field.metadata:
        column.style = field.metadata.get(_STYLE, b"").decode()
        column.unit = field.metadata.get(_UNIT, b"").decode()
    return column


def is_ready(array: Any) -> bool:
    """Whether `from_arrow` gives an array's final column, with nothing to decide or refuse."""
    kind, types = array.type, pa.types
    if types.is_integer(kind):
        return all(fits_double(fixed(chunk, _letter(kind))) for chunk in chunks_of(array))
    if types.is_dictionary(kind):
        return kind.value_type in (pa.string(), pa.large_string())
    return bool(types.is_floating(kind) or types.is_date(kind) or types.is_timestamp(kind))


def as_one(arrays: list[Any]) -> Any:
    """Arrays of one type, end to end. Only categories that differ among the chunks are copied."""
    chunks = [chunk for array in arrays for chunk in chunks_of(array)]
    whole = pa.chunked_array(chunks, kind := arrays[0].type)
    if not pa.types.is_dictionary(kind):
        return whole
    if all(chunk.dictionary.equals(chunks[0].dictionary) for chunk in chunks[1:]):
        return whole
    return whole.cast(pa.dictionary(pa.int32(), kind.value_type)).unify_dictionaries()


def _letter(kind: Any) -> str:
    return "f" if pa.types.is_floating(kind) else "i" if pa.types.is_signed_integer(kind) else "u"


def _convert(array: Any) -> Column:
    kind, types = array.type, pa.types
    if types.is_floating(kind) or types.is_integer(kind):
        data, gaps = fixed(array, _letter(kind)), nulls(array)
        are_nan = (
            gaps is not None and types.is_floating(kind) and np.array_equal(gaps, np.isnan(data))
        )
        return from_numpy(data, None if are_nan else gaps)
    if types.is_dictionary(kind):
        column = _from_dictionary(array)
        column.declared = True
        return column.renamed(plain_categories(list(column.values)))
    if types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        text = array.cast(pa.large_string()) if types.is_string_view(kind) else array
        return from_texts([Texts.of(chunk, nulls(chunk)) for chunk in chunks_of(text)])
    if types.is_boolean(kind):
        return from_numpy(end_to_end([bits(c, 1) for c in chunks_of(array)], bool), nulls(array))
    if types.is_timestamp(kind) or types.is_duration(kind):
        letter = "M" if types.is_timestamp(kind) else "m"
        column = from_numpy(fixed(array, letter, f"[{kind.unit}]"), nulls(array))
        column.utc = getattr(kind, "tz", None) is not None
        return column
    if types.is_date(kind):
        unit = "M8[D]" if types.is_date32(kind) else "M8[ms]"
        return from_numpy(fixed(array, "i").astype(unit), nulls(array))
    if types.is_time(kind):
        since_midnight = fixed(array, "i").astype(f"M8[{kind.unit}]")
        return Column("time", from_numpy(since_midnight, nulls(array)).data)
    return from_objects(array.to_pylist())


def _from_dictionary(array: Any) -> Column:
    """A dictionary array as categories, with its values as they are."""
    chunks = chunks_of(array)
    if not chunks:
        return coded([])
    if len(chunks) > 1:
        if any(chunk.dictionary.null_count for chunk in chunks):
            return coded(array.to_pylist())
        chunks = chunks_of(as_one([array]))
    values = chunks[0].dictionary.to_pylist()
    indexes = pa.chunked_array([chunk.indices for chunk in chunks])
    gaps = nulls(indexes)
    codes = fixed(indexes, _letter(indexes.type), cast=code_type(len(values)))
    if gaps is not None:
        codes = codes.copy()
        codes[gaps] = -1
    return Column("category", codes, values)


def _array(kind: Any, data: NDArray[Any], gaps: NDArray[np.bool_] | None) -> Any:
    has_gaps = gaps is not None and gaps.any()
    valid = pa.py_buffer(np.packbits(~gaps, bitorder="little")) if has_gaps else None  # type: ignore[operator]
    return pa.Array.from_buffers(kind, len(data), [valid, pa.py_buffer(np.ascontiguousarray(data))])


def to_strings(texts: Sequence[str], large: bool = True) -> Any:
    """Python strings as an Arrow array."""
    whole, kind = "".join(texts), pa.large_string() if large else pa.string()
    pieces = (
        texts if whole.isascii() else [text.encode(errors="backslashreplace") for text in texts]
    )
    sizes = np.fromiter(chain([0], map(len, pieces)), np.int64, len(texts) + 1)
    offsets = pa.py_buffer(sizes.cumsum(dtype=np.int64 if large else np.int32))
    data = pa.py_buffer(whole.encode(errors="backslashreplace"))
    return pa.Array.from_buffers(kind, len(texts), [None, offsets, data])


def _values(values: list[Any]) -> Any:
    """Categories, which are all of one type."""
    numbers = np.array(values if values and not isinstance(values[0], str) else [None])
    if numbers.dtype.kind == "b":
        bits = pa.py_buffer(np.packbits(numbers, bitorder="little"))
        return pa.Array.from_buffers(pa.bool_(), len(values), [None, bits])
    if numbers.dtype.kind in "iuf":
        return _array(pa.from_numpy_dtype(numbers.dtype), numbers, None)
    return to_strings(list(map(str, values)), large=False)


def to_arrow(column: Column) -> Any:
    """A column as an Arrow array. Declared categories become a dictionary array, and stay so."""
    if column.kind == "number":
        return _array(pa.from_numpy_dtype(column.data.dtype), column.data, column.gaps())
    if column.kind == "category":
        column = column.in_order() if column.declared else column
        codes = _array(pa.from_numpy_dtype(column.data.dtype), column.data, column.gaps())
        array = pa.DictionaryArray.from_arrays(codes, _values(list(column.values)), safe=False)
        return array if column.declared else array.dictionary_decode()
    kind = {
        "date": pa.date32(),
        "time": pa.time64("us"),
        "datetime": pa.timestamp("us", "UTC" if column.utc else None),
    }[column.kind]
    gaps = column.gaps()
    data = np.where(gaps, 0, column.data) if gaps.any() else column.data
    if column.kind == "datetime":
        data = data.clip(-_LATEST, _LATEST)
    return _array(kind, data.astype(f"i{kind.bit_width // 8}"), gaps)


def to_table(columns: dict[str, Any], metadata: dict[bytes, str]) -> Any:
    """Columns, or Arrow arrays, as an Arrow table that remembers how their text was read."""
    own = {name: column for name, column in columns.items() if isinstance(column, Column)}
    rows = max((len(column.data) for column in own.values()), default=0)
    arrays = columns | dict(zip(own, for_each_column(to_arrow, own.values(), rows), strict=True))
    notes = {name: {_STYLE: c.style, _UNIT: c.unit} for name, c in own.items() if c.style or c.unit}
    fields = [pa.field(name, a.type, metadata=notes.get(name)) for name, a in arrays.items()]
    return pa.Table.from_arrays(list(arrays.values()), schema=pa.schema(fields, metadata))
