"""Ties that need no exact arithmetic.

Two splits tie if they part the rows alike, if their counts match, or if their scores are fractions
that are closer than different fractions of their size can be.
"""

import numpy as np

from dtref.columns import Array
from dtref.exact.rational import nearest_float
from dtref.trees.frontier import Frontier
from dtref.trees.rules import Rules
from dtref.trees.sample import UNKNOWN
from dtref.trees.screen.amounts import Amounts
from dtref.trees.screen.survivors import Survivors


def resolution(amounts: Amounts) -> Array:
    """The least that the total gains of two-way splits can differ by, if they differ at all.

    With whole weights, a total gain in Gini or squared error is a fraction over the product of the
    two branch weights, which is at most `n²/4`, and the weight that is divided. The last is the
    same for every split unless some leave rows out.
    """
    rules, table, weight = amounts.rules, amounts.frontier.table, amounts.total
    if not amounts.exact or amounts.by_feature or rules.criterion not in ("gini", "squared_error"):
        return np.zeros(len(weight))
    leave_out = rules.missing != "best-side" and table.has_missing.any()
    least: Array = 16 / weight ** (6 if leave_out else 4)
    if rules.task == "regression":
        step = nearest_float(1, table.target.integers[1])
        least *= (amounts.unit_gain * step) * (step / weight) / 2
    return least


def twins(frontier: Frontier, splits: Survivors, leaders: Array, rules: Rules) -> Array:
    """Whether each split surely scores as the split at the place given in `leaders` does."""
    copies = frontier.select(splits.node)
    branches, arities = splits.branches(copies, rules)
    same_penalty: Array = splits.penalty == splits.penalty.take(leaders)
    width, classes = int(arities.max()), len(frontier.table.target.levels)
    countable = copies.weights is None or copies.weights.dtype != object
    if rules.task == "classification" and countable and width * classes * len(copies) <= 1 << 24:
        return same_penalty & _same_counts(copies, branches, width, leaders, rules)
    return same_penalty & same_parts(copies, branches, branches.take(copies.places(leaders)))


def same_parts(frontier: Frontier, branches: Array, others: Array) -> Array:
    """Whether two sets of branches part each node's rows alike, in whatever order."""
    same = np.ones(len(frontier), dtype=bool)
    if branches.max() <= 1 and others.max() <= 1 and min(branches.min(), others.min()) >= 0:
        agree = branches == others
        differs = agree != agree.take(frontier.starts).repeat(frontier.sizes)
    else:
        differs = _first_companion(frontier, branches) != _first_companion(frontier, others)
    same[frontier.nodes.compress(differs)] = False
    return same


def _first_companion(frontier: Frontier, branches: Array) -> Array:
    """For each row, the first row that takes its branch; or its mark, if it takes none."""
    arities = np.maximum.reduceat(branches, frontier.starts).clip(0) + 1
    children = (arities.cumsum() - arities).repeat(frontier.sizes) + branches.clip(0)
    first = np.full(arities.sum(), len(branches))
    going = (branches >= 0).nonzero()[0]
    np.minimum.at(first, children.take(going), going)
    return np.where(branches >= 0, first.take(children), branches)


def _same_counts(
    copies: Frontier, branches: Array, width: int, leaders: Array, rules: Rules
) -> Array:
    """No score depends on the order of the branches, or on which class a count belongs to."""
    classes = len(copies.table.target.levels)
    cells = (copies.nodes * (width + 1) + branches - UNKNOWN) * classes + copies.targets
    counts = copies.total_by(cells, len(copies) * (width + 1) * classes)
    counts = counts.reshape(len(copies), width + 1, classes)
    unknown, counts = counts[:, 0], np.sort(counts[:, 1:], axis=2)
    if rules.criterion != "gain_ratio":  # Then a pure branch adds nothing, whatever its size.
        counts *= counts[:, :, -2:-1] > 0
    order = np.lexsort(counts.transpose(2, 0, 1))
    counts = counts[np.arange(len(copies))[:, None], order].reshape(len(copies), -1)
    both = np.concatenate([unknown, counts], axis=1)
    same: Array = (both == both.take(leaders, axis=0)).all(axis=1)
    return same
