import numpy as np
import pytest

from c45fast._kernels.codes import count_codes, recode

TYPES = [np.int8, np.int16, np.int32]


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("rows", [0, 3, 1001])
def test_codes_are_counted_and_replaced(dtype, rows):
    codes = np.random.default_rng(rows).integers(-1, 128, rows).astype(dtype)
    assert count_codes(codes, 128).tolist() == [codes.tolist().count(c) for c in range(128)]
    out = np.empty(rows, np.int16)
    recode(codes, np.arange(128, dtype=np.int32) * 3, out)
    assert out.tolist() == [3 * code if code >= 0 else -1 for code in codes.tolist()]


@pytest.mark.parametrize("code", [-2, 3])
def test_a_code_outside_the_table_is_refused(code):
    codes = np.array([0, code], np.int8)
    with pytest.raises(IndexError):
        count_codes(codes, 3)
    with pytest.raises(IndexError):
        recode(codes, np.zeros(3, np.int32), np.empty(2, np.int8))


@pytest.mark.parametrize("size", [0, 1, 8, 9])
@pytest.mark.parametrize("rows", [0, 5, 4096, 10_001])
def test_a_few_small_codes_are_replaced(size, rows):
    random = np.random.default_rng(rows)
    codes, table = (
        random.integers(-1, size, rows, np.int8),
        random.integers(-1, 128, size, np.int32),
    )
    out = np.empty(rows, np.int8)
    recode(codes, table, out)
    assert out.tolist() == [table[code] if code >= 0 else -1 for code in codes]
