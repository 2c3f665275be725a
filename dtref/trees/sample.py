"""The rows at one node, and how a test divides them."""

import math
from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from dtref.columns import Array, Column, Label
from dtref.columns.column import integer_array
from dtref.errors import InputError
from dtref.exact import Rational
from dtref.exact.rational import quotient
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

    values: tuple[Label, ...]
    """Every class of the table or, for regression, the numbers present."""
    counts: tuple[Rational, ...]
    """The weight of each."""
    weight: Rational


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

    def where(self, chosen: Array) -> "Sample":
        """Some of these rows."""
        rows, weights = self.rows[chosen], self.weights[chosen]
        return Sample(self.table, rows, weights, self.unit, self.depth, self.rounded)

    def tally(self, task: Task) -> Tally:
        target = self.table.target
        codes = target.codes[self.rows]
        values: tuple[Label, ...]
        if task == "classification":
            values = target.labels
        else:
            present, codes = np.unique(codes, return_inverse=True)
            integers, scale = target.integers
            values = tuple([quotient(number, scale) for number in integers[present]])
        counts = sum_by(codes, self.weights, len(values)).tolist()
        exact_counts = tuple([quotient(count, self.unit) for count in counts])
        return Tally(values, exact_counts, quotient(sum(counts), self.unit))

    def branches(self, test: Test) -> Array:
        """The branch that each row takes, or `UNKNOWN` or `UNSEEN`."""
        column = self.table.column(test.feature)
        codes = column.codes[self.rows]
        if isinstance(test, Cut):
            taken = (codes >= _levels_on_the_left(column, test)).astype(np.intp)
        else:
            present, places = np.unique(codes, return_inverse=True)
            found = [test.branch(column.value(code)) for code in present.tolist()]
            taken = np.array([UNSEEN if b is None else b for b in found], np.intp)[places]
        if column.has_missing:
            taken[codes == column.missing_code] = UNKNOWN if test.missing is None else test.missing
        return taken

    def divide(self, branches: Array, arity: int, rules: Rules) -> list["Sample"]:
        """The rows of each child. Rows without a branch follow `rules.missing`, or stay behind."""
        children = [self.where(chosen) for chosen in places_by(branches, arity)]
        lacking = self.where(branches == UNKNOWN)
        if len(lacking):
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
        return [evolve(child, depth=self.depth + 1) for child in children]

    def _joined(self, others: "Sample", part: int, whole: int, rules: Rules) -> "Sample":
        """These rows, and the share `part / whole` of each of the others."""
        weights = [w * whole for w in self.weights.tolist()]
        weights += [w * part for w in others.weights.tolist()]
        common = math.gcd(self.unit * whole, *reversed(weights))
        unit, finest = self.unit * whole // common, self.table.unit << rules.weight_bits
        if rounded := unit > finest:
            old, unit = self.unit * whole, finest
            weights = [(2 * w * finest + old) // (2 * old) or 1 for w in weights]
        else:
            weights = [w // common for w in weights]
        rows = np.concatenate([self.rows, others.rows])
        return Sample(
            self.table, rows, integer_array(weights), unit, self.depth, self.rounded or rounded
        )


def heaviest(sizes: list[int]) -> int:
    """The one heaviest branch; `UNSEEN`, so that rows stay behind, if several are."""
    return sizes.index(max(sizes)) if sizes.count(max(sizes)) == 1 else UNSEEN


def _levels_on_the_left(column: Column, cut: Cut) -> int:
    if isinstance(cut.threshold, float):
        return len(column.levels) if cut.threshold == KNOWN_OR_MISSING else 0
    if column.kind != "numeric":
        raise InputError(f"the tree compares {column.name!r} with a number, but it is categorical")
    return column.rank(cut.threshold, strict=cut.strict)


def sum_by(keys: Array, amounts: Array, size: int) -> Array:
    """The exact sum of the integer amounts for each key below `size`."""
    sums = np.zeros(size, dtype=amounts.dtype)
    np.add.at(sums, keys, amounts)
    return sums


def places_by(keys: Array, size: int) -> list[Array]:
    """Where each key from 0 to `size - 1` occurs."""
    if size <= 4:
        return [(keys == key).nonzero()[0] for key in range(size)]
    order = keys.argsort(kind="stable")
    return np.split(order, keys[order].searchsorted(np.arange(size + 1)))[1:-1]
