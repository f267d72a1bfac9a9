from libc.stdint cimport int32_t, uint32_t

from .memory cimport Arena
from .scanner cimport Scanner
from .view cimport Rules, Score, View


cdef Scanner new_scanner(
    Arena arena, int32_t most_cases, int32_t n_classes, bint weighted, bint by_ratio) except *
cdef void score_cuts(
    Scanner* scanner, const View* view, const Rules* rules, const uint32_t* entries, int32_t n,
    Score* score,
) noexcept nogil
