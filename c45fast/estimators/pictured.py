"""The pictures and the report of a classifier that is one tree.

What draws them is imported when it is used, so that no other command waits for it.
"""

import gc
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from c45fast.errors import DataError, NotFittedError, OptionError
from c45fast.estimators.deciding import Deciding
from c45fast.export.heaviest import heaviest_part
from c45fast.tree.confusion import Cells, count_cells
from c45fast.tree.tree import Tree

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from c45fast.export.picture.drawing import Drawing
    from c45fast.rules.paths import PathRules

NODES_DRAWN = 50


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A drawing has many small objects and no cycles: searching it for some would take a third."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Pictured(Deciding):
    """A tree as SVG, as DOT, as a web page and in a notebook."""

    @property
    @abstractmethod
    def tree_(self) -> Tree:
        """The tree."""

    @abstractmethod
    def to_rules(self) -> "PathRules":
        """A rule for each leaf."""

    @abstractmethod
    def _predicted_and_actual(self, X: Any, y: Any) -> tuple["NDArray[Any]", "NDArray[Any]"]:
        """Each row's predicted and actual class, as codes."""

    @_without_collecting()
    def to_svg(self, max_nodes: int | None = NODES_DRAWN, *, decisions: bool | None = None) -> str:
        """A picture of the tree's heaviest `max_nodes` nodes or, with None, of all.

        A model with costs or payoffs gives its decision diagram, unless `decisions` is False.
        """
        from c45fast.export.picture.svg import to_svg

        return to_svg(self._drawing(max_nodes, decisions))

    @_without_collecting()
    def to_dot(self, max_nodes: int | None = NODES_DRAWN, *, decisions: bool | None = None) -> str:
        """The picture of `to_svg`, for Graphviz."""
        from c45fast.export.picture.dot import to_dot

        return to_dot(self._drawing(max_nodes, decisions))

    def to_html(
        self,
        X: Any = None,
        y: Any = None,
        *,
        max_nodes: int | None = NODES_DRAWN,
        decisions: bool | None = None,
    ) -> str:
        """A report on one self-contained page. With `X` and `y`, it has the results on them too.

        It holds the whole tree: `max_nodes` and `decisions` apply to its picture.
        """
        test = None if X is None and y is None else self._tested(X, y)
        return self.to_html_counted(test, max_nodes, decisions)

    @_without_collecting()
    def to_html_counted(
        self,
        test: Cells | None = None,
        max_nodes: int | None = NODES_DRAWN,
        decisions: bool | None = None,
    ) -> str:
        """`to_html`, for test results that are already counted."""
        from c45fast.export.report.page import to_html

        drawing = self._drawing(max_nodes, decisions)
        return to_html(self.tree_, self.schema_, self.payoffs_, drawing, self.to_rules(), test)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        from c45fast.export.picture.svg import notebook_bundle

        try:
            return {"text/plain": repr(self)} | notebook_bundle(self.to_svg())
        except NotFittedError:
            return {"text/plain": repr(self)}

    def _drawing(self, max_nodes: int | None, decisions: bool | None) -> "Drawing":
        from c45fast.export.picture.decisions import DecisionDrawer
        from c45fast.export.picture.drawing import Drawer

        part = heaviest_part(self.tree_, max_nodes)
        if decisions or (decisions is None and self.payoffs_ is not None):
            return DecisionDrawer(part, self.schema_, self._require_payoffs()).drawing()
        return Drawer(part, self.schema_).drawing()

    def _tested(self, X: Any, y: Any) -> Cells:
        if X is None or y is None:
            raise OptionError("Test data needs both X and y.")
        predicted, actual = self._predicted_and_actual(X, y)
        if not (cells := count_cells(actual, predicted)):
            raise DataError("There is nothing to score: no row has a class.")
        return cells
