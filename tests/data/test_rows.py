import random
from datetime import date, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from random_tables import random_table, rows_of
from reading import decode

from c45fast import C45Classifier, DataError, RuleSetClassifier
from c45fast.data.arrays import from_objects
from c45fast.data.encode import encode_new, encode_training


@pytest.mark.parametrize("learner", [C45Classifier, RuleSetClassifier])
@pytest.mark.parametrize("seed", range(12))
def test_a_lone_row_is_answered_as_it_is_in_a_table(seed, learner):
    table = random_table(seed, rows=80)
    model = learner().fit(table.X, table.y)
    alone = [model.predict_proba([list(row.values())])[0] for row in rows_of(table.X)]
    np.testing.assert_allclose(alone, model.predict_proba(table.X), atol=1e-12)


@pytest.mark.parametrize(
    ("row", "wanted"),
    [
        ([1.5, "b"], [1.5, "b"]),
        ((2, None), [2, None]),
        ([None, float("nan")], [None, None]),
        (["3", " a"], [3, "a"]),
        ([np.float32(4), "new"], [4, None]),
        ([2**60, np.str_("b")], [2**60, "b"]),
    ],
)
def test_cells_are_encoded_whether_or_not_they_need_interpreting(row, wanted):
    schema = encode_training([[0.5, "a"], [1, "b"]], [0, 1]).schema
    for X in ([row], dict(zip(["x0", "x1"], row, strict=True))):
        assert list(decode(schema, encode_new(schema, X)).values()) == [[cell] for cell in wanted]


@pytest.mark.parametrize("number", [2**53 + 1, 2**70 + 1])
def test_a_number_that_a_double_would_round_is_refused(number):
    model = C45Classifier().fit([[0.5, "a"], [1, "b"]], [0, 1])
    with pytest.raises(DataError, match="past 2"):
        model.predict([[0.5, "a"], [number, "a"]])


def test_pandas_columns_that_share_blocks_keep_their_names():
    pd = pytest.importorskip("pandas")
    cells = {"a": [1.0, 2.0], "b": [3, 4], "c": [5.0, 6.0], "d": ["u", "v"], "e": [7.0, 8.0]}
    X = pd.DataFrame(cells)
    schema = encode_training(X, [0, 1]).schema
    assert decode(schema, encode_new(schema, X.iloc[:, ::-1])) == cells


def test_dates_and_datetimes_are_counted_as_numpy_counts_them():
    rng, first = random.Random(0), datetime(1, 1, 1)
    cells = [first + timedelta(microseconds=rng.randrange(315 * 10**15)) for _ in range(3000)]
    cells += [cell.date() for cell in cells] + [date(2000, 2, 29), date(1900, 3, 1)]
    wanted = np.array(cells, "M8[us]").astype(np.int64).astype(float).tolist()
    column = from_objects([*cells, pd.Timestamp("1970-01-02"), None, pd.NaT, np.nan])
    assert column.data[:-3].tolist() == [*wanted, 86_400e6]
    assert column.gaps()[-3:].all()
    assert from_objects([datetime(1970, 1, 1, tzinfo=timezone(timedelta(hours=-1)))]).data == 3600e6
