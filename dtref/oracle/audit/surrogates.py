"""Where rpart sends the rows that lack the value that a split asks for.

A model keeps the surrogates of its own splits, but not those of the splits that were pruned. Sums
of whole weights are exact in floats, so their ties go to the first on offer. With other weights, a
tie can fall any way, and every way is listed.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from attrs import frozen

from dtref.columns import Array, Column
from dtref.errors import Undecided
from dtref.formats.models.model import Complexity
from dtref.oracle.audit.judge import rounding_bound
from dtref.trees import Rules, Sample
from dtref.trees.sample import UNKNOWN, UNSEEN, heaviest
from dtref.trees.tree import Test

MAX_TIED = 10
"""The most tied categories for which every way of breaking the tie is tried."""


@frozen(eq=False)
class _Offer:
    """A feature's best surrogate."""

    feature: str
    agreement: float
    sides: Array
    """The side that it gives each row, or `UNKNOWN`."""


def routings(
    sample: Sample, test: Test, swap: bool, rules: Rules, cp: Complexity
) -> Iterator[tuple[Sample, Sample]]:
    """Each way to give a test its left and right child. If `swap`, its branch 1 is the left."""
    branches = sample.branches(test)
    sides, noise = np.where(branches < 0, UNKNOWN, branches ^ swap), _noise(sample, rules)
    resorts = last_resorts(sample, sides, rules)
    columns = sample.table.features if cp.surrogates and UNKNOWN in sides else ()
    others = [column for column in columns if column.name != test.feature]
    for style in cp.styles if others else (0,):
        offers = [o for column in others for o in _offers(sample, column, sides, noise, style)]
        for asked in _ask(sides, offers, cp.surrogates, noise):
            for side in resorts if UNKNOWN in asked else resorts[:1]:
                way = np.where(asked == UNKNOWN, side, asked)
                yield sample.where(way == 0, deeper=1), sample.where(way == 1, deeper=1)


def last_resorts(sample: Sample, branches: Array, rules: Rules) -> list[int]:
    """The branches that a row may take if no surrogate places it. `UNSEEN` leaves it behind."""
    if rules.missing != "majority":
        return [UNSEEN]
    sizes = [int(sample.weights[branches == b].sum()) for b in range(max(2, branches.max() + 1))]
    noise = _noise(sample, rules)
    if noise and len(sizes) == 2 and abs(sizes[0] - sizes[1]) / sum(sizes, 1) <= noise:
        return [UNSEEN, 0, 1]
    return [heaviest(sizes)]


def _noise(sample: Sample, rules: Rules) -> float:
    """The share of a node's weight by which the program's sums of weights may be off."""
    return float(rounding_bound(rules)) * (sample.unit > 1 and rules.target_precision != "exact")


def _ask(sides: Array, offers: list[_Offer], most: int, noise: float) -> Iterator[Array]:
    """Let each surrogate in turn, from the best down, place the rows that are left."""
    if not (most and any((o.sides[sides == UNKNOWN] != UNKNOWN).any() for o in offers)):
        yield sides
        return
    top = max(offer.agreement for offer in offers)
    for offer in [o for o in offers if o.agreement >= top - noise][: None if noise else 1]:
        others = [other for other in offers if other.feature != offer.feature]
        yield from _ask(np.where(sides == UNKNOWN, offer.sides, sides), others, most - 1, noise)


def _offers(
    sample: Sample, column: Column, sides: Array, noise: float, style: int
) -> Iterator[_Offer]:
    """The tests of a feature that agree best with the split, if they beat its heavier side.

    `sides` has 0 for left and 1 for right. Agreement is a share of the rows that have a side or,
    under `surrogatestyle` 1, of those that have this feature too.
    """
    codes = column.codes.take(sample.rows)
    both = (sides != UNKNOWN) & (codes != column.missing_code)
    if not both.any():
        return
    present, places = np.unique(codes[both], return_inverse=True)
    weights = np.asarray(sample.weights / sample.unit, dtype=float)
    cells, size = 2 * places + sides[both], 2 * len(present)
    rows = np.bincount(cells, minlength=size).reshape(-1, 2)
    weighed = np.bincount(cells, weights[both], size).reshape(-1, 2)
    counted = both if style else sides != UNKNOWN
    totals = np.bincount(sides[counted], weights[counted])
    slack = noise * totals.sum()

    best = _cuts if column.kind == "numeric" else _groups
    for agreed, way in best(rows, weighed, slack):
        if agreed > totals.max() + slack:
            taken = way.take(present.searchsorted(codes), mode="clip")
            usable = np.isin(codes, present) | (column.kind == "numeric")
            usable &= codes != column.missing_code
            yield _Offer(column.name, agreed / totals.sum(), np.where(usable, taken, UNKNOWN))


def _cuts(rows: Array, weights: Array, slack: float) -> Iterator[tuple[float, Array]]:
    """The weight that a best cut agrees on, and its side for each value.

    `rows` and `weights` have a line for each value and a column for each side of the split.
    """
    below, rows_below = weights.cumsum(axis=0), rows.sum(axis=1).cumsum()
    agreed = below + (below[-1] - below)[:, ::-1]
    agreed[(rows_below < 2) | (rows_below > rows.sum() - 2)] = 0
    for last, side in np.argwhere(agreed >= agreed.max() - slack)[: None if slack else 1]:
        yield agreed[last, side], np.where(np.arange(len(rows)) <= last, side, 1 - side)


def _groups(rows: Array, weights: Array, slack: float) -> Iterator[tuple[float, Array]]:
    """The same for categories. Each goes where most of it went, or else where most rows did."""
    lead = weights[:, 1] - weights[:, 0]
    tied = (abs(lead) <= slack).nonzero()[0]
    if slack and len(tied) > MAX_TIED:
        raise Undecided
    way = (lead > 0).astype(np.intp)
    for choice in product((0, 1), repeat=len(tied)) if slack else [int(lead.sum() >= 0)]:
        way[tied] = choice
        agreeing = rows[np.arange(len(rows)), way].sum()
        if 2 <= agreeing <= rows.sum() - 2:  # So rpart passes over a perfect surrogate.
            yield weights.max(axis=1).sum(), way.copy()
