"""The ways in which the values of a categorical feature may be grouped into branches."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from toolz import groupby

from dtref.columns import Column
from dtref.errors import InputError
from dtref.exact.rational import Rational, quotient
from dtref.measures import mean
from dtref.trees.criteria import CRITERIA
from dtref.trees.limits import sizes_by_value
from dtref.trees.rules import Rules
from dtref.trees.sample import Sample
from dtref.trees.splits import evaluate
from dtref.trees.table import Table
from dtref.trees.tree import Groups

Grouping: TypeAlias = tuple[tuple[int, ...], ...]
"""The codes that take each branch."""
Parts: TypeAlias = dict[int, tuple[int, Rational, int]]
"""The sizes of the rows with each code, as `sizes_by_value` has them."""

MAX_SUBSET_CATEGORIES = 20
"""The most categories whose subsets are all tried."""


def allowed_groups(sample: Sample, column: Column, rules: Rules) -> list[Groups]:
    """Each allowed test that can be the best, in the order in which ties are broken."""
    parts = parts_by_value(sample, column, rules)
    if len(parts) < 2:
        return []
    groupings: Iterable[Grouping]
    if is_multiway(column, rules):
        declared = range(len(column.levels)) if has_declared_branches(column, rules) else ()
        groupings = [tuple((code,) for code in sorted({*parts, *declared}))]
    elif rules.categories == "one-vs-rest" and len(parts) > 2:
        groupings = [((code,), tuple(other for other in parts if other != code)) for code in parts]
    else:
        groupings = _subsets(sample, column, parts, rules)
    return [as_test(column, g) for g in groupings if large_enough(g, parts, rules)]


def every_subset(sample: Sample, column: Column, rules: Rules) -> Iterator[Groups]:
    """Each allowed way to put the categories in two groups, with no shortcut."""
    parts = parts_by_value(sample, column, rules)
    for side in _unions([[code] for code in parts], column):
        (grouping,) = _in_order([side], list(parts))
        if large_enough(grouping, parts, rules):
            yield as_test(column, grouping)


def is_multiway(column: Column, rules: Rules) -> bool:
    return (rules.numbers if column.kind == "numeric" else rules.categories) == "multiway"


def has_declared_branches(column: Column, rules: Rules) -> bool:
    return rules.declared_values and column.kind == "categorical" and is_multiway(column, rules)


def parts_by_value(sample: Sample, column: Column, rules: Rules) -> Parts:
    codes, sizes = sizes_by_value(sample, column, rules)
    return {
        code: (rows, quotient(weight, sample.unit), needed)
        for code, (rows, weight, needed) in zip(codes.tolist(), sizes.T.tolist(), strict=True)
    }


def large_enough(grouping: Grouping, parts: Parts, rules: Rules) -> bool:
    """Whether the branches that have rows keep to the limits on size."""
    branches = [[parts[code] for code in group if code in parts] for group in grouping]
    sizes = (map(sum, zip(*branch, strict=True)) for branch in branches if branch)
    large = [
        rows >= rules.min_leaf_rows and weight >= rules.min_leaf - rules.tolerance and needed > 0
        for rows, weight, needed in sizes
    ]
    return sum(large) >= 2 if rules.quinlan_limits else all(large)


def as_test(column: Column, grouping: Grouping) -> Groups:
    values = [[column.value(code) for code in group] for group in grouping]
    groups = tuple(tuple(value for value in group if value is not None) for group in values)
    missing = next((branch for branch, group in enumerate(values) if None in group), None)
    return Groups(column.name, groups, missing)


def can_order(table: Table, rules: Rules) -> bool:
    """Whether every best subset is a run of the categories sorted by mean (Breiman, 1984)."""
    one_dimension = rules.task == "regression" or len(table.target.levels) <= 2
    return one_dimension and CRITERIA[rules.criterion].strictly_concave


def _subsets(sample: Sample, column: Column, parts: Parts, rules: Rules) -> list[Grouping]:
    """Splits in two. Fewer than all are listed only where the rest are sure to gain less."""
    codes = list(parts)
    if CRITERIA[rules.criterion].strictly_concave and len(codes) > 2:
        # Parting two categories with the same distribution gains less than keeping them together,
        # unless nothing gains at all.
        present, places = sample.levels(column)
        tallies = dict(
            zip(present.tolist(), sample.tallies(places, len(present), rules.task), strict=True)
        )
        alike = groupby(lambda code: _centre(tallies[code], rules), codes)
        blocks = [alike[centre] for centre in sorted(alike)]
        if len(blocks) == 1:
            firsts: Iterable[list[int]] = [codes[:1]]
        elif can_order(sample.table, rules) or _at_most_two_classes(sample):
            firsts = [[c for block in blocks[:end] for c in block] for end in range(1, len(blocks))]
        else:
            firsts = _unions(blocks, column)
        few = _in_order(firsts, codes)
        allowed = [grouping for grouping in few if large_enough(grouping, parts, rules)]
        if len(allowed) == len(few) or (
            rules.categories == "by-mean" and can_order(sample.table, rules)
        ):
            return few
        gains = {g: evaluate(sample, as_test(column, g), rules).gain for g in few}
        if allowed and max(gains[grouping] for grouping in allowed) == max(gains.values()):
            return few
        # A limit on size rules out the best, and the runner-up can be any subset at all.
        if (
            sample.weight < 2 * (rules.min_leaf - rules.tolerance)
            or len(sample) < 2 * rules.min_leaf_rows
        ):
            return []
    return _in_order(_unions([[code] for code in codes], column), codes)


def _at_most_two_classes(sample: Sample) -> bool:
    return len(np.unique(sample.table.target.codes[sample.rows])) <= 2


def _centre(tally: Any, rules: Rules) -> tuple[Fraction, ...]:
    if rules.task == "regression":
        return (tally.measured(mean),)
    return tuple(Fraction(count, tally.weight) for count in tally.counts)


def _unions(blocks: list[list[int]], column: Column) -> Iterator[list[int]]:
    """One side of every way to put the blocks on two sides."""
    if len(blocks) > MAX_SUBSET_CATEGORIES:
        raise InputError(
            f"the best split of {column.name!r} needs every subset of {len(blocks)} categories, and"
            f" the limit is {MAX_SUBSET_CATEGORIES}; set categories=one-vs-rest, or ignore the"
            " column"
        )
    for mask in range(1, 2 ** len(blocks) - 1, 2):
        yield [code for bit, block in enumerate(blocks) if mask >> bit & 1 for code in block]


def _in_order(sides: Iterable[list[int]], codes: list[int]) -> list[Grouping]:
    """Branch 0 has the first category, and the sooner its last one comes, the better."""
    pairs = [sorted([sorted(side), sorted({*codes} - {*side})]) for side in sides]
    pairs.sort(key=lambda pair: pair[0][::-1])
    return [(tuple(first), tuple(second)) for first, second in pairs]
