"""Telling a table's data from what people and programs put around it."""

import re
from collections.abc import Sequence

import numpy as np

from dtref.columns import Array
from dtref.errors import InputError
from dtref.formats.tables.numerals import is_numeral
from dtref.formats.tables.sheet import Texts, shown, tidied

_RULE = re.compile(r":?-{3,}:?")
_TOTAL = re.compile(r"(grand )?totals?:?|sum|summe|gesamt|合计|总计", re.IGNORECASE)


def data_columns(sheet: Sequence[Texts], header_row: int, blank_rows: bool) -> dict[str, Texts]:
    """The named columns, without blank columns and row labels.

    With `blank_rows`, a blank row is kept unless no data follows it.
    """
    sheet = tidied(sheet)
    filled = _filled_rows(sheet)
    columns = _rows_where(filled, sheet)
    if not len(columns[0].codes):
        raise InputError(f"there is no data below the names in row {header_row}")
    placed = [(p, c) for p, c in enumerate(columns, 1) if c.name or any(c.texts)]
    if len(placed) > 1 and _labels_rows(placed[0][1]):
        del placed[0]
    _check_header([column for _, column in placed], header_row)
    places: dict[str, int] = {}
    for place, column in placed:
        if not column.name:
            raise InputError(f"row {header_row}, column {place} has no name; name it or delete it")
        if places.setdefault(column.name, place) != place:
            raise InputError(
                f"row {header_row}: columns {places[column.name]} and {place} are both called"
                f" {shown(column.name)}; give each column a name of its own"
            )
    if all(_RULE.fullmatch(column.texts[column.codes[0]]) for _, column in placed):
        raise InputError(f"row {columns[0].rows[0]} is a line of dashes, not data; delete that row")
    _check_last_row(placed[0][1])
    if blank_rows:
        columns = _rows_where(np.logical_or.accumulate(filled[::-1])[::-1], sheet)
    return {name: columns[place - 1] for name, place in places.items()}


def _filled_rows(columns: Sequence[Texts]) -> Array:
    if not all("" in column.texts for column in columns):
        return np.ones(len(columns[0].codes), bool)
    return np.asarray(np.logical_or.reduce([~column.holds([""]) for column in columns]))


def _rows_where(kept: Array, columns: Sequence[Texts]) -> Sequence[Texts]:
    return columns if kept.all() else [column.take(kept) for column in columns]


def _all_differ(column: Texts) -> bool:
    return len(column.texts) == len(column.codes)


def _labels_rows(column: Texts) -> bool:
    """Whether this is the index that R and pandas write: unnamed, and different in every row."""
    return (
        column.name in ("", "Unnamed: 0")
        and _all_differ(column)
        and all(text.isdigit() or (text and not is_numeral(text)) for text in column.texts)
    )


def _check_header(columns: Sequence[Texts], header_row: int) -> None:
    """Refuse names that read as one more row of values."""
    names = [column.name for column in columns]
    start = int(names[0]) if names[0].isdecimal() and len(names[0]) < 5 else 0
    if names == [str(start + step) for step in range(len(names))]:
        return  # Columns that are numbered, or named for years.
    fitting = 0
    for column in columns:
        if column.name in column.texts or all(map(is_numeral, (column.name, max(column.texts)))):
            fitting += 1
        elif not (_all_differ(column) and (column is columns[0] or header_row > 1)):
            return  # A name, for sure. Above values that never repeat, it might be one more.
    if fitting < 2:
        return
    repeats = np.logical_and.reduce([column.holds([column.name]) for column in columns])
    if repeats.any():
        raise InputError(
            f"row {columns[0].rows[repeats.argmax()]} repeats row {header_row}, which is read as"
            " the column names; delete the repeat, or add a row of names if there is none"
        )
    raise InputError(
        f"row {header_row} holds values such as {shown(names[-1])}, not column names;"
        " add a row of names above it"
    )


def _check_last_row(first: Texts) -> None:
    text = first.texts[first.codes[-1]]
    if len(first.codes) > 2 and _TOTAL.fullmatch(text) and first.holds([text]).sum() == 1:
        raise InputError(f"{first.first([text])} looks like a row of totals; delete that row")
