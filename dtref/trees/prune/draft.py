"""A tree while pruning moves its branches, and sending rows down it a level at a time."""

from collections.abc import Callable

import numpy as np
from attrs import define, evolve, frozen

from dtref.columns import Array
from dtref.trees.cuts import widened
from dtref.trees.frontier import Frontier
from dtref.trees.prune.steps import Pruned, Step, as_leaf, rebuilt
from dtref.trees.routes import Cells, Routes
from dtref.trees.rules import Rules
from dtref.trees.table import Table
from dtref.trees.tree import Cut, Node, Test, Tree


@frozen(eq=False)
class Layer:
    """Some nodes, none of which is under another, and rows at each."""

    places: Array
    frontier: Frontier

    def select(self, nodes: Array) -> "Layer":
        return Layer(self.places.take(nodes), self.frontier.select(nodes))


@define
class Draft:
    """A node keeps its place, and takes over the test and children of any branch raised to it."""

    tree: Tree
    rules: Rules
    nodes: list[Node]
    origins: Array
    """The place in `tree` of each node's test."""
    arities: Array
    routes: Routes
    route: Callable[[Array, Array], Array]
    wide: dict[int, Test]
    """The tests that, as Weka applies them, send more values left than their thresholds say."""

    @staticmethod
    def of(tree: Tree, table: Table, rules: Rules) -> "Draft":
        nodes, columns = list(tree.nodes), dict(zip(table.names, table.features, strict=True))
        wide: dict[int, Test] = {
            place: test
            for place, node in enumerate(nodes)
            if isinstance(cut := node.test, Cut)
            and (test := widened(columns[cut.feature], cut, rules)) is not cut
        }
        applied = [evolve(n, test=wide[p]) if p in wide else n for p, n in enumerate(nodes)]
        routes = Routes.of(applied)
        cells = Cells.of_columns(columns, routes.channels, len(table), loosely=False)
        route = routes.router(applied, cells)
        origins, arities = np.arange(len(nodes)), routes.arities.copy()
        return Draft(tree, rules, nodes, origins, arities, routes, route, wide)

    def make_leaf(self, place: int) -> None:
        self.nodes[place], self.arities[place] = as_leaf(self.nodes[place]), 0

    def raise_branch(self, place: int, child: int) -> None:
        branch = self.nodes[child]
        self.nodes[place] = evolve(self.nodes[place], test=branch.test, children=branch.children)
        self.origins[place], self.arities[place] = self.origins[child], self.arities[child]

    def admit(self, layer: Layer) -> None:
        """Move up each threshold that would otherwise send one of these rows the wrong way."""
        for node, origin in enumerate(self.origins.take(layer.places).tolist()):
            if origin in self.wide:
                place, sample = layer.places[node], layer.frontier.sample(node)
                narrow, wide = self.nodes[place].test, self.wide[origin]
                if narrow and (sample.branches(narrow) != sample.branches(wide)).any():
                    self.nodes[place] = evolve(self.nodes[place], test=wide)

    def branches(self, layer: Layer) -> Array:
        """The branch that each row takes. The nodes all have tests."""
        frontier = layer.frontier
        return self.route(self.origins.take(layer.places).repeat(frontier.sizes), frontier.rows)

    def below(self, layer: Layer, branches: Array) -> Layer:
        """The children of a layer's nodes, with their rows."""
        arities = self.arities.take(layer.places)
        children = self.routes.children_of(self.origins.take(layer.places), arities)
        return Layer(children, layer.frontier.divide(branches, arities, self.rules))

    def finished(self, steps: list[Step]) -> Pruned:
        pruned = rebuilt(self.tree, dict(enumerate(self.nodes)), steps)
        return evolve(pruned, origins=tuple(self.origins.take(pruned.origins).tolist()))
