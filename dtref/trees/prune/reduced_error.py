"""Reduced-error pruning (Quinlan, 1987): keep only what helps on rows held back from training."""

from collections import Counter, defaultdict
from typing import Any

from dtref.errors import InputError
from dtref.exact import Rational
from dtref.exact.rational import quotient
from dtref.trees.lazy import routes_of
from dtref.trees.predict import cells_of, resting_places, row_of
from dtref.trees.prune.steps import Pruned, Step, children_first, cut_back
from dtref.trees.routes import matching
from dtref.trees.rules import Rules
from dtref.trees.sample import Sample
from dtref.trees.table import Table
from dtref.trees.tree import Tree


def reduced_error(tree: Tree, validation: Table, rules: Rules) -> Pruned:
    """From the leaves up, prune wherever a leaf does no worse on the validation rows.

    Leaves keep their predictions from training. A number's error is squared, or absolute under
    that criterion. A row that lacks a value counts at each leaf by its share there.
    """
    reaching = _resting_targets(tree, validation.seen_by(rules))
    power = 1 if rules.criterion == "absolute_error" else 2

    def errors(place: int) -> Rational:
        said: Any = tree.nodes[place].prediction
        losses = (
            (y != said if tree.classes else abs(y - said) ** power, w)
            for y, w in reaching[place].items()
        )
        total: Rational = sum(loss * weight for loss, weight in losses)
        return total

    best: dict[int, Rational] = {}
    steps = []
    for place in children_first(tree):
        children = tree.nodes[place].children
        best[place] = subtree = errors(place) + sum(best[child] for child in children)
        if children:
            for child in children:
                reaching[place].update(reaching.pop(child))
            leaf = errors(place)
            best[place] = min(leaf, subtree)
            steps.append(
                Step(place, "reduced-error", "prune" if leaf <= subtree else "keep", leaf, subtree)
            )
    return cut_back(tree, steps)


def _resting_targets(tree: Tree, validation: Table) -> dict[int, Any]:
    """The weight of each target value among the rows that come to rest at each node."""
    channels, target = routes_of(tree).channels, validation.target
    cells, sample = cells_of(tree, validation, channels), Sample.root(validation)
    values: list[Any] = [target.value(code) for code in range(len(target.levels))]
    if tree.classes:
        values = [
            tree.classes[place] if place >= 0 else None for place in matching(target, tree.classes)
        ]
        if not any(value is not None for value in values):
            raise InputError(
                "the validation table has none of the training classes: it has"
                f" {target.labels[0]!r}, and they begin with {tree.classes[0]!r}"
            )
    resting: dict[int, Any] = defaultdict(Counter)
    for row, weight in zip(sample.rows.tolist(), sample.weights.tolist(), strict=True):
        for place, share in resting_places(tree, row_of(cells, channels, row)).items():
            resting[place][values[target.codes[row]]] += share * quotient(weight, sample.unit)
    return resting
