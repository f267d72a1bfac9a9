"""Each row's best decision, from the sums of its classes' probabilities."""

from c45fast.export.sql.literals import approximate, double
from c45fast.tree.payoffs import Payoffs
from c45fast.tree.tree import NONE

_LEAST_AMOUNT = 1e-300  # any less is written as 0: PostgreSQL refuses a product that underflows


def choices(payoffs: Payoffs, own: str) -> str:
    """The tables that give a `decision` and its `expected` value for each `id`."""
    amounts = []
    for decision, rows in enumerate(zip(payoffs.matrix, *payoffs.loss_bounds, strict=True)):
        by_class = dict(enumerate(zip(*(row.tolist() for row in rows), strict=True)))
        by_class[NONE] = tuple(float(row.sum()) for row in rows)  # for Laplace's correction
        amounts += [
            f"({decision}, {c}, {', '.join(map(_amount, numbers))})"
            for c, numbers in by_class.items()
        ]
    values = ",\n  ".join(amounts)
    expected, low, high = (f"SUM(s.p * {double(f'm.{x}')})" for x in ("amount", "low", "high"))
    return f"""\
-- Each amount, and the same as a cost moved down and up by the tolerance for ties.
{own}amounts(decision, class, amount, low, high) AS (VALUES
  {values}),
{own}options AS (
  SELECT s.id, m.decision, {expected} AS expected,
    {low} AS low,
    MIN({high}) OVER (PARTITION BY s.id) AS best
  FROM {own}sums AS s JOIN {own}amounts AS m ON m.class = s.class GROUP BY s.id, m.decision),
{own}choices AS MATERIALIZED (
  SELECT id, decision, expected FROM (
    SELECT o.*, row_number() OVER (PARTITION BY id ORDER BY decision) AS place
    FROM {own}options AS o WHERE low <= best) AS tied WHERE place = 1)"""


def _amount(number: float) -> str:
    return approximate(0.0 if 0 < abs(number) < _LEAST_AMOUNT else number)
