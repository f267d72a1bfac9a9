"""A drawing in Graphviz's DOT language."""

from functools import lru_cache
from html import escape

from c45fast.export.picture.colours import BEST, FAINT_INK, INK, LINE, PANEL, PAPER, tint
from c45fast.export.picture.drawing import Box, Drawing

_BAR_LENGTH = 72
_TABLE = '<table border="0" cellborder="0" cellspacing="0" cellpadding="{}">{}</table>'
_FONT = f'fontname="Helvetica", fontsize=11, fontcolor="{INK}"'
_LOOKS = {
    "test": f'fillcolor="{PANEL}"',
    "leaf": 'style="filled,rounded", color="{colour}", fillcolor="{tint}", penwidth=1.5',
    "cut": 'style="filled,dashed"',
    "decision": "shape=square, margin=0.03",
    "chance": "shape=circle, margin=0",
    "outcome": 'shape=plain, style=""',
}


def to_dot(drawing: Drawing) -> str:
    """A directed graph, laid out from left to right."""
    statements = [
        f'graph [rankdir=LR, ordering=out, nodesep=0.15, ranksep=0.25, pad=0.2, bgcolor="{PAPER}"]',
        f"graph [{_FONT}, labelloc=t, labeljust=l, label=<{_heading(drawing)}>]",
        f'node [{_FONT}, shape=box, style=filled, color="{FAINT_INK}", fillcolor="{PAPER}"]',
        f'edge [{_FONT}, color="{LINE}", arrowhead=none]',
    ]
    pending, worded = [(box.parent, box) for box in drawing.boxes], dict[int, tuple[str, str]]()
    for place, (parent, box) in enumerate(pending):  # the list grows by their branches
        if id(box) not in worded:
            worded[id(box)] = _node(box), _edge(box)
        node, edge = worded[id(box)]
        statements.append(f"{place} [{node}]")
        if place:
            statements.append(f"{parent} -> {place} [{edge}]")
        pending += [(place, branch) for branch in box.branches]
    return "digraph tree {\n" + "".join(f"  {statement};\n" for statement in statements) + "}\n"


def _node(box: Box) -> str:
    look = _LOOKS[box.shape].format(colour=box.colour, tint=tint(box.colour))
    return f"{look}, label=<{_label(box)}>, tooltip={_tooltip(box.tip)}"


@lru_cache(maxsize=8192)
def _text(*lines: str) -> str:
    """Text for an HTML-like label, in which a backslash still starts an escape such as `\\N`."""
    escaped = (escape(line).replace("\\", "\\\\").replace("]", "&#93;") for line in lines)
    return "<br/>".join(escaped) or " "


def _tooltip(text: str) -> str:
    """Graphviz undoes a tooltip's escapes twice."""
    return '"' + escape(text).replace("\\", "\\" * 4).replace("\n", "&#10;") + '"'


def _label(box: Box) -> str:
    rows = [f"<b>{_text(*box.title)}</b>"]
    if box.notes:
        rows.append(f'<font color="{FAINT_INK}" point-size="10">{_text(*box.notes)}</font>')
    cells = "".join(
        f'<td bgcolor="{colour}" width="{length}" height="6"></td>'
        for colour, share in box.mix
        if (length := round(share * _BAR_LENGTH))
    )
    if cells:
        rows.append(_TABLE.format(0, f"<tr>{cells}</tr>"))
    return _TABLE.format(1, "".join(f"<tr><td>{row}</td></tr>" for row in rows))


def _edge(box: Box) -> str:
    if box.is_best:
        return f'label=<<b>{_text(*box.edge)}</b>>, color="{BEST}", fontcolor="{BEST}", penwidth=3'
    return f"label=<{_text(*box.edge)}>, penwidth={1 + 5 * box.flow:.1f}"


def _heading(drawing: Drawing) -> str:
    rows = [f"<b>{_text(drawing.title)}</b>"]
    rows += [f'<font color="{colour}">■</font> {_text(name)}' for colour, name in drawing.legend]
    rows += map(_text, drawing.remarks)
    return _TABLE.format(1, "".join(f'<tr><td align="left">{row}</td></tr>' for row in rows))
