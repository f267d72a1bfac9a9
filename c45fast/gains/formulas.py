"""The arithmetic of one test, and of one leaf's estimate, written out with its counts."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.store import WEIGHT_TOLERANCE
from c45fast.aligned import table
from c45fast.export.conditions import value_text
from c45fast.gains.cases import NodeCases, cases_text, count_text, entropy, figure, holds
from c45fast.gains.scoring import Candidate
from c45fast.gains.stumps import as_met, branches_of
from c45fast.learn.recipe import Recipe

Counts = NDArray[np.float64]


def entropy_text(weights: Counts) -> str:
    """`H(5, 9) = -5/14 * log2(5/14) - 9/14 * log2(9/14) = 0.940`."""
    shares = [f"{count_text(w)}/{count_text(weights.sum())}" for w in weights[weights > 0]]
    terms = " - ".join(f"{share} * log2({share})" for share in shares)
    return f"H({_listed(weights)}) = {f'-{terms} = ' * (len(shares) > 1)}{figure(entropy(weights))}"


def candidate_lines(cases: NodeCases, candidate: Candidate, recipe: Recipe) -> Iterator[str]:
    """The working for one attribute. Each result is the one that the tree was built from."""
    present, attribute = cases.by_class > 0, candidate.attribute
    unknown = float(cases.weights[cases.lacking(attribute)].sum())
    if unknown and candidate.known.any():
        yield _gaps_line(cases, candidate, unknown)
    if candidate.cuts is not None and len(candidate.cuts.permitted):
        yield from _cut_lines(cases, candidate, recipe)
    if candidate.stump is not None:
        counts = []
        for condition in branches_of(cases, candidate.stump):
            counts.append(cases.count(cases.meeting(condition))[present])
            yield f"{as_met(cases, condition).outcome()}: {entropy_text(counts[-1])}"
        if recipe.group_values and _has_slight_value(cases, candidate):
            yield "Grouping leaves values of half a case or less out of the sums: see the table."
        else:
            yield from _score_lines(cases, candidate, counts, 0 if cases.fills_missing else unknown)
    if candidate.barred:
        yield f"It is barred: {candidate.barred}."


def _gaps_line(cases: NodeCases, candidate: Candidate, unknown: float) -> str:
    attribute, missing = candidate.attribute, f"The value is missing in {cases_text(unknown)}"
    if not cases.fills_missing:
        return f"{missing}. The others have {entropy_text(candidate.known[cases.by_class > 0])}"
    mode = cases.mode(attribute).item()
    text = value_text(attribute.values[mode]) if attribute.values else attribute.format(mode)
    return f"{missing}, and is taken as the most common one, {text}."


def _has_slight_value(cases: NodeCases, candidate: Candidate) -> bool:
    if len(candidate.attribute.values) <= 2 or candidate.barred.startswith("no grouping"):
        return False
    weights = _by_value(cases, candidate)[1].sum(axis=1)
    return bool(weights.min() <= 0.5 + WEIGHT_TOLERANCE)


def _score_lines(
    cases: NodeCases, candidate: Candidate, counts: list[Counts], unknown: float
) -> Iterator[str]:
    known, weight = count_text(candidate.known.sum()), count_text(cases.weight)
    terms = (f"{count_text(c.sum())}/{known} * {figure(entropy(c))}" for c in counts)
    yield f"entropy after = {' + '.join(terms)} = {figure(candidate.entropy_after)}"
    gain = f"{figure(entropy(candidate.known))} - {figure(candidate.entropy_after)}"
    if unknown:
        gain = f"{known}/{weight} * ({gain})"
    if candidate.charge and candidate.cuts:
        gain += f" - log2({candidate.cuts.tried})/{weight}"
    yield f"gain = {gain} = {figure(candidate.gain)}"
    sizes = [c.sum() for c in counts] + [unknown] * bool(unknown)
    yield f"split info = H({_listed(sizes)}) = {figure(candidate.split_info)}"
    ratio = f"{figure(candidate.gain)} / {figure(candidate.split_info)}"
    yield f"gain ratio = {ratio} = {figure(candidate.gain_ratio)}"


def _by_value(cases: NodeCases, candidate: Candidate) -> tuple[Counts, Counts]:
    """The known values at a node, ascending, and a row of class weights for each."""
    column, lacking = cases.column(candidate.attribute), cases.lacking(candidate.attribute)
    if cases.fills_missing:
        column = np.where(lacking, cases.mode(candidate.attribute), column)
    rows = (cases.weights > 0) & (cases.fills_missing | ~lacking)
    values, codes = np.unique(column[rows], return_inverse=True)
    counts = np.zeros((len(values), len(cases.by_class)))
    np.add.at(counts, (codes, cases.training.labels[rows]), cases.weights[rows])
    return values.astype(np.float64), counts[:, cases.by_class > 0]


def _cut_lines(cases: NodeCases, candidate: Candidate, recipe: Recipe) -> Iterator[str]:
    """A table of the cuts between neighbouring values, with the best marked."""
    assert candidate.cuts is not None
    values, counts = _by_value(cases, candidate)
    show, best = candidate.attribute.format, -1
    if candidate.stump is not None:
        best = int(holds(branches_of(cases, candidate.stump)[0], values).sum()) - 1
    too_few = f"under {cases_text(candidate.cuts.least)} on one side"
    rows = [["  cut", "left", "right", "entropy after", "gain", "split info", "gain ratio", ""]]
    for i, permitted in enumerate(candidate.cuts.permitted.tolist()):
        low, high = values[i : i + 2].tolist()
        cut = show(low / 2 + high / 2) if recipe.midpoints else f"{show(low)} | {show(high)}"
        sides = counts[: i + 1].sum(axis=0), counts[i + 1 :].sum(axis=0)
        figures = map(figure, _cut_figures(*sides, cases.weight))
        mark, note = "*" if i == best else " ", "" if permitted else too_few
        rows.append([f"{mark} {cut}", *(f"({_listed(side)})" for side in sides), *figures, note])
    yield from (line[2:] for line in table(rows, "<<<>>>><").splitlines())
    if best >= 0:
        where = "midway" if recipe.midpoints else "the table's last value up to midway"
        by = "gain" + " ratio" * recipe.cut_by_ratio + ", before the charge" * recipe.charge_cuts
        yield f"The cut is chosen by {by}. Its threshold is {where}."


def _cut_figures(left: Counts, right: Counts, weight: float) -> tuple[float, ...]:
    sizes = np.array([left.sum(), right.sum()])
    after = float(sizes @ [entropy(left), entropy(right)] / sizes.sum())
    gain = sizes.sum() / weight * (entropy(left + right) - after)
    split_info = entropy(np.append(sizes, max(weight - sizes.sum(), 0)))
    return after, gain, split_info, gain / max(split_info, 1e-300)


def estimate_of(weight: float, errors: float, recipe: Recipe) -> float:
    """The errors that a leaf is expected to make."""
    return float(recipe.estimator(np.array([weight]), np.array([errors]))[0])


def estimate_text(weight: float, errors: float, recipe: Recipe) -> str:
    """`U(n, e)`, the formula that applies to these counts, and its value."""
    n, e, estimate = count_text(weight), count_text(errors), estimate_of(weight, errors, recipe)
    if not recipe.corrected_bound:
        f = f"{e}/{n}"
        root = f"sqrt({f} * (1 - {f})/{n} + z^2/(4 * {n}^2))"
        formula = f"{n} * ({f} + z^2/(2 * {n}) + z * {root}) / (1 + z^2/{n})"
        formula += f" = {n} * {estimate / weight:.4g}"
    elif errors < 1e-6:
        e, formula = "0", f"{n} * (1 - {recipe.confidence:g}^(1/{n}))"
    elif errors < 0.9999:
        none, one = (figure(estimate_of(weight, whole, recipe)) for whole in (0.0, 1.0))
        formula = f"(1 - {e}) * U({n}, 0) + {e} * U({n}, 1) = (1 - {e}) * {none} + {e} * {one}"
    elif errors + 0.5 >= weight - WEIGHT_TOLERANCE:
        formula = f"{e} + 0.67 * ({n} - {e})"
    else:
        f = count_text(errors + 0.5)
        formula = f"{n} * ({f} + z^2/2 + z * sqrt({f} * (1 - {f}/{n}) + z^2/4)) / ({n} + z^2)"
    return f"U({n}, {e}) = {formula} = {figure(estimate)}"


def _listed(weights: Iterable[float]) -> str:
    return ", ".join(map(count_text, weights))
