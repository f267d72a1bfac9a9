"""A drawing as SVG.

It has no ids, style sheet or script, and brings its own background, so any number of pictures can
share a page of any colour.
"""

from base64 import b64encode
from collections.abc import Sequence
from functools import lru_cache
from html import escape
from math import ceil

from c45fast.export.picture.colours import BEST, INK, PAPER
from c45fast.export.picture.drawing import Box, Drawing
from c45fast.export.picture.edges import LABEL_STEP, Footprint, Place, arrange
from c45fast.export.picture.lettering import BOLD, FONTS, SIZE, width, wrap
from c45fast.export.picture.shapes import FAINT, LEADING, STRONG, Shape, lines, shape_of, widest
from c45fast.tree.tree import NONE

_MARGIN = 18
_LEAST_WIDTH = 340
_STEM = Footprint(NONE, 0, 0, 0)  # where a box's branches start

_arrange_few = lru_cache(maxsize=1024)(arrange)  # branches that differ are mostly of one size


def to_svg(drawing: Drawing) -> str:
    """A whole SVG document."""
    boxes = drawing.boxes
    shapes = _whole_shapes(boxes, {})
    places, edges, across, down = arrange([*map(_footprint, boxes, shapes)])
    inner = max(_LEAST_WIDTH, across)
    heading, top = _heading(drawing, inner)
    wide, high = ceil(inner + 2 * _MARGIN), ceil(top + down + _MARGIN)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{wide}" height="{high}" '
            f'viewBox="0 0 {wide} {high}" font-family="{FONTS}" font-size="{SIZE}" fill="{INK}" '
            'xml:space="preserve">',
            f"<title>Decision tree for {escape(drawing.title)}</title>",
            f'<rect width="{wide}" height="{high}" rx="8" fill="{PAPER}"/>',
            heading,
            f'<g transform="translate({_MARGIN} {top})">',
            edges,
            *map(_node, boxes, shapes, places),
            "</g>\n</svg>\n",
        ]
    )


def notebook_bundle(svg: str) -> dict[str, str]:
    """A picture for Jupyter. As HTML it scrolls, where a bare image would shrink to fit."""
    source = "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()
    image = f'<img alt="Decision tree" style="max-width:none" src="{source}">'
    return {"image/svg+xml": svg, "text/html": f'<div style="overflow:auto">{image}</div>'}


def _whole_shapes(boxes: Sequence[Box], drawn: dict[int, Shape]) -> list[Shape]:
    """Each box with its branches. Those already `drawn` are known by their identity."""
    shapes = [*map(shape_of, boxes)]
    for i, box in enumerate(boxes):
        if box.branches:
            if id(box.branches) not in drawn:
                drawn[id(box.branches)] = _branches(
                    box.branches, _whole_shapes(box.branches, drawn)
                )
            shapes[i] = _side_by_side(shapes[i], drawn[id(box.branches)])
    return shapes


def _branches(boxes: Sequence[Box], shapes: list[Shape]) -> Shape:
    """Some branches, drawn from their top left."""
    places, edges, across, down = _arrange_few((_STEM, *map(_footprint, boxes, shapes)))
    markup = "".join([edges, *map(_node, boxes, shapes, places[1:])])
    up = ceil(places[0][1])
    return Shape(markup, ceil(across), up, ceil(down - up))


def _side_by_side(own: Shape, rest: Shape) -> Shape:
    markup = f'{own.markup}<g transform="translate({own.width} {-rest.up})">{rest.markup}</g>'
    return Shape(markup, own.width + rest.width, max(own.up, rest.up), max(own.down, rest.down))


def _footprint(box: Box, shape: Shape) -> Footprint:
    steps = ceil(widest(box.edge, BOLD if box.is_best else 1) / LABEL_STEP)
    return Footprint(box.parent, *shape[1:], steps, len(box.edge), box.flow, box.is_best)


def _node(box: Box, shape: Shape, place: Place) -> str:
    x, y, label_x, label_y = place
    style = f'{STRONG} fill="{BEST}"' if box.is_best else ""
    label = lines(box.edge, label_x, label_y, style)
    tip = box.tip and f"<title>{escape(box.tip, False)}</title>"
    return f'<g transform="translate({x} {y})">{tip}{label}{shape.markup}</g>'


def _heading(drawing: Drawing, room: float) -> tuple[str, int]:
    """The class's name, the legend and the remarks, and the y at which they end."""
    pieces = [lines((drawing.title,), _MARGIN, _MARGIN, STRONG)]
    x, y = ceil(width(drawing.title) * BOLD) + 14, _MARGIN
    for colour, name in drawing.legend:
        size = 16 + ceil(width(name))
        if x + size > room:
            x, y = 0, y + LEADING + 4
        swatch = f'x="{_MARGIN + x}" y="{y + 1}" width="11" height="11" rx="2" fill="{colour}"'
        pieces.append(f"<rect {swatch}/>{lines((name,), _MARGIN + x + 16, y)}")
        x += size + 14
    remarks = tuple(line for remark in drawing.remarks for line in wrap(remark, room, 9))
    pieces.append(lines(remarks, _MARGIN, y + LEADING + 6, FAINT))
    return "\n".join(pieces), y + LEADING * (len(remarks) + 1) + 20
