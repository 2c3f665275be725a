"""The limits on size and gain. Each applies alike to one node and to an array of nodes."""

from fractions import Fraction
from typing import Any, Literal, TypeAlias

import numpy as np

from dtref.columns import Array, Column
from dtref.exact import Rational
from dtref.trees.keys import sum_by
from dtref.trees.rules import Rules
from dtref.trees.sample import Sample
from dtref.trees.table import Table

Stop: TypeAlias = Literal["pure", "max_depth", "min_split_rows", "no_split", "no_gain"]
"""Why a node is a leaf. `no_split`: no allowed test divides it; `no_gain`: none gains enough."""

GUARD_SLACK = Fraction(1, 1000)
"""How far below the average gain a feature may be under `Rules.average_guard`."""


def early_stops(mixed: Any, rows: Any, depth: int, rules: Rules) -> dict[Stop, Any]:
    """The reasons to stop that need no look at the features, and whether each holds."""
    return {
        "pure": np.logical_not(mixed),
        "max_depth": rules.max_depth is not None and depth >= rules.max_depth,
        "min_split_rows": rows < rules.min_split_rows,
    }


def least_branch(weight: Any, rows: Any, classes: int, rules: Rules, number: Any = Fraction) -> Any:
    """The weight needed on each side of a threshold, given the rows whose value is known."""
    least, slack = number(rules.min_leaf), number(rules.tolerance)
    if not rules.quinlan_limits:
        return least - slack
    tenth = weight / (10 * classes)
    least = np.where(tenth <= least, least, np.minimum(tenth, 25))[()]
    return np.where(rows < 2 * least - slack, weight + 1, least - slack)[
        ()
    ]  # Too few rows: no cut.


def reaches(weights: Array, unit: int, least: Rational) -> Array:
    """Whether each `weight / unit` is at least `least`."""
    result: Array = weights >= -(-int(least.numerator) * unit // int(least.denominator))
    return result


def gain_floor(weight: Any, table: Table, rules: Rules, number: Any = Fraction) -> Any:
    """The gain at which a node of this weight turns from stopping to splitting."""
    by_share = number(rules.min_decrease * table.weight) / weight
    return np.maximum(number(rules.min_gain or 0), by_share)


def sizes_by_value(sample: Sample, column: Column, rules: Rules) -> tuple[Array, Array]:
    """The codes that a test must place, and three lines of sizes for them.

    Those are the rows; their weight, in units; and the rows of which each branch needs one, which
    is any row unless `rules.positive_means`. Under the best-side rule, missing is one more code.
    """
    codes, places = sample.levels(column)
    rows = needed = np.bincount(places, minlength=len(codes))
    if rules.positive_means:
        target = sample.table.target
        needed = np.bincount(
            places[target.codes[sample.rows] >= target.rank(0)], minlength=len(codes)
        )
    sizes = np.array([rows, sum_by(places, sample.weights, len(codes)), needed])
    placed = (codes != column.missing_code) | (rules.missing == "best-side")
    return codes[placed], sizes[:, placed]


def counts_in_average(table: Table) -> Array:
    """Which features enter the average gain: not those with a category for every few rows."""
    many: Array = np.array(
        [c.kind == "categorical" and 10 * len(c.levels) >= 3 * len(table) for c in table.features]
    )
    return many if many.all() else ~many
