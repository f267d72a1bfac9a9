"""Scoring a categorical attribute with its values in groups. docs/algorithm.md has the search.

A merge changes only the two groups that it joins, so each pair's cost is kept in a table, and only
the new group's row is worked out again. Logarithms are staged, and taken many at a time.
"""

cimport cython
from libc.math cimport INFINITY, log2
from libc.stdint cimport int32_t, uint32_t

from .memory cimport Arena
from .outcomes cimport sort_integers
from .store cimport TG, TW
from .vector cimport xlogx
from .view cimport Rules, Score, View

cdef double WORTHLESS = -0.001


cdef Grouper new_grouper(Arena arena, int32_t n_codes, int32_t most_cases, int32_t k, bint pairs):
    cdef Grouper grouper = Grouper.__new__(Grouper)
    cdef Py_ssize_t code, n = min(n_codes, most_cases)
    grouper.codes = <int32_t*>arena.empty(n + 1, sizeof(int32_t))
    grouper.holder = <int32_t*>arena.empty(n, sizeof(int32_t))
    grouper.listed = <int32_t*>arena.empty(n, sizeof(int32_t))
    grouper.cells = <double*>arena.empty((n + 1) * k, sizeof(double))
    grouper.weight = <double*>arena.empty(n, sizeof(double))
    grouper.bits = <double*>arena.empty(n, sizeof(double))
    grouper.weight_bits = <double*>arena.empty(n, sizeof(double))
    grouper.lost_gain = <double*>arena.empty(n * (n - 1) // 2 if pairs else 0, sizeof(double))
    grouper.lost_split = <double*>arena.empty(n * (n - 1) // 2 if pairs else 0, sizeof(double))
    grouper.known = <double*>arena.empty(k, sizeof(double))
    grouper.staged = <double*>arena.empty((n + 1) * (k + 2), sizeof(double))
    grouper.value_of = <int32_t*>arena.empty(n_codes + 1, sizeof(int32_t))
    for code in range(n_codes + 1):
        grouper.value_of[code] = -1
    return grouper


cdef inline double f(double x) noexcept nogil:
    return x * log2(x) if x > 0 else 0


cdef inline Merit rate(double gain, double split_info, bint scorable, bint by_ratio) noexcept nogil:
    if not scorable:
        return Merit(WORTHLESS, split_info, WORTHLESS)
    if by_ratio:
        scorable = gain >= -TG and split_info > 0.001
        return Merit(gain, split_info, gain / split_info if scorable else WORTHLESS)
    return Merit(gain, split_info, gain if split_info > 0 else WORTHLESS)


@cython.final
cdef class Grouper:
    """Scores one attribute at one node at a time. `codes` are the cases' in order of class."""

    cdef void score_groups(
        self, const View* view, const Rules* rules, const uint32_t* codes, Score* score
    ) noexcept nogil:
        cdef int32_t place, value
        self.count(view, rules, codes)
        if view.weight - self.unknown < 0.001:
            return
        cdef Merit current = self.merit()
        self.n_groups = 0
        for value in range(self.n_values):
            self.listed[self.n_groups] = value
            self.n_groups += self.weight[value] > 0.5 + TW
        if self.merge_pure():
            current = self.merit()
        cdef double floor = current.gain / 2
        self.n_places = self.n_groups
        for place in range(self.n_groups if self.n_groups > 2 else 0):
            self.price_merges(place, place)
        while self.n_groups > 2 and self.merge_best(&current, floor):
            pass
        if current.worth > TG and self.n_holding(rules.min_cases) >= 2:
            score.gain, score.split_info = self.merit().gain, current.split_info

    cdef void score_one_value(
        self, const View* view, const Rules* rules, const uint32_t* codes, Score* score
    ) noexcept nogil:
        """Score the best test of one value against all the others; of equals, the first."""
        self.count(view, rules, codes)
        cdef double gain, split_info, worth, rest, best = -INFINITY
        cdef double all_bits = f(view.weight) - f(self.unknown)
        cdef Py_ssize_t value, n = self.n_values if self.n_values > 1 else 0
        for value in range(n):
            self.stage(value, self.known, self.cells + value * view.k, -1, 0)
        self.take_logarithms(n)
        for value in range(n):
            rest = view.weight - self.unknown - self.weight[value]
            if min(self.weight[value], rest) < rules.min_cases - TW:
                continue
            gain = self.entropy - self.bits[value] - self.staged_bits(value)
            split_info = all_bits - f(self.weight[value]) - f(rest)
            worth = gain / (split_info if rules.by_ratio else view.weight)
            # Gain ratio alone would favour a rare value that choosing a test would then bar.
            if rules.by_ratio and split_info <= rules.least_split_info * view.weight:
                continue
            if worth > best + TG:
                best, score.cut = worth, self.codes[value]
                score.gain, score.split_info = gain / view.weight, split_info / view.weight

    cdef void write_outcomes(self, int32_t* outcomes, int32_t n_values) noexcept nogil:
        """The outcome of each code under the last grouping: its place, with the rest last."""
        cdef int32_t i, holder
        for i in range(n_values + 1):
            outcomes[i] = self.n_groups + 1 if i else 0
        for i in range(self.n_groups):
            outcomes[self.codes[self.listed[i]]] = i + 1
        for i in range(self.n_values):
            holder = i
            while self.holder[holder] != holder:
                holder = self.holder[holder]
            outcomes[self.codes[i]] = outcomes[self.codes[holder]]

    cdef void count(
        self, const View* view, const Rules* rules, const uint32_t* codes
    ) noexcept nogil:
        """Tabulate class weights by value, and list one group for each value."""
        cdef int32_t* value_of = self.value_of
        cdef double* cells = self.cells
        cdef Py_ssize_t c, i, n = 0, start = 0, k = view.k
        self.view, self.rules = view, rules
        value_of[0] = 0
        for i in range(view.n):
            if value_of[codes[i]] < 0:
                self.codes[n], value_of[codes[i]] = codes[i], 0
                n += 1
        sort_integers(self.codes, n)
        for i in range(n):
            value_of[self.codes[i]] = self.holder[i] = self.listed[i] = i
        self.n_values = self.n_groups = value_of[0] = n  # the unknown cases come last
        for i in range((n + 1) * k):
            cells[i] = 0
        self.unknown = 0
        for c in range(k):
            for i in range(start, view.class_end[c]):
                cells[value_of[codes[i]] * k + c] += (
                    1 if view.weights == NULL else view.weights_by_class[i])
            start, self.known[c] = view.class_end[c], 0
            self.unknown += cells[n * k + c]
        for i in range(n):
            value_of[self.codes[i]], self.weight[i] = -1, 0
            for c in range(k):
                self.weight[i] += cells[i * k + c]
                self.known[c] += cells[i * k + c]
            self.stage(i, cells + i * k, cells, 0, self.weight[i])
        self.stage(n, self.known, self.known, 0, 0)
        self.take_logarithms(n + 1)
        for i in range(n):
            self.bits[i], self.weight_bits[i] = self.staged_bits(i), self.staged_weight_bits(i)
        self.entropy = self.staged_bits(n)

    cdef inline void stage(
        self, Py_ssize_t slot, const double* a, const double* b, double sign, double weight
    ) noexcept nogil:
        """Put the class weights a + sign * b in a slot, with their sum and one weight more."""
        cdef Py_ssize_t c, k = self.view.k
        cdef double* x = self.staged + slot * (k + 2)
        cdef double total = 0
        for c in range(k):
            x[c] = a[c] + sign * b[c]
            total += x[c]
        x[k], x[k + 1] = total, weight

    cdef inline void take_logarithms(self, Py_ssize_t n_slots) noexcept nogil:
        xlogx(self.staged, n_slots * (self.view.k + 2))

    cdef inline double staged_bits(self, Py_ssize_t slot) noexcept nogil:
        """H of a slot's class weights, times their sum."""
        cdef const double* x = self.staged + slot * (self.view.k + 2)
        cdef double total = x[self.view.k]
        cdef Py_ssize_t c
        for c in range(self.view.k):
            total -= x[c]
        return total

    cdef inline double staged_weight_bits(self, Py_ssize_t slot) noexcept nogil:
        return self.staged[(slot + 1) * (self.view.k + 2) - 1]

    cdef inline Py_ssize_t pair(self, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
        """Where two places are in the tables: a row for the earlier, with each later one."""
        return min(a, b) * (2 * self.n_places - min(a, b) - 3) // 2 + max(a, b) - 1

    cdef int32_t n_holding(self, double least) noexcept nogil:
        cdef int32_t place, n = 0
        for place in range(self.n_groups):
            n += self.weight[self.listed[place]] >= least - TW
        return n

    cdef Merit merit(self) noexcept nogil:
        """The listed groups' figures, worked out afresh."""
        cdef double gain = self.entropy, split = -f(self.unknown), total = self.unknown
        cdef int32_t place
        for place in range(self.n_groups):
            gain -= self.bits[self.listed[place]]
            total += self.weight[self.listed[place]]
            split -= self.weight_bits[self.listed[place]]
        return rate(
            gain / self.view.weight, (split + f(total)) / self.view.weight, self.n_holding(1) >= 2,
            self.rules.by_ratio)

    cdef void merge(self, int32_t i, int32_t j) noexcept nogil:
        cdef Py_ssize_t c, a = self.listed[i], b = self.listed[j], k = self.view.k
        for c in range(k):
            self.cells[a * k + c] += self.cells[b * k + c]
        self.weight[a] += self.weight[b]
        self.stage(0, self.cells + a * k, self.cells, 0, self.weight[a])
        self.take_logarithms(1)
        self.bits[a], self.weight_bits[a] = self.staged_bits(0), self.staged_weight_bits(0)
        self.holder[b] = a
        self.n_groups -= 1
        self.listed[j] = self.listed[self.n_groups]

    cdef bint merge_pure(self) noexcept nogil:
        """Merge the groups that hold one and the same class. True if any were."""
        cdef Py_ssize_t c, group, k = self.view.k
        cdef int32_t j, i = 0, before = self.n_groups
        while i < self.n_groups:
            c, group = 0, self.listed[i]
            while c < k - 1 and self.cells[group * k + c] < 0.1 - TW:
                c += 1
            j = i + 1 if self.cells[group * k + c] >= self.weight[group] - 0.1 - TW else before
            while j < self.n_groups:
                group = self.listed[j]
                if self.cells[group * k + c] >= self.weight[group] - 0.1 - TW:
                    self.merge(i, j)
                else:
                    j += 1
            i += 1
        return self.n_groups < before

    cdef void price_merges(self, int32_t place, int32_t stop) noexcept nogil:
        """Work out the cost of merging one place with each of those before `stop`."""
        cdef Py_ssize_t other, b, a = self.listed[place], k = self.view.k
        for other in range(stop):
            b = self.listed[other]
            self.stage(
                other, self.cells + a * k, self.cells + b * k, 1, self.weight[a] + self.weight[b])
        self.take_logarithms(stop)
        for other in range(stop):
            if other != place:
                b = self.listed[other]
                self.lost_split[self.pair(place, other)] = (
                    self.staged_weight_bits(other) - self.weight_bits[a] - self.weight_bits[b]
                ) / self.view.weight
                self.lost_gain[self.pair(place, other)] = (
                    self.staged_bits(other) - self.bits[a] - self.bits[b]) / self.view.weight

    cdef int32_t barred_place(self) noexcept nogil:
        """The first of the heaviest groups."""
        cdef double heaviest = 0
        cdef int32_t place
        for place in range(self.n_groups):
            heaviest = max(heaviest, self.weight[self.listed[place]])
        place = 0
        while self.weight[self.listed[place]] < heaviest - TW:
            place += 1
        return place

    cdef Merge best_merge(self, int32_t barred, bint must_merge, double floor) noexcept nogil:
        """Go through the pairs in order, keeping each that does as well as the one in hand."""
        cdef bint by_ratio = self.rules.by_ratio, scorable
        cdef int32_t i, j, n = self.n_groups, n_whole = self.n_holding(1)
        cdef Merit merged
        cdef Merge best
        best.i, best.j, best.merit = -1, -1, Merit(WORTHLESS, 0, 0)
        cdef double a, b, gain, split_info, gain_now = self.entropy
        cdef double split_info_now = self.merit().split_info
        cdef double hopeless_gain = -INFINITY, least_worth = -TG
        cdef Py_ssize_t row
        for i in range(n):
            gain_now -= self.bits[self.listed[i]]
        gain_now /= self.view.weight
        for i in range(n):
            row = self.pair(i, i + 1) - i - 1
            for j in range(i + 1, n if i != barred else 0):
                gain = gain_now - self.lost_gain[row + j]
                split_info = split_info_now - self.lost_split[row + j]
                if gain < min(hopeless_gain, least_worth * (split_info if by_ratio else 1) - 1e-12):
                    continue  # as nearly all do, which saves the division
                a, b = self.weight[self.listed[i]], self.weight[self.listed[j]]
                scorable = n_whole - (a >= 1 - TW) - (b >= 1 - TW) >= 1
                merged = rate(gain, split_info, scorable, by_ratio)
                if j != barred and (
                    merged.worth >= least_worth
                    or merged.gain >= floor - TG > best.merit.gain
                    or (best.i < 0 and must_merge)
                ):
                    best.i, best.j, best.merit, least_worth = i, j, merged, merged.worth - TG
                if (best.i >= 0 or not must_merge) and min(least_worth, floor - TG) > WORTHLESS:
                    hopeless_gain = floor - TG if floor - TG > best.merit.gain else INFINITY
                else:
                    hopeless_gain = -INFINITY
        return best

    cdef bint merge_best(self, Merit* current, double floor) noexcept nogil:
        """Make the best merge. False if the search is over."""
        cdef int32_t i, last = self.n_groups - 1, n_large = self.n_holding(self.rules.min_cases)
        cdef bint must_merge = not self.rules.by_ratio or n_large < 2
        cdef Merge best = self.best_merge(
            self.barred_place() if n_large < 3 else -1, must_merge, floor)
        if best.i < 0 or (not must_merge and best.merit.worth < current.worth + 1e-5):
            return False

        self.merge(best.i, best.j)
        current[0] = best.merit
        for i in range(last if best.j < last else 0):
            if i != best.j:
                self.lost_gain[self.pair(i, best.j)] = self.lost_gain[self.pair(i, last)]
                self.lost_split[self.pair(i, best.j)] = self.lost_split[self.pair(i, last)]
        self.price_merges(best.i, last)
        return True
