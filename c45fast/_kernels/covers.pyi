from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_Bits = NDArray[np.uint64]

class Covers:
    def __init__(
        self,
        parts: Sequence[tuple[NDArray[np.int64], NDArray[np.int32], _Bits]],
        weights: NDArray[np.float64] | None,
    ) -> None: ...
    def weigh(self, among: _Bits) -> NDArray[np.float64]: ...

def claim(
    entries: NDArray[np.int64], blocks: NDArray[np.int32], bits: _Bits, free: _Bits
) -> None: ...
def advantages(
    entries: NDArray[np.int64],
    blocks: NDArray[np.int32],
    bits: _Bits,
    own: _Bits,
    of_default: _Bits,
    weights: NDArray[np.float64] | None,
) -> NDArray[np.float64]: ...

class Subset:
    def __init__(
        self,
        covers: Covers,
        *,
        rule_bits: NDArray[np.float64],
        theory_share: float,
        right: _Bits,
        total: float,
        total_right: float,
    ) -> None: ...
    @property
    def members(self) -> NDArray[np.int64]: ...
    def flip_each(self, rules: NDArray[np.int64]) -> NDArray[np.float64]: ...
    def flip_if_saving(self, savings: NDArray[np.float64], least: float) -> float: ...

def score_all(
    subsets: list[Subset], savings: NDArray[np.float64], first: int, last: int
) -> None: ...
