"""Scoring a frontier in pieces that fit the processor's cache."""

from collections.abc import Iterator

import numpy as np

from dtref.columns import Array
from dtref.trees.cuts import has_thresholds
from dtref.trees.groupings import is_multiway
from dtref.trees.screen.amounts import Amounts
from dtref.trees.screen.blocks import FEW_CLASSES
from dtref.trees.screen.groups import best_groups
from dtref.trees.screen.running import PIECE_CELLS, Batch
from dtref.trees.screen.survivors import Survivors
from dtref.trees.screen.thresholds import best_cuts

BATCH_ROWS = 1 << 14


def scan(amounts: Amounts, window: float) -> Survivors:
    """Every split that gains nearly as much as any other of its feature, or of its node."""
    frontier = amounts.frontier
    firsts = [0]
    if len(frontier.rows) > BATCH_ROWS:
        # Once glibc has freed a block this large, it keeps the pages of scratch arrays for reuse
        # instead of returning them after every piece. Nothing is written, so it costs nothing.
        np.empty(31 << 20, dtype=np.uint8)
        firsts += (np.diff(frontier.starts // BATCH_ROWS).nonzero()[0] + 1).tolist()
    lasts = [*firsts[1:], len(frontier)]
    batches = (Batch(amounts, first, last) for first, last in zip(firsts, lasts, strict=True))
    return Survivors.joined([part for batch in batches for part in _scan_batch(batch, window)])


def _scan_batch(batch: Batch, window: float) -> Iterator[Survivors]:
    table, rules = batch.amounts.frontier.table, batch.amounts.rules
    widths = table.missing_codes + 1
    few = widths * (2 * len(batch.sizes)) <= len(batch.rows) - (PIECE_CELLS >> 6) // len(widths)
    if rules.criterion == "absolute_error":
        few[:] = False
    if rules.min_gap:
        few &= [steps is None for steps in batch.amounts.steps_apart]

    ways: Array = 2 * table.is_categorical + few
    for way in set(ways.tolist()):
        alike = (ways == way).nonzero()[0]
        cells = len(batch.sizes) * int(widths.take(alike).max()) if way % 2 else len(batch.rows)
        # Where blocks rule out most cuts, a position costs little beside the calls for a piece.
        light = not way and batch.amounts.labels is not None and batch.classes <= FEW_CLASSES
        step = max(1, PIECE_CELLS * (4 if light else 1) // cells)
        for first in range(0, len(alike), step):
            features = alike[first : first + step]
            running = batch.by_counting if way % 2 else batch.by_sorting
            lanes = running(features, int(widths.take(features).max()))
            column = table.features[features[0]]
            if has_thresholds(column, rules):
                yield from best_cuts(batch, lanes, window)
            else:
                yield from best_groups(batch, lanes, is_multiway(column, rules))
