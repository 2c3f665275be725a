"""A page as plain text."""

from rich.cells import cell_len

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
    visible,
    written,
)


def as_text(page: Page) -> str:
    """The blocks of a page, without its title."""
    parts, gap = [], ""
    for block in page.blocks:
        if text := _block(block):
            parts += [gap, text]
            gap = "\n" if isinstance(block, Heading) and block.level > 2 else "\n\n"
    return "".join(parts) + "\n"


def plain(line: Line) -> str:
    return written(line, visible, lambda formula: formula.text)


def _block(block: Block | None) -> str:
    match block:
        case Heading(text, level):
            rule = "\n" + "─" * min(cell_len(plain(text)), 80) if level <= 2 else ""
            return plain(text) + rule
        case Paragraph(line):
            return plain(line)
        case Lines(lines):
            return "\n".join(f"  {plain(line)}" for line in lines)
        case Grid():
            return _grid(block)
        case Verbatim(text):
            return "\n".join(map(visible, text.split("\n")))
        case Pictures(_, instead):
            return _block(instead)
    return ""


def _grid(grid: Grid) -> str:
    rows = [[plain(cell) for cell in row] for row in (grid.header, *grid.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        space = " " * (width - cell_len(cell))
        return cell + space if side == "l" else space + cell

    return "\n".join(f"  {'  '.join(map(padded, r, widths, grid.align))}".rstrip() for r in rows)
