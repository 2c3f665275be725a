"""The thresholds at which a numeric feature may be split."""

from bisect import bisect_left
from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise

import numpy as np
from attrs import evolve

from dtref.columns import Array, Column, encode
from dtref.errors import InputError
from dtref.exact import Rational, exact
from dtref.exact.real import approximate
from dtref.trees.limits import least_branch, reaches, sizes_by_value
from dtref.trees.rules import Rules
from dtref.trees.sample import Sample
from dtref.trees.tree import KNOWN_OR_MISSING, Cut


def thresholds(values: Iterable[object]) -> tuple[Rational, ...]:
    """The midpoints of neighbouring distinct numbers: k − 1 of them for k distinct numbers.

    >>> thresholds([70, 65, 70, 80, None])
    (Fraction(135, 2), 75)
    """
    column = encode(values, "values")
    if column.kind != "numeric":
        raise InputError("only numbers have thresholds")
    return tuple(midpoint(column, *pair) for pair in pairwise(range(len(column.levels))))


def has_thresholds(column: Column, rules: Rules) -> bool:
    return column.kind == "numeric" and rules.numbers == "threshold"


def midpoint(column: Column, low: int, high: int) -> Rational:
    """Halfway between two levels."""
    if low == high:
        return column.number(low)
    return exact(Fraction(column.number(low) + column.number(high), 2))


def allowed_cuts(sample: Sample, column: Column, rules: Rules) -> list[tuple[int, int, int | None]]:
    """Each way to cut, lowest first: the levels on either side, and the side for missing rows."""
    levels, sizes = sizes_by_value(sample, column, rules)
    if len(levels) < 2:
        return []
    rows, weight, _ = sizes.sum(axis=1).tolist()
    least = least_branch(
        Fraction(weight, sample.unit), rows, len(sample.table.target.levels), rules
    )

    def large_enough(left: Array) -> Array:
        rows, weight, positives = np.minimum(left, sizes.sum(axis=1, keepdims=True) - left)
        enough: Array = (rows >= rules.min_leaf_rows) & (positives > 0)
        return enough & reaches(weight, sample.unit, least)

    lows, highs, left = levels[:-1], levels[1:], sizes.cumsum(axis=1)[:, :-1]
    sides: dict[int | None, Array] = {None: large_enough(left)}
    if levels[-1] == column.missing_code:
        sides = {0: large_enough(left + sizes[:, -1:]), 1: large_enough(left)}
    steps = steps_apart(column, rules)
    apart = highs - lows >= (1 if steps is None else steps.take(lows))
    return [
        (low, high, side)
        for place, (low, high) in enumerate(zip(lows.tolist(), highs.tolist(), strict=True))
        for side, allowed in sides.items()
        if allowed[place] and apart[place]
    ]


def steps_apart(column: Column, rules: Rules) -> Array | None:
    """How far above each code another must be for a threshold to part them; `None` if always 1."""
    if not rules.min_gap or column.kind != "numeric":
        return None
    return column.steps_beyond(approximate(rules.min_gap), rules.feature_precision)


def cut_between(column: Column, low: int, high: int, missing: int | None, rules: Rules) -> Cut:
    """The test that separates two neighbouring levels."""
    if high == column.missing_code:
        return Cut(column.name, KNOWN_OR_MISSING, missing)
    return Cut(column.name, midpoint(column, *anchors(column, low, high, rules)), missing)


def anchors(column: Column, low: int, high: int, rules: Rules) -> tuple[int, int]:
    """The two levels, perhaps the same, whose midpoint is the threshold between two neighbours."""
    if rules.threshold == "midpoint":
        return low, high
    if rules.threshold == "training-value" and rules.tolerance:
        value, tolerance = column.doubles.item, float(rules.tolerance)
        middle = value(low) / 2 + value(high) / 2
        last = _last_within(column, middle, range(low, high), tolerance)
        low = max(low, _wekas_value(column, last, tolerance))
    elif rules.threshold == "training-value":
        low = column.rank(midpoint(column, low, high)) - 1
    return low, low


def widened(column: Column, cut: Cut, rules: Rules) -> Cut:
    """The test that Weka really applies, which lets a value pass by less than the tolerance.

    It differs from the cut only for rows that were not at the node when the cut was chosen. That
    takes a `min_gap` of four tolerances, so under a smaller one no test is widened.
    """
    slack = rules.threshold == "training-value" and 0 < 4 * rules.tolerance <= rules.min_gap
    if not slack or isinstance(cut.threshold, float):
        return cut
    tolerance, near = float(rules.tolerance), approximate(cut.threshold)
    after = column.doubles.searchsorted(near, "right")
    if after == len(column.levels) or column.doubles.item(after) - near >= tolerance:
        return cut
    own = column.rank(cut.threshold) - 1
    value = column.doubles.item(_wekas_value(column, own, tolerance))
    top = _last_within(column, value, range(own, len(column.levels)), tolerance)
    return evolve(cut, threshold=column.number(top))


def _last_within(column: Column, limit: float, codes: range, tolerance: float) -> int:
    """The last of these levels that is less than the tolerance above a limit, or else the first."""
    value = column.doubles.item
    return codes[bisect_left(codes, True, 1, key=lambda c: value(c) - limit >= tolerance) - 1]


def _wekas_value(column: Column, last: int, tolerance: float) -> int:
    """The level that Weka takes for the largest, of those up to `last`.

    It scans the rows in order, in binary64, and takes a value if it is more than the tolerance
    above the last one taken.
    """
    value, top = column.doubles.item, last
    while top and value(top) - value(top - 1) <= tolerance:
        top -= 1
    if top < last:  # These levels are too close for Weka to order, so the order of the rows tells.
        best = -np.inf
        for code in column.codes[(column.codes >= top) & (column.codes <= last)].tolist():
            top, best = (code, value(code)) if value(code) - best > tolerance else (top, best)
    return top
