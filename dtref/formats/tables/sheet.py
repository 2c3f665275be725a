"""Cells as text, before anything is decided about what they mean."""

import re
import shlex
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count, islice
from statistics import median_high
from typing import TypeAlias

import numpy as np
from attrs import evolve, frozen

from dtref.columns import Array
from dtref.errors import InputError

MAX_CELL = 100_000
"""The most characters in one cell."""
MAX_CELLS = 200_000_000
MAX_COLUMNS = 100_000

Row: TypeAlias = tuple[int, Sequence[str]]
"""A row's number, as an editor or spreadsheet shows it, and its cells."""

_OPENING_ROWS = 60
_CELLS_AT_ONCE = 1 << 16
_PLAIN_SPACES = {0xA0: " ", 0x202F: " ", 0x2009: " ", 0x200B: "", 0xFEFF: ""}
_FULL_WIDTH_NUMBER = re.compile(r"\s*[－＋]?[０-９][０-９．.]*\s*")


@frozen(eq=False)
class Texts:
    """A column whose cell `i` is `texts[codes[i]]`, in the row numbered `rows[i]`."""

    name: str
    texts: Sequence[str]
    """Tidied, so two of them may be equal."""
    codes: Array
    rows: Array

    @cached_property
    def lines(self) -> str:
        """The texts, one to a line, so that one search covers them all."""
        lines = "\n".join(self.texts)
        if lines.count("\n") < len(self.texts):
            return lines
        return "\n".join(text.replace("\n", "\r") for text in self.texts)

    def holds(self, texts: Iterable[str]) -> Array:
        """Whether each cell is one of these."""
        found = np.fromiter(map(set(texts).__contains__, self.texts), bool, len(self.texts))
        return found.take(self.codes)

    def first(self, texts: Iterable[str]) -> str:
        """Where the first of these occurs, to open a message."""
        place = self.holds(texts).argmax()
        text = self.texts[self.codes[place]]
        return f"row {self.rows[place]}, column {shown(self.name)}: {shown(text)}"

    def take(self, kept: Array) -> "Texts":
        used, codes = np.unique(self.codes[kept], return_inverse=True)
        return Texts(self.name, [self.texts[code] for code in used], codes, self.rows[kept])


def shown(text: str) -> str:
    """A cell, quoted and cut short for a message."""
    return repr(text if len(text) <= 40 else text[:39] + "…")


def as_argument(name: str) -> str:
    """A column's name as it is typed in a shell, after an option that takes a list of names.

    >>> print(as_argument("Day"), as_argument("Row id"), as_argument("a,b"))
    Day 'Row id' '"a,b"'
    """
    doubled = name.replace('"', '""')
    return shlex.quote(f'"{doubled}"' if "," in name or '"' in name else name)


def tidy(texts: Iterable[str]) -> list[str]:
    """Texts without spaces around them, and with their accents composed.

    >>> tidy([" cafe\\u0301 "]) == ["caf\\xe9"]
    True
    """
    texts = list(texts)
    if not "".join(texts).isascii():
        texts = [_composed(text.translate(_PLAIN_SPACES)) for text in texts]
    return list(map(str.strip, texts))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFKC" if _FULL_WIDTH_NUMBER.fullmatch(text) else "NFC", text)


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{columns:,} columns are past the limit of {MAX_COLUMNS:,}")
    if rows * columns > MAX_CELLS:
        raise InputError(f"the table is past the limit of {MAX_CELLS:,} cells")


def find_header(rows: Iterator[Row]) -> Row:
    """The row of names, which titles and blank rows may precede."""
    opening = list(islice((row for row in rows if any(tidy(row[1]))), _OPENING_ROWS))
    if not opening:
        raise InputError("there is no data; a table needs a row of names and rows of values")
    filled = [sum(map(bool, tidy(cells))) for _, cells in opening]
    width = median_high(filled[len(filled) // 2 :])

    def is_title(place: int) -> bool:
        (number, cells), (following, _) = opening[place : place + 2]
        if filled[place] == 1:  # Unless it is one name after an unnamed column of row labels.
            return width > 2 or (width == 2 and bool(cells[0].strip()))
        short, apart = len(cells) < width, following > number + 1
        remark = cells[0].startswith("#")
        return (short and (apart or remark)) or (2 * filled[place] <= width and (short or apart))

    place = next((p for p in range(len(opening) - 1) if not is_title(p)), len(opening) - 1)
    (number, names), body = opening[place], opening[place + 1 :]
    check_size(1, len(names))
    numbered = (
        len(cells) == len(names) + 1 and cells[0] == str(label) and cells[-1].strip()
        for label, (_, cells) in enumerate(body, 1)
    )
    if len(body) > 1 and all(numbered):  # R's write.table has no header cell for its row numbers.
        names = ["", *names]
    return number, tidy(names)


def gather(names: Sequence[str], rows: Iterator[Row]) -> list[Texts]:
    """Rows as columns. Only blank cells may be lacking from a row's end, or be extra there.

    A blank line is a row only if it has a cell for each name.
    """
    width = len(names)
    named = max(place for place, name in enumerate(names, 1) if name)

    def fitted(number: int, cells: Sequence[str]) -> Sequence[str]:
        if len(cells) < named:
            raise InputError(
                f"row {number} ends before column {shown(names[len(cells)])}, with {len(cells)}"
                f" of {named} cells; write ? for a missing value, or delete the row"
            )
        if any(tidy(cells[width:])):
            raise InputError(
                f"row {number} goes on past the last column, {shown(names[named - 1])}, with"
                f" {len(cells)} cells for {width} names; quote any value that holds the delimiter"
            )
        return [*cells[:width], *[""] * (width - len(cells))]

    firsts: list[dict[str, int]] = [{} for _ in names]
    blocks, numbers, size = [np.empty((width, 0), np.int32)], [np.empty(0, np.int32)], 0
    rows = (row for row in rows if len(row[1]) >= named or any(tidy(row[1])))
    while batch := list(islice(rows, _CELLS_AT_ONCE // width + 16)):
        check_size(size + len(batch), width)
        even = (cells if len(cells) == width else fitted(number, cells) for number, cells in batch)
        columns = zip(firsts, zip(*even, strict=True), strict=True)
        places = [list(map(first.setdefault, cells, count(size))) for first, cells in columns]
        blocks.append(np.array(places, np.int32))
        numbers.append(np.array([number for number, _ in batch], np.int32))
        size += len(batch)
    row_numbers, code_at, sheet = np.concatenate(numbers), np.empty(size, np.int32), []
    for place, (name, first) in enumerate(zip(names, firsts, strict=True)):
        code_at[list(first.values())] = np.arange(len(first))
        codes = code_at.take(np.concatenate([block[place] for block in blocks]))
        sheet.append(Texts(name, list(first), codes, row_numbers))
        if max(map(len, first), default=0) > MAX_CELL:
            where = sheet[-1].first(text for text in first if len(text) > MAX_CELL)
            raise InputError(f"{where} is past the limit of {MAX_CELL:,} characters in a cell")
    return sheet


def tidied(sheet: Iterable[Texts]) -> list[Texts]:
    return [evolve(column, texts=tidy(column.texts)) for column in sheet]
