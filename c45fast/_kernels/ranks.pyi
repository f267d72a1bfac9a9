from typing import Any

import numpy as np
from numpy.typing import NDArray

_Doubles = NDArray[np.float64]
_Integers = NDArray[np.int32]

def pack_keys(values: _Doubles, keys: NDArray[np.uint64], row_bits: int) -> int: ...
def list_values(
    values: _Doubles,
    keys: NDArray[np.uint64],
    row_bits: int,
    position: _Integers,
    entries: NDArray[np.uint32],
    distinct: _Doubles,
) -> int: ...
def write_ranks(entries: NDArray[np.uint32], codes: NDArray[Any]) -> None: ...
def place_by_class(
    labels: NDArray[np.uint16], position: _Integers, n_classes: int
) -> _Integers: ...
def place_codes(indexes: NDArray[Any], position: _Integers, codes: NDArray[Any]) -> None: ...
