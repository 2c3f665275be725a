"""Judging stops that depend on the rest of the tree: a limit on leaves, and cost-complexity."""

import heapq
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from attrs import define, evolve, field
from toolz import unique

from dtref.errors import Undecided
from dtref.exact import Rational
from dtref.formats.models.model import Complexity
from dtref.measures.formulas import EXACT
from dtref.oracle.audit.judge import Hearing, judge_stop, rounding_bound
from dtref.oracle.audit.report import Finding
from dtref.trees import Rules, Sample, Tree
from dtref.trees.criteria import Impurity
from dtref.trees.frontier import Frontier
from dtref.trees.grow import grow
from dtref.trees.prune.complexity import links
from dtref.trees.prune.steps import cost, costs
from dtref.trees.screen import shortlist
from dtref.trees.splits import Split

MAX_TRIALS = 2000
"""The most nodes that are grown in search of a way of breaking ties that explains a leaf."""


def leaf_limit(tree: Tree, hearings: Mapping[int, Hearing], rules: Rules) -> Iterator[Finding]:
    """Replay best-first growth: no leaf may be passed over for a less useful split."""
    assert rules.max_leaves is not None
    if tree.leaf_count > rules.max_leaves:
        reason = f"the tree has {tree.leaf_count} leaves, and the limit is {rules.max_leaves}"
        yield Finding(0, "late-stop", "wrong", reason)
        return
    inner: list[tuple[Any, int]] = []
    waiting: dict[int, Impurity] = {}
    leaves, offered = 1, [0]
    while True:
        for place in (p for p in offered if p in hearings):
            hearing = hearings[place]
            best = hearing.decision.best
            decrease = hearing.sample.weight * best[0].gain if best else 0
            if tree.nodes[place].children:
                heapq.heappush(inner, (-decrease, place))
            elif isinstance(judge_stop(hearing), Finding):
                waiting[place] = decrease
        taken, place = heapq.heappop(inner) if inner else (None, 0)
        for leaf, decrease in list(waiting.items()):
            hearing = hearings[leaf]
            fits = leaves + max(s.test.arity for s in hearing.decision.best) - 1 <= rules.max_leaves
            if fits and (taken is None or decrease > -taken):
                found = judge_stop(hearing)
                assert isinstance(found, Finding)
                if taken is not None and found.severity == "wrong":
                    severity = hearing.severity(
                        (decrease + taken) * Fraction(1, hearing.sample.weight)
                    )
                    found = evolve(
                        found,
                        severity=severity,
                        reason=(
                            f"its split lowers the total impurity more than that of node {place}"
                        ),
                    )
                yield found
                del waiting[leaf]
        if taken is None:
            return
        offered = list(tree.nodes[place].children)
        leaves += len(offered) - 1


def cost_complexity(tree: Tree, samples: Mapping[int, Sample], rules: Rules) -> Iterator[Finding]:
    """Each subtree must pay for its leaves, and no leaf may hide one that would."""
    alpha, root = rules.ccp_alpha or 0, samples[0]
    own: dict[int, Impurity] = dict.fromkeys(range(len(tree.nodes)), 0)
    own |= {place: cost(sample.tally(rules.task), root, rules) for place, sample in samples.items()}
    for place, link in links(tree, own)[0].items():
        if link.alpha <= alpha and place in samples:
            near = alpha and alpha - link.alpha <= rounding_bound(rules) * own[place]
            yield _priced(
                place,
                "rounding" if near else "wrong",
                "it saves too little for each leaf that it adds",
                link.alpha,
                alpha,
            )
    for place, sample in samples.items():
        if not tree.nodes[place].children and (found := hidden_subtree(place, sample, rules)):
            yield found


def hidden_subtree(place: int, sample: Sample, rules: Rules) -> Finding | None:
    """A finding if pruning would keep a subtree at this leaf, however its ties were broken."""
    alpha, alone = rules.ccp_alpha or 0, cost(sample.tally(rules.task), sample, rules)
    if alone <= alpha:
        return None
    grown = grow(Frontier.of([sample]), evolve(rules, max_leaves=None))
    link = links(grown, costs(grown, sample, rules))[0].get(0)
    if link is None or link.alpha <= alpha:
        return None
    reason, slack = "pruning would keep a subtree here", rounding_bound(rules) * alone
    if link.alpha - alpha <= slack:
        return _priced(place, "rounding", reason, link.alpha, alpha)
    try:
        kept = alone + alpha - _TieSearch(rules).dearest(sample)
    except (Undecided, RecursionError):
        return _priced(
            place,
            "undecided",
            f"{reason}, unless ties were broken in a way that was not tried",
            link.alpha,
            alpha,
        )
    return (
        _priced(place, "rounding" if kept <= slack else "wrong", reason, link.alpha, alpha)
        if kept
        else None
    )


def _priced(place: int, severity: Any, reason: str, saving: Impurity, alpha: Rational) -> Finding:
    return Finding(
        place,
        "pruning",
        severity,
        reason,
        measure="alpha",
        score=saving,
        best_score=alpha,
        shortfall=max(saving - alpha, alpha - saving),
    )


@define
class _TieSearch:
    rules: Rules
    known: dict[object, Impurity] = field(factory=dict)

    def dearest(self, sample: Sample) -> Impurity:
        """The cost of the best pruned subtree, when ties are broken so as to make that highest."""
        key = sample.depth, sample.rows.tobytes(), sample.weight
        if key not in self.known:
            if len(self.known) > MAX_TRIALS:
                raise Undecided
            alpha = self.rules.ccp_alpha or 0
            leaf = cost(sample.tally(self.rules.task), sample, self.rules) + alpha
            worst: Impurity = 0 if leaf > 2 * alpha else leaf  # Two leaves cost that much already.
            for children in self._divisions(sample) if worst < leaf else ():
                worst = max(worst, EXACT.sum(map(self.dearest, children)) if children else leaf)
                if worst >= leaf:
                    break
            self.known[key] = min(leaf, worst)
        return self.known[key]

    def _divisions(self, sample: Sample) -> Iterator[list[Sample]]:
        """Each right way to divide the rows; an empty one if the node may be a leaf."""
        frontier = Frontier.of([sample])
        decision = (
            shortlist(frontier, self.rules).decide(0) if frontier.may_split(self.rules)[0] else None
        )
        if decision is None or decision.stop:
            return iter([[]])
        ways = (_divided(sample, split, self.rules) for split in decision.best)
        return unique(ways, key=lambda way: frozenset(child.rows.tobytes() for child in way))


def _divided(sample: Sample, split: Split, rules: Rules) -> list[Sample]:
    return sample.divide(sample.branches(split.test), split.test.arity, rules)


def rpart_complexity(
    tree: Tree, samples: Mapping[int, Sample], rules: Rules, cp: Complexity
) -> Iterator[Finding]:
    """rpart prunes as it grows, with bounds and a shortcut in place of the true complexities.

    So a subtree is held to rpart's own figure. A leaf is a fault only if rpart would have tried its
    split and that split alone pays; if it merely departs from optimal pruning, it is a convention.
    """
    risk: dict[int, Any] = dict.fromkeys(range(len(tree.nodes)), 0)
    risk |= {place: cost(s.tally(rules.task), s, rules) for place, s in samples.items()}
    grown, alpha = cp.grown * risk[0], cp.pruned * risk[0]
    slack, found = rounding_bound(rules) * risk[0], []

    def visit(place: int, bound: Any) -> tuple[Any, int, Any]:
        """The risk and number of splits that the subtree is credited with, and its complexity."""
        children, own = tree.nodes[place].children, risk[place]
        if len(children) != 2:
            if place in samples and not children:
                found.append(leaf(place, min(own, bound) > alpha + slack))
            return own, 0, grown
        left, right = children[::-1] if place in cp.swapped else children
        sides = {left: visit(left, min(own, bound) - grown)}
        so_far = max(Fraction(own - sides[left][0], sides[left][1] + 1), own - risk[left])
        sides[right] = visit(right, min(so_far, bound) - grown)

        def credited() -> tuple[Any, int, Any]:
            below, splits = (
                sum(side[0] for side in sides.values()),
                1 + sum(side[1] for side in sides.values()),
            )
            return below, splits, Fraction(own - below, splits)

        for child in sorted((right, left), key=lambda child: sides[child][2]):
            if credited()[2] <= sides[child][2]:
                break
            sides[child] = risk[child], 0, sides[child][2]
        if (complexity := credited()[2]) <= grown:
            near = grown and grown - complexity <= slack
            found.append(
                _priced(
                    place,
                    "rounding" if near else "wrong",
                    "it saves too little for each split",
                    complexity,
                    grown,
                )
            )
        return credited()

    def leaf(place: int, tried: bool) -> Finding | None:
        sample = samples[place]
        hearing = Hearing.of(place, sample, rules)
        stop = judge_stop(hearing)
        if not isinstance(stop, Finding) or stop.severity != "wrong" or alpha < 0:
            return stop if isinstance(stop, Finding) else None
        splits = hearing.decision.best
        certain = not any(split.unknown for split in splits)  # Surrogates decide the rest.
        savings = [
            risk[place] - sum(cost(b, sample, rules) for b in split.branches) for split in splits
        ]
        if tried and certain and min(savings) > alpha + slack:
            return evolve(stop, reason="it is a leaf, but its best split saves more than cp asks")
        hidden = hidden_subtree(place, sample, evolve(rules, ccp_alpha=alpha))
        if hidden is None or hidden.severity != "wrong" or sample.table.has_missing.any():
            return None
        return evolve(
            hidden,
            severity="convention",
            reason="optimal pruning would keep a subtree here, which rpart's shortcuts drop",
        )

    visit(0, risk[0])
    return (finding for finding in found if finding)
