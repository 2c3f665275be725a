"""Weka's choice of a cut, in which each comparison depends on the one before.

It scans upward, and takes a cut that gains more than the tolerance over the last one taken. So the
winner is within the tolerance of the best, but which of those it is can depend on any earlier cut.
"""

import numpy as np

from dtref.columns import Array


def scan_winners(gains: Array, tolerance: float, margin: float) -> Array:
    """The places of the cuts that decide the scan: just its winner, where floats can tell."""
    earlier = np.maximum.accumulate(np.concatenate([[0], gains[:-1]]))
    # A cut this far above all before it is taken whatever happened there.
    start = (gains > earlier + tolerance + 2 * margin).nonzero()[0][-1:].sum()
    # The scan takes no cut that gains less than an earlier one.
    records: Array = start + (gains >= earlier - 2 * margin)[start:].nonzero()[0]
    best, winner = 0.0, records[:1]
    for place, gain in zip(records.tolist(), gains.take(records).tolist(), strict=True):
        if abs(gain - best - tolerance) <= 2 * margin:
            return records
        if gain - best > tolerance:
            best, winner = gain, np.array([place])
    return winner
