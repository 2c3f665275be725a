"""Pruning: pure passes from a tree to a smaller one, each with the steps that it took."""

from dtref.trees.prune.best_first import limit_leaves
from dtref.trees.prune.complexity import Alpha, cost_complexity, weakest_links
from dtref.trees.prune.error_based import collapse, error_based
from dtref.trees.prune.reduced_error import reduced_error
from dtref.trees.prune.steps import Pruned, Step

__all__ = [
    "Alpha",
    "Pruned",
    "Step",
    "collapse",
    "cost_complexity",
    "error_based",
    "limit_leaves",
    "reduced_error",
    "weakest_links",
]
