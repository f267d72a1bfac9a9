"""The five steps of a rule set, with plain lists and no shortcuts.

A case is (row, class, weight), a condition is (attribute, sign, operand), and a rule is
(conditions, class).
"""

from itertools import combinations
from math import inf, lgamma, log, log2, sqrt

Z, CONFIDENCE, TIE = 0.6925, 0.25, 1 + 1e-9


def meets(row, condition):
    name, sign, operand = condition
    value = row[name]
    if value is None:
        return False
    if sign in ("in", "not in"):
        return (value in operand) == (sign == "in")
    return (value <= operand) == (sign == "<=")


def covers(conditions, row):
    return all(meets(row, condition) for condition in conditions)


def weight_and_errors(conditions, label, cases):
    covered = [(c, w) for row, c, w in cases if covers(conditions, row)]
    return sum(w for _, w in covered), sum(w for c, w in covered if c != label)


def expected_errors(n, e):
    if e < 0.9999:
        extra = n * (1 - CONFIDENCE ** (1 / n))
        return e + extra + (e * (expected_errors(n, 1) - 1 - extra) if e >= 1e-6 else 0)
    f = e + 0.5
    if f >= n - 1e-6:
        return e + 0.67 * (n - e)
    return n * (f + Z * Z / 2 + Z * sqrt(f * (1 - f / n) + Z * Z / 4)) / (n + Z * Z)


def rates(conditions, label, cases):
    """The pessimistic rate and the observed one."""
    n, e = weight_and_errors(conditions, label, cases)
    return (expected_errors(n, e) / n, e / n) if n else (1, 1)


def simplified(conditions, label, cases, rates=rates):
    while conditions:
        pessimistic, observed = rates(conditions, label, cases)
        shorter = [conditions[:i] + conditions[i + 1 :] for i in range(len(conditions))]
        after = [rates(some, label, cases) for some in shorter]
        if not any(p <= pessimistic * TIE or o <= observed * TIE for p, o in after):
            break
        lowest = min(p for p, _ in after)
        conditions = next(s for s, (p, _) in zip(shorter, after, strict=True) if p <= lowest * TIE)
    return conditions


def candidates(paths, label, cases, rates=rates):
    guessing, found = rates((), label, cases)[0], {}
    for path in paths:
        conditions = simplified(path, label, cases, rates)
        if conditions and rates(conditions, label, cases)[0] * TIE < guessing:
            found.setdefault(frozenset(conditions), conditions)
    return list(found.values())


def log2_factorial(n):
    return lgamma(max(n, 0) + 1) / log(2)


def condition_bits(condition, cases):
    name, sign, operand = condition
    n_values = len({row[name] for row, _, _ in cases} - {None})
    if sign in ("<=", ">"):
        return log2(len(cases[0][0])) + 1 + log2(n_values - 1)
    return log2(len(cases[0][0])) + min(n_values, len(operand) * log2(n_values) + (sign != "in"))


def describer(premises, label, cases):
    """A function from a subset of the premises, by index, to the bits of its description."""
    covered = [{i for i, case in enumerate(cases) if covers(p, case[0])} for p in premises]
    stated = [sum(condition_bits(c, cases) for c in p) - log2_factorial(len(p)) for p in premises]

    def length(subset):
        union = set().union(*(covered[rule] for rule in subset))
        bits = (sum(stated[rule] for rule in subset) - log2_factorial(len(subset))) / 2
        for side in (True, False):
            here = [case for i, case in enumerate(cases) if (i in union) == side]
            n, own = sum(w for *_, w in here), sum(w for _, c, w in here if c == label)
            bits += log2_factorial(n) - log2_factorial(own) - log2_factorial(n - own)
        return bits

    return length


def best_subset(length, n_rules):
    subsets = [s for size in range(n_rules + 1) for s in combinations(range(n_rules), size)]
    lengths = {subset: length(subset) for subset in subsets}
    shortest = min(lengths.values())
    tied = (subset for subset in subsets if lengths[subset] <= shortest + 1e-6)
    return min(tied, key=lambda subset: sum(2**rule for rule in subset))


def ordered(by_class, cases):
    left, rules, free = {c: premises for c, premises in by_class.items() if premises}, [], cases
    while left:
        false = {
            label: sum(w for row, c, w in free if c != label and any(covers(p, row) for p in some))
            for label, some in left.items()
        }
        label = next(c for c in left if false[c] <= min(false.values()) + 1e-6)
        some = sorted(left.pop(label), key=lambda p: round(rates(p, label, cases)[0], 12))
        rules += [(premise, label) for premise in some]
        free = [case for case in free if not any(covers(p, case[0]) for p in some)]
    return rules


def answer(rules, default, row):
    return next((label for premise, label in rules if covers(premise, row)), default)


def default_class(rules, cases):
    best = sorted({c for _, c, _ in cases})
    for among in ([case for case in cases if answer(rules, None, case[0]) is None], cases):
        weights = {label: sum(w for _, c, w in among if c == label) for label in best}
        best = [label for label in best if weights[label] >= max(weights.values()) - 1e-6]
    return best[0]


def without_harmful(rules, cases):
    while True:
        default = default_class(rules, cases)
        lists = [rules] + [rules[:i] + rules[i + 1 :] for i in range(len(rules))]
        now, *after = [
            sum(w for row, c, w in cases if answer(some, default, row) != c) for some in lists
        ]
        least = min(after, default=inf)
        if least >= now - 2e-6:
            return rules, default
        rules = next(some for some, e in zip(lists[1:], after, strict=True) if e <= least + 1e-6)
