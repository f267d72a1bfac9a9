"""Weighing the rows that rules cover.

A cover is sparse: in each entry i from `start[r]` to `start[r + 1]`, rule r has `bits[i]` of
`blocks[i]`.
"""

from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.math cimport M_PI, lgamma, log, log2
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from .bits cimport WORDS, weigh_sparse
from .memory cimport Arena, optional_weights, weights_at

import numpy as np

from .planes import no_rows


cdef struct Cover:
    const int32_t* blocks
    const uint64_t* bits
    int64_t n


cdef class Covers:
    """The covers of some rules, in one or more parts that each have `start`, `blocks` and `bits`.

    The covers of all candidate rules are the largest thing in a fit, so the parts are not joined.
    """

    cdef Arena arena
    cdef Cover* covers
    cdef Py_ssize_t n
    cdef object held_weights
    cdef const double* weights

    def __init__(self, parts, weights):
        self.arena, self.held_weights, self.weights = Arena(), weights, optional_weights(weights)
        self.covers = <Cover*>self.arena.empty(
            sum([len(part.start) for part in parts]), sizeof(Cover))
        cdef const int64_t[::1] start
        cdef const int32_t* blocks
        cdef const uint64_t* bits
        cdef Py_ssize_t i
        for part in parts:
            start = part.start
            blocks = <int32_t*>self.arena.hold(part.blocks, 4)
            bits = <uint64_t*>self.arena.hold(part.bits, 8)
            for i in range(start.shape[0] - 1):
                self.covers[self.n] = Cover(
                    blocks + start[i], bits + WORDS * start[i], start[i + 1] - start[i])
                self.n += 1

    def weigh(self, const uint64_t[:, ::1] among):
        """The weight of the rows of `among` in each cover."""
        cdef double[::1] out = np.empty(self.n)
        cdef double sums[2]
        cdef Py_ssize_t rule
        with nogil:
            for rule in range(self.n):
                self.weigh_one(self.covers[rule], &among[0, 0], &among[0, 0], sums)
                out[rule] = sums[0]
        return np.asarray(out)

    cdef void weigh_one(
        self, Cover cover, const uint64_t* among, const uint64_t* right, double* sums
    ) noexcept nogil:
        sums[0] = sums[1] = 0
        weigh_sparse(cover.blocks, cover.bits, cover.n, among, right, self.weights, sums)


def claim(
    const int64_t[::1] entries, const int32_t[::1] blocks, const uint64_t[:, ::1] bits,
    uint64_t[:, ::1] free,
):
    """Take the rows of some entries out of `free`."""
    cdef Py_ssize_t k, w
    cdef const uint64_t* rows
    cdef uint64_t* left
    with nogil:
        for k in range(entries.shape[0]):
            rows, left = &bits[entries[k], 0], &free[blocks[entries[k]], 0]
            for w in range(WORDS):
                left[w] &= ~rows[w]


def advantages(
    const int64_t[::1] entries, const int32_t[::1] blocks, const uint64_t[:, ::1] bits,
    const uint64_t[:, ::1] own, of_default, weights,
):
    """The weight that each of some entries gets right, less what would be right without it.

    The rules are in order, and the entries are all those of some blocks. `own` is the bits of the
    rule's class.
    """
    cdef uint64_t[:, ::1] right = of_default.copy(), taken = np.zeros_like(of_default)
    cdef uint64_t[:, ::1] stake = np.empty((entries.shape[0], WORDS), np.uint64)
    cdef double[::1] out = np.empty(entries.shape[0])
    cdef double* weighing = optional_weights(weights)
    cdef double sums[2]
    cdef int32_t first = 0
    cdef Py_ssize_t k, i, w, block
    with nogil:
        # The rows that one of the two gets right: this rule, or the rules after it.
        for k in range(entries.shape[0] - 1, -1, -1):
            i, block = entries[k], blocks[entries[k]]
            for w in range(WORDS):
                stake[k, w] = bits[i, w] & right[block, w] ^ own[i, w]
                right[block, w] ^= stake[k, w]
        for k in range(entries.shape[0]):
            i, block = entries[k], blocks[entries[k]]
            for w in range(WORDS):
                stake[k, w] &= ~taken[block, w]
                taken[block, w] |= bits[i, w]
            sums[0] = sums[1] = 0
            weigh_sparse(
                &first, &stake[k, 0], 1, &stake[k, 0], &own[i, 0],
                weights_at(weighing, 64 * WORDS * block), sums)
            out[k] = 2 * sums[1] - sums[0]
    return np.asarray(out)


cdef class Subset:
    """Some of the rules for one class, whose rows are `right`. It starts empty.

    To flip a rule is to put it in or take it out, which costs only as much as its own cover.
    """

    cdef Covers covers
    cdef const double[::1] rule_bits
    cdef const uint64_t[:, ::1] right
    cdef double total, total_right, covered, covered_right, theory_share
    cdef double exceptions  # the bits that they take as things stand
    cdef Py_ssize_t size
    cdef uint8_t[::1] is_in
    cdef uint64_t[:, :, ::1] digits  # by block: the binary digits of how many rules cover each row
    cdef uint64_t[:, ::1] bare, sole  # the rows that none covers, and that one does

    def __init__(self, Covers covers, *, rule_bits, theory_share, right, total, total_right):
        self.covers, self.rule_bits, self.theory_share = covers, rule_bits, theory_share
        self.right, self.total, self.total_right = right, total, total_right
        self.is_in = np.zeros(covers.n, np.uint8)
        self.digits = np.zeros((len(right), len(rule_bits).bit_length(), WORDS), np.uint64)
        self.sole, self.bare = no_rows(len(right)), no_rows(len(right))
        self.bare[:, :] = ~<uint64_t>0
        self.exceptions = self.exception_bits(0, 0)

    @property
    def members(self):
        """The rules that are in."""
        return np.flatnonzero(self.is_in)

    def flip_each(self, const int64_t[::1] rules):
        """Flip some rules in turn, and give the bits of description that each flip saved."""
        cdef double[::1] out = np.empty(rules.shape[0])
        cdef double change[2]
        cdef Py_ssize_t i
        with nogil:
            for i in range(rules.shape[0]):
                out[i] = self.saving(rules[i], change)
                self.flip(rules[i], change)
        return np.asarray(out)

    def flip_if_saving(self, double[::1] savings, double least):
        """Rescore in turn each rule whose entry in `savings` is at least `least`.

        Flip those that still save that much, and give the bits saved.
        """
        cdef double change[2]
        cdef double saved = 0
        cdef Py_ssize_t rule
        with nogil:
            for rule in range(self.covers.n):
                if savings[rule] >= least:
                    savings[rule] = self.saving(rule, change)
                    if savings[rule] >= least:
                        self.flip(rule, change)
                        saved += savings[rule]
                        savings[rule] *= -1
        return saved

    cdef double saving(self, Py_ssize_t rule, double* change) noexcept nogil:
        cdef bint is_in = self.is_in[rule]
        cdef double sign = -1 if is_in else 1
        self.covers.weigh_one(
            self.covers.covers[rule], &self.sole[0, 0] if is_in else &self.bare[0, 0],
            &self.right[0, 0], change)
        change[0] *= sign
        change[1] *= sign
        # One more rule multiplies the orders that they could come in by their number.
        cdef double theory = sign * (self.rule_bits[rule] - log2(self.size + 1 - is_in))
        return (
            self.exceptions
            - self.exception_bits(self.covered + change[0], self.covered_right + change[1])
            - self.theory_share * theory
        )

    cdef double exception_bits(self, double covered, double right) noexcept nogil:
        return bits_to_name(covered - right, covered) + bits_to_name(
            self.total_right - right, self.total - covered)

    cdef void flip(self, Py_ssize_t rule, const double* change) noexcept nogil:
        cdef Cover cover = self.covers.covers[rule]
        cdef Py_ssize_t i
        for i in range(cover.n):
            self.recount(cover.blocks[i], cover.bits + WORDS * i, -<uint64_t>self.is_in[rule])
        self.size += -1 if self.is_in[rule] else 1
        self.is_in[rule] = not self.is_in[rule]
        self.covered += change[0]
        self.covered_right += change[1]
        self.exceptions = self.exception_bits(self.covered, self.covered_right)

    cdef void recount(self, int32_t block, const uint64_t* rows, uint64_t subtracts) noexcept nogil:
        """Add 1 to the counts of some rows of a block or, if every bit `subtracts`, take it off."""
        cdef uint64_t* digits = &self.digits[block, 0, 0]
        cdef uint64_t carry[WORDS]
        cdef uint64_t several[WORDS]
        cdef Py_ssize_t p, w
        for w in range(WORDS):
            carry[w], several[w] = rows[w], 0
        for p in range(self.digits.shape[1]):
            for w in range(WORDS):
                digits[WORDS * p + w] ^= carry[w]
                carry[w] &= ~digits[WORDS * p + w] ^ subtracts
                several[w] |= digits[WORDS * p + w] if p else 0
        for w in range(WORDS):
            self.bare[block, w] = ~(several[w] | digits[w])
            self.sole[block, w] = ~several[w] & digits[w]


def score_all(list subsets, double[:, ::1] savings, Py_ssize_t first, Py_ssize_t last):
    """Write what flipping each of a range of rules would save, a row for each subset.

    The subsets share their covers, and each cover is fetched from memory once for all of them.
    """
    cdef PyObject** each = PySequence_Fast_ITEMS(subsets)
    cdef double change[2]
    cdef Py_ssize_t rule, i, n = len(subsets)
    with nogil:
        for rule in range(first, last):
            for i in range(n):
                savings[i, rule] = (<Subset>each[i]).saving(rule, change)


cdef inline double bits_to_name(double some, double among) noexcept nogil:
    """log2 of the ways to pick some cases among others."""
    if some <= 0 or some >= among:
        return 0
    return (log_factorial(among) - log_factorial(some) - log_factorial(among - some)) / log(2)


cdef inline double log_factorial(double n) noexcept nogil:
    """Stirling's series is as exact as a double from 64 up, and much faster than `lgamma`."""
    if n < 64:
        return lgamma(n + 1)
    cdef double x = 1 / n
    return (n + 0.5) * log(n) - n + 0.5 * log(2 * M_PI) + x * (
        1.0 / 12 - x * x * (1.0 / 360 - x * x * (1.0 / 1260)))
