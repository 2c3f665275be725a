"""A page as one HTML file that needs no network and runs no script."""

from functools import lru_cache

from dtref.present.markup import ACCENT, FAINT, FONTS, INK, element, escaped
from dtref.present.page import (
    Block,
    Grid,
    Heading,
    Line,
    Lines,
    Math,
    Page,
    Paragraph,
    Pictures,
    Verbatim,
    written,
)

_STYLE = f"""
.dtref {{ font: 16px/1.55 {FONTS}; color: {INK}; background: #fff;
  max-width: 60rem; margin: auto; padding: .5rem 1rem 2rem; overflow-wrap: break-word }}
.dtref h1 {{ font-size: 1.6em; line-height: 1.25 }}
.dtref h2 {{ font-size: 1.25em; margin: 2em 0 .5em; border-bottom: 1px solid #d1d9e0 }}
.dtref h3 {{ font-size: 1em; margin: 1.5em 0 .3em; color: {ACCENT} }}
.dtref p, .dtref ul {{ margin: .6em 0 }}
.dtref ul {{ list-style: none; padding: 0 }}
.dtref li {{ margin: .35em 0; padding-left: 1em; text-indent: -1em }}
.dtref math {{ font-size: 1.05em; margin: .15em 0; text-indent: 0 }}
.dtref mfrac > * {{ font-size: .85em }}
.dtref .scroll, .dtref pre {{ overflow: auto; max-width: 100% }}
.dtref pre {{ background: #f6f8fa; padding: .7em; font-size: .85em }}
.dtref table {{ border-collapse: collapse; font-variant-numeric: tabular-nums }}
.dtref th, .dtref td {{ padding: .2em .6em; border-bottom: 1px solid #e4e8ec; text-align: left }}
.dtref th {{ color: {FAINT}; font-size: .85em }}
.dtref .r {{ text-align: right }}
.dtref .short {{ white-space: nowrap }}
.dtref .marked {{ background: #e7f1fb; font-weight: 600 }}
.dtref figure {{ display: flex; flex-wrap: wrap; gap: .5em; margin: 1em 0 }}
.dtref figure .scroll {{ max-height: 85vh; border: 1px solid #e4e8ec; border-radius: 6px }}
.dtref svg {{ display: block; max-width: 100%; height: auto }}
@media (max-width: 40rem) {{
  .dtref {{ font-size: 15px; padding: .5rem .7rem }}
  .dtref table {{ font-size: .87em }}
  .dtref th, .dtref td {{ padding: .2em .35em }}
}}
@media print {{
  .dtref figure .scroll {{ max-height: none }}
  .dtref svg {{ min-width: 0 !important }}
}}
"""
_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"""


def as_html(page: Page) -> str:
    return f"{_HEAD}{element('title', escaped(page.title))}\n{as_fragment(page)}\n</html>\n"


def as_fragment(page: Page) -> str:
    """The page for showing inside another, such as a notebook."""
    body = "\n".join(map(_block, (Heading(page.title, 1), *page.blocks)))
    return element("style", _STYLE) + element("main", body, class_="dtref tex2jax_ignore")


@lru_cache(maxsize=4096)
def _formula(formula: Math) -> str:
    from latex2mathml.converter import convert

    before, after = ("{}" * (end == " ") for end in (formula.text[0], formula.text[-1]))
    return convert(before + formula.latex + after)  # A sign at either end keeps its spacing.


def _line(line: Line) -> str:
    return written(line, escaped, _formula)


def _block(block: Block) -> str:
    match block:
        case Heading(text, level, anchor):
            return element(f"h{level}", escaped(text), **({"id": anchor} if anchor else {}))
        case Paragraph(line):
            return element("p", _line(line))
        case Lines(lines):
            return element("ul", *(element("li", _line(line)) for line in lines))
        case Grid(header, rows, _, marked):
            body = (_row(block, "td", row, n in marked) for n, row in enumerate(rows))
            return _scrolling(element("table", _row(block, "th", header, False), *body))
        case Verbatim(text):
            return element("pre", "\n".join(map(escaped, text.split("\n"))))
        case Pictures(draw):
            return element("figure", *map(_scrolling, draw()))


def _row(grid: Grid, tag: str, cells: tuple[Line, ...], marked: bool) -> str:
    def cell(line: Line, side: str) -> str:
        short = tag == "td" and isinstance(line, str) and len(line) <= 16
        return element(tag, _line(line), class_=side + " short" * short)

    return element("tr", *map(cell, cells, grid.align), class_="marked" * marked)


def _scrolling(inner: str) -> str:
    return element("div", inner, class_="scroll")
