"""Exact C4.5 and ID3 decision trees, fast."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from c45fast.errors import (
    C45Error,
    DataError,
    DataWarning,
    ExportError,
    ModelFileError,
    NotFittedError,
    OptionError,
)

if TYPE_CHECKING:
    from c45fast.data.files.table import read_table
    from c45fast.estimators.boosted import BoostedC45Classifier
    from c45fast.estimators.gains import gain_steps, gain_table
    from c45fast.estimators.loading import load
    from c45fast.estimators.rules import RuleSetClassifier
    from c45fast.estimators.trees import C45Classifier, ID3Classifier
    from c45fast.estimators.validation import cross_validate

# Imported on first use, so that the command line's help does not wait for NumPy.
_HOMES = {
    "read_table": "data.files.table",
    "C45Classifier": "estimators.trees",
    "ID3Classifier": "estimators.trees",
    "BoostedC45Classifier": "estimators.boosted",
    "RuleSetClassifier": "estimators.rules",
    "cross_validate": "estimators.validation",
    "gain_steps": "estimators.gains",
    "gain_table": "estimators.gains",
    "load": "estimators.loading",
}

__all__ = [
    "BoostedC45Classifier",
    "C45Classifier",
    "C45Error",
    "DataError",
    "DataWarning",
    "ExportError",
    "ID3Classifier",
    "ModelFileError",
    "NotFittedError",
    "OptionError",
    "RuleSetClassifier",
    "cross_validate",
    "gain_steps",
    "gain_table",
    "load",
    "read_table",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
