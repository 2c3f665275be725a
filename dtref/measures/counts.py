"""Reading distributions. Counts or probabilities become whole numbers in the same proportion."""

from collections.abc import Iterable, Mapping, Set
from itertools import chain
from typing import Any, TypeAlias

from dtref.columns.frames import from_frame
from dtref.errors import InputError
from dtref.exact import Numeric, exact, whole_numbers

Counts: TypeAlias = Iterable[Numeric] | Mapping[Any, Numeric]
"""Counts or probabilities, one for each outcome. Only their proportions matter."""
Joint: TypeAlias = Iterable[Iterable[Numeric]]
"""A table of counts or probabilities: a row for each value of X, a column for each value of Y."""


def distribution(counts: Counts) -> list[int]:
    """Validated whole counts.

    >>> distribution([0.25, 0.75])
    [1, 3]
    """
    whole = entries(counts)
    if set(map(type, whole)) != {int}:
        try:
            whole, _ = whole_numbers(map(exact, whole))
        except InputError as error:
            hint = "give counts or probabilities; crosstab counts raw labels"
            raise InputError(f"{error}: {hint}") from None
    if not whole:
        raise InputError("there are no counts")
    if min(whole) < 0:
        raise InputError(f"a count is negative, at position {whole.index(min(whole))}")
    if not any(whole):
        raise InputError("every count is zero")
    return whole


def joint(table: Joint) -> list[list[int]]:
    """A validated rectangle of whole counts."""
    rows = _matched(entries(table))
    widths = sorted(set(map(len, rows)))
    if len(widths) > 1:
        raise InputError(f"the rows of a table of counts differ in length: {widths}")
    cells = distribution(list(chain.from_iterable(rows)))
    return [cells[start : start + widths[0]] for start in range(0, len(cells), widths[0])]


def aligned(first: Counts, second: Counts) -> tuple[list[int], list[int]]:
    """Two distributions over the same outcomes. Mappings and series are matched by key."""
    p, q = map(distribution, _matched([first, second]))
    if len(p) != len(q):
        raise InputError(f"the distributions have {len(p)} and {len(q)} outcomes")
    return p, q


def _matched(containers: list[Any]) -> list[list[Any]]:
    """The entries of each container. If all have keys, they are lined up, with 0 for one absent."""
    if not all(hasattr(container, "keys") for container in containers):
        return [entries(container) for container in containers]
    keys = [list(container.keys()) for container in containers]
    rows = [entries(container) for container in containers]
    if all(own == keys[0] for own in keys):
        return rows
    if any(len(set(own)) != len(row) for own, row in zip(keys, rows, strict=True)):
        raise InputError("the counts cannot be matched by label: a label is repeated")
    every = dict.fromkeys(chain.from_iterable(keys))
    tables = (dict(zip(own, row, strict=True)) for own, row in zip(keys, rows, strict=True))
    return [[table.get(key, 0) for key in every] for table in tables]


def entries(container: Any) -> list[Any]:
    """The entries of a sequence or array, the values of a mapping, or the rows of a frame."""
    if isinstance(container, (list, tuple)):
        return list(container)
    if getattr(container, "ndim", None) == 0:
        raise InputError("expected a sequence of counts, not a single number")
    if hasattr(container, "columns") and (frame := from_frame(container)):
        return list(zip(*(series.values for series in frame), strict=True))
    if getattr(getattr(container, "dtype", None), "kind", None) in ("i", "u"):
        return list(container.tolist())
    if isinstance(container, str | bytes | Set) or not isinstance(container, Iterable):
        raise InputError(f"expected a sequence of counts, not {type(container).__name__}")
    return list(container.values() if isinstance(container, Mapping) else container)


def row_totals(rows: list[list[int]]) -> list[int]:
    """The distribution of X."""
    return [sum(row) for row in rows]


def column_totals(rows: list[list[int]]) -> list[int]:
    """The distribution of Y."""
    return [sum(column) for column in zip(*rows, strict=True)]
