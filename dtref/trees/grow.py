"""The one grower. It asks `decide` at every node, a level at a time."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from dtref.columns import Array
from dtref.trees.frontier import Frontier
from dtref.trees.packed import Contents, Packed, Tests
from dtref.trees.rules import Rules
from dtref.trees.screen import Shortlist, shortlist
from dtref.trees.screen.survivors import Survivors
from dtref.trees.table import Table
from dtref.trees.tree import Feature, Test, Tree

Progress: TypeAlias = Callable[[float], object]
"""Called now and then with an estimate, from 0 to 1, of how much of the work is done."""


def grow(
    start: Frontier, rules: Rules, *, screen: bool = True, progress: Progress | None = None
) -> Tree:
    """The unpruned tree for the rows of one node."""
    contents, tests, level, first = [], [], start, 0
    while True:
        places = level.may_split(rules).nonzero()[0]
        if not len(places) or level.depth - start.depth + 1 == rules.max_leaves:
            break
        active = level if len(places) == len(level) else level.select(places)
        if progress:
            progress(share_done(active, start))
        split, picks, decided = _first_choices(shortlist(active, rules, screen=screen))
        if not len(split):
            break
        active = active if len(split) == len(active) else active.select(split)
        codes = active.codes(picks.feature)
        branches, arities = picks.branches(active, rules, codes)
        for node, test in decided.items():
            branches[active.span(node)], arities[node] = (
                active.sample(node).branches(test),
                test.arity,
            )
        places = places.take(split)
        contents.append(Contents.of(level, rules, inner=places))
        tests.append(
            Tests.of(active, first + places, picks.feature, codes, arities, branches, rules)
        )
        first += len(level)
        level = active.divide(branches, arities, rules)

    table = start.table
    nodes = Packed.of(table, rules, [*contents, Contents.of(level, rules)], tests)
    return Tree(nodes, features_of(table), table.target.name, nodes.classes, rules, level.rounded)


def _first_choices(options: Shortlist) -> tuple[Array, Survivors, dict[int, Test]]:
    """The nodes that split, and the first survivor of each on its winning feature.

    That is the split to take, except at the places among them for which `decide` gives a test.
    """
    contested = ((options.counts > 0) & ~options.settled).nonzero()[0].tolist()
    decided = {node: best[0].test for node in contested if (best := options.decide(node).best)}
    splitting, firsts = options.settled.copy(), options.firsts.copy()
    for node, test in decided.items():
        splitting[node] = True
        features = options.survivors.feature[firsts[node] : firsts[node] + options.counts[node]]
        firsts[node] += features.searchsorted(options.frontier.table.position[test.feature])
    split = splitting.nonzero()[0]
    tests = {int(split.searchsorted(node)): test for node, test in decided.items()}
    return split, options.survivors.take(firsts.take(split)), tests


def features_of(table: Table) -> tuple[Feature, ...]:
    return tuple([Feature(column.name, column.kind) for column in table.features])


def share_done(active: Frontier, start: Frontier) -> float:
    """A node of n rows has about n·log(n) work left under it."""
    left, whole = (float(f.sizes @ np.log(f.sizes + 1)) for f in (active, start))
    return max(0.0, 1 - left / whole)
