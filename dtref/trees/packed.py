"""A grown tree as arrays."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from attrs import astuple, evolve, fields, frozen

from dtref.columns import Array, Column, Label
from dtref.exact.rational import quotient
from dtref.trees.criteria import plurality, prediction
from dtref.trees.cuts import anchors, has_thresholds, midpoint
from dtref.trees.frontier import Frontier
from dtref.trees.groupings import as_test, has_declared_branches
from dtref.trees.keys import distinct_keys
from dtref.trees.lazy import Lazy
from dtref.trees.routes import Channel, Routes, rounding_error
from dtref.trees.rules import Rules
from dtref.trees.sample import UNKNOWN
from dtref.trees.table import Table
from dtref.trees.tree import KNOWN_OR_MISSING, Cut, Node, Test


@frozen(eq=False)
class Contents:
    """What reaches each node."""

    weights: Array
    units: Array
    outcomes: Array
    """The weight of each class; the weighted sum of the target, in its units; or its median."""

    @staticmethod
    def of(frontier: Frontier, rules: Rules, inner: Array | None = None) -> "Contents":
        """The `inner` nodes' sums are left at zero if `Packed` can add them up from below."""
        table = frontier.table
        units = np.full(len(frontier), table.unit) if frontier.units is None else frontier.units
        if rules.task == "classification":
            outcomes = frontier.class_counts
        elif rules.criterion == "absolute_error":
            tallies = (frontier.sample(node).tally(rules.task) for node in range(len(frontier)))
            outcomes = np.array([t.weight and prediction(t, rules) for t in tallies], dtype=object)
        else:
            summed = np.ones(len(frontier), dtype=bool)
            if inner is not None and _adds_up(table, rules):
                summed[inner] = False
            nodes = frontier.select(summed.nonzero()[0])
            values = table.target.integers[0].take(nodes.targets)
            outcomes = np.zeros(len(frontier), dtype=object)
            outcomes[summed] = nodes.sums(
                values if nodes.weights is None else values * nodes.weights
            )
        return Contents(frontier.totals, units, outcomes)

    def centre(self, node: int, scale: int, rules: Rules) -> Fraction:
        """The mean or median at a node that has rows. `scale` is the unit of the target."""
        outcome: Fraction = self.outcomes[node]
        if rules.criterion == "absolute_error":
            return outcome
        return Fraction(outcome, int(self.weights[node]) * scale)


@frozen(eq=False)
class Tests:
    """The tests of some nodes, in the codes of the training table."""

    nodes: Array
    features: Array
    arities: Array
    lows: Array
    """With `highs`, the levels on either side of a cut."""
    highs: Array
    missing: Array
    members: Array
    """A line for each value in a test of groups: the node, the code and the branch."""

    @staticmethod
    def of(
        frontier: Frontier,
        places: Array,
        features: Array,
        codes: Array,
        arities: Array,
        branches: Array,
        rules: Rules,
    ) -> "Tests":
        """Read the tests off the branches that they gave the rows. `places` are in the tree."""
        table, starts = frontier.table, frontier.starts
        missing_codes = table.missing_codes.take(features)
        missing = np.full(len(frontier), UNKNOWN)
        if table.has_missing.any():
            lacking = frontier.lacking(features)
            missing[frontier.nodes[lacking]] = branches[lacking]
            branches = np.where(lacking, UNKNOWN, branches)
        lows = np.maximum.reduceat(codes * (branches == 0), starts)
        highs = np.minimum.reduceat(np.where(branches == 1, codes, 2**31 - 1), starts)
        members = np.empty((0, 3), dtype=np.intp)
        grouped = table.is_categorical.take(features) | (rules.numbers == "multiway")
        if grouped.any():
            chosen = (grouped.repeat(frontier.sizes) & (branches >= 0)).nonzero()[0]
            width = int(missing_codes[grouped].max())
            keys = frontier.nodes.take(chosen) * width + codes.take(chosen)
            present, which = distinct_keys(keys, len(frontier) * width)
            members = np.empty((len(present), 3), dtype=np.intp)
            members[:, 0], members[:, 1] = places.take(present // width), present % width
            members[which, 2] = branches.take(chosen)
        return Tests(
            places, features, arities, lows, np.minimum(highs, missing_codes), missing, members
        )


def _adds_up(table: Table, rules: Rules) -> bool:
    """Whether a node has a sum of targets that is its children's. Long sums are slow to take."""
    whole_rows = rules.missing == "best-side" or not table.has_missing.any()
    return whole_rows and rules.criterion in ("squared_error", "poisson")


def _joined(kind: Any, parts: Sequence[Any]) -> Any:
    return kind(*(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(kind)))


@frozen(eq=False, repr=False, slots=False)
class Packed(Lazy):
    """The nodes of a tree, level by level."""

    rules: Rules
    columns: dict[int, Column]
    """The features that are tested, without their rows."""
    classes: tuple[Label, ...]
    scale: int
    """The unit of a numeric target."""
    contents: Contents
    tests: Tests

    @staticmethod
    def of(table: Table, rules: Rules, contents: list[Contents], levels: list[Tests]) -> "Packed":
        none = np.empty(0, dtype=np.intp)
        nothing = Tests(none, none, none, none, none, none, none.reshape(0, 3))
        tests: Tests = _joined(Tests, [nothing, *levels])
        columns = {}
        for feature in set(tests.features.tolist()):
            column = table.features[feature]
            if has_thresholds(column, rules):
                column = _place_cuts(column, tests, (tests.features == feature).nonzero()[0], rules)
            columns[feature] = evolve(column, codes=none)
        regression = rules.task == "regression"
        classes, scale = ((), table.target.integers[1]) if regression else (table.target.labels, 1)
        whole: Contents = _joined(Contents, contents)
        end = len(whole.outcomes)
        for level in reversed(levels) if _adds_up(table, rules) else ():
            firsts = end - level.arities.sum() + level.arities.cumsum() - level.arities
            whole.outcomes[level.nodes], end = (
                np.add.reduceat(whole.outcomes[:end], firsts),
                firsts[0],
            )
        for array in (*astuple(whole, recurse=False), *astuple(tests, recurse=False)):
            array.flags.writeable = False
        return Packed(rules, columns, classes, scale, whole, tests)

    def __len__(self) -> int:
        return len(self.contents.weights)

    def _by_node(self, by_test: Array, leaf: float) -> Array:
        entries = np.full(len(self), leaf, dtype=by_test.dtype)
        entries[self.tests.nodes] = by_test
        return entries

    @cached_property
    def _test_of(self) -> Array:
        return self._by_node(np.arange(len(self.tests.nodes)), -1)

    @cached_property
    def _first_children(self) -> Array:
        firsts: Array = self.tests.arities.cumsum() - self.tests.arities + 1
        return firsts

    def _node(self, place: int) -> Node:
        contents, index = self.contents, int(self._test_of[place])
        unit = int(contents.units[place])
        weight, counts = quotient(int(contents.weights[place]), unit), None
        if self.classes:
            counts = tuple([quotient(count, unit) for count in contents.outcomes[place].tolist()])
        if index < 0:
            return Node(None, (), self.prediction(place), weight, counts)
        first = int(self._first_children[index])
        children = tuple(range(first, first + self.tests.arities[index]))
        return Node(self._test(index), children, self.prediction(place), weight, counts)

    def _test(self, index: int) -> Test:
        tests = self.tests
        column, missing = self.columns[tests.features[index]], int(tests.missing[index])
        if has_thresholds(column, self.rules):
            low, high = int(tests.lows[index]), int(tests.highs[index])
            threshold = (
                KNOWN_OR_MISSING if high == column.missing_code else midpoint(column, low, high)
            )
            return Cut(column.name, threshold, None if missing == UNKNOWN else missing)
        span = self._member_nodes.searchsorted([tests.nodes[index], tests.nodes[index] + 1])
        groups: list[list[int]] = [[] for _ in range(tests.arities[index])]
        for _, code, branch in self._members[span[0] : span[1]].tolist():
            groups[branch].append(code)
        if missing != UNKNOWN:
            groups[missing].append(column.missing_code)
        return as_test(column, tuple(map(tuple, groups)))

    @cached_property
    def _members(self) -> Array:
        """With the declared values that no row had."""
        members = [self.tests.members]
        for feature, column in self.columns.items():
            if has_declared_branches(column, self.rules):
                nodes, codes = (
                    self.tests.nodes[self.tests.features == feature],
                    range(len(column.levels)),
                )
                members.append(np.array([(node, code, code) for node in nodes for code in codes]))
        return np.unique(np.concatenate(members), axis=0) if members[1:] else members[0]

    @cached_property
    def _member_nodes(self) -> Array:
        return np.ascontiguousarray(self._members[:, 0])

    def prediction(self, place: int) -> Label:
        """A node with no rows predicts as its parent does."""
        weight, outcome = int(self.contents.weights[place]), self.contents.outcomes[place]
        if not weight:
            return self.prediction(
                self.tests.nodes[self._first_children.searchsorted(place, "right") - 1]
            )
        if not self.classes:
            return self.contents.centre(place, self.scale, self.rules)
        if not self.rules.tolerance:
            return self.classes[int(outcome.argmax())]
        unit = int(self.contents.units[place])
        return self.classes[plurality([quotient(c, unit) for c in outcome.tolist()], self.rules)]

    @cached_property
    def routes(self) -> Routes:
        tests, channels = self.tests, []
        channel, (limit, slack) = (
            np.empty(len(tests.nodes), np.intp),
            np.empty((2, len(tests.nodes))),
        )
        for place, (feature, column) in enumerate(self.columns.items()):
            own = (tests.features == feature).nonzero()[0]
            channel[own] = place
            if has_thresholds(column, self.rules):
                channels.append(Channel(column.name))
                floats = np.append(column.floats.astype(float), np.inf)
                low, high = floats.take(tests.lows.take(own)), floats.take(tests.highs.take(own))
                finite = np.isfinite(column.floats).all()
                limit[own] = low / 2 + high / 2 if finite else 0
                errors = (rounding_error(level, column.floats.dtype.type) for level in (low, high))
                slack[own] = sum(errors) if finite else np.inf
            else:
                values = (column.value(code) for code in range(len(column.levels)))
                channels.append(Channel(column.name, tuple(v for v in values if v is not None)))
                limit[own], slack[own] = np.nan, np.inf
        return Routes(
            tuple(channels),
            self._by_node(channel, -1),
            self._by_node(limit, 0),
            self._by_node(slack, 0),
            self._by_node(tests.missing, UNKNOWN),
            self._by_node(tests.arities, 0),
            np.arange(1, len(self)),
            self._members.T,
        )


def _place_cuts(column: Column, tests: Tests, own: Array, rules: Rules) -> Column:
    """Put a feature's cuts where the rules say, and keep only the levels that they need."""
    if rules.threshold != "midpoint":
        for index in own[tests.highs.take(own) != column.missing_code]:
            pair = int(tests.lows[index]), int(tests.highs[index])
            tests.lows[index], tests.highs[index] = anchors(column, *pair, rules)
    if len(column.levels) < 1000:
        return column
    used = evolve(column, codes=np.concatenate([tests.lows.take(own), tests.highs.take(own)]))
    kept = used.take(np.arange(len(used)))
    tests.lows[own], tests.highs[own] = kept.codes.reshape(2, -1)
    return kept
