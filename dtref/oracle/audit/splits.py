"""Judging the splits and stops of a level. The screen passes most; the rest get a hearing."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

import numpy as np
from attrs import evolve, frozen

from dtref.columns import Array
from dtref.errors import InputError
from dtref.oracle.audit.judge import (
    Hearing,
    Judgement,
    Ties,
    judge_split,
    judge_stop,
    rounding_bound,
)
from dtref.oracle.audit.levels import Level
from dtref.oracle.audit.partitions import same_rows
from dtref.oracle.audit.report import Finding
from dtref.trees import SKLEARN, Rules, Sample, Table
from dtref.trees.decide import allowed_tests
from dtref.trees.sample import UNKNOWN, UNSEEN
from dtref.trees.screen import Shortlist, shortlist
from dtref.trees.screen.twins import same_parts

ON_THE_LIMIT = "sums in floats can miss the better split, which has a branch on the least weight"

Result: TypeAlias = tuple[int, Judgement]
"""A node's place and its judgement."""


@frozen(eq=False)
class Passed:
    """Many nodes that are right, unless a result says more."""

    places: Array
    ties: Callable[[int], Ties] | None = None
    """If they are tied: the right answers at a place, worked out on demand."""


@frozen
class Standard:
    """The rules that a tree is held to, and the same rules without their program's shortcuts.

    Every split that the first allow, the second allow too. So a split that is best under the second
    is right, and one that is right but not best shows what a convention cost.
    """

    rules: Rules
    ideal: Rules
    ideal_table: Table
    screen: bool

    @staticmethod
    def of(rules: Rules, table: Table, seen: Table, screen: bool) -> "Standard":
        """`seen` is the table as the rules see it."""
        ideal = rules
        if rules.feature_precision != "exact" and not rules.compares_features:
            ideal = evolve(
                rules,
                feature_precision="exact",
                min_gap=rules.min_gap * (rules.min_gap > SKLEARN.min_gap),
                min_impurity=rules.min_impurity * (rules.min_impurity > SKLEARN.min_impurity),
                positive_means=False,
                categories="subset" if rules.categories == "by-mean" else rules.categories,
            )
        ideal_table = seen if ideal is rules else evolve(table.seen_by(ideal), target=seen.target)
        return Standard(rules, ideal, ideal_table, screen)

    def judge(
        self, place: int, sample: Sample, verdict: Callable[[Hearing], Judgement]
    ) -> Judgement:
        judgement = verdict(Hearing.of(place, sample, self.rules, self.screen))
        if isinstance(judgement, Finding) and self._on_the_limit(place, sample, verdict, judgement):
            return evolve(judgement, severity="convention", reason=ON_THE_LIMIT)
        if isinstance(judgement, Finding) or self.ideal == self.rules:
            return judgement
        try:
            cost = verdict(
                Hearing.of(place, evolve(sample, table=self.ideal_table), self.ideal, self.screen)
            )
        except InputError:  # There are too many subsets to try.
            return judgement
        if (
            not isinstance(cost, Finding)
            or cost.severity != "wrong"
            or cost.kind == "illegal-split"
        ):
            return judgement
        return evolve(cost, severity="convention", reason=self._blame(place, sample, verdict))

    def _on_the_limit(
        self, place: int, sample: Sample, verdict: Callable[[Hearing], Judgement], found: Finding
    ) -> bool:
        if (
            found.severity != "wrong"
            or (tighter := clear_of_the_limit(self.rules, sample.table)) is None
        ):
            return False
        again = verdict(hearing := Hearing.of(place, sample, tighter, self.screen))
        if isinstance(again, Finding) and again.kind == "illegal-split":  # It is on the limit too.
            own, rivals = found.splits[0], hearing.decision.best
            return own is not None and all(s.gain - own.gain <= hearing.slack for s in rivals)
        return not isinstance(again, Finding) or again.severity != "wrong"

    def _blame(self, place: int, sample: Sample, verdict: Callable[[Hearing], Judgement]) -> str:
        """Name the conventions that, each alone, rule the better split out."""
        rules, sample = self.rules, evolve(sample, table=self.ideal_table)
        conventions = {
            "min_impurity": "takes so small an impurity for none",
            "min_gap": "does not separate values this close",
            "categories": "tries only the subsets in order of mean",
            "positive_means": "refuses a branch whose targets are all zero",
        }
        for setting, habit in conventions.items():
            alone = evolve(self.ideal, **{setting: getattr(rules, setting)})
            if alone != self.ideal and not isinstance(
                verdict(Hearing.of(place, sample, alone, self.screen)), Finding
            ):
                return f"there is a better split, but the program {habit}"
        return (
            "there is a better split, but not once the program has rounded to"
            f" {rules.feature_precision}"
        )


def clear_of_the_limit(rules: Rules, table: Table) -> Rules | None:
    """The rules with a slightly higher `min_leaf`, if sums in floats can miss a branch on it."""
    if rules.target_precision == "exact" or table.unit == 1 or not rules.min_leaf:
        return None
    return evolve(rules, min_leaf=rules.min_leaf * (1 + rounding_bound(rules)))


def judge_level(level: Level, standard: Standard, stops: bool) -> Iterator[Result | Passed]:
    """Judge each inner node and, if `stops`, each leaf."""
    yield Passed(level.places)
    frontier, rules = level.frontier, standard.rules
    inner, branches = level.features >= 0, level.branches
    unrouted = np.zeros(len(frontier), dtype=bool)
    for node, found in unrouted_rows(level, rules).items():
        unrouted[node] = True
        yield found.node, found
    if rules.missing in ("majority", "stay") and frontier.table.has_missing.any():
        branches = np.where(frontier.lacking(level.features), UNKNOWN, branches)

    may_split = frontier.may_split(rules)
    searched = (may_split & ~unrouted & (inner | stops)).nonzero()[0]
    doubtful = (inner & ~may_split & ~unrouted).nonzero()[0].tolist()
    if len(searched):
        ideal = evolve(frontier.select(searched), table=standard.ideal_table)
        options = shortlist(ideal, standard.ideal, screen=standard.screen)
        features, taken = level.features.take(searched), branches.take(frontier.places(searched))
        passed = _among_survivors(options, features, taken)
        tied = (passed & (options.counts > 1)).nonzero()[0]
        if len(tied):
            places = level.places.take(searched.take(tied))
            yield Passed(places, partial(_survivors, options.select(tied), places))
        for node in (~passed & ((features >= 0) | (options.counts > 0))).nonzero()[0].tolist():
            ties = _among_best(options, node, features[node], taken[ideal.span(node)])
            if ties is None:
                doubtful.append(searched[node])
            else:
                yield level.places[searched[node]], ties

    for node in doubtful:
        place, verdict = int(level.places[node]), judge_stop
        if inner[node]:
            name = frontier.table.names[level.features[node]]
            verdict = partial(judge_split, feature=name, branches=branches[frontier.span(node)])
        yield place, standard.judge(place, frontier.sample(node), verdict)


def _among_survivors(options: Shortlist, features: Array, branches: Array) -> Array:
    """Whether each node is settled, with a survivor that parts its rows as the tree does."""
    node, feature = options.survivors.names[:2]
    own = ((feature == features.take(node)) & options.settled.take(node)).nonzero()[0]
    passed = np.zeros(len(features), dtype=bool)
    if len(own):
        nodes = node.take(own)
        copies = options.frontier.select(nodes)
        best, _ = options.survivors.take(own).branches(copies, options.rules)
        passed[nodes[same_parts(copies, best, branches.take(options.frontier.places(nodes)))]] = (
            True
        )
    return passed


def _among_best(options: Shortlist, node: int, feature: int, branches: Array) -> Ties | None:
    """The best splits at a node, if the tree's is plainly one of them."""
    if feature < 0 or options.settled[node] or not options.counts[node]:
        return None
    try:
        best = tuple(split.test for split in options.decide(node).best)
    except InputError:  # There are too many subsets to try, which the tree's own rules may not ask.
        return None
    sample = options.frontier.sample(node)
    return (
        best
        if any(same_rows(sample, t, sample.table.names[feature], branches) for t in best)
        else None
    )


def _survivors(options: Shortlist, places: Array, place: int) -> Ties:
    node = int((places == place).argmax())
    sample = options.frontier.sample(node)
    return tuple(
        test
        for name, tests in options.tests(node).items()
        for test in tests or allowed_tests(sample, sample.table.column(name), options.rules)
    )


def unrouted_rows(level: Level, rules: Rules) -> dict[int, Finding]:
    """The nodes that give some row no branch, or one where the rules give it several."""
    frontier, table, found = level.frontier, level.frontier.table, {}
    for row in (level.branches == UNSEEN).nonzero()[0][::-1]:
        node = frontier.nodes[row]
        column = table.features[level.features[node]]
        found[node] = (
            f"it has no branch for the value {column.labels[column.codes[frontier.rows[row]]]!r} of"
            f" {column.name!r}"
        )
    if table.has_missing.any() and rules.missing in ("fractional", "best-side"):
        wrong, reason = level.branches == UNKNOWN, "it names no branch for the rows that lack {!r}"
        if rules.missing == "fractional":
            wrong = frontier.lacking(level.features) & (level.branches >= 0)
            reason = "the rules share the rows that lack {!r} among all branches"
        for node in np.unique(frontier.nodes[wrong]):
            found[node] = reason.format(table.names[level.features[node]])
    return {
        n: Finding(int(level.places[n]), "unrouted-rows", "wrong", why) for n, why in found.items()
    }
