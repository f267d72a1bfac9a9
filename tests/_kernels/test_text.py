import random
import re

import pytest

from c45fast._kernels.text import count_marks, last_line_start


@pytest.mark.parametrize("size", [0, 1, 2, 3, 239, 241, 30_720, 30_721, 30_722, 100_000])
def test_marks_are_counted_wherever_they_lie(size):
    marks = [b"a", b"ab", b"aa", b"bab", b"z", b"az"]
    for text in (bytes(random.Random(size).choices(b"ab", k=size)), b"a" * size):
        wanted = [len(re.findall(b"(?=%b)" % mark, text)) for mark in marks]
        assert count_marks(memoryview(text), marks) == wanted


@pytest.mark.parametrize(
    ("text", "start"),
    [(b"", 0), (b"ab", 0), (b"a\n", 2), (b"a\nb", 2), (b"a\rb", 2), (b"a\r\n", 3), (b"a\nb\r", 2)],
)
def test_the_last_line_starts_after_a_whole_line_break(text, start):
    assert last_line_start(memoryview(text)) == start
