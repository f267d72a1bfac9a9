import random
import re

import numpy as np
import pytest

from c45fast._kernels.cells import distinct, read_short_numbers


def laid_out(cells, offset_type=np.int32):
    offsets = np.cumsum([0, *map(len, cells)]).astype(offset_type)
    return offsets, np.frombuffer(b"".join(cells), np.uint8)


def numbers_in(cells, mark="."):
    numbers = np.empty(len(cells))
    others = read_short_numbers(*laid_out([cell.encode() for cell in cells]), ord(mark), numbers)
    assert others == np.isnan(numbers).sum()
    return numbers


def test_short_numbers_are_rounded_as_python_rounds_them():
    rng = random.Random(0)
    wholes = [str(rng.randrange(10 ** rng.randint(1, 15))) for _ in range(20_000)]
    cuts = [rng.randint(0, len(whole)) for whole in wholes]
    cells = [f"{rng.choice(' -')}{w[:cut]}.{w[cut:]}" for w, cut in zip(wholes, cuts, strict=True)]
    cells += [*wholes, "-0", " 7 ", "0.0000000000000001", str(2**53 - 1)]
    assert numbers_in(cells).tobytes() == np.array(list(map(float, cells))).tobytes()
    assert numbers_in(["2,5", "2.5"], ",").tolist() == pytest.approx([2.5, np.nan], nan_ok=True)


def test_no_other_cell_is_a_short_number():
    rng = random.Random(1)
    cells = ["".join(rng.choices("01-.e /:", k=rng.randint(0, 4))) for _ in range(20_000)]
    is_short = re.compile(r" *-?(?!0\d)(\d+\.?\d*|\.\d+) *").fullmatch
    assert np.isnan(numbers_in(cells)).tolist() == [not is_short(cell) for cell in cells]
    assert np.isnan(numbers_in([str(2**53), str(2**64 + 1), "0.12345678901234567"])).all()


@pytest.mark.parametrize("offset_type", [np.int32, np.int64])
@pytest.mark.parametrize(("count", "longest"), [(0, 0), (5, 0), (300, 3), (30_000, 25)])
def test_distinct_cells_are_coded_in_order_of_coming(count, longest, offset_type):
    rng = random.Random(count)
    cells = [bytes(rng.choices(b"\0a", k=rng.randint(0, longest))) for _ in range(count)]
    skip = np.arange(count) % 7 == 3
    seen = {}
    wanted = [-1 if s else seen.setdefault(c, len(seen)) for c, s in zip(cells, skip, strict=True)]
    codes, sizes, text = distinct(*laid_out(cells, offset_type), skip)
    assert (codes.tolist(), sizes.tolist(), text) == (wanted, list(map(len, seen)), b"".join(seen))
