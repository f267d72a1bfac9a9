"""Finding a model's columns in a file of new data, by name or by position."""

from collections.abc import Sequence
from typing import NamedTuple

from c45fast.data.files.layout import NO_HEADER, Layout, find_layout
from c45fast.data.files.roles import named
from c45fast.data.files.streams import Bytes
from c45fast.data.match import absent_columns, match_names
from c45fast.data.options import ReadOptions, find_column, flag, shown
from c45fast.data.schema import Schema
from c45fast.errors import DataError


class Places(NamedTuple):
    """Where a file has the columns that are wanted."""

    names: list[str]
    attributes: list[int]
    target: int | None
    weight: int | None
    carried: dict[str, int]

    @property
    def others(self) -> set[int]:
        """The class and the weight, if they are read."""
        return {i for i in (self.target, self.weight) if i is not None}

    @property
    def read(self) -> list[int]:
        """The attributes and the others."""
        return sorted({*self.attributes, *self.others})


class Finder:
    """Knows which columns are wanted. `labels` and `carry` are those of `read_batches`."""

    def __init__(
        self, schema: Schema, options: ReadOptions, labels: bool | None, carry: Sequence[str]
    ) -> None:
        self.schema, self.options, self.labels, self.carry = schema, options, labels, carry
        self.trained = schema.source.options if schema.source else ReadOptions()
        self.wanted = [attribute.name for attribute in schema.attributes]
        self.positional = not schema.named or self.trained.header is False

    def find_layout(self, data: Bytes, name: str, options: ReadOptions) -> Layout:
        """A text file's layout, with what training showed to go by."""
        return find_layout(data, name, options, self.trained.separator or ",", self._is_header)

    def _is_header(self, first_row: list[str]) -> bool:
        if self.positional or self.trained.file_format == "c45":
            return None not in match_names(self.wanted, list(dict.fromkeys(first_row)), loose=True)
        return True

    def _names(self, layout: Layout, where: str) -> list[str]:
        """The file's columns, under the model's names if they are known only by position."""
        own, schema = layout.names, self.schema
        if layout.header and not (self.positional and None in match_names(self.wanted, own, True)):
            return own
        full = list(schema.source.columns if schema.source else (*schema.inputs, schema.target))
        inputs = [name for name in schema.inputs if name != self.trained.weight]
        unlabelled = [name for name in full if name != schema.target]
        for width in (len(own), len(own) - len(layout.ignored)):
            if fitting := [order for order in (full, unlabelled) if len(order) == width]:
                return fitting[0] + own[width:]
        if len(own) == len(inputs):
            return inputs
        raise DataError(
            f"{where} has {len(own)} columns, which are matched by position. The model was "
            f"trained on {len(full)}, or {len(unlabelled)} without the class."
        )

    def _positions(self, layout: Layout, where: str, names: list[str]) -> list[int]:
        try:
            found = match_names(self.wanted, names, loose=True)
        except DataError as error:
            raise DataError(f"{where}: {error}") from None
        absent = [name for name, i in zip(self.wanted, found, strict=True) if i is None]
        if absent:
            lack = absent_columns(where, absent, names)
            no_header = len(absent) == len(found) and layout.file_format == "csv"
            raise DataError(f"{lack} {NO_HEADER}.") if no_header else lack
        return [i for i in found if i is not None]

    def _target(self, layout: Layout, where: str, names: list[str]) -> int | None:
        if self.labels is False:
            return None
        if self.options.target is not None:
            return find_column(names, self.options.target, "target", where)
        found = match_names([self.schema.target], names, loose=True)[0]
        if found is None and layout.target in names:
            return names.index(layout.target)
        if found is None and self.labels:
            raise DataError(
                f"{where} has no class column {shown(self.schema.target)}. If it has another "
                f"name, give that with {flag('target')}."
            )
        return found

    def needed(self, layout: Layout, where: str) -> list[int]:
        """The columns of a file that are read or carried."""
        places = self.places(layout, where)
        return sorted({*places.read, *places.carried.values()})

    def places(self, layout: Layout, where: str) -> Places:
        """Where a file has the columns."""
        names = self._names(layout, where)
        positions = self._positions(layout, where, names)
        target = self._target(layout, where, names)
        carried = {n: names.index(n) for n in named(names, self.carry, "carry", where)}
        key = self.options.weight if self.labels is not False else None
        weight = None if key is None else find_column(names, key, "weight", where)
        return Places(names, positions, target, weight, carried)
