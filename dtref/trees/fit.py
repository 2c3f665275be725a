"""From a table to a finished tree."""

from dtref.trees.frontier import Frontier
from dtref.trees.grow import Progress, grow
from dtref.trees.presets import CART, as_rules
from dtref.trees.rules import Rules
from dtref.trees.table import Table
from dtref.trees.tree import Tree


def fit(
    table: Table,
    rules: Rules | str = CART,
    *,
    screen: bool = True,
    progress: Progress | None = None,
) -> Tree:
    """Grow the tree that the rules prescribe, and prune it if they say so.

    Ties go to the earlier column, then the lower threshold, and a tied leaf takes the class that
    sorts first. `screen=False` does every step in exact arithmetic, slowly, for the same tree.

    >>> tree = fit(Table.of([[1], [2], [4]], ["a", "a", "b"]), "cart")
    >>> tree.nodes[0].test
    Cut(feature='x0', threshold=3, missing=None, strict=False)
    """
    rules = as_rules(rules)
    table = table.seen_by(rules)
    return grow(Frontier.root(table), rules, screen=screen, progress=progress)
