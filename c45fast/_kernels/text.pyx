"""Searching a file's bytes, in loops that the compiler turns into vector comparisons."""

from libc.stdint cimport uint8_t
from libc.string cimport memchr

cdef enum:
    BLOCK = 30720  # it stays in the cache while each mark is sought
    RUN = 240  # a byte can count this far
    MOST_MARKS = 16


def count_marks(const uint8_t[::1] text, marks):
    """How often each mark, of one to three bytes, occurs. Occurrences may overlap."""
    cdef const uint8_t* spelt[MOST_MARKS]
    cdef Py_ssize_t sizes[MOST_MARKS]
    cdef Py_ssize_t counts[MOST_MARKS]
    cdef Py_ssize_t i, n, at = 0, n_marks = len(marks)
    if n_marks > MOST_MARKS or not all(0 < len(mark) <= 3 for mark in marks):
        raise ValueError("too many marks, or one of the wrong length")
    for i in range(n_marks):
        spelt[i], sizes[i], counts[i] = <bytes?>marks[i], len(marks[i]), 0
    with nogil:
        while at < text.shape[0]:
            for i in range(n_marks):
                n = min(text.shape[0] - at - sizes[i] + 1, BLOCK)
                if n > 0:
                    counts[i] += count_mark(&text[at], n, spelt[i], sizes[i] - 1)
            at += BLOCK
    return [counts[i] for i in range(n_marks)]


cdef Py_ssize_t count_mark(
    const uint8_t* text, Py_ssize_t n, const uint8_t* mark, Py_ssize_t last
) noexcept nogil:
    """At how many of `n` places a mark starts."""
    if memchr(text, mark[0], n) == NULL or (last and memchr(text + last, mark[last], n) == NULL):
        return 0
    # With its length a constant, a shorter mark takes fewer comparisons.
    if last == 0:
        return count_each(text, n, mark, 0)
    return count_each(text, n, mark, 1) if last == 1 else count_each(text, n, mark, 2)


cdef inline Py_ssize_t count_each(
    const uint8_t* text, Py_ssize_t n, const uint8_t* mark, Py_ssize_t last
) noexcept nogil:
    cdef Py_ssize_t i, middle = last // 2, total = 0
    cdef uint8_t found, a = mark[0], b = mark[middle], c = mark[last]
    while n > 0:
        found = 0
        for i in range(min(n, RUN)):
            found += (text[i] == a) & (text[i + middle] == b) & (text[i + last] == c)
        total, text, n = total + found, text + RUN, n - RUN
    return total


def last_line_start(const uint8_t[::1] text):
    """The offset past the last line break, or 0. A final CR may be only half of one."""
    cdef Py_ssize_t end = text.shape[0]
    if end and text[end - 1] == c"\r":
        end -= 1
    while end and text[end - 1] != c"\n" and text[end - 1] != c"\r":
        end -= 1
    return end
