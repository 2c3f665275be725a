"""A page of output before it has a format. Any string in it is plain text, whoever wrote it."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any, TypeAlias

from attrs import field, frozen


@frozen
class Math:
    """A piece of a formula. It holds numbers and signs, never a user's words."""

    text: str
    latex: str

    @property
    def indent(self) -> str:
        """The space between it and the words before it."""
        return " " * self.text.startswith(" ")


Line: TypeAlias = "str | Math | Sequence[Line]"
"""Words and pieces of formulas, run together. A line may be broken between the pieces."""


@frozen
class Heading:
    text: str
    level: int = 2
    anchor: str = ""


@frozen
class Paragraph:
    line: Line


@frozen
class Lines:
    """Steps that belong together, one to a line."""

    lines: tuple[Line, ...] = field(converter=tuple[Line, ...])


@frozen
class Grid:
    header: tuple[str, ...]
    rows: tuple[tuple[Line, ...], ...]
    align: str
    """`l` or `r` for each column."""
    marked: frozenset[int] = frozenset()
    """The rows to emphasise. Their text must say why, since not every format can."""


@frozen
class Verbatim:
    text: str


@frozen
class Pictures:
    """SVG images, drawn only for the formats that can show them. The others show `instead`."""

    draw: Callable[[], Iterable[str]]
    instead: Verbatim | None = None


Block: TypeAlias = Heading | Paragraph | Lines | Grid | Verbatim | Pictures


@frozen
class Page:
    title: str
    blocks: tuple[Block, ...] = field(converter=tuple[Block, ...])


def spans(line: Line) -> list[str | Math]:
    """The pieces of a line, in order."""
    return [line] if isinstance(line, str | Math) else [s for part in line for s in spans(part)]


def glued(*pieces: Math) -> Math:
    """One piece, inside which no line is broken."""
    return Math("".join(p.text for p in pieces), " ".join(p.latex for p in pieces))


def joined(line: Line) -> Line:
    """The line with each run of words, and each formula, in one piece."""
    runs: list[Any] = [list(run) for _, run in groupby(spans(line), type)]
    return ["".join(run) if isinstance(run[0], str) else glued(*run) for run in runs]


def written(line: Line, words: Callable[[str], str], formula: Callable[[Math], str]) -> str:
    """A line in some format, given how that format writes words and formulas."""
    return "".join(words(s) if isinstance(s, str) else formula(s) for s in spans(line))


_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    r"""Text with its control characters spelt out, so that no terminal or parser acts on them.

    >>> print(visible("\x1b[2J\n"))
    \x1b[2J\n
    """
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
