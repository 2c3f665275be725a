"""Ruling out a block of neighbouring cuts at once, from the class sums at its two ends."""

from collections.abc import Iterator
from functools import reduce
from itertools import product

import numpy as np
from attrs import frozen

from dtref.columns import Array
from dtref.trees.keys import ranges
from dtref.trees.screen.amounts import UNSURE, Sums
from dtref.trees.screen.cuts import Cuts
from dtref.trees.screen.running import Batch, Running

LEAST_CUTS = 4096
LEAST_WIDTH = 64
"""With fewer cuts in all, or in the average lane, it is quicker to score every one."""
LEAST_BLOCK = 8
FEW_CLASSES = 3
"""The most for which every corner of a block is tried."""
MOST_KEPT = 1 / 3
"""Past this share of the blocks, picking their cuts out costs more than it saves."""


@frozen(eq=False)
class Reach:
    """How much a cut may lose and still be wanted."""

    leeway: Array
    """So much more than the best, at each node."""
    pooled: bool
    """Whether that is the best of all the node's features, rather than of its own."""
    ceiling: Array | None
    """No cut of a lane is wanted if its best loses more than this."""

    def least(self, losses: Array, starts: Array) -> Array:
        """The best of some losses, in lanes that begin at these places."""
        least = np.minimum.reduceat(losses.min(axis=0) if self.pooled else losses, starts, axis=-1)
        return np.asarray(np.minimum(least, UNSURE))


def losses_within(batch: Batch, lanes: Running, cuts: Cuts, reach: Reach) -> Array:
    """The loss of each cut. It may be infinite for one that is surely out of reach."""
    amounts, allowed = batch.amounts, cuts.allowed
    many = allowed.size >= LEAST_CUTS and allowed.shape[1] >= LEAST_WIDTH * len(lanes.starts)
    if many and amounts.labels is not None:
        flat = _promising(batch, lanes, cuts, reach)
        if flat is not None:
            loss = np.full(allowed.shape, np.inf)
            loss.ravel()[flat] = amounts.loss(*cuts.sides(flat))
            return loss
    loss = amounts.loss(cuts.left, cuts.whole - cuts.left)
    np.copyto(loss, np.inf, where=~allowed)
    return loss


def _promising(batch: Batch, lanes: Running, cuts: Cuts, reach: Reach) -> Array | None:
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
    best = reach.least(tried, counts.cumsum() - counts)
    bar = (best if reach.ceiling is None else np.minimum(best, reach.ceiling)) + reach.leeway
    kept = ~(bound > bar.repeat(counts, axis=-1))  # An empty branch may give NaN.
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
    if len(low.parts) > FEW_CLASSES:
        yield low, whole - high
        return
    _, *corners = product(*zip(low.parts, high.parts, strict=True))  # The first is `low`.
    for parts in corners:
        weight = reduce(np.add, parts)
        left = Sums(low.rows, weight, list(parts))  # A loss does not look at the rows.
        yield (
            left,
            Sums(low.rows, whole.weight - weight, list(map(np.subtract, whole.parts, parts))),
        )
