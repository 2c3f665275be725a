"""Scoring the ways to group the categories of some lanes."""

from collections.abc import Iterator

import numpy as np
from attrs import frozen

from dtref.columns import Array
from dtref.measures.formulas import total_entropy
from dtref.trees.groupings import MAX_SUBSET_CATEGORIES, can_order
from dtref.trees.screen.amounts import FLOATS, UNSURE, Sums
from dtref.trees.screen.running import Batch, Running
from dtref.trees.screen.survivors import MULTIWAY, SUBSET, UNSCREENED, Survivors, weight_limits

FEW = 9
"""Up to this many categories, every subset is tried even where sorting them by mean would do."""


@frozen(eq=False)
class _Values:
    """The lanes that hold at least two values, and the sums for each of those values."""

    batch: Batch
    node: Array
    feature: Array
    firsts: Array
    counts: Array
    sums: Sums
    known: Sums
    """The sums of each lane's values together."""

    def sizes(self, sums: Sums, node: Array) -> tuple[Array, Array]:
        """Whether each group may be large enough for a branch, and whether it surely is."""
        rules = self.batch.amounts.rules
        enough = sums.rows >= rules.min_leaf_rows
        if rules.positive_means:
            enough &= sums.parts[0] > 0
        if not rules.min_leaf:
            return enough, enough
        maybe, surely = weight_limits(self.batch, rules.min_leaf - rules.tolerance)
        return enough & (sums.weight >= maybe[node]), enough & (sums.weight >= surely[node])

    def survivors(
        self, lanes: Array, kind: int, key: Array | int = 0, **scores: Array
    ) -> Survivors:
        node = self.node.take(lanes) + self.batch.first
        return Survivors.of(node, self.feature.take(lanes), kind, key, **scores)


def best_groups(batch: Batch, lanes: Running, multiway: bool) -> Iterator[Survivors]:
    """Each lane's multiway split, or its subsets whose gain is within the margin of its best."""
    amounts, rules = batch.amounts, batch.amounts.rules
    values = _values(batch, lanes)
    if not len(values.node):
        return
    if rules.criterion == "absolute_error":
        yield values.survivors(np.arange(len(values.node)), UNSCREENED)
        return
    before = amounts.impurity(values.known)
    gain = before - np.add.reduceat(amounts.impurity(values.sums), values.firsts)
    if multiway:
        yield from _multiway(values, gain)
        return

    ordered = can_order(amounts.frontier.table, rules)
    limited = rules.min_leaf > 0 or rules.min_leaf_rows > 1 or rules.positive_means
    every_subset = rules.categories == "subset" or (
        rules.categories == "by-mean" and not (ordered and limited)
    )
    most = 2 if rules.tolerance or not every_subset else FEW if ordered else MAX_SUBSET_CATEGORIES
    runs = most == FEW and amounts.weights is None
    many = (values.counts > most).nonzero()[0]
    if not runs:  # Merging branches never raises the gain.
        yield values.survivors(many, UNSCREENED, gain=gain.take(many))
    for count in np.unique(values.counts[runs | (values.counts <= most)]).tolist():
        chosen = (values.counts == count).nonzero()[0]
        score, step = (_runs, len(chosen)) if count > most else (_subsets, max(1, 1 << 16 >> count))
        for first in range(0, len(chosen), step):
            yield from score(values, chosen[first : first + step], count, before)


def _values(batch: Batch, lanes: Running) -> _Values:
    table, rules = batch.amounts.frontier.table, batch.amounts.rules
    ends = lanes.ends
    if rules.missing != "best-side":
        ends = ends & (lanes.codes < table.missing_codes.take(lanes.features)[:, None])
    counts = np.add.reduceat(ends, lanes.starts, axis=1, dtype=np.intp)
    flat = (ends & lanes.spread(counts > 1)).ravel().nonzero()[0]
    line, node = (counts > 1).nonzero()
    counts = counts[line, node]
    firsts = counts.cumsum() - counts
    so_far = lanes.left.map(lambda sums: lanes.at(flat, sums))

    def steps(sums: Array) -> Array:
        each = sums.copy()
        each[1:] -= sums[:-1]
        each[firsts] = sums[firsts]
        return each

    known = so_far.map(lambda sums: sums.take(firsts + counts - 1))
    return _Values(batch, node, lanes.features.take(line), firsts, counts, so_far.map(steps), known)


def _multiway(values: _Values, gain: Array) -> Iterator[Survivors]:
    rules = values.batch.amounts.rules
    needed = 2 if rules.quinlan_limits else values.counts
    maybe, surely = (
        np.add.reduceat(large, values.firsts, dtype=np.intp) >= needed
        for large in values.sizes(values.sums, values.node.repeat(values.counts))
    )
    yield values.survivors((maybe & ~surely).nonzero()[0], UNSCREENED)
    lanes = surely.nonzero()[0]
    scores = {"gain": gain.take(lanes)}
    if rules.criterion == "gain_ratio":
        weight, xlog = values.batch.totals.weight.take(values.node), FLOATS.xlog
        branches = np.add.reduceat(xlog(values.sums.weight, values.sums.weight), values.firsts)
        unknown = total_entropy([weight - values.known.weight], weight, FLOATS)
        scores["information"] = (unknown - branches).take(lanes)
    yield values.survivors(lanes, MULTIWAY, **scores)


def _subsets(values: _Values, lanes: Array, count: int, before: Array) -> Iterator[Survivors]:
    """Column `j` is the subset with the bits `2·j + 1`, so the first value always goes left."""
    amounts, node = values.batch.amounts, values.node.take(lanes)[:, None]

    def unions(sums: Array) -> Array:
        each = sums.take(values.firsts.take(lanes)[:, None] + np.arange(count))
        left = each[:, :1]
        for bit in range(1, count):
            left = np.concatenate([left, left + each[:, bit, None]], axis=1)
        return left[:, :-1]

    left = values.sums.map(unions)
    right = values.known.map(lambda sums: sums.take(lanes)[:, None]) - left
    maybe, surely = np.logical_and(values.sizes(left, node), values.sizes(right, node))
    doubtful = (maybe != surely).any(axis=1)
    yield values.survivors(lanes[doubtful], UNSCREENED)

    loss = np.where(
        surely & ~doubtful[:, None], amounts.impurity(left) + amounts.impurity(right), np.inf
    )
    bar = (
        np.minimum(loss.min(axis=1, keepdims=True), UNSURE)
        + 2 * amounts.margin[values.batch.nodes][node]
    )
    line, column = (loss <= bar).nonzero()
    gain = before.take(lanes.take(line)) - loss[line, column]
    sides = left.weight[line, column], right.weight[line, column]
    yield _two_ways(values, lanes.take(line), 2 * column + 1, gain, sides)


def _runs(values: _Values, lanes: Array, count: int, before: Array) -> Iterator[Survivors]:
    """The best subsets are runs of the categories in order of mean. There are no weights here.

    Floats cannot order means that are very close. But however such neighbours are shared out, they
    gain little more than with all of them on one side, so they matter only next to a best run.
    """
    amounts, node = values.batch.amounts, values.node.take(lanes)[:, None]
    margin = amounts.margin[values.batch.nodes][node]
    places = values.firsts.take(lanes)[:, None] + np.arange(count)
    means = values.sums.parts[0].take(places) / values.sums.weight.take(places)
    order = means.argsort(axis=1)
    left = values.sums.map(lambda sums: sums.take(places[:, :1] + order).cumsum(axis=1)[:, :-1])
    right = values.known.map(lambda sums: sums.take(lanes)[:, None]) - left
    gains = before.take(lanes)[:, None] - amounts.impurity(left) - amounts.impurity(right)
    best, doubt = gains.max(axis=1, keepdims=True), (count + 2) * margin

    steps = np.diff(np.sort(means, axis=1), axis=1)
    close = steps <= 4 * amounts.mean_error[values.batch.nodes][node]
    if amounts.values is None and len(amounts.frontier.rows) < 1 << 24:
        close &= steps > 0  # Such small counts have equal shares only if they are truly equal.
    close[:, 1:] |= close[:, :-1].copy()
    close[:, :-1] |= close[:, 1:].copy()
    _, allowed = np.logical_and(values.sizes(left, node), values.sizes(right, node))
    trouble = (gains >= best - doubt) & (close | ~allowed)
    unsure = trouble.any(axis=1) | (best <= doubt).ravel() | (count > 62)
    yield values.survivors(lanes[unsure], UNSCREENED, gain=(best + doubt).ravel()[unsure])

    line, column = ((gains >= best - 2 * margin) & ~unsure[:, None]).nonzero()
    masks = (1 << order.take(line, axis=0)).cumsum(axis=1)
    masks, everything = masks[np.arange(len(line)), column], masks[:, -1]
    masks = np.where(masks & 1, masks, everything - masks)
    sides = left.weight[line, column], right.weight[line, column]
    yield _two_ways(values, lanes.take(line), masks, gains[line, column], sides)


def _two_ways(
    values: _Values, lanes: Array, masks: Array, gain: Array, sides: tuple[Array, Array]
) -> Survivors:
    amounts, scores = values.batch.amounts, {"gain": gain}
    if amounts.rules.criterion == "gain_ratio":
        weight = values.batch.totals.weight.take(values.node.take(lanes))
        sizes = [*sides, weight - sides[0] - sides[1]]
        scores["information"] = total_entropy(sizes, weight, FLOATS)
    return values.survivors(lanes, SUBSET, masks, **scores)
