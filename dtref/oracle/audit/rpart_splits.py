"""Every way in which rpart could divide a node's rows. Its floats can break a tie any way."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from toolz import groupby

from dtref.columns import Array, Column, Label
from dtref.errors import Undecided
from dtref.exact.real import approximate
from dtref.formats.models.model import Complexity
from dtref.oracle.audit.judge import rounding_bound
from dtref.oracle.audit.surrogates import MAX_TIED, routings
from dtref.trees import Rules, Sample
from dtref.trees.criteria import CRITERIA, Impurity
from dtref.trees.groupings import as_test, large_enough, parts_by_value
from dtref.trees.routes import matching
from dtref.trees.screen import decide_quickly
from dtref.trees.splits import Split, evaluate


def divisions(
    sample: Sample, rules: Rules, cp: Complexity, classes: Sequence[Label]
) -> Iterator[tuple[Sample, ...]]:
    """Each left and right child, perhaps more than once; no children if rpart may find no split."""
    slack = rounding_bound(rules) * CRITERIA[rules.criterion].of(sample.tally(rules.task))
    decision = decide_quickly(sample, rules, approximate(slack))
    splits = [split for contest in decision.contests for split in contest.candidates]
    top: Impurity = max((split.gain for split in splits), default=0)
    heights = _heights(sample, classes)
    if decision.stop in (None, "no_split", "no_gain") and rules.categories == "by-mean":
        for column in (c for c in sample.table.features if c.kind == "categorical"):
            for sure, more in _among_equal_means(sample, column, heights, rules, top):
                top, splits = max(top, sure), splits + more

    if top <= slack:
        yield ()
    for split in (s for s in splits if s.gain > 0 and s.gain + slack >= top):
        branches = sample.branches(split.test)
        first, second = (_mean(sample, heights, branches == branch) for branch in (0, 1))
        for swap in (False, True) if first == second else (first > second,):  # The lower goes left.
            yield from routings(sample, split.test, swap, rules, cp)


def _heights(sample: Sample, classes: Sequence[Label]) -> Array:
    """Each row's target, or the place of its class among the model's, on a scale from 0 to 1."""
    target = sample.table.target
    values = matching(target, classes) if classes else target.floats
    own = values.take(target.codes.take(sample.rows))
    return np.asarray((own - own.min()) / (np.ptp(own) or 1))


def _mean(sample: Sample, heights: Array, chosen: Array) -> float:
    """The mean of some rows, rounded so that equal means are equal."""
    weights = sample.weights[chosen]
    return round(float(heights[chosen] @ (weights / weights.sum())), 10)


def _among_equal_means(
    sample: Sample, column: Column, heights: Array, rules: Rules, top: Impurity
) -> Iterator[tuple[Impurity, list[Split]]]:
    """The splits that part categories of equal mean, and the gain that any order of them reaches.

    rpart tries each prefix of the categories in order of mean. One that ends inside a run of equal
    means gains less than one at an end of the run, so it counts only if `minbucket` rules that out.
    """
    parts, codes = parts_by_value(sample, column, rules), column.codes.take(sample.rows)
    runs = groupby(lambda code: _mean(sample, heights, codes == code), parts)

    def scored(sides: Iterator[frozenset[int]], allowed: bool) -> dict[frozenset[int], Split]:
        pairs = {side: (tuple(side), tuple(parts.keys() - side)) for side in sides}
        return {
            side: evaluate(sample, as_test(column, pair), rules)
            for side, pair in pairs.items()
            if all(pair) and large_enough(pair, parts, rules) == allowed
        }

    end: frozenset[int] = frozenset()
    for _, run in sorted(runs.items()):
        start, end = end, end.union(run)
        if len(run) == 1 or all(s.gain <= top for s in scored(iter((start, end)), False).values()):
            continue
        if len(run) > MAX_TIED:
            raise Undecided
        subsets = (start.union(c) for size in range(1, len(run)) for c in combinations(run, size))
        splits = scored(subsets, True)
        yield _surely_reached(start, end, splits), list(splits.values())


def _surely_reached(
    start: frozenset[int], end: frozenset[int], splits: dict[frozenset[int], Split]
) -> Impurity:
    """The best gain on the way from one side to the other, in the least lucky order."""

    @cache
    def onward(side: frozenset[int]) -> Any:
        later = min((onward(side | {code}) for code in end - side), default=0)
        return max(later, splits[side].gain if side in splits else 0)

    reached: Impurity = onward(start)
    return reached
