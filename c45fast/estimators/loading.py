"""Loading a saved classifier."""

import os
from typing import Any

from c45fast.atomic import Path
from c45fast.data.limits import MAX_CLASSES
from c45fast.errors import ModelFileError
from c45fast.estimators.base import Classifier
from c45fast.estimators.registry import LEARNERS
from c45fast.tree.file import State, read_state, require

_MOST_PADDED_CHARACTERS = 2**26


def load(path: Path) -> Classifier[Any]:
    """The classifier that `save` wrote. A file that is not sound raises ModelFileError."""
    with open(os.path.expanduser(path), "rb") as file:
        try:
            return _restore(read_state(file))
        except ModelFileError as error:
            fault = str(error)
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
            fault = f"it is damaged ({error!s:.200})"
        except RecursionError:
            fault = "it is damaged (its header is nested too deeply)"
    raise ModelFileError(f"Cannot load {os.fspath(path)}: {fault}.")


def _restore(state: State) -> Classifier[Any]:
    learner = LEARNERS.get(state["learner"])
    if learner is None:
        raise _too_new(state["learner"])
    if unknown := state["options"].keys() - learner.options.__dataclass_fields__.keys():
        raise _too_new(min(unknown))
    _check_size_of_classes(state["schema"]["classes"], state["schema"]["class_type"])
    return learner.load().restore(state)


def _too_new(name: Any) -> ModelFileError:
    return ModelFileError(f"it uses {name!r:.40}, which this release lacks. Upgrade c45fast")


def _check_size_of_classes(classes: list[Any], class_type: str) -> None:
    """NumPy pads text to the longest, so a small file could otherwise ask for gigabytes."""
    require(len(classes) <= MAX_CLASSES, "there are too many classes")
    if class_type != "|O":
        longest = max((len(str(label)) for label in classes), default=0)
        require(len(classes) * longest <= _MOST_PADDED_CHARACTERS, "the classes are too long")
