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
    cdef Py_ssize_t i, middle = last // 2, total = 0
    cdef uint8_t found, a = mark[0], b = mark[middle], c = mark[last]
    if memchr(text, a, n) == NULL or memchr(text + last, c, n) == NULL:
        return 0
    while n > 0:
        found = 0
        for i in range(min(n, RUN)):
            found += (text[i] == a) & (text[i + middle] == b) & (text[i + last] == c)
        total, text, n = total + found, text + RUN, n - RUN
    return total


def has_zero_padding(const uint8_t[::1] text, uint8_t separator):
    """Whether some cell may be a whole number with a leading zero, like 00501 and unlike 07:30."""
    cdef Py_ssize_t at = 0, n = text.shape[0]
    cdef uint8_t found = 0
    if n > 1:  # the first and the last cell each lack a neighbour
        found = is_padded(0, text[0], text[1], text[2] if n > 2 else 0, separator)
        found |= is_padded(text[n - 3] if n > 2 else 0, text[n - 2], text[n - 1], 0, separator)
    with nogil:
        while at < n - 3 and not found:
            found = any_padded(&text[at], min(n - 3 - at, BLOCK), separator)
            at += BLOCK
    return bool(found)


cdef uint8_t any_padded(const uint8_t* text, Py_ssize_t n, uint8_t separator) noexcept nogil:
    cdef Py_ssize_t i
    cdef uint8_t found = 0
    for i in range(n):
        found |= is_padded(text[i], text[i + 1], text[i + 2], text[i + 3], separator)
    return found


cdef inline uint8_t is_padded(
    uint8_t before, uint8_t first, uint8_t second, uint8_t after, uint8_t separator
) noexcept nogil:
    # Quotes, white space and line breaks all come before the comma; - . and / are neighbours.
    cdef uint8_t opens = (before <= c",") | (before == separator)
    cdef uint8_t goes_on = ((<uint8_t>(after - c"-") <= 2) | (after == c":")) & (after != separator)
    return opens & (first == c"0") & (<uint8_t>(second - c"0") <= 9) & (goes_on == 0)
