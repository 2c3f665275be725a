"""A page as Markdown, with formulas between dollar signs."""

import re

from dtref.present.page import (
    Block,
    Grid,
    Heading,
    Line,
    Lines,
    Page,
    Paragraph,
    Pictures,
    Verbatim,
    joined,
    visible,
    written,
)

_ACTIVE = re.compile(r"[\\`*_\[\]|$~#{}@^]|:(?=\S)|(?<=www)\.|^\s*[-+=]|^\s*\d+[.)](?= |$)")
_ENTITIES = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}


def as_markdown(page: Page) -> str:
    blocks = map(_block, (Heading(page.title, 1), *page.blocks))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _escaped(text: str) -> str:
    """Each match ends in the character that would be taken for markup."""
    disarmed = _ACTIVE.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", visible(text))
    return disarmed.translate(_ENTITIES)


def _line(line: Line) -> str:
    return written(joined(line), _escaped, lambda formula: f"{formula.indent}${formula.latex}$")


def _block(block: Block | None) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_escaped(text)}"
        case Paragraph(line):
            return _line(line).strip()
        case Lines(lines):
            return "\n".join(f"- {_line(line).strip()}" for line in lines)
        case Grid(header, rows, align, marked):
            cells = [
                [f"**{_line(c)}**" if n in marked and c and c is row[0] else _line(c) for c in row]
                for n, row in enumerate((header, *rows), -1)
            ]
            cells.insert(1, [":--" if side == "l" else "--:" for side in align])
            return "\n".join(f"| {' | '.join(row)} |" for row in cells)
        case Verbatim(text):
            fence = "`" * (1 + max(map(len, ["``", *re.findall("`+", text)])))
            return "\n".join([f"{fence}text", *map(visible, text.split("\n")), fence])
        case Pictures(_, instead):
            return _block(instead)
    return ""
