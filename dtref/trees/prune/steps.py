"""What the passes share: their record of steps, and cutting subtrees off."""

from collections.abc import Iterator, Mapping
from typing import Literal, TypeAlias

from attrs import evolve, frozen

from dtref.exact import Exact, Rational
from dtref.trees.criteria import CRITERIA, Impurity
from dtref.trees.rules import Rules
from dtref.trees.sample import Sample, Tally
from dtref.trees.tree import Node, Tree

Action: TypeAlias = Literal["keep", "prune", "raise"]


@frozen
class Step:
    """One inner node weighed against the alternatives to it."""

    node: int
    """The place, in the grown tree, of the node whose test is weighed."""
    method: Literal["max_leaves", "collapse", "error-based", "cost-complexity", "reduced-error"]
    action: Action
    """`raise` puts the heaviest branch in the node's place."""
    as_leaf: Exact | float | None = None
    """The cost as a leaf: training, estimated or validation errors, or a share of the impurity.
    Only C4.5's estimates, which have no closed form, are floats."""
    as_subtree: Exact | float | None = None
    as_branch: float | None = None
    """The estimated errors of the heaviest branch, given all the node's rows."""
    alpha: Exact | None = None
    """The price of a leaf at which the subtree stops paying for itself."""


@frozen
class Pruned:
    """The result of a pass."""

    tree: Tree
    steps: tuple[Step, ...]
    origins: tuple[int, ...]
    """The place that each node had before."""


def rebuilt(tree: Tree, changed: Mapping[int, Node], steps: list[Step]) -> Pruned:
    """The tree with some nodes replaced, numbered afresh, level by level."""
    origins, nodes = [0], []
    for place in origins:  # It grows as children are found.
        node = changed[place] if place in changed else tree.nodes[place]
        children = tuple(range(len(origins), len(origins) + len(node.children)))
        nodes.append(Node(node.test, children, node.prediction, node.weight, node.counts))
        origins += node.children
    return Pruned(evolve(tree, nodes=tuple(nodes)), tuple(steps), tuple(origins))


def cut_back(tree: Tree, steps: list[Step]) -> Pruned:
    """The tree with a leaf wherever a step says to prune."""
    pruned = (step.node for step in steps if step.action == "prune")
    return rebuilt(tree, {place: as_leaf(tree.nodes[place]) for place in pruned}, steps)


def as_leaf(node: Node) -> Node:
    return Node(None, (), node.prediction, node.weight, node.counts)


def children_first(tree: Tree) -> list[int]:
    return [place for place, _ in tree.walk()][::-1]


def misclassified(counts: tuple[Rational, ...] | None) -> Rational:
    return sum(counts) - max(counts) if counts else 0


def cost(tally: Tally, sample: Sample, rules: Rules) -> Impurity:
    """R(t): the impurity or error of a leaf, times its share of the whole table's weight."""
    criterion = CRITERIA["misclassification" if rules.ccp_cost == "errors" else rules.criterion]
    return tally.weight / sample.table.weight * criterion.of(tally)


def divided(node: Node, sample: Sample, rules: Rules) -> list[Sample]:
    """The rows of each of a node's children."""
    return sample.split(node.test, rules) if node.test else []


Costs: TypeAlias = dict[int, Impurity]


def costs(tree: Tree, root: Sample, rules: Rules) -> Costs:
    """R(t) for every node."""
    if tree.classes:
        tallies = (Tally(tree.classes, node.counts or (), node.weight or 0) for node in tree.nodes)
        return {place: cost(tally, root, rules) for place, tally in enumerate(tallies)}
    return {
        place: cost(s.tally(rules.task), root, rules) for place, s in samples(tree, root, rules)
    }


def samples(tree: Tree, root: Sample, rules: Rules) -> Iterator[tuple[int, Sample]]:
    """The place and rows of each node, from the root down."""
    waiting = [(0, root)]
    while waiting:
        place, sample = waiting.pop()
        yield place, sample
        node = tree.nodes[place]
        waiting += zip(node.children, divided(node, sample, rules), strict=True)
