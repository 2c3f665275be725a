"""A tree as a picture: SVG, PNG, or DOT for Graphviz."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TypeAlias

from attrs import frozen
from rich.cells import cell_len, set_cell_size

from dtref.errors import InputError
from dtref.present.markup import FAINT, INK, RULE, element, escaped, image
from dtref.present.outline import contents, hidden, showing
from dtref.present.page import visible
from dtref.present.words import answer, condition, counted, label, outcome, size
from dtref.trees import Tree

MOST_NODES = 600
"""A larger tree is drawn from the top as far as this."""
MOST_PIXELS = 60_000_000
WIDEST_UPRIGHT = 1400
"""A tree that would be wider than this grows from left to right, where it takes less room."""

_COLOURS = ("#e69f00", "#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#555555")
"""Okabe and Ito's, which colour-blind readers can tell apart."""
_MARGIN, _PADDING, _LINE, _BAR, _GAP, _LONGEST = 14, 8, 17, 10, 14, 34

Point: TypeAlias = tuple[float, float]


@frozen
class Mark:
    """A word on a node, in a colour."""

    word: str
    colour: str


@frozen
class Box:
    """One node as it is drawn, under the answer that leads to it."""

    answer: str
    lines: tuple[str, ...]
    shares: tuple[Fraction, ...]
    is_leaf: bool
    mark: Mark | None
    children: tuple[int, ...]
    tip: str

    @property
    def width(self) -> float:
        return max(64, *map(_width, (self.answer, *self.lines))) + 2 * _PADDING

    @property
    def height(self) -> float:
        return _LINE * (len(self.lines) + 1) + _BAR * bool(self.shares) + _PADDING + 2


def _short(text: str) -> str:
    text = visible(text)
    return text if cell_len(text) <= _LONGEST else set_cell_size(text, _LONGEST - 1) + "…"


def _width(text: str) -> float:
    """A generous guess, since the reader's fonts are not known."""
    text = _short(text)
    broad = 2.5 * sum(map(str.isupper, text)) + 3.5 * sum(letter in "MWmw@%" for letter in text)
    return 7.1 * cell_len(text) + 1.2 * sum(map(str.isdigit, text)) + broad


def _boxes(
    tree: Tree,
    node: int,
    shown: set[int],
    marks: Mapping[int, Mark],
    digits: int,
    terse: bool = True,
) -> dict[int, Box]:
    """The nodes to draw, each before its children. `terse` leaves many classes to the bar."""
    boxes, waiting = {}, [(node, "", f"node {node}")]
    for place, reply, tip in waiting:  # It grows as children are found.
        here, mark = tree.nodes[place], marks.get(place)
        title = f"{here.test.feature}?" if here.test else outcome(tree, here.prediction, digits)
        lines = [title, contents(tree, here, digits)]
        if terse and cell_len(lines[1]) > _LONGEST and here.counts:
            lines[1] = counted(sum(here.counts), "row")
        if here.test and tree.task == "regression" and here.prediction is not None:
            lines[1] += f", {outcome(tree, here.prediction, digits)}"
        lines.append(hidden(tree, place, shown))
        lines.append(f"node {place}" + (f": {mark.word}" if mark else ""))
        counts = here.counts if here.counts and any(here.counts) else ()
        shares = tuple(Fraction(count, sum(counts)) for count in counts)
        branches = {b: child for b, child in enumerate(here.children) if child in shown}
        children = tuple(branches.values())
        about = "; ".join(filter(None, [tip, title, contents(tree, here, digits)]))
        boxes[place] = Box(
            reply, tuple(filter(None, lines)), shares, not here.test, mark, children, about
        )
        for branch, child in branches.items():
            assert here.test is not None
            reply = answer(here.test, branch).removeprefix("= ")
            waiting.append((child, reply, condition(here.test, branch, None)))
    return boxes


def _corners(boxes: Mapping[int, Box], upright: bool) -> dict[int, Point]:
    """The top left of each box. A subtree has a band to itself, and its root faces its children."""

    def breadth(place: int) -> float:
        return boxes[place].width + _GAP if upright else boxes[place].height + 2

    band: dict[int, float] = {}
    for place, box in reversed(list(boxes.items())):
        band[place] = max(breadth(place), sum(band[child] for child in box.children))
    root = next(iter(boxes))
    start, far = {root: 0.0}, {root: 0.0}
    tallest = max(box.height for box in boxes.values())
    for place, box in boxes.items():
        onward = far[place] + (tallest + 26 if upright else box.width + 28)
        edge = start[place] + (band[place] - sum(band[child] for child in box.children)) / 2
        for child in box.children:
            start[child], far[child], edge = edge, onward, edge + band[child]

    near: dict[int, float] = {}
    for place, box in reversed(list(boxes.items())):
        near[place] = start[place]
        if box.children and upright:  # Sideways, a root stays level with its first child.
            ends = [
                near[child] + breadth(child) / 2 for child in (box.children[0], box.children[-1])
            ]
            centred = (sum(ends) - breadth(place)) / 2
            near[place] = min(
                max(centred, start[place]), start[place] + band[place] - breadth(place)
            )
    return {p: (near[p], far[p]) if upright else (far[p], near[p]) for p in boxes}


def _extent(boxes: Mapping[int, Box], corners: Mapping[int, Point]) -> Point:
    return (
        max(x + boxes[place].width for place, (x, _) in corners.items()),
        max(y + boxes[place].height for place, (_, y) in corners.items()),
    )


def _colour(place: int) -> str:
    return (
        _COLOURS[place]
        if place < len(_COLOURS)
        else f"hsl({place * 137 % 360}, 55%, {28 + place % 2 * 50}%)"
    )


def _drawn(box: Box, x: float, y: float) -> str:
    def words(row: float, text: str, **style: str | float) -> str:
        place = {"x": x + box.width / 2, "y": y + _LINE * row + 12}
        return element("text", escaped(_short(text)), **place, **style)

    frame = element(
        "rect",
        x=x,
        y=y + _LINE,
        width=box.width,
        height=box.height - _LINE,
        rx=12 if box.is_leaf else 3,
        fill="#f3f5f7" if box.is_leaf else "#fff",
        stroke=box.mark.colour if box.mark else RULE,
        stroke_width=3 if box.mark else 1,
    )
    title, *middle, last = box.lines
    parts = [element("title", escaped(box.tip)), frame, words(0, box.answer)]
    parts.append(words(1.3, title, font_weight="bold"))
    parts += [words(row + 2.3, line, font_size=12) for row, line in enumerate(middle)]
    left, room = x + _PADDING, box.width - 2 * _PADDING
    top = y + _LINE * (len(middle) + 2.3) + 1
    for place, share in enumerate(box.shares):
        if width := room * float(share):
            parts.append(element("rect", x=left, y=top, width=width, height=7, fill=_colour(place)))
        left += width
    row = len(middle) + 2.2 + _BAR / _LINE * bool(box.shares)
    colour, weight = (box.mark.colour, "bold") if box.mark else (FAINT, "normal")
    parts.append(words(row, last, font_size=11, fill=colour, font_weight=weight))
    return element("g", *parts, text_anchor="middle")


def _edge(parent: Box, start: Point, child: Box, end: Point, upright: bool) -> str:
    if upright:
        x, to_x, to_y = start[0] + parent.width / 2, end[0] + child.width / 2, end[1] - 1
        path = f"M{x:.0f} {start[1] + parent.height:.0f}V{to_y - 12:.0f}H{to_x:.0f}V{to_y:.0f}"
    else:
        y, to_y = start[1] + 2 * _LINE, end[1] + 2 * _LINE
        path = f"M{start[0] + parent.width:.0f} {y:.0f}H{end[0] - 14:.0f}V{to_y:.0f}H{end[0]:.0f}"
    return element("path", d=path, fill="none", stroke=RULE, stroke_width=1.4)


def _legend(tree: Tree, room: float) -> tuple[list[str], float]:
    """The colour of each class, and the height that it takes."""
    parts, x, y = [], 0.0, 0.0
    for place, name in enumerate(map(label, tree.classes[:40])):
        if x and x + _width(name) + 16 > room:
            x, y = 0, y + _LINE
        parts.append(element("rect", x=x, y=y, width=11, height=11, fill=_colour(place)))
        parts.append(element("text", escaped(_short(name)), x=x + 16, y=y + 10, font_size=12))
        x += _width(name) + 28
    return parts, y + _LINE if parts else 0


def to_svg(
    tree: Tree,
    *,
    node: int = 0,
    levels: int | None = None,
    most: int | None = MOST_NODES,
    digits: int = 4,
    marks: Mapping[int, Mark] | None = None,
    reach: Iterable[int] = (),
) -> str:
    """A tree as an SVG image, with the class shares in each node.

    It shows the top `levels` under `node`, or `most` nodes, and the way to each node in `reach`.

    >>> from dtref.trees import Table, fit
    >>> to_svg(fit(Table.of([[1], [2]], ["a", "b"])))[:4]
    '<svg'
    """
    boxes = _boxes(tree, node, showing(tree, node, levels, most, reach), marks or {}, digits)
    upright = _extent(boxes, _corners(boxes, True))[0] <= WIDEST_UPRIGHT
    corners = _corners(boxes, upright)
    width, height = _extent(boxes, corners)
    legend, top = _legend(tree, width) if boxes[node].shares else ([], 0)
    top += 4 if upright else _MARGIN  # An upright root has no answer above it.
    edges = [
        _edge(box, corners[place], boxes[child], corners[child], upright)
        for place, box in boxes.items()
        for child in box.children
    ]
    nodes = [_drawn(box, *corners[place]) for place, box in boxes.items()]
    parts = [
        element("g", *legend, transform=f"translate({_MARGIN} {_MARGIN})"),
        element("g", "\n".join(edges + nodes), transform=f"translate({_MARGIN} {top})"),
    ]
    title = f"Decision tree: {size(tree)}"
    return image(title, width + 2 * _MARGIN, height + top + _MARGIN, parts)


def to_png(
    tree: Tree,
    *,
    node: int = 0,
    levels: int | None = None,
    most: int | None = MOST_NODES,
    digits: int = 4,
) -> bytes:
    """The picture that `to_svg` draws, as PNG. It needs the extra `png`."""
    try:
        from resvg_py import svg_to_bytes
    except ImportError:
        raise InputError("PNG needs resvg: pip install 'dtref[png]'; SVG needs nothing") from None
    svg = to_svg(tree, node=node, levels=levels, most=most, digits=digits)
    width, height = map(int, re.findall(r'viewBox="0 0 (\d+) (\d+)"', svg)[0])
    zoom = min(2, (MOST_PIXELS / (width * height)) ** 0.5)
    if zoom < 0.7:
        raise InputError("this tree is too large to read as PNG; draw fewer levels, or use SVG")
    return bytes(svg_to_bytes(svg_string=svg, zoom=zoom))


def to_dot(
    tree: Tree,
    *,
    node: int = 0,
    levels: int | None = None,
    most: int | None = None,
    digits: int = 4,
) -> str:
    """A tree in Graphviz's language."""

    def quoted(*lines: str) -> str:
        signs = {ord("\\"): "\\\\", ord('"'): '\\"', ord("&"): "&amp;"}
        return '"' + "\\n".join(visible(line).translate(signs) for line in lines) + '"'

    boxes = _boxes(tree, node, showing(tree, node, levels, most), {}, digits, terse=False)
    font = f'fontname="Helvetica", fontcolor="{INK}", color="{RULE}"'
    lines = [f"node [shape=box, {font}];", f"edge [{font}];"]
    for place, box in boxes.items():
        lines.append(f"{place} [label={quoted(*box.lines)}{', style=rounded' * box.is_leaf}];")
        lines += [f"{place} -> {c} [label={quoted(boxes[c].answer)}];" for c in box.children]
    return "digraph tree {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"
