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

_ACTIVE = re.compile(r"[\\`*_\[\]|$~#{}@^]|:(?=\S)|(?<=www)\.|^\s*[-+=]|(?<=\d)[.)](?= |$)")
_ENTITIES = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}


def as_markdown(page: Page) -> str:
    blocks = map(_block, (Heading(page.title, 1), *page.blocks))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _escaped(text: str) -> str:
    def disarmed(found: re.Match[str]) -> str:
        numbers_a_list = text[: found.start()].strip().isdigit()
        harmless = found[0] in ".)" and text[found.start() - 1].isdigit() and not numbers_a_list
        return found[0] if harmless else f"{found[0][:-1]}\\{found[0][-1]}"

    text = visible(text)
    return _ACTIVE.sub(disarmed, text).translate(_ENTITIES)


def _line(line: Line) -> str:
    """A formula opens after a space, or some readers do not see it."""
    return written(joined(line), _escaped, lambda f: " " * f.text.startswith(" ") + f"${f.latex}$")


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
