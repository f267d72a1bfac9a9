from typing import Any

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.journey import Tests

TIE: float

_Columns = list[NDArray[Any]] | NDArray[Any]

class Router:
    def __init__(self, tree: Any, tests: Tests, answers: Any) -> None: ...
    def add_probabilities(
        self, columns: _Columns, sums: NDArray[np.float64], start: int, stop: int
    ) -> None: ...
    def classes(self, columns: _Columns, out: NDArray[np.int64], start: int, stop: int) -> None: ...
    def both_ways(
        self,
        rows: NDArray[np.int64],
        tests: NDArray[np.int64],
        ends: NDArray[np.int64],
        classes: NDArray[np.int64],
        columns: _Columns,
        values: NDArray[np.float64],
        start: int,
        stop: int,
    ) -> None: ...
    def arrivals(
        self, columns: _Columns, start: int, stop: int
    ) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]: ...

def likeliest(probabilities: NDArray[np.float64], out: NDArray[np.int64]) -> None: ...
