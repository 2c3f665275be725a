"""C4.5's two passes (Quinlan, 1993, chapter 4): collapsing, and pruning by estimated errors."""

from collections.abc import Sequence
from fractions import Fraction
from operator import add

import numpy as np
from attrs import define, field
from flint import arb, ctx

from dtref.columns import Array
from dtref.exact import Rational, exact
from dtref.exact.rational import quotient
from dtref.trees.criteria import plurality
from dtref.trees.frontier import Frontier
from dtref.trees.prune.draft import Draft, Layer
from dtref.trees.prune.estimates import BITS, at_most, ball, estimated_errors
from dtref.trees.prune.steps import (
    Action,
    Pruned,
    Step,
    children_first,
    cut_back,
    misclassified,
)
from dtref.trees.rules import Rules
from dtref.trees.sample import UNKNOWN, UNSEEN, Sample
from dtref.trees.tree import Node, Tree

COLLAPSE_SLACK = Fraction(1, 1000)
PRUNING_SLACK = Fraction(1, 10)
"""A simpler tree is preferred even if it is estimated to make this many more errors."""


def collapse(tree: Tree, root: Sample, rules: Rules) -> Pruned:
    """Make a leaf of each subtree that makes no fewer training errors than a leaf would."""
    errors: dict[int, Rational] = {}
    steps = []
    for place in children_first(tree):
        node = tree.nodes[place]
        alone = misclassified(node.counts)
        errors[place] = sum(errors[child] for child in node.children) if node.children else alone
        if node.children and errors[place] >= alone - COLLAPSE_SLACK:
            steps.append(Step(place, "collapse", "prune", alone, errors[place]))
    return cut_back(tree, steps)


def error_based(tree: Tree, root: Sample, rules: Rules) -> Pruned:
    """From the leaves up, put a leaf or the heaviest branch wherever that is estimated no worse."""
    work = _Pruner(rules, Draft.of(tree, root.table, rules))
    with ctx.workprec(BITS):
        waiting = work.recount(Layer(np.zeros(1, dtype=np.intp), Frontier.of([root])))
        while waiting:
            layer, branches = waiting.pop()
            if raised := work.weigh(layer, branches):
                # A raised branch now has more rows, so it is pruned again.
                waiting += work.recount(layer.select(np.array(raised)))
    return work.draft.finished(work.steps)


@define
class _Pruner:
    rules: Rules
    draft: Draft
    estimates: dict[int, arb] = field(factory=dict)
    """The estimated errors of each node as a leaf and, once it is weighed, of its subtree."""
    steps: list[Step] = field(factory=list)

    def estimate(self, counts: Sequence[Rational]) -> arb:
        weight = sum(counts)
        return estimated_errors(weight, weight - max(counts), self.rules.confidence)

    def recount(self, layer: Layer) -> list[tuple[Layer, Array]]:
        """Send rows down from these nodes. It gives each layer of tests, and the rows' branches."""
        draft = self.draft
        layers: list[tuple[Layer, Array]] = []
        labels = [draft.nodes[place].prediction for place in layer.places.tolist()]
        while True:
            inherited = []
            for place, counts, label in zip(
                layer.places.tolist(), _counts(layer.frontier), labels, strict=True
            ):
                node, weight = draft.nodes[place], exact(sum(counts))
                if weight:  # With no rows, a node predicts as its parent does.
                    label = draft.tree.classes[plurality(counts, self.rules)]
                draft.nodes[place] = Node(node.test, node.children, label, weight, counts)
                self.estimates[place] = self.estimate(counts)
                inherited += [label] * len(node.children)
            if not inherited:
                return layers
            layer = layer.select(draft.arities.take(layer.places).nonzero()[0])
            draft.admit(layer)
            layers.append((layer, draft.branches(layer)))
            layer, labels = draft.below(*layers[-1]), inherited

    def weigh(self, layer: Layer, branches: Array) -> list[int]:
        """Keep, prune or raise at nodes whose children are finished. It gives those that raised."""
        draft, slack = self.draft, ball(PRUNING_SLACK + self.rules.tolerance)
        places = layer.places.tolist()
        heavy = [self.heaviest(draft.nodes[place]) for place in places]
        raising = (
            self.if_raised(layer, branches, heavy) if self.rules.raising else [None] * len(places)
        )
        raised = []
        for node, (place, branch) in enumerate(zip(places, raising, strict=True)):
            children, origin = draft.nodes[place].children, int(draft.origins[place])
            leaf = self.estimates[place]
            subtree = sum([self.estimates[child] for child in children], arb(0))
            action: Action
            if at_most(leaf, subtree + slack) and (branch is None or at_most(leaf, branch + slack)):
                action = "prune"
                draft.make_leaf(place)
            elif branch is not None and at_most(branch, subtree + slack):
                action = "raise"
                draft.raise_branch(place, children[heavy[node]])
                raised.append(node)
            else:
                action, self.estimates[place] = "keep", subtree
            costs = float(leaf), float(subtree), None if branch is None else float(branch)
            self.steps.append(Step(origin, "error-based", action, *costs))
        return raised

    def heaviest(self, node: Node) -> int:
        """The heaviest branch, or the last of several."""
        heaviest = 0
        most: Rational = 0
        for branch, child in enumerate(node.children):
            weight = self.draft.nodes[child].weight or 0
            if weight >= most or most - weight <= self.rules.tolerance:
                heaviest, most = branch, weight
        return heaviest

    def if_raised(self, layer: Layer, branches: Array, heavy: list[int]) -> list[arb | None]:
        """The estimated errors of each node's heaviest branch, given all the node's rows.

        It is `None` if some test in the branch has no way onward for one of them.
        """
        draft, frontier = self.draft, layer.frontier
        tops = [
            draft.nodes[p].children[b] for p, b in zip(layer.places.tolist(), heavy, strict=True)
        ]
        # With no missing values a branch's own rows stay where they are, so only the rest are sent.
        afresh = bool(frontier.table.has_missing.any())
        if not afresh:
            frontier = frontier.where(branches != np.repeat(heavy, frontier.sizes))
        totals = [arb(0) if afresh else self.estimates[top] for top in tops]
        layer, owners, blocked = Layer(np.array(tops), frontier), np.arange(len(tops)), set()
        while len(owners):
            inner, reached = draft.arities.take(layer.places) > 0, layer.frontier.sizes > 0
            leaves = (reached & ~inner).nonzero()[0]
            ends = zip(
                owners.take(leaves).tolist(),
                layer.places.take(leaves).tolist(),
                _counts(layer.frontier.select(leaves)),
                strict=True,
            )
            for owner, place, counts in ends:
                if not afresh:
                    counts = tuple(map(add, counts, draft.nodes[place].counts or ()))
                    totals[owner] -= self.estimates[place]
                totals[owner] += self.estimate(counts)
            going = (reached & inner).nonzero()[0]
            if not len(going):
                break
            layer, owners = layer.select(going), owners.take(going)
            branches = draft.branches(layer)
            stuck = branches <= (UNKNOWN if self.rules.missing == "best-side" else UNSEEN)
            if stuck.any():
                blocked.update(owners.take(layer.frontier.nodes[stuck]).tolist())
            owners = owners.repeat(draft.arities.take(layer.places))
            layer = draft.below(layer, branches)
        return [None if owner in blocked else total for owner, total in enumerate(totals)]


def _counts(frontier: Frontier) -> list[tuple[Rational, ...]]:
    """The weight of each class at each node."""
    lines = frontier.class_counts.tolist()
    if frontier.units is None and frontier.table.unit == 1:
        return list(map(tuple, lines))
    units = [frontier.table.unit] * len(lines) if frontier.units is None else frontier.units
    return [
        tuple([quotient(c, unit) for c in line]) for line, unit in zip(lines, units, strict=True)
    ]
