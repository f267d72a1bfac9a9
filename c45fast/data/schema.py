"""What a model knows about its columns, so that new data is read as the training data was."""

import re
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from c45fast.data.limits import MAX_CELL_LENGTH
from c45fast.data.options import ReadOptions

Kind = Literal["number", "date", "datetime", "time", "category"]
Category = str | bool | int | float

# One array for each attribute. An ordered attribute is any real type, with NaN for missing; a
# categorical one holds signed indexes into its values, with -1 for missing. A table that is all
# numbers may be one 2-D array, attributes by rows. Arrays may be strided and read-only.
Columns = list[NDArray[Any]] | NDArray[Any]

_STYLES = {
    "": "",
    "point": "",
    "comma": ", decimal comma",
    "dmy": ", day first",
    "mdy": ", month first",
}
_FORMATTED = re.compile(r"\d{4}-\d\d-\d\d|(?:[-\d]{10} )?\d\d:\d\d:\d\d(?:\.\d{6})?(?:\+00:00)?")


@dataclass(frozen=True)
class Attribute:
    """A column that a tree may test.

    A date is encoded as days since 1970, a datetime as microseconds since 1970 (UTC, if it has a
    zone) and a time as microseconds since midnight.
    """

    name: str
    kind: Kind = "number"
    values: tuple[Category, ...] = field(default=(), repr=False)  # those seen in training, sorted
    style: str = ""  # how its text was read: "point" or "comma", "dmy" or "mdy"
    utc: bool = False  # whether its datetimes had a zone
    unit: str = ""  # what its numbers were written with, such as "$", "%" or "kg"

    @property
    def is_categorical(self) -> bool:
        """Whether its values have no order."""
        return self.kind == "category"

    @cached_property
    def codes(self) -> dict[Category, int]:
        """The index of each value."""
        return {value: code for code, value in enumerate(self.values)}

    @cached_property
    def form(self) -> str:
        """What its values are, even as categories: "number", "date" (or time), or "category"."""
        if not self.is_categorical:
            return "number" if self.kind == "number" else "date"
        if self.values and type(self.values[0]) in (int, float):
            return "number"
        are_dates = self.values and all(_FORMATTED.fullmatch(str(v)) for v in self.values)
        return "date" if are_dates else "category"

    def describe(self) -> str:
        """How the column was read, in a few words."""
        if self.is_categorical:
            return "1 category" if len(self.values) == 1 else f"{len(self.values):,} categories"
        unit = self.unit and f", in {self.unit}"
        return self.kind + unit + _STYLES[self.style] + (", UTC" if self.utc else "")

    def format(self, number: float) -> str:
        """An encoded value or threshold as text that reads back exactly."""
        if self.kind == "number" or not abs(number) < 2**63:
            return repr(float(number)).removesuffix(".0")
        if self.kind == "date":
            return str(np.datetime64(int(np.floor(number)), "D"))
        day, _, time = str(np.datetime64(int(np.floor(number)), "us")).partition("T")
        time = time.removesuffix(".000000")
        return time if self.kind == "time" else f"{day} {time}{'+00:00' if self.utc else ''}"


@dataclass(frozen=True)
class Source:
    """The file that a table came from."""

    options: ReadOptions  # as given, with the header, separator and format that were found
    columns: tuple[str, ...]  # all of them, in the file's order

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """The reverse of `dataclasses.asdict`."""
        return cls(ReadOptions(**data["options"]), _texts(data["columns"]))


@dataclass(frozen=True, eq=False)
class Schema:
    """The attributes in column order, and the classes in sorted order."""

    attributes: tuple[Attribute, ...]
    classes: NDArray[Any]
    target: str = "class"
    inputs: tuple[str, ...] = ()  # every column of X, left out or not; by default, the attributes
    named: bool = True  # False if the names are only x0, x1, ...
    left_out: tuple[tuple[str, str], ...] = ()  # each a column's name and the reason
    source: Source | None = None

    def __post_init__(self) -> None:
        if not self.inputs:
            object.__setattr__(self, "inputs", tuple(a.name for a in self.attributes))

    @property
    def class_names(self) -> list[str]:
        """The classes as text."""
        return [str(label) for label in self.classes]

    @cached_property
    def positions(self) -> list[int]:
        """Where each attribute is among the inputs."""
        position = {name: i for i, name in enumerate(self.inputs)}
        return [position[attribute.name] for attribute in self.attributes]

    @cached_property
    def all_numbers(self) -> bool:
        """Whether every input is a numeric attribute, so that a matrix needs no encoding."""
        return sum(a.kind == "number" for a in self.attributes) == len(self.inputs)

    @cached_property
    def class_attribute(self) -> Attribute:
        """The class, as a categorical column."""
        return Attribute(self.target, "category", tuple(self.classes.tolist()))

    def to_dict(self) -> dict[str, Any]:
        """Plain data for the model file."""
        return {
            "attributes": [
                [a.name, a.kind, list(a.values), a.style, a.utc, a.unit] for a in self.attributes
            ],
            "classes": self.classes.tolist(),
            "class_type": self.classes.dtype.str,
            "target": self.target,
            "inputs": list(self.inputs),
            "named": self.named,
            "left_out": [list(pair) for pair in self.left_out],
            "source": self.source and asdict(self.source),
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """The reverse of `to_dict`. Raises ValueError for anything that it could not have given."""
        try:
            schema = cls(
                tuple(_attribute(*entry) for entry in data["attributes"]),
                _classes(data["classes"], np.dtype(_texts([data["class_type"]])[0])),
                _texts([data["target"]])[0],
                _texts(data["inputs"]),
                data["named"],
                tuple((name, reason) for name, reason in map(_texts, data["left_out"])),
                None if data["source"] is None else Source.from_dict(data["source"]),
            )
            _require(isinstance(schema.named, bool), "a flag is neither true nor false")
            _require(len(set(schema.inputs)) == len(schema.inputs), "two columns have one name")
            _require(schema.positions == sorted(set(schema.positions)), "columns are out of order")
        except (KeyError, TypeError, OverflowError, SyntaxError) as error:
            raise ValueError(f"the schema is malformed ({error!r})") from None
        return schema


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise ValueError(f"the schema is malformed ({fault})")


def _texts(items: Any) -> tuple[str, ...]:
    is_list = isinstance(items, list | tuple)
    _require(is_list and all(isinstance(item, str) for item in items), "a name is not text")
    return tuple(items)


def _values(items: Any) -> tuple[Category, ...]:
    is_list = isinstance(items, list)
    _require(is_list and all(isinstance(v, Category) for v in items), "a value has no known type")
    _require(len(set(items)) == len(items), "a value is repeated")
    return tuple(items)


def _attribute(
    name: str, kind: Kind, values: Any, style: str, utc: bool, unit: str = ""
) -> Attribute:
    _require(kind in get_args(Kind) and style in _STYLES, "a column is of no known kind")
    _require(isinstance(utc, bool), "a flag is neither true nor false")
    _require(kind == "category" or not values, "an ordered column has categories")
    return Attribute(_texts([name])[0], kind, _values(values), style, utc, _texts([unit])[0])


def _classes(labels: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    _require(dtype.kind in "biufUO" and dtype.itemsize <= 4 * MAX_CELL_LENGTH, "bad class type")
    classes = np.array(_values(labels), dtype=str if dtype.kind == "U" else dtype)
    _require(len(labels) > 0 and classes.tolist() == labels, "the classes do not fit their type")
    return classes
