"""Rough arithmetic may rule an attribute out only if exact arithmetic would."""

import numpy as np
import pytest

from c45fast import C45Classifier


def bits(weights):
    weights = weights[weights > 0]
    return -(weights * np.log2(weights / weights.sum())).sum()


def gains_of_cuts(x, y, weights, least):
    def side(chosen):
        return np.bincount(y[chosen], weights[chosen])

    known = ~np.isnan(x)
    sides = [(side(x <= value), side(x > value)) for value in np.unique(x[known])[:-1]]
    return [
        bits(side(known)) - bits(low) - bits(high)
        for low, high in sides
        if min(low.sum(), high.sum()) >= least
    ]


@pytest.mark.parametrize("seed", range(60))
def test_a_cut_that_only_just_pays_its_charge(seed):
    rng = np.random.default_rng(seed)
    n, n_classes = rng.choice([20, 33, 100, 1024]), rng.integers(2, 9)
    y = np.arange(n) % n_classes
    x = (rng.normal(size=n) + y * rng.choice([0, 1])).round(2)
    x[rng.random(n) < 0.1] = np.nan
    weights = rng.random(n) ** rng.choice([1, 3])
    least = 0.1 * weights.sum()
    gains = gains_of_cuts(x, y, weights, least)

    for spare in (1e-4, -1e-4):
        scale = (np.log2(len(gains)) + spare) / max(gains)
        stump = C45Classifier(
            min_cases=scale * least, max_depth=1, prune=False, collapse=False, weighting="counts"
        )
        stump.fit(x[:, None], y, scale * weights)
        assert len(stump.tree_) == (3 if spare > 0 else 1)
