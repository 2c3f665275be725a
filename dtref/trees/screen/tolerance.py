"""Weka's choice of a cut, in which each comparison depends on the one before.

It scans upward, and takes a cut that gains more than the tolerance over the last one taken. So the
winner is within the tolerance of the best, but which of those it is can depend on any earlier cut.
"""

import numpy as np

from dtref.columns import Array
from dtref.trees.screen.cuts import Cuts
from dtref.trees.screen.running import Batch, Running


def uneven_lanes(batch: Batch, lanes: Running, flat: Array, loss: Array, least: Array) -> Array:
    """The lanes in which some of these cuts, which are near the best, may not tie with it."""
    lane = lanes.lane_of(flat)
    even = (least + 2 * batch.amounts.margin[batch.nodes]).take(lane)
    return np.unique(lane[loss.take(flat) > even])


def scanned(
    batch: Batch, lanes: Running, way: Cuts, before: Array, flat: Array, loss: Array, uneven: Array
) -> Array:
    """The cuts near the best, with those that decide the scan in uneven lanes.

    Only those are kept there, unless the losing splits are wanted too. Any `loss` on the way that
    was skipped with its block is filled in.
    """
    amounts, lane = batch.amounts, lanes.lane_of(flat)
    kept = [flat[~np.isin(lane, uneven)]]
    for own in uneven.tolist():
        line, node = divmod(own, len(lanes.starts))
        near = flat[slice(*lane.searchsorted([own, own + 1]))]  # No later cut can win.
        cuts = np.arange(line * way.allowed.shape[1] + lanes.starts[node], near[-1] + 1)
        cuts = cuts.compress(way.allowed.take(cuts))
        if len(skipped := cuts[np.isinf(loss.take(cuts))]):
            loss.put(skipped, amounts.loss(*way.sides(skipped)))
        tolerance = float(amounts.rules.tolerance) * amounts.unit_gain[batch.first + node]
        gains = before.take(node if before.ndim == 1 else own) - loss.take(cuts)
        records, winner = _scan(gains, tolerance, amounts.margin[batch.first + node])
        places = np.union1d(records, cuts.searchsorted(near)) if amounts.every_feature else winner
        kept.append(cuts.take(places))
    return np.concatenate(kept)


def _scan(gains: Array, tolerance: float, margin: float) -> tuple[Array, Array]:
    """The places of the cuts that the scan may take; and of its winner, if floats can tell."""
    earlier = np.maximum.accumulate(np.concatenate([[0], gains[:-1]]))
    # A cut this far above all before it is taken whatever happened there.
    start = (gains > earlier + tolerance + 2 * margin).nonzero()[0][-1:].sum()
    # The scan takes no cut that gains less than an earlier one.
    records: Array = start + (gains >= earlier - 2 * margin)[start:].nonzero()[0]
    best, winner = 0.0, records[:1]
    for place, gain in zip(records.tolist(), gains.take(records).tolist(), strict=True):
        if abs(gain - best - tolerance) <= 2 * margin:
            return records, records
        if gain - best > tolerance:
            best, winner = gain, np.array([place])
    return records, winner
