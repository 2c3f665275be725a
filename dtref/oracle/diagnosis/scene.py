"""Each node of someone's tree, with the splits that were open to it."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

import numpy as np
from attrs import frozen

from dtref.columns import Array, Column
from dtref.oracle.diagnosis.scores import Candidates, impurity_of
from dtref.trees import Node, Rules, Sample, Table, Tree
from dtref.trees.cuts import allowed_cuts, has_thresholds
from dtref.trees.groupings import (
    Grouping,
    allowed_groups,
    is_multiway,
    large_enough,
    parts_by_value,
)
from dtref.trees.keys import sum_by
from dtref.trees.sample import UNSEEN

MOST_CATEGORIES = 10
"""The most whose subsets are all listed. Past it, only those that can be best are."""


@frozen(eq=False)
class Field:
    """The splits on one feature."""

    column: Column
    candidates: Candidates
    marks: Array
    """For each, a number that tells its way of dividing the rows from any other."""
    gaps: Array | None = None
    """For thresholds: the neighbours on either side, and the branch for missing values or NaN."""
    groupings: tuple[Grouping, ...] = ()


@frozen(eq=False)
class Scene:
    """A node and the rows that reach it."""

    node: Node
    sample: Sample
    rules: Rules
    parent: "Scene | None" = None

    @cached_property
    def used(self) -> frozenset[str]:
        """The features tested above."""
        if self.parent is None or self.parent.node.test is None:
            return frozenset()
        return self.parent.used | {self.parent.node.test.feature}

    @cached_property
    def weights(self) -> Array:
        return np.array([weight / self.sample.unit for weight in self.sample.weights.tolist()])

    @cached_property
    def targets(self) -> Array:
        """Numbers, or the codes of classes."""
        target = self.sample.table.target
        codes = target.codes[self.sample.rows]
        return target.floats[codes] if self.rules.task == "regression" else codes

    @cached_property
    def sums(self) -> Array:
        """What each row adds to the sums of its branch."""
        if self.rules.task == "regression":
            terms = np.vander(self.targets - np.median(self.targets), 3, increasing=True)
        else:
            terms = self.targets[:, None] == np.arange(len(self.sample.table.target.levels))
        return np.asarray(terms * self.weights[:, None])

    @cached_property
    def impurity(self) -> float:
        return float(impurity_of(self.rules)(self.sums.sum(0)))

    @cached_property
    def _marks(self) -> Array:
        return np.random.default_rng(0).integers(2**63, size=len(self.sample), dtype=np.uint64)

    def mark(self, branches: Array) -> int:
        """The mark of the split that sends each row to the given branch, or to none if negative."""
        placed = branches >= 0
        totals = sum_by(branches[placed], self._marks[placed], int(branches.max(initial=0)) + 1)
        return int((totals**2).sum())

    def values(self, column: Column) -> Array:
        """The known numbers, in the order of the rows."""
        codes = column.codes[np.sort(self.sample.rows)]
        return np.asarray(column.floats[codes[codes != column.missing_code]], float)

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        found = (self._field(column) for column in self.sample.table.features)
        return tuple(field for field in found if field is not None)

    def _field(self, column: Column) -> Field | None:
        levels, places = np.unique(column.codes[self.sample.rows], return_inverse=True)
        sums = np.zeros((len(levels), self.sums.shape[1]))
        np.add.at(sums, places, self.sums)
        marks = sum_by(places, self._marks, len(levels))
        absent = levels == column.missing_code
        unknown = 0 if self.rules.missing == "best-side" else self.weights[absent[places]].sum()

        if has_thresholds(column, self.rules):
            cuts = np.array(allowed_cuts(self.sample, column, self.rules), float)
            if not len(cuts):
                return None
            numbers = np.append(column.floats, np.inf)[cuts[:, :2].astype(int)]
            ends, sides = levels.searchsorted(cuts[:, 0]), cuts[:, 2]
            sums, marks = (_either_side(part, absent, ends, sides) for part in (sums, marks))
            about = np.column_stack([numbers, sides]), ()
        else:
            groupings = self._groupings(column)
            if not groupings:
                return None
            sums, marks = (_in_groups(part, levels, groupings) for part in (sums, marks))
            about = None, groupings  # type: ignore[assignment]
        return Field(column, Candidates(sums, unknown, self.rules.task), (marks**2).sum(1), *about)

    def _groupings(self, column: Column) -> tuple[Grouping, ...]:
        rules = self.rules
        parts = parts_by_value(self.sample, column, rules)
        codes = list(parts)
        if len(codes) < 2:
            return ()
        if is_multiway(column, rules):
            found: list[Grouping] = [tuple((code,) for code in codes)]
        elif rules.categories == "one-vs-rest" or len(codes) > MOST_CATEGORIES:
            return tuple(
                tuple(
                    tuple(code for code in codes if test.branch(column.value(code)) == branch)
                    for branch in (0, 1)
                )
                for test in allowed_groups(self.sample, column, rules)
            )
        else:
            found = halves(codes)
        limited = rules.min_leaf or rules.min_leaf_rows > 1
        return tuple(g for g in found if not limited or large_enough(g, parts, rules))


def halves(codes: list[int]) -> list[Grouping]:
    """Every way to put the codes in two groups.

    >>> halves([0, 1, 2])
    [((0, 1), (2,)), ((0, 2), (1,)), ((0,), (1, 2))]
    """
    seconds = (
        second for size in range(1, len(codes)) for second in combinations(codes[:0:-1], size)
    )
    return [(tuple(c for c in codes if c not in second), second[::-1]) for second in seconds]


def _either_side(amounts: Array, absent: Array, ends: Array, sides: Array) -> Array:
    """The totals up to and after each end, with the absent level on the given side, if any."""
    known = amounts[~absent]
    onward = np.concatenate([known[::-1].cumsum(0)[::-1], known[:1] * 0])
    totals = np.stack([known.cumsum(0)[ends], onward[ends + 1]], axis=1)
    for side in (0, 1):
        totals[sides == side, side] += amounts[absent].sum(0)
    return totals


def _in_groups(amounts: Array, levels: Array, groupings: tuple[Grouping, ...]) -> Array:
    place = {code: place for place, code in enumerate(levels.tolist())}
    entries = [
        (candidate, branch, place[code])
        for candidate, grouping in enumerate(groupings)
        for branch, group in enumerate(grouping)
        for code in group
    ]
    candidates, branches, places = np.array(entries).T
    totals = np.zeros((len(groupings), len(groupings[0]), *amounts.shape[1:]), amounts.dtype)
    np.add.at(totals, (candidates, branches), amounts[places])
    return totals


def scenes(tree: Tree, table: Table, rules: Rules) -> Iterator[Scene | None]:
    """Each node that has rows, from the root down. `None` marks a test that leaves rows out."""
    waiting = [Scene(tree.nodes[0], Sample.root(table.seen_by(rules)), rules)]
    while waiting:
        yield (scene := waiting.pop())
        scene.used  # noqa: B018  (Filled from the top, it never recurses.)
        if test := scene.node.test:
            branches = scene.sample.branches(test)
            if (branches == UNSEEN).any():
                yield None
            parts = scene.sample.divide(branches, test.arity, rules)
            children = zip(scene.node.children, parts, strict=True)
            waiting += [
                Scene(tree.nodes[c], part, rules, scene) for c, part in children if len(part)
            ]
