"""Judging stops that depend on the rest of the tree: a limit on leaves, and cost-complexity."""

import heapq
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from attrs import define, evolve, field
from toolz import unique

from dtref.errors import InputError, Undecided
from dtref.exact import Rational
from dtref.measures.formulas import EXACT
from dtref.oracle.audit.judge import Hearing, judge_stop, rounding_bound
from dtref.oracle.audit.report import Finding
from dtref.oracle.audit.splits import ON_THE_LIMIT, clear_of_the_limit
from dtref.trees import Rules, Sample, Tree
from dtref.trees.criteria import Impurity
from dtref.trees.decide import right_tests
from dtref.trees.frontier import Frontier
from dtref.trees.grow import grow
from dtref.trees.prune.complexity import links
from dtref.trees.prune.steps import children_first, cost, costs
from dtref.trees.screen import decide_best

MAX_TRIALS = 2000
"""The most nodes that are grown in search of a way of breaking ties that explains a leaf."""


def judge_stops(
    tree: Tree, samples: Mapping[int, Sample], rules: Rules, screen: bool
) -> list[Finding]:
    """Judge the stops of a tree whose splits stand where they were grown."""

    def faulty_leaves(findings: list[Finding]) -> set[int]:
        return {
            f.node for f in findings if f.severity == "wrong" and not tree.nodes[f.node].children
        }

    def under(rules: Rules) -> list[Finding]:
        if rules.ccp_alpha is not None:
            return list(cost_complexity(tree, samples, rules))
        hearings = {place: Hearing.brief(place, s, rules, screen) for place, s in samples.items()}
        return list(leaf_limit(tree, hearings, rules))

    faulty = faulty_leaves(found := under(rules))
    if faulty and rules.max_leaves and rules.ccp_alpha is not None:
        # The leaves that pruning took out count toward the limit, and cannot be seen.
        reason = "pruning alone does not explain this leaf, though the limit on leaves may"
        return [
            evolve(f, severity="undecided", reason=reason) if f.node in faulty else f for f in found
        ]
    if faulty and (tighter := clear_of_the_limit(rules, samples[0].table)):
        excused = faulty - faulty_leaves(under(tighter))
        return [
            evolve(f, severity="convention", reason=ON_THE_LIMIT) if f.node in excused else f
            for f in found
        ]
    return found


def leaf_limit(tree: Tree, hearings: Mapping[int, Hearing], rules: Rules) -> Iterator[Finding]:
    """Replay best-first growth: no leaf may be passed over for a less useful split."""
    assert rules.max_leaves is not None
    if tree.leaf_count > rules.max_leaves:
        reason = f"the tree has {tree.leaf_count} leaves, and the limit is {rules.max_leaves}"
        yield Finding(0, "late-stop", "wrong", reason)
        return
    decreases = _decreases(tree, hearings)
    unfinished = _unfinished(tree, decreases)
    extra = {
        place: max(split.test.arity for split in hearings[place].decision.best) - 1
        for place in decreases
        if not tree.nodes[place].children
    }
    inner: list[tuple[Any, bool, int]] = []
    waiting: list[int] = []
    leaves, offered, sure = 1, [0], True
    while True:
        for place in (p for p in offered if p in decreases):
            if place in extra:
                waiting.append(place)
            else:  # Of tied splits, one that uncovers a more useful leaf can only have come last.
                heapq.heappush(inner, (-decreases[place], place in unfinished, place))
        taken, _, place = heapq.heappop(inner) if inner else (None, False, 0)
        for leaf in list(waiting):
            fits = leaves + extra[leaf] <= rules.max_leaves
            if fits and (taken is None or decreases[leaf] > -taken):
                found = judge_stop(hearing := hearings[leaf])
                assert isinstance(found, Finding)
                if taken is not None and found.severity == "wrong":
                    lost = (decreases[leaf] + taken) * Fraction(1, hearing.sample.weight)
                    reason = f"its split lowers the total impurity more than that of node {place}"
                    found = evolve(found, severity=hearing.severity(lost), reason=reason)
                    if not sure and found.severity == "wrong":
                        reason += ", unless tied splits were made in another order"
                        found = evolve(found, severity="undecided", reason=reason)
                yield found
                waiting.remove(leaf)
        if taken is None:
            return
        if place in unfinished and inner and inner[0][0] == taken:
            sure &= max(extra.values()) == 1  # A wide split may fit in one order and not another.
        offered = list(tree.nodes[place].children)
        leaves += len(offered) - 1


def _decreases(tree: Tree, hearings: Mapping[int, Hearing]) -> dict[int, Impurity]:
    """Weight times gain, at each inner node and at each leaf that only the limit can explain."""
    decreases: dict[int, Impurity] = {}
    for place, hearing in hearings.items():
        test, best = tree.nodes[place].test, hearing.decision.best
        if test or isinstance(judge_stop(hearing), Finding):
            # Splits that tie on gain ratio, or within a tolerance, can differ in gain.
            name = test and hearing.sample.table.column(test.feature).name
            alike = [split for split in best if split.test.feature == name]
            own = [split for split in alike if split.test == test] or alike[:1] or best
            decreases[place] = hearing.sample.weight * min((s.gain for s in own), default=0)
    return decreases


def _unfinished(tree: Tree, decreases: Mapping[int, Impurity]) -> set[int]:
    """The inner nodes from which splits that are all more useful than theirs lead to a leaf."""
    weakest: dict[int, Impurity] = {}  # The least decrease on the best path down to such a leaf.
    unfinished = set()
    for place in (p for p in children_first(tree) if p in decreases):
        children = tree.nodes[place].children
        below = [weakest[child] for child in children if child in weakest]
        if below or not children:
            weakest[place] = min(decreases[place], max(below, default=decreases[place]))
        if below and max(below) > decreases[place]:
            unfinished.add(place)
    return unfinished


def cost_complexity(tree: Tree, samples: Mapping[int, Sample], rules: Rules) -> Iterator[Finding]:
    """Each subtree must pay for its leaves, and no leaf may hide one that would."""
    alpha, root = rules.ccp_alpha or 0, samples[0]
    own: dict[int, Impurity] = dict.fromkeys(range(len(tree.nodes)), 0)
    own |= {place: cost(sample.tally(rules.task), root, rules) for place, sample in samples.items()}
    for place, link in links(tree, own)[0].items():
        if link.alpha <= alpha and place in samples:
            near = alpha and alpha - link.alpha <= rounding_bound(rules) * own[place]
            yield priced(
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
        return priced(place, "rounding", reason, link.alpha, alpha)
    try:
        kept = alone + alpha - _TieSearch(rules).dearest(sample)
    except (Undecided, RecursionError, InputError):  # Too many nodes, levels or subsets.
        return priced(
            place,
            "undecided",
            f"{reason}, unless ties were broken in a way that was not tried",
            link.alpha,
            alpha,
        )
    return (
        priced(place, "rounding" if kept <= slack else "wrong", reason, link.alpha, alpha)
        if kept
        else None
    )


def priced(place: int, severity: Any, reason: str, saving: Impurity, alpha: Rational) -> Finding:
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
        if (decision := decide_best(sample, self.rules)).stop:
            return iter([[]])
        ways = (
            sample.split(test, self.rules) for test in right_tests(decision, sample, self.rules)
        )
        return unique(ways, key=lambda way: frozenset(child.rows.tobytes() for child in way))
