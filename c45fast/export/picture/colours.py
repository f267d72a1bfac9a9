"""The colours of classes."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

INK = "#1d2430"
FAINT_INK = "#59636f"
LINE = "#a9b2bd"
PAPER = "#ffffff"
PANEL = "#f4f6f8"
BEST = "#00694d"
OTHER_CLASSES = "#d5d9df"

# Both sets were made for colour-blind readers: the first by Okabe and Ito, the second by Petroff.
_FEW = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
_MANY = (
    *("#3f90da", "#ffa90e", "#bd1f01", "#94a4a2", "#832db6"),
    *("#a96b59", "#e76300", "#b9ac70", "#717581", "#92dadd"),
)


def class_colours(prominence: NDArray[np.float64]) -> list[str]:
    """A colour for each class. Past ten, only the most prominent have their own."""
    palette = _FEW if len(prominence) <= len(_FEW) else _MANY
    chosen = sorted((-prominence).argsort(kind="stable")[: len(palette)].tolist())
    own = dict(zip(chosen, palette, strict=False))
    return [own.get(label, OTHER_CLASSES) for label in range(len(prominence))]


@cache
def tint(colour: str) -> str:
    """A pale form of a colour, to go behind text."""
    return "#" + "".join(f"{255 - (255 - part) // 8:02x}" for part in bytes.fromhex(colour[1:]))
