"""Judging rpart's pruning.

rpart prunes as it grows, with bounds and a shortcut in place of the true complexities, so its tree
need not be the optimal one. A subtree is therefore held to rpart's own figure. A leaf is a fault
only if rpart would have tried its split, and that split alone pays for itself.
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from attrs import define, evolve, field, frozen

from dtref.exact import Rational
from dtref.formats.models.model import Complexity
from dtref.oracle.audit.judge import Hearing, judge_stop, rounding_bound
from dtref.oracle.audit.pruned import hidden_subtree, priced
from dtref.oracle.audit.report import Finding
from dtref.trees import Rules, Sample, Tree
from dtref.trees.criteria import prediction
from dtref.trees.prune.steps import cost
from dtref.trees.sample import UNKNOWN
from dtref.trees.splits import Split


def rpart_pruning(
    tree: Tree, samples: Mapping[int, Sample], rules: Rules, cp: Complexity
) -> tuple[list[Finding], list[int]]:
    """The findings, and the leaves that only surrogates that were never saved could settle."""
    risk: dict[int, Any] = dict.fromkeys(range(len(tree.nodes)), 0)
    risk |= {place: cost(s.tally(rules.task), s, rules) for place, s in samples.items()}
    replay = _Replay(tree, samples, rules, cp, risk)
    replay.visit(0, risk[0])
    return replay.findings, replay.unsettled


@frozen
class _Credit:
    """What rpart counts a subtree as."""

    risk: Rational
    splits: int
    complexity: Rational


@define
class _Replay:
    tree: Tree
    samples: Mapping[int, Sample]
    rules: Rules
    cp: Complexity
    risk: Mapping[int, Rational]
    findings: list[Finding] = field(factory=list)
    unsettled: list[int] = field(factory=list)

    @property
    def slack(self) -> Rational:
        return rounding_bound(self.rules) * self.risk[0]

    def visit(self, place: int, bound: Rational) -> _Credit:
        """`bound` is the most that rpart thinks the node's complexity can be."""
        children, risk = self.tree.nodes[place].children, self.risk[place]
        alpha = self.cp.grown * self.risk[0]
        if len(children) != 2:
            if place in self.samples and not children:
                self.judge_leaf(place, min(risk, bound))
            return _Credit(risk, 0, alpha)

        left, right = children[::-1] if place in self.cp.swapped else children
        sides = {left: self.visit(left, min(risk, bound) - alpha)}
        so_far = max(
            Fraction(risk - sides[left].risk, sides[left].splits + 1), risk - self.risk[left]
        )
        sides[right] = self.visit(right, min(so_far, bound) - alpha)

        def together() -> _Credit:
            below = sum(side.risk for side in sides.values())
            splits = 1 + sum(side.splits for side in sides.values())
            return _Credit(below, splits, Fraction(risk - below, splits))

        for child in sorted((right, left), key=lambda child: sides[child].complexity):
            if together().complexity <= sides[child].complexity:
                break
            sides[child] = _Credit(self.risk[child], 0, sides[child].complexity)
        if (complexity := together().complexity) <= alpha:
            whole = self.rules.task == "classification" and self.samples[0].unit == 1
            near = (alpha or not whole) and alpha - complexity <= self.slack
            reason = "it saves too little for each split"
            self.findings.append(
                priced(place, "rounding" if near else "wrong", reason, complexity, alpha)
            )
        return together()

    def judge_leaf(self, place: int, bound: Rational) -> None:
        sample, alpha = self.samples[place], self.cp.pruned * self.risk[0]
        hearing = Hearing.of(place, sample, self.rules)
        stop = judge_stop(hearing)
        if not isinstance(stop, Finding) or self.risk[place] <= alpha:
            return
        if stop.severity != "wrong" or alpha < 0:
            self.findings.append(stop)
            return
        saving = self.risk[place] - max(self.risk_after(sample, s) for s in hearing.decision.best)
        if min(saving, bound) > alpha + self.slack:
            reason = "it is a leaf, but its best split saves more than cp asks"
            self.findings.append(evolve(stop, reason=reason))
        elif (hidden := hidden_subtree(place, sample, evolve(self.rules, ccp_alpha=alpha))) is None:
            return
        elif sample.table.has_missing.any():
            self.unsettled.append(place)
        elif hidden.severity == "wrong":
            reason = "optimal pruning would keep a subtree here, which rpart's shortcuts drop"
            self.findings.append(evolve(hidden, severity="convention", reason=reason))

    def risk_after(self, sample: Sample, split: Split) -> Any:
        """The most that the children can cost, wherever surrogates send the remaining rows."""
        said: list[Any] = [prediction(branch, self.rules) for branch in split.branches]
        rest: Any = sample.where(sample.branches(split.test) == UNKNOWN).tally(self.rules.task)
        losses = (
            max((y - p) ** 2 if self.rules.task == "regression" else y != p for p in said) * weight
            for y, weight in zip(rest.values, rest.counts, strict=True)
        )
        extra = sum(losses) / sample.table.weight
        return extra + sum(cost(branch, sample, self.rules) for branch in split.branches)
