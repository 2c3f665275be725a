"""A limit on leaves: the tree that growing the most useful split first would have given."""

import heapq
from typing import Any

from dtref.trees.prune.steps import Pruned, Step, cut_back, divided
from dtref.trees.rules import Rules
from dtref.trees.sample import Sample
from dtref.trees.splits import evaluate
from dtref.trees.tree import Tree


def limit_leaves(tree: Tree, root: Sample, rules: Rules) -> Pruned:
    """Keep splits in order of weight times gain, the earlier node on a tie, while they fit."""
    waiting: list[tuple[Any, int, Sample]] = []

    def offer(place: int, sample: Sample) -> None:
        if test := tree.nodes[place].test:
            decrease = sample.weight * evaluate(sample, test, rules).gain
            heapq.heappush(waiting, (-decrease, place, sample))

    offer(0, root)
    leaves, steps = 1, []
    while waiting:
        _, place, sample = heapq.heappop(waiting)
        node = tree.nodes[place]
        fits = rules.max_leaves is None or leaves + len(node.children) - 1 <= rules.max_leaves
        steps.append(Step(place, "max_leaves", "keep" if fits else "prune"))
        if fits:
            leaves += len(node.children) - 1
            for child, rows in zip(node.children, divided(node, sample, rules), strict=True):
                offer(child, rows)
    return cut_back(tree, steps)
