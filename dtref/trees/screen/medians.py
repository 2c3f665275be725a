"""The absolute error on each side of every cut, in n·log(n) steps.

A median is not a running sum, so each one is searched for, all at once, in a wavelet matrix: the
rows are parted by one bit of their target's rank at a time, and each search follows the part that
holds its median.
"""

import numpy as np

from dtref.columns import Array
from dtref.measures.formulas import total_absolute_error
from dtref.trees.screen.amounts import FLOATS, Sums
from dtref.trees.screen.running import Batch, Running


def absolute_errors(
    batch: Batch, lanes: Running, known: Sums | None, sides: list[int]
) -> tuple[Array, list[Array]]:
    """The total error of each lane's divided rows; then, for each way, that left by each cut."""
    amounts, shape = batch.amounts, lanes.ends.shape
    assert amounts.values is not None
    assert lanes.order is not None
    order = lanes.order.ravel()
    ranks = np.unique(amounts.frontier.targets[batch.span], return_inverse=True)[1].take(order)
    weights = (
        np.ones_like(order) if amounts.weights is None else amounts.weights[batch.span].take(order)
    )
    values = amounts.values[batch.span].take(order)

    def error(*runs: tuple[Array, Array]) -> Array:
        lows, highs = (np.array([run[end].ravel() for run in runs]) for end in (0, 1))
        halves = _halves(ranks, weights, values, lows, np.maximum(lows, highs))
        total: Array = total_absolute_error(halves, None, FLOATS)
        return total.reshape(shape[0], -1)

    starts = np.arange(shape[0])[:, None] * shape[1] + lanes.starts
    ends = starts + lanes.widths
    gaps = ends if known is None else starts + known.rows
    stops = ends if amounts.rules.missing == "best-side" else gaps
    start, gap, stop = map(lanes.spread, (starts, gaps, stops))
    cut = np.arange(1, len(order) + 1).reshape(shape)
    return error((starts, stops)), [
        error((start, cut), (gap, stop)) + error((cut, gap))
        if side == 0
        else error((start, cut)) + error((cut, stop))
        for side in sides
    ]


def _halves(ranks: Array, weights: Array, values: Array, lows: Array, highs: Array) -> list[Array]:
    """The sums of the lower and upper half, by weight, of each union of runs `lows:highs`."""

    def running(amounts: Array) -> Array:
        return np.concatenate([[0], amounts.cumsum()])

    def within(amounts: Array) -> Array:
        sums = running(amounts)
        total: Array = (sums.take(highs) - sums.take(lows)).sum(axis=0)
        return total

    total, wanted = within(values), within(weights)  # Twice the weight still to be found.
    lower = np.zeros_like(total)
    for bit in reversed(range(int(ranks.max()).bit_length())):
        small = (ranks >> bit & 1) == 0
        weight = 2 * within(weights * small)
        beyond = weight < wanted
        lower += within(values * small) * beyond
        wanted -= weight * beyond
        before = running(small)
        lows, highs = (
            np.where(beyond, before[-1] + end - before.take(end), before.take(end))
            for end in (lows, highs)
        )
        parted = np.concatenate([small.nonzero()[0], (~small).nonzero()[0]])
        ranks, weights, values = ranks.take(parted), weights.take(parted), values.take(parted)
    half = lower + wanted / 2 * within(values) / np.maximum(within(weights), 1)
    return [half, total - half]
