"""Weights and targets as machine integers, and the margin that covers every error after that."""

import math
from collections.abc import Callable
from functools import cache, cached_property, partial, reduce
from itertools import repeat

import numpy as np
from attrs import frozen

from dtref.columns import Array, frozen_array
from dtref.exact.rational import nearest_float
from dtref.measures.formulas import Arithmetic
from dtref.trees.criteria import CRITERIA
from dtref.trees.cuts import steps_apart
from dtref.trees.frontier import Frontier
from dtref.trees.rules import Rules

ROUNDOFF = 2.0**-53
GRID = 2.0**60
"""What a node's weight is scaled to when it is not a small whole number."""
SAFETY = 8
"""The constant of the error bound."""
SLIGHT = 2.0**-40
"""More than the relative error of a penalty or a limit that is worked out in floats."""
UNSURE = 1e200
"""A margin wider than any score."""


@frozen(eq=False)
class Sums:
    """Sums over groups of rows, as arrays that broadcast together."""

    rows: Array
    weight: Array
    """The very same array as `rows` if there are no weights."""
    parts: list[Array]
    """The weight of each class, or the weighted sum of the target."""

    def map(self, operation: Callable[..., Array], *others: "Sums") -> "Sums":
        """Apply an operation to each sum, with the matching sums of the others."""
        group = (self, *others)
        rows = operation(*[sums.rows for sums in group])
        weight = rows if self.weight is self.rows else operation(*[sums.weight for sums in group])
        parts = [operation(*part) for part in zip(*[sums.parts for sums in group], strict=True)]
        return Sums(rows, weight, parts)

    def __add__(self, other: "Sums") -> "Sums":
        return self.map(np.add, other)

    def __sub__(self, other: "Sums") -> "Sums":
        return self.map(np.subtract, other)


@frozen(eq=False)
class Amounts:
    """What each row of a frontier adds to the sums, and what a computed score then means."""

    frontier: Frontier
    rules: Rules
    every_feature: bool
    """Whether the best splits of the losing features are wanted too."""
    labels: Array | None
    """Each row's class, numbered afresh within its node."""
    classes: Array
    """How many such numbers each node uses."""
    weights: Array | None
    values: Array | None
    """Each row's weight times its target."""
    exact: bool
    """Whether the weights are the table's own, unrounded."""
    total: Array
    """Each node's weight on the screen's scale."""
    weight: Array
    """Each node's true weight."""
    unit_gain: Array
    """What a true gain of 1 comes to on the screen's scale."""
    margin: Array
    """No computed total gain or total split information is further than this from the truth."""
    mean_error: Array
    """Without weights, a bound on the error of any computed class share or mean target."""

    @property
    def by_feature(self) -> bool:
        return self.every_feature or self.rules.compares_features

    @cached_property
    def steps_apart(self) -> list[Array | None]:
        return [steps_apart(column, self.rules) for column in self.frontier.table.features]

    def impurity(self, sums: Sums) -> Array:
        """The criterion's total impurity, less any term that is the same for every split."""
        parts, weight = sums.parts, sums.weight
        if self.values is not None or self.weights is not None:  # Products could overflow.
            parts = [part.astype(float) for part in parts]
        weight = weight.astype(float)
        sums_of_target = parts if self.values is None else [parts[0], 0]
        formula = CRITERIA[self.rules.criterion].formula
        total: Array = formula(sums_of_target, weight, FLOATS)
        return total

    def loss(self, left: Sums, right: Sums) -> Array:
        """The total impurity that a two-way split leaves."""
        total: Array = np.add(self.impurity(left), self.impurity(right), dtype=float)
        return total


def amounts_of(frontier: Frontier, rules: Rules, every_feature: bool) -> Amounts:
    table, sizes = frontier.table, frontier.sizes
    weights, total = frontier.weights, frontier.totals
    weight = true_weights(frontier)
    exact = weights is None or (
        rules.task == "classification" and frontier.units is None and table.total_weight < 1 << 53
    )
    error = np.zeros(len(sizes))
    if weights is not None and not exact:
        weights = np.maximum(np.rint(frontier.shares * GRID), 1).astype(np.int64)
        total, error = np.full(len(sizes), GRID), sizes / GRID + 4 * ROUNDOFF
    total = total.astype(float)

    labels = values = None
    classes = np.ones(len(sizes), dtype=int)
    magnitude, unit_gain, height = total, total, 1.0
    if rules.task == "classification":
        labels, classes = _renumbered(frontier)
    else:
        scaled, radius, target_error = _scaled_targets(frontier, rules)
        height = 1.0 if weights is not None else GRID / len(frontier.rows)
        values = np.rint(scaled * (height if weights is None else weights)).astype(np.int64)
        if rules.positive_means:  # So that a sum is above zero just when it should be.
            values = np.maximum(values, frontier.targets >= table.target.rank(0))
        error = error + target_error + len(frontier.rows) / GRID
        degree = 2 if rules.criterion == "squared_error" else 1
        magnitude = total * height**degree
        unit_gain = (
            magnitude / radius**degree * (math.log2(math.e) if rules.criterion == "poisson" else 1)
        )

    slope = 128 if rules.criterion in ("entropy", "gain_ratio", "poisson") else 1
    branches = 2 if rules.numbers == "threshold" and not table.is_categorical.any() else sizes
    operations = 256 + classes + np.minimum(branches, table.missing_codes.max(initial=0) + 1)
    margin = np.minimum(SAFETY * slope * magnitude * (error + operations * ROUNDOFF), UNSURE)
    if rules.mdl:  # Its charge is divided by a weight that floats may not hold.
        margin[(weight < 1e-100) | (weight > 1e100)] = UNSURE
    return Amounts(
        frontier,
        rules,
        every_feature,
        labels,
        classes,
        weights,
        values,
        exact,
        total,
        weight,
        unit_gain,
        margin,
        height * (error + 2 * ROUNDOFF),
    )


def true_weights(frontier: Frontier) -> Array:
    """Each node's weight, as the nearest float."""
    if frontier.weights is None:
        return frontier.sizes.astype(float)
    units = repeat(frontier.table.unit) if frontier.units is None else frontier.units
    return np.array(list(map(nearest_float, frontier.totals.tolist(), units)))


def _renumbered(frontier: Frontier) -> tuple[Array, Array]:
    """Every criterion treats the classes alike, so a node needs sums only for those that it has."""
    classes = len(frontier.table.target.levels)
    if classes <= 3:
        return frontier.targets, np.full(len(frontier), classes)
    numbers = (frontier.class_counts > 0).cumsum(axis=1, dtype=np.int32)
    return numbers.take(frontier.nodes * classes + frontier.targets) - 1, numbers[:, -1]


def _scaled_targets(frontier: Frontier, rules: Rules) -> tuple[Array, Array, Array]:
    """The targets mapped into [−1, 1] node by node, each map's radius, and its error."""
    floats = frontier.table.target.floats
    targets = floats.take(frontier.targets).astype(float).clip(-1e100, 1e100)
    low = np.minimum.reduceat(targets, frontier.starts)
    high = np.maximum.reduceat(targets, frontier.starts)
    largest = np.maximum(-low, high)
    doubt = 4 * (np.finfo(floats.dtype).eps * largest + np.finfo(floats.dtype).tiny) + 1e-100
    centre = low * 0 if rules.criterion == "poisson" else (low + high) / 2
    radius = high - centre + doubt
    scaled = (targets - centre.repeat(frontier.sizes)) / radius.repeat(frontier.sizes)
    return scaled, radius, np.where(largest < 1e100, doubt / radius, np.inf)


@cache
def _products() -> Array:
    counts = np.arange(1 << 17, dtype=float)
    return frozen_array(_xlog(counts, counts))


def _xlog(x: Array, y: Array) -> Array:
    if x is y and getattr(x, "dtype", None) == np.int32:  # Such counts are small enough to look up.
        return _products().take(x, mode="clip")
    product: Array = x * np.log2(np.maximum(y, 1))
    return product


FLOATS = Arithmetic(
    sum=partial(reduce, np.add), max=partial(reduce, np.maximum), divide=np.true_divide, xlog=_xlog
)
"""For arrays of whole numbers, whatever their type."""
