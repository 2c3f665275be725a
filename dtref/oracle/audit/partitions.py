"""Recognising a test by how it divides the rows, whatever its threshold or order of branches."""

import numpy as np
from attrs import evolve

from dtref.columns import Array, Column
from dtref.trees import Rules, Sample
from dtref.trees.cuts import allowed_cuts, cut_between, has_thresholds
from dtref.trees.groupings import as_test, is_multiway, large_enough, parts_by_value
from dtref.trees.tree import Test

TOO_SMALL = "a branch is smaller than the rules allow"


def as_candidate(sample: Sample, column: Column, branches: Array, rules: Rules) -> Test | str:
    """The allowed test that divides the rows in this way, or why there is none."""
    codes, firsts = np.unique(column.codes[sample.rows], return_index=True)
    groups: dict[int, list[int]] = {}
    for code, branch in zip(codes.tolist(), branches[firsts].tolist(), strict=True):
        if branch >= 0:
            groups.setdefault(branch, []).append(code)
    grouping = tuple(map(tuple, groups.values()))
    if len(grouping) < 2:
        return "its test sends every row the same way"
    if not is_multiway(column, rules) and len(grouping) > 2:
        return f"it has {len(grouping)} branches, but the rules split {column.name!r} in two"

    if has_thresholds(column, rules):
        left, right = (
            [code for code in group if code != column.missing_code] for group in grouping
        )
        high = right[0] if right else column.missing_code
        if left[-1] > high:
            return f"no threshold on {column.name!r} divides the rows as it does"
        side = next((b for b, group in enumerate(grouping) if column.missing_code in group), None)
        if (cut := (left[-1], high, side)) in allowed_cuts(sample, column, rules):
            return cut_between(column, *cut, rules)
        apart = cut not in allowed_cuts(sample, column, evolve(rules, min_gap=0))
        return TOO_SMALL if apart else "it separates values that the rules take for equal"

    if is_multiway(column, rules) and max(map(len, grouping)) > 1:
        return f"the rules give each value of {column.name!r} a branch of its own"
    if rules.categories == "one-vs-rest" and min(map(len, grouping)) > 1:
        return "the rules set one category against the rest"
    allowed = large_enough(grouping, parts_by_value(sample, column, rules), rules)
    return as_test(column, grouping) if allowed else TOO_SMALL


def same_rows(sample: Sample, test: Test, feature: str, branches: Array) -> bool:
    """Whether a test is of this feature and parts the rows as these branches do."""
    if test.feature != feature:
        return False
    pairs = set(zip(sample.branches(test).tolist(), branches.tolist(), strict=True))
    matched = len(pairs) == len({mine for mine, _ in pairs}) == len({theirs for _, theirs in pairs})
    return matched and all((mine < 0) == (theirs < 0) for mine, theirs in pairs)
