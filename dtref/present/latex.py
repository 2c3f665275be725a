"""A page as a LaTeX document. Any engine compiles it, but other scripts than Latin need Unicode."""

import re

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
    joined,
    visible,
    written,
)
from dtref.present.text import plain

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{iftex,amsmath,array,booktabs,longtable}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\else\usepackage{fontspec}\fi
\setcounter{LTchunksize}{1000}
\setlength\parindent{0pt}\setlength\parskip{.6em}\setlength\LTleft{0pt}\setlength\LTpre{.3em}
\setlength\LTpost{0pt}\setlength\tabcolsep{4pt}\renewcommand\arraystretch{1.3}\raggedright
\newcommand\rail[2]{\rlap{\smash{\rule[#1\baselineskip]{.4pt}{#2\baselineskip}}}}
\newcommand\twig{\rule[.2\baselineskip]{.525em}{.4pt}}
"""
_OTHER_SCRIPTS = r"""\ifPDFTeX\errmessage{These names need xelatex or lualatex}\fi
\ExplSyntaxOn
% Each character takes the first of these fonts that has it, or else shows as its code.
\seq_new:N \g_fonts_seq
\cs_new_protected:Npn \use_first_font:n #1 {\clist_map_inline:nn{#1}{\IfFontExistsTF{##1}
  {\exp_args:Nc\newfontfamily{font##1}{##1}\seq_gput_right:Nn\g_fonts_seq{font##1}
   \clist_map_break:}{}}}
\use_first_font:n {DejaVu~Sans, Arial~Unicode~MS, Arial}
\use_first_font:n {Noto~Serif~CJK~SC, Noto~Sans~CJK~SC, Songti~SC, SimSun}
\NewDocumentCommand\other{m}{\str_map_inline:nn{#1}{{\tl_set:Nx\l_tmpa_tl{[U+\int_to_Hex:n{`##1}]}
  \seq_map_inline:Nn\g_fonts_seq{\use:c{####1}
    \iffontchar\font`##1\tl_set:Nn\l_tmpa_tl{##1}\expandafter\seq_map_break:\fi}
  \l_tmpa_tl}\allowbreak}}
\ExplSyntaxOff
"""
_SPELLINGS = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "-": "-{}",
    "…": r"\dots{}",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "→": r"$\to$",
    "∞": r"$\infty$",
    "−": "$-$",
    "│": r"\rail{-.3}{1}~",
    "├": r"\rail{-.3}{1}\twig{}",
    "└": r"\rail{.2}{.5}\twig{}",
    "─": r"\twig{}",
}
_SPECIAL = re.compile(
    "[{0}]|(?P<other>[^ -\xff{0}]+)".format(re.escape("".join(_SPELLINGS))) + "|(?<=,),"
)
_CHARACTERS_ACROSS = 95


def as_latex(page: Page) -> str:
    body = "\n\n".join(filter(None, map(_block, (Heading(page.title, 1), *page.blocks))))
    preamble = _PREAMBLE
    if r"\other{" in body:
        preamble = f"% !TeX program = xelatex\n{preamble}{_OTHER_SCRIPTS}"
    return f"{preamble}\\begin{{document}}\n\n{body}\n\n\\end{{document}}\n"


def _escaped(text: str) -> str:
    def spelt(found: re.Match[str]) -> str:
        return rf"\other{{{found[0]}}}" if found["other"] else _SPELLINGS.get(found[0], "{},")

    return _SPECIAL.sub(spelt, visible(text))


def _line(line: Line) -> str:
    return written(joined(line), _escaped, lambda f: rf"{f.indent}\({f.latex}\)")


def _block(block: Block | None) -> str:
    match block:
        case Heading(text, level):
            return rf"\{'sub' * (level - 1)}section*{{{_escaped(text)}}}"
        case Paragraph(line):
            return _line(line)
        case Lines(lines):
            return "\\\\[.3em]\n".join(map(_line, lines))
        case Grid():
            return _grid(block)
        case Verbatim(text):
            typed = (_escaped(line).replace(" ", r"\ ") for line in text.split("\n"))
            body = "\n".join(rf"\mbox{{}}{line}\par" for line in typed)
            return f"\\medskip{{\\ttfamily\\small\\parskip=0pt\n{body}}}"
        case Pictures(_, instead):
            return _block(instead)
    return ""


def _grid(grid: Grid) -> str:
    """A table that is too wide for the paper has its columns wrapped, the widest most."""
    columns = zip(grid.header, *grid.rows, strict=True)
    widths = [max(cell_len(plain(cell)) for cell in column) + 2 for column in columns]
    layout = grid.align
    if sum(widths) > _CHARACTERS_ACROSS:
        caps = range(max(widths), 0, -1)
        cap = next((c for c in caps if sum(min(w, c) for w in widths) <= _CHARACTERS_ACROSS), 1)
        layout = "".join(
            rf">{{\raggedright\arraybackslash}}p{{{cap / _CHARACTERS_ACROSS:.2f}\linewidth}}"
            if width > cap
            else side
            for width, side in zip(widths, grid.align, strict=True)
        )
    header, *rows = [
        " & ".join(rf"\textbf{{{_line(c)}}}" if n in grid.marked else _line(c) for c in row) + r"\\"
        for n, row in enumerate((grid.header, *grid.rows), -1)
    ]
    opening = [rf"\begin{{longtable}}{{{layout}}}\toprule", header, r"\midrule"]
    return "\n".join([*opening, *rows, r"\bottomrule\end{longtable}"])
