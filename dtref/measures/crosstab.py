"""Counting how often the values of two columns occur together."""

import math
from collections.abc import Iterable, Iterator
from typing import overload

import numpy as np
from attrs import frozen

from dtref.columns import Array, Column, Label, encode
from dtref.columns.engines import distinct_rows, lazy_names
from dtref.columns.named import columns_of, find_name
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
def crosstab(xs: Iterable[object], ys: Iterable[object], *, data: object = None) -> Crosstab: ...
@overload
def crosstab(
    xs: Iterable[object], ys: Iterable[object], *, given: Iterable[object], data: object = None
) -> tuple[Crosstab, ...]: ...
def crosstab(
    xs: Iterable[object],
    ys: Iterable[object],
    *,
    given: Iterable[object] | None = None,
    data: object = None,
) -> Crosstab | tuple[Crosstab, ...]:
    """Count the pairs: a row for each value of X and a column for each value of Y, both sorted.

    A missing value counts as one more value, placed last. With `given`, there is one table for
    each value of that column, as `conditional_mutual_information` takes them. With `data`, the
    other arguments name its columns; a lazy frame is counted by its own engine.

    >>> crosstab(["a", "b", "a"], [0, 0, 1])
    Crosstab(counts=((1, 1), (1, 0)), xs=('a', 'b'), ys=(0, 1))
    """
    sources = {"X": xs, "Y": ys} if given is None else {"Z": given, "X": xs, "Y": ys}
    if data is None:
        columns, repeats = [encode(values, name) for name, values in sources.items()], None
    else:
        columns, repeats = _chosen(data, list(sources.values()))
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
    # Sums of repeats pass through floats, which are exact up to 2**53 rows.
    counts = np.bincount(cells, repeats, math.prod(shape)).astype(np.int64, copy=False)
    layers = counts.reshape(-1, *shape[-2:]).tolist()
    tables = tuple(Crosstab(tuple(map(tuple, layer)), labels[-2], labels[-1]) for layer in layers)
    return tables[0] if given is None else tables


def _chosen(data: object, typed: list[Iterable[object]]) -> tuple[list[Column], Array | None]:
    """The named columns, and how often each row occurs if an engine has merged them."""
    if not all(isinstance(name, str) for name in typed):
        raise InputError("with `data`, give the names of its columns")
    every = lazy_names(data)
    found, repeats = columns_of(data) if every is None else {}, None
    names = [find_name(str(name), every or found) for name in typed]
    if every is not None:
        found, repeats = distinct_rows(data, list(dict.fromkeys(names)))
    return [encode(found[name], name) for name in names], repeats


def _labels(column: Column) -> tuple[Label | None, ...]:
    return (*column.labels, None) if column.has_missing else column.labels
