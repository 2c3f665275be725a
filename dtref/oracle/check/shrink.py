"""Making a failing case small and plain, whether it is a vector or was drawn."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any

from attrs import evolve

from dtref.oracle.check.cases import (
    SPREADS,
    Case,
    Cell,
    FitCase,
    MeasureCase,
    column_name,
    flat,
    tupled,
)
from dtref.oracle.check.generate import CATEGORIES, CLASSES

Move = Callable[[Any], Iterable[Case]]


def shrink(case: Case, fails: Callable[[Case], bool]) -> Case:
    """A case that still fails, and that no single move makes smaller.

    >>> case = FitCase.of([[5.5, 1.5, 9.5], "uvu"], ["yes", "no", "no"])
    >>> small = shrink(case, lambda case: len(set(case.targets)) > 1)
    >>> small.rows, small.targets
    ((('u',), ('u',)), ('q', 'p'))
    """
    moves: Sequence[Move] = _FIT_MOVES if isinstance(case, FitCase) else (_smaller_arguments,)
    before = None
    while case != before:
        before = case
        for move in moves:
            while found := next((c for c in move(case) if c.size < case.size and fails(c)), None):
                case = found
    if isinstance(case, FitCase):
        keys = list(map(_in_order, case.rows))
        order = sorted(range(len(keys)), key=keys.__getitem__)
        case = tidy if fails(tidy := with_rows(case, order)) else case
    return case


def _in_order(row: tuple[Cell, ...]) -> list[tuple[bool, Cell]]:
    return [(cell is None, cell) for cell in row]


def with_rows(case: FitCase, rows: Sequence[int]) -> FitCase:
    weights = case.weights and tuple(case.weights[row] for row in rows)
    return evolve(
        case,
        rows=tuple(case.rows[row] for row in rows),
        targets=tuple(case.targets[row] for row in rows),
        weights=weights if weights and any(weights) else None,
    )


def _without(case: FitCase, rows: Iterable[int]) -> FitCase:
    return with_rows(case, sorted({*range(len(case.rows))} - {*rows}))


def _fewer_settings(case: FitCase) -> Iterator[Case]:
    yield evolve(case, weights=None)
    for option in case.options:
        yield evolve(case, options=tuple(other for other in case.options if other != option))


def _fewer_columns(case: FitCase) -> Iterator[Case]:
    for gone in range(len(case.columns)) if len(case.columns) > 1 else ():
        rows = tuple(row[:gone] + row[gone + 1 :] for row in case.rows)
        kept = case.columns[:gone] + case.columns[gone + 1 :]
        named = (evolve(column, name=column_name(place)) for place, column in enumerate(kept))
        yield evolve(case, columns=tuple(named), rows=rows)


def _fewer_rows(case: FitCase) -> Iterator[Case]:
    """Runs of rows go, in the order of the table and of each column, as a subtree's rows would."""
    rows = range(len(case.rows))
    orders = [list(rows)] + [
        sorted(rows, key=lambda row: _in_order((column[row],)))
        for column in map(case.column, range(len(case.columns)))
    ]
    length = len(rows) // 2
    while length:
        for order in orders if length > 1 else orders[:1]:
            for start in range(0, len(rows), length):
                yield _without(case, order[start : start + length])
        length //= 2


def _fewer_pairs(case: FitCase) -> Iterator[Case]:
    """Some failures need a balance that dropping one row would upset."""
    if 2 < len(case.rows) <= 16:
        yield from (_without(case, pair) for pair in combinations(range(len(case.rows)), 2))


def _plainer(values: Sequence[Any], names: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """The column as ranks, with two values merged, or with one gap filled."""
    levels = sorted({value for value in values if value is not None})
    plain = names if any(isinstance(level, str) for level in levels) else range(len(levels))
    changes: list[dict[Any, Any]] = []
    if len(levels) <= len(plain):
        changes.append(dict(zip(levels, plain, strict=False)))
    if len(values) <= 16:
        changes += [{high: low} for low, high in zip(levels, [*levels[1:], None], strict=False)]
    for change in changes:
        yield tuple(change.get(value, value) for value in values)


def _plainer_values(case: FitCase) -> Iterator[Case]:
    for targets in _plainer(case.targets, CLASSES[0]):
        yield evolve(case, targets=targets)
    for place in range(len(case.columns)):
        for column in _plainer(case.column(place), CATEGORIES[0]):
            cells = zip(case.rows, column, strict=True)
            yield evolve(case, rows=tuple((*r[:place], c, *r[place + 1 :]) for r, c in cells))
    for row in range(len(case.weights or ())):
        weights = case.weights or ()
        yield evolve(case, weights=(*weights[:row], 1, *weights[row + 1 :]))
    names = (evolve(column, name=column_name(place)) for place, column in enumerate(case.columns))
    yield evolve(case, columns=tuple(names))


_FIT_MOVES = (_fewer_settings, _fewer_columns, _fewer_rows, _plainer_values, _fewer_pairs)


def _smaller_arguments(case: MeasureCase) -> Iterator[Case]:
    def dropped(part: Any, depth: int, place: int) -> Any:
        return (
            [dropped(p, depth - 1, place) for p in part]
            if depth
            else part[:place] + part[place + 1 :]
        )

    def lowered(part: Any) -> Iterator[Any]:
        if not isinstance(part, tuple):
            yield from (0, 1, 2, part // 10, part // 2)
            return
        for place, inner in enumerate(part):
            yield from ((*part[:place], new, *part[place + 1 :]) for new in lowered(inner))

    smaller: list[Any] = [case.arguments[:1]] if case.op in SPREADS else []
    axis, depth = case.arguments[0], 1
    while isinstance(axis, tuple):
        smaller += [dropped(case.arguments, depth, i) for i in range(len(axis)) if len(axis) > 1]
        axis, depth = axis[0], depth + 1
    for arguments in (*smaller, *lowered(case.arguments)):
        if all(any(flat(counts)) for counts in arguments[case.op in SPREADS :]):
            yield MeasureCase(case.op, tupled(arguments))
