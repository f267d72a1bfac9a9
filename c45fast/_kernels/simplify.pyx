"""Leaving conditions out of rules.

Leaving one out adds the rows that fail it and no other. Those are tallied for every condition at
once, and after that only the rows that failed the one left out are looked at again. Many
rules come down to the same conditions on the way, and only the first of them is taken further.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memmove, memset

from .bits cimport Query, tally, tally_each
from .estimate cimport Estimator
from .memory cimport optional_weights
from .sieve cimport Held, Sieve, implies

import numpy as np

from .planes import no_rows

cdef double TIE = 1 + 1e-9  # rates within this factor are equal
cdef uint64_t SCATTER = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio


def simplify_rules(Sieve sieve, Estimator estimator, rights, weights, start, conditions, kind):
    """Which conditions stay, and the weight and errors of what each rule then covers.

    The rows of a rule's class are `rights[kind[rule]]`. A rule that is bound to end as a copy of an
    earlier one may be left with no condition.
    """
    cdef Simplifier work = Simplifier(sieve, estimator, rights, weights, start, conditions, kind)
    cdef double[:, ::1] figures = np.zeros((len(start) - 1, 2))
    cdef Py_ssize_t rule
    cdef double* sums
    with nogil:
        for rule in range(figures.shape[0]):
            work.simplify(rule)
            sums = &work.sums[2 * sieve.n]
            figures[rule, 0], figures[rule, 1] = sums[0], errors_of(sums[0], sums[1])
    return np.asarray(work.left_at) == 0, np.asarray(figures)


@cython.final
cdef class Simplifier:
    cdef Sieve sieve  # has what is left of the rule at hand
    cdef Estimator estimator
    cdef const uint64_t[:, :, ::1] rights
    cdef double* weights
    cdef const int64_t[::1] start
    cdef const int32_t[::1] conditions, kind
    cdef int32_t[::1] left_at  # how long its rule was when each condition left it, or 0
    cdef int32_t[::1] latest  # by a hash of some conditions: the last rule to come down to them
    # By condition that is still in the rule; `sums` ends with a pair for the rule itself.
    cdef int64_t[::1] place
    cdef double[::1] sums, rates, found
    cdef uint64_t[:, ::1] lanes
    # The blocks in which at most one condition fails every row; none does; a given one does.
    cdef uint64_t[::1] live, mixed, own, nowhere

    def __init__(self, sieve, estimator, rights, weights, start, conditions, kind):
        self.sieve, self.estimator, self.rights, self.kind = sieve, estimator, rights, kind
        self.weights, self.start, self.conditions = optional_weights(weights), start, conditions
        self.left_at = np.zeros(len(conditions), np.int32)
        self.latest = np.full(2 * len(conditions), -1, np.int32)
        longest = np.diff(start).max()
        self.place, self.lanes = np.empty(longest, np.int64), no_rows(longest + 1)
        self.sums, self.rates, self.found = np.empty((3, 2 * longest + 2))
        self.live, self.mixed, self.own, self.nowhere = np.zeros((4, self.sieve.n_chunks), "u8")

    cdef void simplify(self, int32_t rule) noexcept nogil:
        cdef int64_t first = self.start[rule]
        cdef int32_t i, weakest
        cdef Held* old = NULL
        self.sieve.take(&self.conditions[first], self.start[rule + 1] - first)
        for i in range(self.sieve.n):
            self.place[i] = first + i
        memset(&self.sums[0], 0, (2 * self.sieve.n + 2) * sizeof(double))
        while self.sieve.n and not self.is_repeat(rule):
            self.count(old, &self.rights[self.kind[rule], 0, 0])
            weakest = self.weakest()
            if weakest < 0:
                return
            old = self.leave_out(weakest)
        for i in range(self.sieve.n):  # all at once, since it was never any shorter
            self.left_at[self.place[i]] = self.sieve.n

    cdef Held* leave_out(self, int32_t i) noexcept nogil:
        cdef Held* held = self.sieve.rule[i]
        self.left_at[self.place[i]] = self.sieve.n
        self.sieve.n -= 1
        close_gap(&self.place[0], i, self.sieve.n, sizeof(int64_t))
        close_gap(self.sieve.rule, i, self.sieve.n, sizeof(Held*))
        close_gap(&self.sums[0], i, self.sieve.n + 1, 2 * sizeof(double))
        return held

    cdef bint is_repeat(self, int32_t rule) noexcept nogil:
        """Whether an earlier rule of this class is known to have had just these conditions."""
        cdef uint64_t key = self.kind[rule] * SCATTER
        cdef int32_t i
        for i in range(self.sieve.n):
            key = (key ^ key >> 32 ^ <uint64_t>(self.sieve.rule[i].condition + 1)) * SCATTER
        cdef int32_t* latest = &self.latest[(key >> 16) % self.latest.shape[0]]
        if 0 <= latest[0] < rule and self.was_like(latest[0], rule):
            return True
        latest[0] = rule
        return False

    cdef bint was_like(self, int32_t earlier, int32_t rule) noexcept nogil:
        cdef int32_t n = 0
        cdef int64_t i
        for i in range(self.start[earlier], self.start[earlier + 1]):
            if self.left_at[i] <= self.sieve.n:
                if n == self.sieve.n or self.conditions[i] != self.sieve.rule[n].condition:
                    return False
                n += 1
        return n == self.sieve.n and self.kind[earlier] == self.kind[rule]

    cdef int32_t weakest(self) noexcept nogil:
        """The condition to leave out next, or -1."""
        cdef double n = self.sums[2 * self.sieve.n], right = self.sums[2 * self.sieve.n + 1]
        cdef double rate = self.pessimistic(n, right), seen = observed(n, right)
        cdef double lowest = 2, wider, wider_right
        cdef bint harmless = False
        cdef int32_t i
        for i in range(self.sieve.n):
            wider, wider_right = n + self.sums[2 * i], right + self.sums[2 * i + 1]
            self.rates[i] = rate if wider == n else self.pessimistic(wider, wider_right)
            harmless |= self.rates[i] <= rate * TIE or observed(wider, wider_right) <= seen * TIE
            lowest = min(lowest, self.rates[i])
        for i in range(self.sieve.n if harmless else 0):
            if self.rates[i] <= lowest * TIE:
                return i
        return -1

    cdef double pessimistic(self, double n, double right) noexcept nogil:
        return self.estimator.expected(n, errors_of(n, right)) / n if n > 0 else 1

    cdef void count(self, Held* old, const uint64_t* right) noexcept nogil:
        """Add to `sums` the rows that fail `old` or, if there is none, all rows.

        Where one condition fails every row of a block, the block can add to that one's sums alone.
        """
        cdef Py_ssize_t k, chunk, n_chunks = self.live.shape[0]
        cdef uint64_t* live = &self.live[0]
        cdef uint64_t* own = &self.own[0]
        cdef const uint64_t* some
        cdef uint64_t has_own
        cdef int32_t i
        self.mark_live(old)
        for i in range(self.sieve.n):
            some, has_own = self.may_meet(i, old), 0
            for chunk in range(n_chunks):
                own[chunk] = live[chunk] & ~some[chunk]
                live[chunk] &= some[chunk]
                has_own |= own[chunk]
            if has_own:
                tally(self.sieve.ask(own, old, i), right, self.weights, &self.sums[2 * i])
        cdef Query query = self.sieve.ask(live, old, -1)
        tally_each(query, right, self.weights, &self.lanes[0, 0], &self.found[0])
        for k in range(query.n + 1):
            i = self.sieve.asked[k] if k < query.n else self.sieve.n
            self.sums[2 * i] += self.found[2 * k]
            self.sums[2 * i + 1] += self.found[2 * k + 1]

    cdef void mark_live(self, Held* old) noexcept nogil:
        cdef Py_ssize_t chunk, n_chunks = self.live.shape[0]
        cdef uint64_t* live = &self.live[0]
        cdef uint64_t* mixed = &self.mixed[0]
        cdef const uint64_t* some
        cdef int32_t i
        for chunk in range(n_chunks):
            live[chunk] = self.sieve.planes.all_blocks[chunk] & ~(old.every[chunk] if old else 0)
            mixed[chunk] = live[chunk]
        for i in range(self.sieve.n):
            some = self.may_meet(i, old)
            for chunk in range(n_chunks):
                live[chunk] &= mixed[chunk] | some[chunk]
                mixed[chunk] &= some[chunk]

    cdef uint64_t* may_meet(self, int32_t i, Held* old) noexcept nogil:
        """The blocks in which a row that fails `old` may meet one of the rule's conditions."""
        cdef Held* held = self.sieve.rule[i]
        return &self.nowhere[0] if old and implies(held.span, old.span) else held.some


cdef inline double errors_of(double n, double right) noexcept nogil:
    """What rounding leaves of the difference is no error."""
    return n - right if n - right > 1e-12 * n else 0


cdef inline double observed(double n, double right) noexcept nogil:
    return errors_of(n, right) / n if n > 0 else 1


cdef inline void close_gap(void* items, int32_t gap, int32_t n_left, size_t size) noexcept nogil:
    memmove(<char*>items + gap * size, <char*>items + (gap + 1) * size, (n_left - gap) * size)
