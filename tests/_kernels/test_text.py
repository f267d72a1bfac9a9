import random
import re

import pytest

from c45fast._kernels.text import count_marks, has_zero_padding


@pytest.mark.parametrize("size", [0, 1, 2, 3, 239, 241, 30_720, 30_721, 30_722, 100_000])
def test_marks_are_counted_wherever_they_lie(size):
    marks = [b"a", b"ab", b"aa", b"bab", b"z", b"az"]
    for text in (bytes(random.Random(size).choices(b"ab", k=size)), b"a" * size):
        wanted = [len(re.findall(b"(?=%b)" % mark, text)) for mark in marks]
        assert count_marks(memoryview(text), marks) == wanted


@pytest.mark.parametrize("before", [0, 1, 5, *range(30_717, 30_723)])
@pytest.mark.parametrize("after", [b"", b"\n", b";1;1"])
def test_zero_padding(before, after):
    def is_padded(cell):
        return has_zero_padding(memoryview(b";" * before + cell + after), ord(";"))

    assert all(map(is_padded, [b"01", b"00501", b'"07"', b" 09"]))
    assert not any(map(is_padded, [b"0", b"101", b"0.01", b"07:30", b"01/02/2024", b"1-01"]))
