import numpy as np
import pytest

from c45fast._kernels.memory import Slab
from c45fast._kernels.table import NARROW
from c45fast.learn.coding import Coder

COLUMNS = {
    "reals": lambda rng, n: rng.normal(size=n),
    "decimals": lambda rng, n: rng.normal(size=n).round(1),
    "one stray": lambda rng, n: np.append(rng.integers(0, 9, n - 1), 1 / 3),
    "integers": lambda rng, n: rng.integers(-50, 50, n),
    "large integers": lambda rng, n: 2**52 + rng.integers(0, 9, n),
    "float32": lambda rng, n: rng.normal(size=n).round(1).astype(np.float32),
    "bytes": lambda rng, n: rng.integers(0, 256, n, dtype=np.uint8),
    "last bits": lambda rng, n: 1 + rng.integers(0, 99, n) * 2.0**-52,
    "odd ones": lambda rng, n: rng.choice([0.0, -0.0, np.inf, -np.inf, np.nan, 5e-324], n),
    "zeros": lambda rng, n: rng.choice([0.0, -0.0, 1.0], n),
    "gaps": lambda rng, n: np.where(rng.random(n) < 0.5, np.nan, rng.integers(0, 9, n)),
    "all missing": lambda rng, n: np.full(n, np.nan),
    "near pairs": lambda rng, n: (
        rng.normal(size=n // 2 + 1).repeat(2)[:n] * (1 + 1e-14 * rng.normal(size=n))
    ),
    "strided": lambda rng, n: rng.integers(0, 9, (n, 3)).astype(float)[::-1, 1],
}


@pytest.mark.parametrize("n", [1, 7, 1000, 70_000])
@pytest.mark.parametrize("kind", COLUMNS)
def test_ranks_agree_with_numpy(kind, n):
    rng = np.random.default_rng(n)
    column, position = COLUMNS[kind](rng, n), rng.permutation(n).astype(np.int32)
    entries = np.empty(n, np.uint32)
    coded = Coder(position, Slab(100 * n)).rank_numbers(column, entries)

    known = column == column
    values, ranks = np.unique(column[known], return_inverse=True)
    np.testing.assert_array_equal(coded.values[: coded.n_values], values)
    np.testing.assert_array_equal(coded.codes[position[known]], ranks + 1)
    assert not coded.codes[position[~known]].any()

    if coded.n_values <= NARROW:
        return
    listed = entries[: coded.n_listed]
    np.testing.assert_array_equal(np.sort(listed >> 1), np.sort(position[known]))
    np.testing.assert_array_equal(coded.codes[listed >> 1], np.cumsum(listed & 1))
