"""How much each feature of a tree matters."""

from collections import defaultdict
from typing import Any

from attrs import evolve

from dtref.exact import LogSum
from dtref.exact.logsum import lift
from dtref.measures.formulas import EXACT
from dtref.trees.criteria import CRITERIA, Impurity
from dtref.trees.prune.steps import costs
from dtref.trees.sample import Sample
from dtref.trees.table import Table
from dtref.trees.tree import Node, Tree


def feature_importances(tree: Tree, table: Table | None = None) -> list[float]:
    """Each feature's share of the total fall in impurity of a fitted tree, correctly rounded.

    A node's counts or mean are enough for every criterion but absolute error, which needs the
    training table.

    >>> from dtref.trees import fit
    >>> feature_importances(fit(Table.of([[0, 0], [0, 1], [1, 0], [1, 1]], list("nnny"))))
    [0.3333333333333333, 0.6666666666666666]
    """
    assert tree.rules is not None
    rules = evolve(tree.rules, ccp_cost="impurity")
    formula = CRITERIA[rules.criterion].formula

    def total(node: Node) -> Any:
        """Less any term that is the same before and after a split."""
        number: Any = node.prediction
        sums = node.counts or (number * node.weight, 0)
        return formula(sums, node.weight, EXACT) if node.weight else 0

    if rules.criterion == "absolute_error":
        assert table is not None
        totals = costs(tree, Sample.root(table.seen_by(rules)), rules)
    else:
        totals = dict(enumerate(map(total, tree.nodes)))
    terms: dict[str, list[Impurity]] = defaultdict(list)
    for place, node in enumerate(tree.nodes):
        if node.test:
            terms[node.test.feature] += [totals[place], *(-totals[c] for c in node.children)]
    falls = [lift(EXACT.sum(terms[feature.name])) for feature in tree.features]
    whole = LogSum.sum(falls)
    return [float(fall / whole) if whole else 0.0 for fall in falls]
