"""The options of a classifier, as scikit-learn, `repr`, `help` and the model file see them."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from functools import wraps
from numbers import Integral, Real
from typing import Any, Self

from c45fast.errors import OptionError
from c45fast.options import Options


class Parameters(Options):
    """Everything that follows from the declared options."""

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if "__dataclass_fields__" not in vars(cls.__bases__[0]):
            return
        cls.__init__ = _checking_names(cls.__init__)  # type: ignore[method-assign]
        if cls.__doc__:
            cls.__doc__ = f"{inspect.cleandoc(cls.__doc__)}\n\n{_parameter_list(cls)}"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The options, by name."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def set_params(self, **params: Any) -> Self:
        """Change some options. They are checked by the next `fit`."""
        _check_names(self, params, OptionError)
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        shown = ((field, repr(getattr(self, field.name))) for field in fields(self))
        changed = [f"{field.name}={text}" for field, text in shown if text != repr(field.default)]
        return f"{type(self).__name__}({', '.join(sorted(changed))})"


def _checking_names(init: Callable[..., None]) -> Any:
    """A dataclass's constructor, with errors that name the classifier and not its options."""

    @wraps(init)
    def checked(self: Options, *unnamed: Any, **options: Any) -> None:
        if unnamed:
            raise TypeError(f"{type(self).__name__} takes options by name only, as in max_depth=3.")
        _check_names(self, options, TypeError)
        init(self, **options)

    return checked


def _check_names(model: Options, given: Mapping[str, Any], error: type[Exception]) -> None:
    known = model.__dataclass_fields__.keys()
    for name in sorted(given.keys() - known):
        from difflib import get_close_matches  # slow to import

        hint = "".join(f"Did you mean {close!r}? " for close in get_close_matches(name, known, 1))
        raise error(
            f"Invalid parameter {name!r} for {type(model).__name__}. {hint}"
            f"Its parameters are {', '.join(sorted(known))}."
        )


def _parameter_list(options: type[Options]) -> str:
    lines = ["Parameters", "----------"]
    for field in fields(options):
        lines.append(
            f"{field.name} : {field.metadata['values'].description}, default={field.default!r}"
        )
        text = field.metadata["help"]
        lines.append(textwrap.indent(textwrap.fill(f"{text[0].upper()}{text[1:]}.", 84), "    "))
    return "\n".join(lines)


def to_plain(value: Any) -> Any:
    """An option's value as JSON-ready data. A mapping is its pairs, since keys need not be text."""
    if isinstance(value, Mapping):
        return {"pairs": to_plain(value.items())}
    if hasattr(value, "tolist"):
        return to_plain(value.tolist())
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    return [to_plain(item) for item in value] if isinstance(value, Iterable) else str(value)


def from_plain(value: Any) -> Any:
    """The reverse of `to_plain`, except that every sequence comes back as a list."""
    if not isinstance(value, dict):
        return value
    return {tuple(k) if isinstance(k, list) else k: from_plain(v) for k, v in value["pairs"]}
