"""From a table to a finished tree: grow it, then run each pass that the rules call for."""

from collections.abc import Callable

from attrs import evolve

from dtref.errors import InputError
from dtref.trees import prune
from dtref.trees.frontier import Frontier
from dtref.trees.grow import Progress, grow
from dtref.trees.presets import CART, as_rules
from dtref.trees.prune import Alpha, Pruned, Step
from dtref.trees.rules import Rules
from dtref.trees.sample import Sample
from dtref.trees.table import Table, checked
from dtref.trees.tree import Tree


def fit(
    table: Table,
    rules: Rules | str = CART,
    *,
    validation: Table | None = None,
    screen: bool = True,
    progress: Progress | None = None,
) -> Tree:
    """Grow the tree that the rules prescribe, and prune it if they say so.

    Ties go to the earlier column, then the lower threshold, and a tied leaf takes the class that
    sorts first. A `validation` table brings reduced-error pruning, in place of error-based.
    `screen=False` does every step in exact arithmetic, slowly, for the same tree.

    >>> tree = fit(Table.of([[1], [2], [4]], ["a", "a", "b"]), "cart")
    >>> tree.nodes[0].test
    Cut(feature='x0', threshold=3, missing=None, strict=False)
    """
    return fit_with_steps(table, rules, validation, screen=screen, progress=progress)[1]


def fit_with_steps(
    table: Table,
    rules: Rules | str,
    validation: Table | None = None,
    *,
    screen: bool = True,
    progress: Progress | None = None,
) -> tuple[Tree, Tree, tuple[Step, ...]]:
    """The tree as grown, the tree as pruned, and the steps from one to the other."""
    rules, table = as_rules(rules), checked(table)
    if validation is not None:
        rules = evolve(rules, pruning="reduced-error")
    elif rules.pruning == "reduced-error":
        raise InputError("reduced-error pruning needs a validation table")
    root = Sample.root(table.seen_by(rules))
    grown = grow(Frontier.of([root]), rules, screen=screen, progress=progress)
    return grown, *pruned(grown, root, rules, validation)


def pruned(
    tree: Tree, root: Sample, rules: Rules, validation: Table | None = None
) -> tuple[Tree, tuple[Step, ...]]:
    """Run the passes in order. The steps name nodes by their places in the tree as given."""
    passes: list[tuple[bool, Callable[[Tree, Sample, Rules], Pruned]]] = [
        (rules.max_leaves is not None, prune.limit_leaves),
        (rules.collapse, prune.collapse),
        (rules.pruning == "error-based", prune.error_based),
        (rules.ccp_alpha is not None, prune.cost_complexity),
    ]
    if validation is not None:
        passes.append((True, lambda tree, *_: prune.reduced_error(tree, validation, rules)))
    steps: list[Step] = []
    origins: range | list[int] = range(len(tree.nodes))
    for run in (run for wanted, run in passes if wanted):
        result = run(tree, root, rules)
        steps += [evolve(step, node=origins[step.node]) for step in result.steps]
        tree, origins = result.tree, [origins[place] for place in result.origins]
    return tree, tuple(steps)


def pruning_path(table: Table, rules: Rules | str = CART) -> tuple[Alpha, ...]:
    """Each `ccp_alpha` at which cost-complexity pruning changes the tree, exactly, from 0 up.

    >>> path = pruning_path(Table.of([[1], [2], [3], [4]], list("aaba")))
    >>> [(str(entry.alpha), entry.leaves) for entry in path]
    [('0', 3), ('3/16', 1)]
    """
    rules = evolve(as_rules(rules), ccp_alpha=None)
    return prune.weakest_links(fit(table, rules), Sample.root(table.seen_by(rules)), rules)
