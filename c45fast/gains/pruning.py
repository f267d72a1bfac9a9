"""The working for pruning: the builder prunes a node at a time, with a commentary."""

import numpy as np
from numpy.typing import NDArray

from c45fast._kernels.divide import Division
from c45fast._kernels.store import CHANGED, LEAF, graft
from c45fast.gains.cases import NodeCases, count_text, figure
from c45fast.gains.formulas import estimate_of, estimate_text
from c45fast.gains.steps import paragraph
from c45fast.gains.stumps import cases_below, copy_of, one_by_one, stump_of
from c45fast.learn.batch import Batch, Indexes, Nodes
from c45fast.learn.branches import divide
from c45fast.learn.builder import Builder
from c45fast.learn.prune import Pruner
from c45fast.learn.recipe import Recipe
from c45fast.tasks import Task


class Pruning:
    """Prunes a tree, and keeps a paragraph for each step."""

    def __init__(self, builder: Builder, recipe: Recipe) -> None:
        self.builder, self.recipe = builder, recipe
        margin = f"makes over {recipe.margin:g} more" if recipe.margin > 1e-6 else "makes more"
        self.paragraphs = [
            "U(n, e) is the errors expected of a leaf of n cases, e of them wrong.\n"
            f"For a confidence of {recipe.confidence:g}, z = {recipe.deviate:.4f}.\n"
            f"The simpler choice wins unless it {margin} errors."
        ]

    def prune(self, batch: Batch, cases: NodeCases) -> Task[Nodes]:
        """Prune the subtree of a lone node, which has these cases."""
        batch.nodes["change"] = CHANGED  # so that no sum is skipped
        step = _Watched(self, batch, cases)
        node = yield from Pruner.prune(step, batch)
        if not step.has_raised:
            is_leaf = node["attribute"].item() == LEAF
            step.say("It is pruned to a leaf." if is_leaf else "The subtree stays.")
        return node


class _Watched(Pruner):
    """The builder's step for one node, which tells `pruning` what it weighs."""

    def __init__(self, pruning: Pruning, batch: Batch, cases: NodeCases) -> None:
        super().__init__(pruning.recipe, pruning.recipe.estimator)
        self.pruning, self.cases = pruning, cases
        stump, self.children = stump_of(pruning.builder, batch, self.recipe)
        self.below = cases_below(cases, stump)
        self.branch_lines, self.has_raised = list[str](), False

    def prune(self, batch: Batch) -> Task[Nodes]:
        """The step calls this for its children, and then for itself if it raises one."""
        if batch.nodes["depth"][0] < self.children["depth"][0]:
            self.has_raised = True
            self.say("That branch is raised in its place, and is pruned again with these cases.")
            return (yield from self.pruning.prune(batch, self.cases))
        places = self.children["outcome"].searchsorted(batch.nodes["outcome"])
        each = zip(one_by_one(batch), places.tolist(), strict=True)
        pruned = np.concatenate((yield [self.pruning.prune(b, self.below[i]) for b, i in each]))
        self.children[places] = pruned
        return pruned

    def try_branches(
        self, batch: Batch, division: Division, branches: Indexes, ceilings: NDArray[np.float64]
    ) -> Task[NDArray[np.float64]]:
        """Also write out the sum, unless the branch is a leaf: that would be the leaf's again."""
        if (largest := division.children[branches])["attribute"].item() != LEAF:
            leaves = _leaves_if_raised(batch, largest)
            terms = " + ".join(f"U({count_text(n)}, {count_text(e)})" for n, e in leaves)
            total = _sum_text([estimate_of(n, e, self.recipe) for n, e in leaves])
            condition = self.below[branches.item()].path[-1]
            self.branch_lines.append(f"as its largest branch, {condition}: {terms} = {total}")
        return super().try_branches(batch, division, branches, ceilings)

    def say(self, verdict: str) -> None:
        """Add the node's paragraph."""
        cases, recipe, lines, estimates = self.cases, self.recipe, [], []
        for child, met in zip(self.children, self.below, strict=True):
            if child["attribute"] == LEAF:
                estimates.append(estimate_of(met.weight, met.errors, recipe))
                lines.append(f"{met.path[-1]}: {estimate_text(met.weight, met.errors, recipe)}")
            else:
                estimates.append(child["estimate"])
                lines.append(f"{met.path[-1]}: {figure(estimates[-1])}, from above")
        lines.append(f"as a subtree: {_sum_text(estimates)}")
        lines.append(f"as a leaf: {estimate_text(cases.weight, cases.errors, recipe)}")
        heading = f"At {cases.place}: {cases.describe()}"
        self.pruning.paragraphs.append(paragraph(heading, [*lines, *self.branch_lines, verdict]))


def _leaves_if_raised(batch: Batch, branch: Nodes) -> list[tuple[float, float]]:
    """The weight and errors at each leaf of a branch, with all of a lone node's cases sent down."""
    leaves, pending = [], [copy_of(batch)]
    graft(pending[0].nodes, branch)
    pending[0].nodes["change"] = CHANGED
    while pending:
        node = (batch := pending.pop()).nodes
        if node["attribute"].item() == LEAF:
            leaves.append((node["weight"].item(), node["errors"].item()))
        else:
            division = divide(batch)
            cases = division.cases_of(np.arange(len(division.children))[::-1].copy())
            pending += one_by_one(Batch(batch.site, *cases, None))
    return leaves


def _sum_text(estimates: list[float]) -> str:
    return f"{' + '.join(map(figure, estimates))} = {figure(sum(estimates))}"
