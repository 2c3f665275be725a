"""Cost-complexity pruning (Breiman and others, 1984, chapter 3), with exact alphas."""

import heapq
from collections.abc import Mapping
from fractions import Fraction
from itertools import groupby
from typing import Any

from attrs import frozen

from dtref.measures.formulas import EXACT
from dtref.trees.criteria import Impurity
from dtref.trees.prune.steps import Pruned, Step, children_first, costs, cut_back
from dtref.trees.rules import Rules
from dtref.trees.sample import Sample
from dtref.trees.tree import Tree


@frozen
class Link:
    """Splits that are pruned together, because none of them is the weakest without the rest."""

    saving: Impurity
    """How much they lower the cost."""
    leaves: int
    """How many leaves they add."""
    alpha: Any
    """The saving for each leaf."""

    def __lt__(self, other: "Link") -> bool:
        """A heap gives the strongest first."""
        return bool(self.alpha > other.alpha)


@frozen
class Alpha:
    """The best subtree from this price of a leaf up to the next."""

    alpha: Impurity
    leaves: int
    cost: Impurity
    """R(T): the total cost of its leaves."""


def links(tree: Tree, cost: Mapping[int, Impurity]) -> tuple[dict[int, Link], list[Link]]:
    """The link that each inner node heads, and those links that no higher one takes in.

    A node's split takes with it every link below that is at least as strong as it is.
    """
    own: dict[int, Link] = {}
    below: dict[int, list[Link]] = {}
    for place in children_first(tree):
        if not (children := tree.nodes[place].children):
            continue
        *smaller, heap = sorted((below.pop(child, []) for child in children), key=len)
        for link in (link for others in smaller for link in others):
            heapq.heappush(heap, link)
        link = _link(cost[place] - EXACT.sum(cost[child] for child in children), len(children) - 1)
        while heap and heap[0].alpha >= link.alpha:
            taken = heapq.heappop(heap)
            link = _link(link.saving + taken.saving, link.leaves + taken.leaves)
        heapq.heappush(heap, link)
        own[place], below[place] = link, heap
    return own, below.get(0, [])


def _link(saving: Impurity, leaves: int) -> Link:
    return Link(saving, leaves, saving * Fraction(1, max(leaves, 1)))


def cost_complexity(tree: Tree, root: Sample, rules: Rules) -> Pruned:
    """The smallest subtree that minimises `R(T) + ccp_alpha · leaves`."""
    cost = costs(tree, root, rules)
    steps = [
        Step(
            place,
            "cost-complexity",
            "prune" if link.alpha <= rules.ccp_alpha else "keep",
            as_leaf=cost[place],
            as_subtree=cost[place] - link.saving,
            alpha=link.alpha,
        )
        for place, link in links(tree, cost)[0].items()
    ]
    return cut_back(tree, steps)


def weakest_links(tree: Tree, root: Sample, rules: Rules) -> tuple[Alpha, ...]:
    """Each distinct alpha from 0 up at which the best subtree changes."""
    cost = costs(tree, root, rules)
    total = EXACT.sum(cost[place] for place, node in enumerate(tree.nodes) if not node.children)
    path = [Alpha(Fraction(0), tree.leaf_count, total)]
    for alpha, equal in groupby(
        sorted(links(tree, cost)[1], reverse=True), lambda link: link.alpha
    ):
        last, pruned = path[-1] if alpha > 0 else path.pop(), list(equal)
        leaves = last.leaves - sum(link.leaves for link in pruned)
        path.append(
            Alpha(
                max(alpha, last.alpha),
                leaves,
                EXACT.sum([last.cost, *(link.saving for link in pruned)]),
            )
        )
    return tuple(path)
