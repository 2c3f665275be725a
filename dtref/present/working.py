"""The record of what `decide` did at the nodes of a tree."""

from collections.abc import Collection, Iterator

import numpy as np
from attrs import field, frozen

from dtref.columns import Column
from dtref.trees import Cut, Decision, Node, Rules, Sample, Table, Tree, decide
from dtref.trees.cuts import allowed_cuts, cut_between, has_thresholds
from dtref.trees.decide import Contest
from dtref.trees.groupings import every_subset, is_multiway, parts_by_value
from dtref.trees.prune.steps import divided
from dtref.trees.screen import decide_quickly
from dtref.trees.splits import Split, evaluate
from dtref.trees.tree import KNOWN_OR_MISSING, Test

MOST_CANDIDATES = 300
"""At a node with more, floats discard those that cannot be a feature's best."""
MOST_CATEGORIES = 5
"""With this many at most, every way to group them is scored, as one would by hand."""
CURVE_POINTS = 48


@frozen(eq=False)
class Working:
    """The decision at one node of the grown tree."""

    place: int
    node: Node
    path: tuple[tuple[Test, int], ...]
    decision: Decision
    complete: bool
    """Whether the contests hold every candidate, and not only each feature's best."""
    sample: Sample = field(repr=False)
    rules: Rules = field(repr=False)

    def entry(self, contest: Contest) -> Split:
        """The split that stands for a feature."""
        best = (split for split in self.decision.best if split.test.feature == contest.feature)
        rest = contest.nominees or sorted(contest.candidates, key=lambda s: s.gain, reverse=True)
        return next(best, rest[0])

    def candidates(self, contest: Contest) -> tuple[Split, ...]:
        """A feature's splits, among them the groupings that `decide` knew could not win."""
        sample, rules = self.sample, self.rules
        column = sample.table.column(contest.feature)
        if column.kind == "numeric" or rules.categories != "subset" or not self.complete:
            return contest.candidates
        if len(parts_by_value(sample, column, rules)) > MOST_CATEGORIES:
            return contest.candidates
        return tuple(evaluate(sample, test, rules) for test in every_subset(sample, column, rules))

    def cuts(self, feature: str) -> list[tuple[int, int, int | None]]:
        column = self.sample.table.column(feature)
        cuttable = has_thresholds(column, self.rules)
        return allowed_cuts(self.sample, column, self.rules) if cuttable else []

    def curve(self, contest: Contest) -> list[Split]:
        """A numeric feature's best split, and others spread evenly over its thresholds."""
        best, splits = self.entry(contest), list(contest.candidates)
        if not self.complete:
            cuts, column = self.cuts(contest.feature), self.sample.table.column(contest.feature)
            work = len(self.sample) if self.rules.task == "regression" else len(self.sample) // 50
            count = min(len(cuts), CURVE_POINTS, max(8, 40_000 // (work + 1)))
            picked = np.linspace(0, len(cuts) - 1, count).round().astype(int).tolist()
            tests = (cut_between(column, *cut, self.rules) for cut in map(cuts.__getitem__, picked))
            splits += [evaluate(self.sample, test, self.rules, best.penalty) for test in tests]
        return [
            split
            for split in splits
            if isinstance(split.test, Cut)
            and split.test.threshold != KNOWN_OR_MISSING
            and split.test.missing == best.test.missing
        ]


def workings(table: Table, tree: Tree, rules: Rules, places: Collection[int]) -> Iterator[Working]:
    """The working at some nodes, in the order in which one would solve them by hand."""
    on_the_way = set(places)
    for place, _ in reversed(list(tree.walk())):
        if not on_the_way.isdisjoint(tree.nodes[place].children):
            on_the_way.add(place)
    waiting = [(0, Sample.root(table.seen_by(rules)))]
    while waiting:
        place, sample = waiting.pop()
        node = tree.nodes[place]
        if place in places:
            tries = sum(_tries(sample, column, rules) for column in sample.table.features)
            complete = tries <= MOST_CANDIDATES and tries * len(sample) <= 2_000_000
            decision = (decide if complete else decide_quickly)(sample, rules)
            yield Working(place, node, tree.path(place), decision, complete, sample, rules)
        children = zip(node.children, divided(node, sample, rules), strict=True)
        waiting += [(child, rows) for child, rows in children if child in on_the_way][::-1]


def _tries(sample: Sample, column: Column, rules: Rules) -> int:
    """About how many splits a feature offers."""
    values = len(np.unique(column.codes[sample.rows]))
    if is_multiway(column, rules):
        return 1
    return values if column.kind == "numeric" else 1 << min(values, 20)
