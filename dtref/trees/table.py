"""A training table: feature columns, a target and row weights."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from attrs import cmp_using, evolve, field, frozen
from toolz import frequencies

from dtref.columns import Array, Column, Label, encode, frozen_array
from dtref.columns.column import integer_array
from dtref.columns.engines import MAX_DISTINCT_CELLS, distinct_rows, lazy_names
from dtref.columns.frames import Series, from_series
from dtref.columns.named import columns_of, find_names
from dtref.columns.named import find_name as find_name
from dtref.errors import InputError
from dtref.exact import exact
from dtref.trees.rules import Rules

MAX_CLASSES = 2000
ROWS_AT_ONCE = 1 << 12
"""How many rows of codes are turned on their side at a time, to stay in the cache."""


@frozen
class Table:
    """The rows that a tree is grown on or judged against. Build one with `of` or `read_table`."""

    features: tuple[Column, ...]
    target: Column
    weights: Array | None = field(default=None, eq=cmp_using(np.array_equal), hash=False)
    """Whole numbers: a row weighs `weights[row] / unit`. `None` if every row weighs 1."""
    unit: int = 1
    copies: Array | None = field(default=None, eq=cmp_using(np.array_equal), hash=False)
    """How many equal rows each stands for, and weighs as much as, if an engine grouped them."""

    def __attrs_post_init__(self) -> None:
        for name, count in frequencies(column.name for column in self.features).items():
            if count > 1:
                raise InputError(f"{count} columns are called {name!r}")
        sizes = {f"column {column.name!r}": len(column) for column in self.features}
        sizes["the weights"] = len(self if self.weights is None else self.weights)
        for name, size in sizes.items():
            if size != len(self):
                raise InputError(f"{name}: {size} rows, but the target has {len(self)}")
        if not len(self.rows):
            raise InputError("the table has no row with a target and a weight above zero")

    @staticmethod
    def of(
        X: object,
        y: object,
        weights: object = None,
        *,
        names: Sequence[str] | None = None,
        ignore: Iterable[str] = (),
        categorical: Iterable[str] = (),
    ) -> "Table":
        """A table from rows, a mapping of columns, an array or a data frame.

        `y` and `weights` are sequences, or the names of columns of `X`. A series taken from `X` as
        `y` is no feature either. Columns without `names` are called x0, x1 and so on. `None` and
        NaN are missing values.

        A DuckDB relation, lazy Polars frame or Spark DataFrame stays where it is. The table holds
        its distinct rows, each weighing as much as all its copies.

        >>> table = Table.of({"size": [1, 2.5, 4], "ripe": ["no", "yes", "yes"]}, "ripe")
        >>> len(table), table.names
        (3, ('size',))
        """
        if (every := lazy_names(X)) is None:
            given, repeats = named_columns(X, names), None
            ignored = find_names(ignore, given)
        elif names is None and isinstance(y, str) and isinstance(weights, str | None):
            ignored = find_names(ignore, every)
            given, repeats = distinct_rows(X, [name for name in every if name not in ignored])
        else:
            raise InputError("with a lazy frame, y and weights must name columns, without `names`")
        categories = find_names(categorical, {*given, *ignored})
        given = {name: values for name, values in given.items() if name not in ignored}

        def separate(source: object, default: str) -> Column:
            if isinstance(source, str):
                name = find_name(source, given)
                return encode(given.pop(name), name)
            return encode(source, (isinstance(source, Series) and source.name) or default)

        y, weights = _one_column(y, "y"), _one_column(weights, "weights")
        target = separate(y, "y")
        if isinstance(y, Series) and y.name in given and encode(given[y.name], y.name) == target:
            del given[y.name]  # As in `Table.of(frame, frame.y)`.
        weighing = (None, 1) if weights is None else whole_weights(separate(weights, "weights"))
        if repeats is not None:
            each, unit = weighing
            total = repeats if each is None else repeats.astype(object) * each
            weighing = frozen_array(integer_array(total.tolist())), unit
        copies = None if repeats is None else frozen_array(repeats)
        columns = (encode(values, name) for name, values in given.items())
        features = tuple(c.as_categorical() if c.name in categories else c for c in columns)
        return Table(features, target, weighing[0], weighing[1], copies)

    def __len__(self) -> int:
        return len(self.target)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names of the features."""
        return tuple(column.name for column in self.features)

    @cached_property
    def position(self) -> Mapping[str, int]:
        """The place of each feature among them."""
        return {name: place for place, name in enumerate(self.names)}

    def column(self, name: str) -> Column:
        """The feature of that name."""
        return self.features[self.position[find_name(name, self.position)]]

    @cached_property
    def rows(self) -> Array:
        """The rows that count: those with a target and a weight above zero."""
        counted = self.target.codes != self.target.missing_code
        return frozen_array(
            (counted if self.weights is None else counted & (self.weights > 0)).nonzero()[0]
        )

    @property
    def unlabelled(self) -> int:
        """How many rows are left out because they have no target."""
        return int(np.count_nonzero(self.target.codes == self.target.missing_code))

    @cached_property
    def total_weight(self) -> int:
        """The weight of the rows that count, in units."""
        return len(self.rows) if self.weights is None else int(self.weights[self.rows].sum())

    @cached_property
    def weight(self) -> Fraction:
        """The weight of the rows that count."""
        return Fraction(self.total_weight, self.unit)

    @cached_property
    def records(self) -> Array:
        """The codes of every feature, a row to a line, so that one row is one trip to memory."""
        narrowest = np.min_scalar_type(self.missing_codes.max(initial=0))
        records = np.empty((len(self), len(self.features)), dtype=narrowest)
        for start in range(0, len(self) * bool(self.features), ROWS_AT_ONCE):
            block = slice(start, start + ROWS_AT_ONCE)
            records[block] = np.array([column.codes[block] for column in self.features]).T
        return frozen_array(records)

    @cached_property
    def missing_codes(self) -> Array:
        """The code that marks a missing value in each feature."""
        return frozen_array(np.array([c.missing_code for c in self.features], dtype=np.int32))

    @cached_property
    def is_categorical(self) -> Array:
        return frozen_array(np.array([c.kind == "categorical" for c in self.features], dtype=bool))

    @cached_property
    def has_missing(self) -> Array:
        return frozen_array(np.array([c.has_missing for c in self.features], dtype=bool))

    def take(self, rows: Array) -> "Table":
        """The table of the given rows."""
        weights = None if self.weights is None else frozen_array(self.weights[rows])
        features = tuple(column.take(rows) for column in self.features)
        copies = None if self.copies is None else frozen_array(self.copies[rows])
        return Table(features, self.target.take(rows), weights, self.unit, copies)

    def ungrouped(self) -> "Table":
        """The table with each of an engine's rows on its own again, for whatever counts rows."""
        if self.copies is None or self.weights is None:
            return self
        if (rows := int(self.copies.sum())) * len(self.features) > MAX_DISTINCT_CELLS:
            raise InputError(
                f"these rules count rows, and {rows:,} rows of {len(self.features)} features are"
                f" past the limit of {MAX_DISTINCT_CELLS:,} cells from an engine; limit the size"
                " of leaves with min_leaf, which counts weight"
            )
        each = evolve(self, weights=self.weights // self.copies, copies=None)
        return each.take(np.arange(len(self)).repeat(self.copies))

    def to_rows(self) -> list[list[Label | None]]:
        """Each row's values, with the target last."""
        labels = (*self.target.labels, None)
        targets = [labels[code] for code in self.target.codes.tolist()]
        columns = [column.values() for column in self.features]
        return [list(row) for row in zip(*columns, targets, strict=True)]

    def seen_by(self, rules: Rules) -> "Table":
        """The table as a program with these rules holds it, checked against their task."""
        if self.copies is not None and rules.counts_rows:
            return self.ungrouped().seen_by(rules)
        features = tuple(column.rounded_to(rules.feature_precision) for column in self.features)
        target = _checked_target(self.target, rules)
        if rules.declared_values:
            features = tuple(c if c.kind == "numeric" else c.in_declared_order() for c in features)
            target = target if rules.task == "regression" else target.in_declared_order()
        same = target is self.target and all(map(lambda a, b: a is b, features, self.features))
        return self if same else evolve(self, features=features, target=target)


def _one_column(source: Any, role: str) -> object:
    """A series, or a frame or matrix of one column, unwrapped."""
    if source is None or isinstance(source, str | list | Column):
        return source
    if len(getattr(source, "shape", ())) == 2:
        if source.shape[1] != 1:
            raise InputError(f"{role} must be one column, not the shape {source.shape}")
        return next(iter(columns_of(source).values()))
    return source if isinstance(source, np.ndarray) else from_series(source) or source


def checked(table: Table) -> Table:
    """The argument itself, once it is known to be a table."""
    if not isinstance(table, Table):
        raise InputError(f"expected a Table, not a {type(table).__name__}; use Table.of(X, y)")
    return table


def rows_with(table: Table, feature: str, value: object) -> Table:
    """The rows in which a feature has this value, without that feature.

    >>> table = Table.of([[1, 0], [1, 1], [0, 1]], ["a", "b", "a"])
    >>> rows_with(table, "x0", 1).to_rows()
    [[0, 'a'], [1, 'b']]
    """
    column = table.column(feature)
    key: Any = exact(value) if isinstance(value, float | np.floating) else value
    rows = np.flatnonzero(column.codes == column.code_of.get(key, -1))
    if not len(rows):
        raise InputError(f"no row has the value {value!r} in column {column.name!r}")
    return evolve(table, features=tuple(c for c in table.features if c is not column)).take(rows)


def named_columns(data: Any, names: Sequence[str] | None = None) -> dict[str, Any]:
    """The columns of a table, rows, a mapping, an array or a frame, by name and as they came."""
    if isinstance(data, Table):
        data = dict(zip(data.names, data.features, strict=True))
    return columns_of(data, names)


def whole_weights(column: Column) -> tuple[Array, int]:
    """A column of weights as whole numbers, and the number that stands for a weight of 1."""
    if column.kind != "numeric" or column.has_missing or (len(column) and column.number(0) < 0):
        raise InputError(f"every weight in {column.name!r} must be a number of at least 0")
    integers, unit = column.integers
    return frozen_array(integer_array(integers[column.codes].tolist())), unit


def _checked_target(target: Column, rules: Rules) -> Column:
    if rules.task == "classification":
        if len(target.levels) > MAX_CLASSES:
            raise InputError(
                f"the target {target.name!r} has {len(target.levels):,} different values, past the"
                f" limit of {MAX_CLASSES:,} classes; for numbers, use the rules cart-regression"
            )
        return target
    if target.kind != "numeric":
        word = next((label for label in target.labels if not str(label)[-1:].isdigit()), None)
        shown = target.labels[-1] if word is None else word
        raise InputError(f"regression needs numbers, but the target {target.name!r} has {shown!r}")
    if rules.criterion == "poisson" and target.number(0) < 0:
        raise InputError(f"the Poisson criterion needs a target of at least 0 in {target.name!r}")
    return target.rounded_to(rules.target_precision)
