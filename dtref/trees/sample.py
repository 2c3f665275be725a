"""The rows at one node, and how a test divides them."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from attrs import frozen

from dtref.columns import Array, Column, Label
from dtref.errors import InputError
from dtref.exact import Rational
from dtref.exact.rational import quotient
from dtref.trees.keys import distinct_keys, places_by, sum_by
from dtref.trees.rules import Rules, Task
from dtref.trees.table import Table
from dtref.trees.tree import KNOWN_OR_MISSING, Cut, Test

UNKNOWN = -1
"""In place of a branch: the row lacks the value, and the test names no branch for that."""
UNSEEN = -2
"""In place of a branch: the row's value is in none of the test's groups."""


@frozen
class Tally:
    """The distribution of the target over some rows."""

    scaled: tuple[Any, ...]
    """Every class of the table or, for regression, the numbers present times `scale`."""
    counts: tuple[Rational, ...]
    """The weight of each."""
    weight: Rational
    scale: int = 1
    """It makes the numbers whole, since sums of fractions are slow."""

    @cached_property
    def values(self) -> tuple[Label, ...]:
        """The classes, or the numbers themselves."""
        if self.scale == 1:
            return self.scaled
        return tuple([quotient(number, self.scale) for number in self.scaled])

    def measured(self, measure: Callable[[Any, Any], Any], degree: int = 1) -> Any:
        """A measure of values and weights that grows as this power of the values."""
        found = measure(self.scaled, self.counts)
        return found if self.scale == 1 else found * Fraction(1, self.scale**degree)


@frozen(eq=False)
class Sample:
    """Some rows of a table. Row `rows[i]` weighs `weights[i] / unit`, which is above zero."""

    table: Table
    rows: Array
    weights: Array
    unit: int = 1
    depth: int = 0
    rounded: bool = False
    """Whether fractional weights were rounded on the way here."""

    @staticmethod
    def root(table: Table) -> "Sample":
        """All the rows that count."""
        rows = table.rows
        weights = np.ones(len(rows), np.int64) if table.weights is None else table.weights[rows]
        return Sample(table, rows, weights, table.unit)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def weight(self) -> Rational:
        return quotient(int(self.weights.sum()), self.unit)

    def where(self, chosen: Array, deeper: int = 0) -> "Sample":
        """Some of these rows."""
        rows, weights = self.rows[chosen], self.weights[chosen]
        return Sample(self.table, rows, weights, self.unit, self.depth + deeper, self.rounded)

    def tally(self, task: Task) -> Tally:
        return self.tallies(np.zeros(len(self), dtype=np.intp), 1, task)[0]

    def tallies(self, groups: Array, count: int, task: Task) -> list[Tally]:
        """The tally of each group from 0 to `count - 1`. A negative group is none."""
        if groups.min(initial=0) < 0:
            return self.where(groups >= 0).tallies(groups[groups >= 0], count, task)
        target = self.table.target
        width, keys = len(target.levels), groups * len(target.levels) + target.codes.take(self.rows)
        if task == "classification":
            lines = sum_by(keys, self.weights, count * width).reshape(count, width).tolist()
            return [self._tally(target.labels, counts) for counts in lines]
        present, places = distinct_keys(keys, count * width)
        integers, scale = target.integers
        values = integers.take(present % width).tolist()
        counts = sum_by(places, self.weights, len(present)).tolist()
        ends = pairwise(present.searchsorted(np.arange(count + 1) * width).tolist())
        return [
            self._tally(tuple(values[start:end]), counts[start:end], scale) for start, end in ends
        ]

    def _tally(self, values: tuple[Label, ...], counts: list[int], scale: int = 1) -> Tally:
        if self.unit == 1:
            return Tally(values, tuple(counts), sum(counts), scale)
        weights = tuple([quotient(count, self.unit) for count in counts])
        return Tally(values, weights, quotient(sum(counts), self.unit), scale)

    def levels(self, column: Column) -> tuple[Array, Array]:
        """The codes of a column that these rows have, and each row's place among them."""
        return distinct_keys(column.codes.take(self.rows), column.missing_code + 1)

    def branches(self, test: Test) -> Array:
        """The branch that each row takes, or `UNKNOWN` or `UNSEEN`."""
        column = self.table.column(test.feature)
        codes = column.codes.take(self.rows)
        if isinstance(test, Cut):
            taken = (codes >= _levels_on_the_left(column, test)).astype(np.intp)
        else:
            present, places = distinct_keys(codes, column.missing_code + 1)
            found = [test.branch(column.value(code)) for code in present.tolist()]
            taken = np.array([UNSEEN if b is None else b for b in found], np.intp).take(places)
        if column.has_missing:
            taken[codes == column.missing_code] = UNKNOWN if test.missing is None else test.missing
        return taken

    def split(self, test: Test, rules: Rules) -> list["Sample"]:
        """The rows of each child of a test."""
        return self.divide(self.branches(test), test.arity, rules)

    def divide(self, branches: Array, arity: int, rules: Rules) -> list["Sample"]:
        """The rows of each child. Rows without a branch follow `rules.missing`, or stay behind."""
        children = [self.where(chosen, deeper=1) for chosen in places_by(branches, arity)]
        if sum(map(len, children)) < len(self) and len(lacking := self.where(branches == UNKNOWN)):
            sizes = [int(child.weights.sum()) for child in children]
            if not any(sizes):  # Pruning can bring a test rows that all lack its value.
                sizes = [1] * arity
            if rules.missing == "majority":
                sizes = [int(branch == heaviest(sizes)) for branch in range(arity)]
            if rules.missing in ("fractional", "majority"):
                children = [
                    child._joined(lacking, size, sum(sizes), rules) if size else child
                    for child, size in zip(children, sizes, strict=True)
                ]
        return children

    def _joined(self, others: "Sample", part: int, whole: int, rules: Rules) -> "Sample":
        """These rows, and the share `part / whole` of each of the others."""
        unit, finest = self.unit * whole, self.table.unit << rules.weight_bits
        common = math.gcd(unit, part * math.gcd(*others.weights.tolist()))
        if unit // common <= finest:
            common = math.gcd(common, whole * math.gcd(*self.weights.tolist()))
        new = min(unit // common, finest)
        parts = _scaled(self.weights, new, self.unit), _scaled(others.weights, part * new, unit)
        weights = np.concatenate(parts)
        if sum(int(each.sum()) for each in parts) >= 1 << 62:
            weights = weights.astype(object)
        rows, rounded = np.concatenate([self.rows, others.rows]), unit // common > finest
        return Sample(self.table, rows, weights, new, self.depth, self.rounded or rounded)


def heaviest(sizes: Sequence[Rational]) -> int:
    """The one heaviest branch; `UNSEEN`, so that rows stay behind, if several are."""
    return sizes.index(max(sizes)) if sizes.count(max(sizes)) == 1 else UNSEEN


def _levels_on_the_left(column: Column, cut: Cut) -> int:
    if isinstance(cut.threshold, float):
        return len(column.levels) if cut.threshold == KNOWN_OR_MISSING else 0
    if column.kind != "numeric":
        raise InputError(f"the tree compares {column.name!r} with a number, but it is categorical")
    return column.rank(cut.threshold, strict=cut.strict)


def _scaled(weights: Array, top: int, bottom: int) -> Array:
    """Each weight times `top / bottom`, to the nearest whole number above zero."""
    if top == bottom:
        return weights
    distinct = np.unique(weights)  # Rows that came the same way weigh the same.
    scaled = [(2 * w * top + bottom) // (2 * bottom) or 1 for w in distinct.tolist()]
    small = max(scaled, default=0) * len(weights) < 1 << 62
    return np.array(scaled, dtype=np.int64 if small else object).take(
        distinct.searchsorted(weights)
    )
