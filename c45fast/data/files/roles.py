"""Which of a file's columns is the class, which the weight, and which are left out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from c45fast.data.files.layout import NO_HEADER, Layout
from c45fast.data.frames import check_distinct
from c45fast.data.options import ReadOptions, find_column, flag, shown
from c45fast.errors import DataError


@dataclass(frozen=True)
class Roles:
    """The columns of a training file, by name."""

    target: str
    weight: str | None
    ignored: list[str]
    attributes: list[str]
    declared: dict[str, Any]  # as in Layout, with the categorical option

    @classmethod
    def of(cls, layout: Layout, options: ReadOptions, where: str) -> Self:
        """The roles that the options and the file's own declarations give."""
        names = layout.names
        try:
            check_distinct(names, where)
        except DataError as error:
            may_be_data = layout.is_sheet and options.header is None
            raise DataError(f"{error} {NO_HEADER}." if may_be_data else str(error)) from None

        def one(option: str, default: str | None) -> str | None:
            key = getattr(options, option)
            return default if key is None else names[find_column(names, key, option, where)]

        weight = one("weight", layout.weight)
        ignored = [*layout.ignored, *named(names, options.ignore, "ignore", where)]
        spare = set(ignored) | {weight, layout.weight}
        last = next((name for name in reversed(names) if name not in spare), None)
        target = one("target", layout.target or last)
        if target is None or target in spare:
            raise DataError(
                f"{where}: the class column cannot also be ignored or be the weight. "
                f"Choose another with {flag('target')}."
            )
        attributes = [name for name in names if name not in spare and name != target]
        if not attributes:
            raise DataError(
                f"{where} has no column to learn from besides the class, {shown(target)}. If its "
                f"cells were not told apart, name what parts them with {flag('separator')}."
            )
        declared: dict[str, Any] = dict(layout.declared)
        for name in named(names, options.categorical, "categorical", where):
            if not isinstance(declared.get(name), frozenset):
                declared[name] = "category"
        if weight is not None:
            declared.pop(weight, None)
        return cls(target, weight, list(dict.fromkeys(ignored)), attributes, declared)

    @property
    def needed(self) -> list[str]:
        """The columns to read."""
        return [*self.attributes, self.target, *filter(None, [self.weight])]

    @property
    def read_as_text(self) -> set[str]:
        """The columns whose cells must be seen as they are written."""
        declared = (name for name, kind in self.declared.items() if kind not in ("number", "date"))
        return {*declared, self.target}

    def narrowed(self, span: range) -> Self:
        """With only some of the attributes."""
        return replace(self, attributes=self.attributes[span.start : span.stop])


def named(names: list[str], keys: Sequence[str] | None, option: str, where: str) -> list[str]:
    """The columns that an option lists. An entry that is no column's name may hold commas."""
    known = set(names)
    parts = (part for key in keys or () for part in ([key] if key in known else key.split(",")))
    return [names[find_column(names, part, option, where)] for part in parts if part]
