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

def claim(blocks: NDArray[np.int32], bits: _Bits, free: _Bits) -> _Bits: ...
def rights_after(blocks: NDArray[np.int32], bits: _Bits, own: _Bits, right: _Bits) -> _Bits: ...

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
    def flip_if_saving(self, savings: NDArray[np.float64], hoped: float, least: float) -> float: ...
