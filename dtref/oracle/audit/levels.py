"""Sending a table's rows through someone else's tree, a level at a time."""

from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np
from attrs import frozen

from dtref.columns import Array
from dtref.exact import Rational
from dtref.oracle.audit.surrogates import last_resorts
from dtref.trees import Rules, Sample, Table, Tree
from dtref.trees.frontier import Frontier
from dtref.trees.lazy import routes_of
from dtref.trees.predict import all_channels, row_of, surrogate_branch
from dtref.trees.routes import Cells
from dtref.trees.sample import UNKNOWN
from dtref.trees.table import find_name


@frozen(eq=False)
class Reached:
    """A node's rows, and how its test divides them."""

    sample: Sample
    feature: str | None
    branches: Array


@frozen(eq=False)
class Level:
    """The nodes at one depth that rows reach."""

    frontier: Frontier
    places: Array
    """Where each is in the tree."""
    features: Array
    """The feature that each tests; -1 for a leaf."""
    branches: Array
    """The branch that the test gives each row, before any surrogate is asked."""
    unreached: Mapping[int, Sample]
    """The other nodes at this depth under a node that rows reach, each with its parent's rows."""

    def nodes(self) -> dict[int, Reached]:
        """Each node on its own, by its place."""
        frontier, names = self.frontier, (*self.frontier.table.names, None)
        return {
            place: Reached(
                frontier.sample(node), names[feature], self.branches[frontier.span(node)]
            )
            for node, (place, feature) in enumerate(
                zip(self.places.tolist(), self.features.tolist(), strict=True)
            )
        }


def levels(tree: Tree, table: Table, rules: Rules) -> Iterator[Level]:
    routes = routes_of(tree)
    channels = all_channels(tree, routes)
    names = {channel.feature: find_name(channel.feature, table.position) for channel in channels}
    cells = Cells.of_columns(
        {own: table.column(name) for own, name in names.items()}, channels, len(table)
    )
    route = routes.router(tree.nodes, cells)
    tested = np.array([*(table.position[names[c.feature]] for c in routes.channels), -1])
    surrogates = len(channels) > len(routes.channels)

    frontier, places = Frontier.root(table), np.zeros(1, dtype=np.intp)
    unreached: dict[int, Sample] = {}
    while len(places):
        arities = routes.arities.take(places)
        tested_rows = (arities > 0).repeat(frontier.sizes).nonzero()[0]
        branches = np.full(len(frontier.rows), _AT_A_LEAF)
        at = places.repeat(frontier.sizes)
        branches[tested_rows] = route(at.take(tested_rows), frontier.rows.take(tested_rows))
        yield Level(frontier, places, tested.take(routes.channel.take(places)), branches, unreached)

        if surrogates or rules.missing == "majority":
            branches = branches.copy()
            for node in np.unique(frontier.nodes[branches == UNKNOWN]).tolist():
                sample, own = frontier.sample(node), branches[frontier.span(node)]
                asking, resorts = tree.nodes[places[node]], last_resorts(sample, own, rules)
                for row in (own == UNKNOWN).nonzero()[0] if asking.surrogates else ():
                    branch = surrogate_branch(asking, row_of(cells, channels, sample.rows[row]))
                    own[row] = UNKNOWN if branch is None else branch
                if rules.missing == "majority":
                    stored = [tree.nodes[child].weight for child in asking.children]
                    own[own == UNKNOWN] = _as_stored(resorts, sample, own, stored)
        if not arities.any():
            return
        below, children = (
            frontier.divide(branches, arities, rules),
            routes.children_of(places, arities),
        )
        empty = below.sizes == 0
        parents = np.arange(len(places)).repeat(arities)[empty].tolist()
        unreached = dict(
            zip(children[empty].tolist(), map(cache(frontier.sample), parents), strict=True)
        )
        frontier, places = below.without_empty(), children[~empty]


def _as_stored(
    resorts: list[int], sample: Sample, branches: Array, stored: list[Rational | None]
) -> int:
    """Of the branches open to the rows that are left, the one that fits the children's weights."""

    def misfit(resort: int) -> float:
        taken = np.where(branches == UNKNOWN, resort, branches)
        known = ((b, weight) for b, weight in enumerate(stored) if weight is not None)
        return sum(abs(float(sample.where(taken == b).weight - weight)) for b, weight in known)

    return min(resorts, key=misfit)


_AT_A_LEAF = -3
