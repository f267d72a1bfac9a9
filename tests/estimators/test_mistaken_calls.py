"""Calls that a newcomer might guess at."""

import pytest
from command_line import WEATHER

from c45fast import C45Classifier, OptionError, cross_validate, read_table
from c45fast.estimators.registry import LEARNERS

X, y = read_table(WEATHER)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.to_svg("tree.svg"), "max_nodes must be a number"),
        (lambda model: model.to_text("tree.txt"), "max_nodes must be a number"),
        (lambda model: model.to_sql(X), "table must be a table's name"),
        (lambda model: cross_validate(type(model), X, y), "must be a classifier"),
    ],
)
def test_the_mistake_is_named(call, message):
    with pytest.raises(OptionError, match=message):
        call(C45Classifier().fit(X, y))


@pytest.mark.parametrize("learner", LEARNERS.values())
def test_a_misspelt_option_gets_the_nearest(learner):
    classifier, hint = (
        learner.load(),
        f"'maxdepth' for {learner.class_name}. Did you mean 'max_depth'",
    )
    with pytest.raises(TypeError, match=hint):
        classifier(maxdepth=3)
    with pytest.raises(OptionError, match=hint):
        classifier().set_params(maxdepth=3)
    with pytest.raises(TypeError, match=f"^{learner.class_name} takes options by name"):
        classifier(3)
