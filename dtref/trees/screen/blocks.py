"""Ruling out a block of neighbouring cuts at once, from the class sums at its two ends."""

from collections.abc import Iterator
from functools import reduce
from itertools import islice, product

import numpy as np

from dtref.columns import Array
from dtref.trees.keys import ranges
from dtref.trees.screen.amounts import Sums
from dtref.trees.screen.cuts import Cuts
from dtref.trees.screen.running import Batch, Running

LEAST_CUTS = 4096
LEAST_WIDTH = 64
"""With fewer cuts in all, or in the average lane, it is quicker to score every one."""
LEAST_BLOCK = 8
MOST_KEPT = 1 / 3
"""Past this share of the blocks, picking their cuts out costs more than it saves."""


def losses_within(
    batch: Batch, lanes: Running, cuts: Cuts, reach: Array, ceiling: Array | None
) -> Array:
    """The loss of each cut. It may be infinite for one that is surely out of reach.

    That is a cut that loses over `reach` more than the best, or than the `ceiling`.
    """
    amounts, allowed = batch.amounts, cuts.allowed
    many = allowed.size >= LEAST_CUTS and allowed.shape[1] >= LEAST_WIDTH * len(lanes.starts)
    if many and amounts.labels is not None:
        flat = _promising(batch, lanes, cuts, reach, ceiling)
        if flat is not None:
            loss = np.full(allowed.shape, np.inf)
            loss.ravel()[flat] = amounts.loss(*cuts.sides(flat))
            return loss
    loss = amounts.loss(cuts.left, cuts.whole - cuts.left)
    np.copyto(loss, np.inf, where=~allowed)
    return loss


def least_of(losses: Array, starts: Array, pooled: bool) -> Array:
    """The least loss in each lane or, if the features are `pooled`, at each node."""
    least: Array = np.minimum.reduceat(losses.min(axis=0) if pooled else losses, starts, axis=-1)
    return least


def _promising(
    batch: Batch, lanes: Running, cuts: Cuts, reach: Array, ceiling: Array | None
) -> Array | None:
    """The flat places of the allowed cuts in blocks that stay in; `None` if too many do."""
    amounts = batch.amounts
    sizes, counts = _blocks(lanes.widths)
    firsts = sizes.cumsum() - sizes
    whole = cuts.whole.map(lambda sums: sums.take(firsts, axis=-1))
    # Past the last known value, the sums take in rows that are not divided.
    low, high = (
        cuts.left.map(lambda sums, most, at=at: np.minimum(sums.take(at, axis=-1), most), whole)
        for at in (firsts, firsts + sizes - 1)
    )
    first = amounts.loss(low, whole - low)
    bound = reduce(np.minimum, (amounts.loss(*s) for s in _extremes(low, high, whole)), first)

    tried = np.where(cuts.allowed.take(firsts, axis=1), first, np.inf)
    pooled = whole.weight.ndim == 1 and not amounts.by_feature
    best = least_of(tried, counts.cumsum() - counts, pooled)
    best = best if ceiling is None else np.minimum(best, ceiling)
    kept = ~(bound > (best + reach).repeat(counts, axis=-1))  # An empty branch may give NaN.
    if np.count_nonzero(kept) > MOST_KEPT * kept.size:
        return None
    line, block = kept.nonzero()
    flat = ranges(line * cuts.allowed.shape[1] + firsts.take(block), sizes.take(block))
    return flat.compress(cuts.allowed.take(flat))


def _blocks(widths: Array) -> tuple[Array, Array]:
    """The size of each block, and how many each lane has.

    Class counts wander by about √n in a lane of n cuts, so a bound over fewer than that is tight.
    """
    steps = np.maximum(np.sqrt(widths / 2).astype(np.intp), LEAST_BLOCK)
    counts = -(-widths // steps)
    sizes = steps.repeat(counts)
    sizes[counts.cumsum() - 1] = widths - steps * (counts - 1)
    return sizes, counts


def _extremes(low: Sums, high: Sums, whole: Sums) -> Iterator[tuple[Sums, Sums]]:
    """Pairs of branches. No cut in a block loses less than all of them and its first cut.

    The loss is concave in the class sums on the left, so it is least at a corner of the box that
    they move in. With many classes there are too many corners. Then the block's rows are left out
    of both branches, which can only lower their total impurity.
    """
    if len(low.parts) > 3:
        yield low, whole - high
        return
    for parts in islice(product(*zip(low.parts, high.parts, strict=True)), 1, None):
        weight = reduce(np.add, parts)
        left = Sums(weight, weight, list(parts))
        yield left, whole - left
