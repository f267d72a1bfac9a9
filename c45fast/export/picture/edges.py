"""Where the boxes of an SVG picture go, and the edges between them."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from c45fast.export.picture.colours import BEST, LINE
from c45fast.export.picture.layout import Extent, axes
from c45fast.export.picture.shapes import LEADING

_FORK = 12  # from a box to where its edges part
_BEND = 7
_LABEL_START = _FORK + _BEND + 3
LABEL_STEP = 18  # labels get whole steps of room, so that cousins often line up too


class Footprint(NamedTuple):
    """All that the layout needs to know of a box, and of the edge into it."""

    parent: int
    width: int
    up: int
    down: int
    label_steps: int = 0
    label_lines: int = 0
    flow: float = 0.0
    is_best: bool = False

    @property
    def thickness(self) -> float:
        """Of the edge."""
        return 2.5 if self.is_best else 1.2 + 6 * self.flow


# The middle of a box's left side, and from there the top left of its edge's label.
Place = tuple[float, float, float, int]


class Arrangement(NamedTuple):
    """A place for each box, the edges as markup, and the size of it all."""

    places: list[Place]
    edges: str
    width: float
    height: float


def arrange(boxes: Sequence[Footprint]) -> Arrangement:
    """Lay out a tree of boxes, in which parents precede children."""
    heights = [LEADING * box.label_lines + ceil(box.thickness / 2) + 1 for box in boxes]
    lefts, extents = _across(boxes, heights)
    ys = axes([box.parent for box in boxes], extents)
    places = [
        (x, y, extents[box.parent].right + _LABEL_START - x, -height)
        for box, x, y, height in zip(boxes, lefts, ys, heights, strict=True)
    ]
    edges = [
        _edge(box, extents[box.parent].right, ys[box.parent], lefts[i], ys[i])
        for i, box in sorted(enumerate(boxes[1:], 1), key=lambda pair: pair[1].is_best)
    ]
    return Arrangement(
        places,
        "\n".join([f'<g fill="none" stroke="{LINE}">', *edges, "</g>"]),
        max(extent.right for extent in extents),
        max(y + extent.down for y, extent in zip(ys, extents, strict=True)),
    )


def _across(
    boxes: Sequence[Footprint], label_heights: list[int]
) -> tuple[list[float], list[Extent]]:
    """Where each box starts, in line with its siblings, and the room that it and its edge take."""
    labels = [0] * len(boxes)
    for box in boxes[1:]:
        labels[box.parent] = max(labels[box.parent], box.label_steps * LABEL_STEP)
    lefts: list[float] = []
    extents: list[Extent] = []
    for box, label_height in zip(boxes, label_heights, strict=True):
        left = extents[box.parent].right + _LABEL_START + labels[box.parent] + 7 if lefts else 0
        lefts.append(left)
        extents.append(Extent(left + box.width, max(box.up, label_height), box.down))
    return lefts, extents


def _edge(box: Footprint, start_x: float, start_y: float, x: float, y: float) -> str:
    bend = min(_BEND, abs(y - start_y) / 2)
    turn = bend if y > start_y else -bend
    path = (
        f"M{start_x} {start_y}h{_FORK - bend}q{bend} 0 {bend} {turn}"
        f"V{y - turn}q0 {turn} {bend} {turn}H{x}"
    )
    colour = f' stroke="{BEST}"' if box.is_best else ""
    return f'<path d="{path}" stroke-width="{box.thickness:.1f}"{colour}/>'
