"""C4.5's two passes (Quinlan, 1993, chapter 4): collapsing, and pruning by estimated errors."""

from fractions import Fraction

from attrs import define, evolve, field
from flint import arb, ctx

from dtref.exact import Rational
from dtref.trees.criteria import plurality
from dtref.trees.prune.estimates import BITS, at_most, ball, estimated_errors
from dtref.trees.prune.steps import (
    Pruned,
    Step,
    as_leaf,
    children_first,
    cut_back,
    divided,
    misclassified,
    rebuilt,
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
    work = _Pruner(rules, list(tree.nodes), list(range(len(tree.nodes))))
    waiting: list[tuple[int, Sample, int | None]] = [(0, root, 0)]
    with ctx.workprec(BITS):
        while waiting:
            place, sample, parent = waiting.pop()
            if parent is None:
                if work.weigh(place, sample):  # A raised branch now has more rows: prune it again.
                    waiting.append((place, sample, place))
            elif (node := work.recount(place, sample, parent)).test:
                waiting.append((place, sample, None))
                children = zip(node.children, divided(node, sample, rules), strict=True)
                waiting += [(child, rows, place) for child, rows in children][::-1]
    pruned = rebuilt(tree, dict(enumerate(work.nodes)), work.steps)
    return evolve(pruned, origins=tuple(work.origins[place] for place in pruned.origins))


@define
class _Pruner:
    """The tree while it is being changed."""

    rules: Rules
    nodes: list[Node]
    origins: list[int]
    estimates: dict[int, arb] = field(factory=dict)
    """The estimated errors of each finished subtree."""
    steps: list[Step] = field(factory=list)

    def estimate(self, counts: tuple[Rational, ...]) -> arb:
        return estimated_errors(sum(counts), misclassified(counts), self.rules.confidence)

    def recount(self, place: int, sample: Sample, parent: int) -> Node:
        """Give a node these rows. With none, it predicts as its parent does."""
        node, tally = self.nodes[place], sample.tally("classification")
        label = self.nodes[parent].prediction
        if tally.weight:
            label = tally.values[plurality(tally.counts, self.rules)]
        self.nodes[place] = Node(node.test, node.children, label, tally.weight, tally.counts)
        self.estimates[place] = self.estimate(tally.counts)
        return self.nodes[place]

    def weigh(self, place: int, sample: Sample) -> bool:
        """Keep, prune or raise at a node whose children are finished. It is true if it raised."""
        node, slack = self.nodes[place], ball(PRUNING_SLACK + self.rules.tolerance)
        heaviest, most = node.children[0], self.nodes[node.children[0]].weight or 0
        for child in node.children:  # The last of equally heavy branches is the heaviest.
            if (weight := self.nodes[child].weight or 0) >= most - self.rules.tolerance:
                heaviest, most = child, weight
        leaf = self.estimates[place]
        subtree = sum((self.estimates[child] for child in node.children), arb(0))
        branch = self.if_raised(node, heaviest, sample) if self.rules.raising else None

        costs = float(leaf), float(subtree), None if branch is None else float(branch)
        step = Step(self.origins[place], "error-based", "keep", *costs)
        if at_most(leaf, subtree + slack) and (branch is None or at_most(leaf, branch + slack)):
            self.nodes[place], step = as_leaf(node), evolve(step, action="prune")
        elif branch is not None and at_most(branch, subtree + slack):
            raised = self.nodes[heaviest]
            self.nodes[place] = evolve(node, test=raised.test, children=raised.children)
            self.origins[place], step = self.origins[heaviest], evolve(step, action="raise")
        else:
            self.estimates[place] = subtree
        self.steps.append(step)
        return step.action == "raise"

    def if_raised(self, node: Node, heaviest: int, sample: Sample) -> arb | None:
        """The estimated errors of a branch that is given all its parent's rows.

        It is `None` if some test in the branch has no way onward for one of them.
        """
        assert node.test is not None
        if not self.nodes[heaviest].test:
            return self.estimate(node.counts or ())
        # With no missing values its own rows stay where they are, so only the others need be sent.
        whole = bool(sample.table.has_missing.any())
        if not whole:
            sample = sample.where(sample.branches(node.test) != node.children.index(heaviest))
        total, waiting = arb(0), [(heaviest, sample)]
        while waiting:
            place, rows = waiting.pop()
            reached = self.nodes[place]
            if not len(rows):
                total += 0 if whole else self.estimates[place]
            elif reached.test:
                branches = rows.branches(reached.test)
                if branches.min() <= (UNKNOWN if self.rules.missing == "best-side" else UNSEEN):
                    return None
                children = rows.divide(branches, reached.test.arity, self.rules)
                waiting += zip(reached.children, children, strict=True)
            else:
                counts = rows.tally("classification").counts
                if not whole:
                    counts = tuple(a + b for a, b in zip(counts, reached.counts or (), strict=True))
                total += self.estimate(counts)
        return total
