"""Judging rpart's pruning, by replaying it.

rpart prunes as it grows, with bounds and a shortcut in place of the true complexities, so its tree
need not be the optimal one. A subtree is therefore held to rpart's own figure. Below a leaf, the
tree is grown again as rpart grows it, and the leaf is right if some way of breaking ties leaves it.

A subtree that `prune` removes afterwards counts toward its ancestors just as a leaf does. So only
the bounds use the `cp` of the fit, and all else uses the final one.
"""

from collections.abc import Iterator, Mapping
from copy import copy
from fractions import Fraction
from itertools import product, tee
from typing import Any

import numpy as np
from attrs import define, evolve, field, frozen
from toolz import unique

from dtref.errors import InputError, Undecided
from dtref.exact import Rational
from dtref.formats.models.model import Complexity
from dtref.oracle.audit.judge import Hearing, rounding_bound
from dtref.oracle.audit.pruned import MAX_TRIALS, hidden_subtree, priced
from dtref.oracle.audit.report import Finding
from dtref.oracle.audit.rpart_splits import divisions
from dtref.oracle.audit.surrogates import routings
from dtref.trees import Rules, Sample, Tree
from dtref.trees.prune.steps import cost


def rpart_pruning(
    tree: Tree, samples: Mapping[int, Sample], rules: Rules, cp: Complexity
) -> list[Finding]:
    """The subtrees that rpart would have removed, and the leaves that it would have split."""
    root = _risk(samples[0], rules)
    replay = _Replay(tree, samples, rules, cp, cp.grown * root, cp.pruned * root)
    replay.visit(0, {root})
    return replay.findings


def _risk(sample: Sample, rules: Rules) -> Any:
    return cost(sample.tally(rules.task), sample, rules)


@frozen
class _Credit:
    """What rpart counts a subtree as."""

    risk: Rational
    """That of its top node, as a leaf."""
    saving: Rational = 0
    splits: int = 0

    @property
    def complexity(self) -> Rational:
        return Fraction(self.saving, self.splits or 1)

    def over(self, *children: "_Credit") -> "_Credit":
        """This node split, with all that its children are credited with."""
        below = sum(child.risk - child.saving for child in children)
        return _Credit(self.risk, self.risk - below, 1 + sum(child.splits for child in children))

    def estimate(self, left: "_Credit") -> Rational:
        """What rpart expects this node's complexity to be at most, once its left side is grown."""
        return max(self.over(left).complexity, self.risk - left.risk)


@define
class _Replay:
    """A node's `bound` is the most that rpart thinks its complexity can be."""

    tree: Tree
    samples: Mapping[int, Sample]
    rules: Rules
    cp: Complexity
    step: Rational
    """The price of a split during growth. Bounds fall by this at each level."""
    alpha: Rational
    """The price of a split in the end."""
    findings: list[Finding] = field(factory=list)
    known: dict[object, Iterator[_Credit]] = field(factory=dict)
    trials: int = 0

    def exceeds(self, one: Rational, other: Rational, node: _Credit, price: bool) -> set[bool]:
        """What floats may say to `one > other`. Error counts are exact, but a price need not be."""
        whole = self.rules.task == "classification" and self.samples[0].unit == 1
        close = max(one - other, other - one) <= rounding_bound(self.rules) * node.risk
        return {False, True} if close and (not whole or (price and other)) else {one > other}

    def joined(self, node: _Credit, *children: _Credit) -> set[_Credit]:
        """The shortcut: a child that is weaker than the whole counts as a leaf, weakest first."""
        whole = node.over(*children)
        weakest, other = sorted(children, key=lambda child: (not child.splits, child.complexity))
        if not weakest.splits:
            return {whole}
        falls = self.exceeds(whole.complexity, weakest.complexity, node, price=False)
        without = self.joined(node, _Credit(weakest.risk), other) if True in falls else set()
        return without | {whole} if False in falls else without

    def visit(self, place: int, bounds: set[Rational]) -> set[_Credit]:
        """Judge a subtree of the model. Near ties can leave several bounds and credits open."""
        if place not in self.samples:
            return {_Credit(0)}
        children = self.tree.nodes[place].children
        node = _Credit(_risk(self.samples[place], self.rules))
        bounds = {min(bound, node.risk) for bound in bounds}
        if len(children) != 2:
            if not children and (found := self.judge_leaf(place, bounds)):
                self.findings.append(found)
            return {node}

        left, right = children[::-1] if place in self.cp.swapped else children
        if not node.risk and (found := self.judge_pure(place)):
            self.findings.append(found)
        if found := self.judge_surrogates(place, left, right):
            self.findings.append(found)
        lefts = self.visit(left, {bound - self.step for bound in bounds})
        limits = {min(b, node.estimate(credit)) for b, credit in product(bounds, lefts)}
        rights = self.visit(right, {limit - self.step for limit in limits})
        credits = {c for pair in product(lefts, rights) for c in self.joined(node, *pair)}
        for figure, price, reason in (
            (max(c.complexity for c in credits), self.alpha, "it saves too little for each split"),
            (max(bounds), self.step, "rpart's bound on its saving is too low for it to be tried"),
        ):
            if figure <= price:
                near = True in self.exceeds(figure, price, node, price=True)
                severity = "rounding" if near else "wrong"
                self.findings.append(priced(place, severity, reason, figure, price))
                if not near:
                    break
        return credits

    def judge_pure(self, place: int) -> Finding | None:
        """A split must gain 1e-10 of what the root's does, which noise in class weights cannot."""
        sample, root = self.samples[place], self.samples[0]
        if self.rules.task != "classification" or sample.unit == 1:
            return None
        noise = Fraction(len(sample) * sample.weight, root.weight * 2**46)
        if any(s.gain > noise * 10**10 for s in Hearing.brief(0, root, self.rules).decision.best):
            return Finding(place, "late-stop", "wrong", "rpart does not split rows of one class")
        return None

    def judge_surrogates(self, place: int, left: int, right: int) -> Finding | None:
        """The rows that lack the split's value must go where rpart's own surrogates send them."""
        sample, test = self.samples[place], self.tree.nodes[place].test
        if not test or not {left, right} <= self.samples.keys():
            return None
        if not sample.table.column(test.feature).has_missing:
            return None
        own = [np.sort(self.samples[child].rows) for child in (left, right)]
        ways = routings(sample, test, place in self.cp.swapped, self.rules, self.cp)
        try:
            for trial, way in enumerate(ways):
                if all(map(np.array_equal, own, (np.sort(child.rows) for child in way))):
                    return None
                if trial > MAX_TRIALS:
                    raise Undecided
        except Undecided:
            return Finding(
                place, "illegal-split", "undecided", "too many surrogates tie to try all"
            )
        reason = (
            f"the rows that lack {test.feature!r} do not go where the best surrogates send them"
        )
        return Finding(place, "illegal-split", "wrong", reason)

    def judge_leaf(self, place: int, bounds: set[Rational]) -> Finding | None:
        sample = self.samples[place]
        if (risk := _risk(sample, self.rules)) <= self.alpha:
            return None
        self.known, self.trials = {}, 0
        try:
            right = any(_Credit(risk) in self.grown(sample, bound, bare=True) for bound in bounds)
        except (Undecided, InputError):  # Too many trials or subsets.
            reason = "too many ties lie below this leaf to tell whether rpart would have left it"
            return Finding(place, "early-stop", "undecided", reason)
        if not right:
            hearing = Hearing.brief(place, sample, self.rules)
            reason = (
                "it is a leaf, but rpart would grow a subtree here that saves more than cp asks"
            )
            return hearing.finding("early-stop", "wrong", reason)
        if self.alpha < 0 or sample.table.has_missing.any():
            return None
        hidden = hidden_subtree(place, sample, evolve(self.rules, ccp_alpha=self.alpha))
        if hidden is None or hidden.severity != "wrong":
            return None
        reason = "optimal pruning would keep a subtree here, which rpart's shortcuts drop"
        return evolve(hidden, severity="convention", reason=reason)

    def grown(self, sample: Sample, bound: Rational, bare: bool) -> Iterator[_Credit]:
        """What rpart may make of these rows, worked out once and only as far as it is asked for.

        If `bare`, all that matters is whether that can be a leaf.
        """
        key = sample.depth, sample.rows.tobytes(), bound, bare
        if key not in self.known:
            (self.known[key],) = tee(unique(self.partition(sample, bound, bare)), 1)
        return copy(self.known[key])

    def partition(self, sample: Sample, bound: Rational, bare: bool) -> Iterator[_Credit]:
        node = _Credit(_risk(sample, self.rules))
        bound = min(bound, node.risk)
        tried = self.exceeds(bound, self.step, node, price=True)
        if node.risk <= self.alpha or False in tried:
            yield node
        if node.risk <= self.alpha or True not in tried:
            return

        def removable(credit: _Credit) -> bool:
            return False in self.exceeds(credit.complexity, self.alpha, node, price=True)

        for children in divisions(sample, self.rules, self.cp, self.tree.classes):
            self.trials += 1
            if self.trials > MAX_TRIALS:
                raise Undecided
            if not children:
                yield node
                continue
            alone = node.over(*(_Credit(_risk(child, self.rules)) for child in children))
            if bare and not removable(alone):
                continue
            even = bare and alone.saving >= self.alpha  # Any subtree below would tip the scale.
            for left in self.grown(children[0], bound - self.step, even):
                limit = min(bound, node.estimate(left))
                for right in self.grown(children[1], limit - self.step, even):
                    for credit in self.joined(node, left, right):
                        yield node if removable(credit) else credit
