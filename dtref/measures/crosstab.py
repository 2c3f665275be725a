"""Counting how often the values of two columns occur together."""

import math
from collections.abc import Iterable, Iterator
from typing import overload

import numpy as np
from attrs import frozen

from dtref.columns import Column, Label, encode
from dtref.errors import InputError

MAX_CELLS = 25_000_000


@frozen(eq=False)
class Crosstab:
    """A table of counts with its labels. It iterates, indexes and compares as its rows."""

    counts: tuple[tuple[int, ...], ...]
    xs: tuple[Label | None, ...]
    """The value of X for each row."""
    ys: tuple[Label | None, ...]
    """The value of Y for each column."""

    def __len__(self) -> int:
        return len(self.counts)

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return iter(self.counts)

    def __getitem__(self, row: int) -> tuple[int, ...]:
        return self.counts[row]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Crosstab | list | tuple):
            return NotImplemented
        return self.counts == tuple(tuple(row) if isinstance(row, list) else row for row in other)

    def __hash__(self) -> int:
        return hash(self.counts)


@overload
def crosstab(xs: Iterable[object], ys: Iterable[object]) -> Crosstab: ...
@overload
def crosstab(
    xs: Iterable[object], ys: Iterable[object], *, given: Iterable[object]
) -> tuple[Crosstab, ...]: ...
def crosstab(
    xs: Iterable[object], ys: Iterable[object], *, given: Iterable[object] | None = None
) -> Crosstab | tuple[Crosstab, ...]:
    """Count the pairs: a row for each value of X and a column for each value of Y, both sorted.

    A missing value counts as one more value, placed last. With `given`, there is one table for
    each value of that column, as `conditional_mutual_information` takes them.

    >>> crosstab(["a", "b", "a"], [0, 0, 1])
    Crosstab(counts=((1, 1), (1, 0)), xs=('a', 'b'), ys=(0, 1))
    """
    columns = [encode(xs, "X"), encode(ys, "Y")]
    if given is not None:
        columns.insert(0, encode(given, "Z"))
    lengths = [len(column) for column in columns]
    if len(set(lengths)) > 1 or not lengths[0]:
        raise InputError(f"the columns must have one length above zero, not {lengths}")
    labels = [_labels(column) for column in columns]
    shape = [len(values) for values in labels]
    if math.prod(shape) > MAX_CELLS:
        raise InputError(f"a table of {shape} counts is past the limit of {MAX_CELLS:,} cells")
    cells = columns[0].codes
    for column, size in zip(columns[1:], shape[1:], strict=True):
        cells = cells * size + column.codes
    layers = np.bincount(cells, minlength=math.prod(shape)).reshape(-1, *shape[-2:]).tolist()
    tables = tuple(Crosstab(tuple(map(tuple, layer)), labels[-2], labels[-1]) for layer in layers)
    return tables[0] if given is None else tables


def _labels(column: Column) -> tuple[Label | None, ...]:
    return (*column.labels, None) if column.has_missing else column.labels
