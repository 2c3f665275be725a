"""Scoring every threshold of some lanes."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np

from dtref.columns import Array
from dtref.measures.formulas import total_entropy
from dtref.trees.sample import UNKNOWN
from dtref.trees.screen.amounts import FLOATS, SLIGHT, UNSURE, Sums
from dtref.trees.screen.blocks import Reach, losses_within
from dtref.trees.screen.cuts import Candidates, Cuts, candidates
from dtref.trees.screen.medians import absolute_errors
from dtref.trees.screen.running import Batch, Running
from dtref.trees.screen.survivors import CUT, UNSCREENED, Survivors
from dtref.trees.screen.tolerance import scanned, uneven_lanes


def best_cuts(batch: Batch, lanes: Running, window: float) -> Iterator[Survivors]:
    """The cuts whose gain is within the margin, and `window` more, of the best.

    A cut's *loss* is the total impurity that it leaves, and is infinite if it is not allowed.
    """
    amounts, rules, found = batch.amounts, batch.amounts.rules, candidates(batch, lanes)
    if found.doubtful is not None:
        yield _unscreened(batch, lanes, found.doubtful.ravel().nonzero()[0])

    margins = (6 if rules.tolerance else 2) * amounts.margin[batch.nodes]
    wanted = (window + float(rules.tolerance)) * amounts.unit_gain[batch.nodes]
    leeway = np.fmin(wanted, UNSURE) + margins
    penalty = _penalties(batch, lanes, found) if rules.mdl else None
    if rules.criterion == "absolute_error":
        before, losses = absolute_errors(batch, lanes, found.known, [w.side for w in found.ways])
        losses = [np.where(w.allowed, x, np.inf) for w, x in zip(found.ways, losses, strict=True)]
        reach = Reach(leeway, pooled=False, ceiling=None)
    else:
        before, ceiling = amounts.impurity(found.divided), None
        if penalty is not None and not amounts.every_feature:  # A feature that cannot pay is out.
            ceiling = before - penalty * (1 - SLIGHT) + margins
        reach = Reach(leeway, before.ndim == 1 and not amounts.by_feature, ceiling)
        losses = [losses_within(batch, lanes, way, reach) for way in found.ways]

    least = reach.least(reduce(np.minimum, losses), lanes.starts)
    bar = least + leeway
    if reach.ceiling is not None:
        bar[least > reach.ceiling] = -np.inf
    for way, loss in zip(found.ways, losses, strict=True):
        flat = (loss <= lanes.spread(bar)).ravel().nonzero()[0]
        if rules.tolerance and len(uneven := uneven_lanes(batch, lanes, flat, loss, least)):
            if len(found.ways) > 1:  # Only `decide` can scan two ways of placing missing rows.
                yield _unscreened(batch, lanes, uneven)
                flat = flat[~np.isin(lanes.lane_of(flat), uneven)]
            else:
                flat = scanned(batch, lanes, way, before, flat, loss, uneven)
        yield _survivors(batch, lanes, found, way, flat, before, loss.take(flat), penalty)


def _survivors(
    batch: Batch,
    lanes: Running,
    found: Candidates,
    way: Cuts,
    flat: Array,
    before: Array,
    loss: Array,
    penalty: Array | None,
) -> Survivors:
    """Some cuts with their scores."""
    amounts, (line, node) = batch.amounts, lanes.lanes(flat)
    lane = line * len(lanes.starts) + node
    gain = before.take(node if before.ndim == 1 else lane) - loss
    extras: dict[str, Any] = {"side": way.side}
    if found.known is not None and way.side == 1:
        extras["side"] = np.where(found.known.rows.take(lane) < batch.sizes.take(node), 1, UNKNOWN)
    if amounts.rules.criterion == "gain_ratio":
        weight, sizes = batch.totals.weight.take(node), [side.weight for side in way.sides(flat)]
        extras["information"] = total_entropy([*sizes, weight - sum(sizes)], weight, FLOATS)
    if penalty is not None:
        extras["penalty"] = penalty.take(lane)
    counted = amounts.exact and amounts.labels is not None
    if counted and gain.min(initial=np.inf) <= 2 * amounts.margin[batch.nodes].max():
        extras["idle"] = _gains_nothing(*way.sides(flat))
    features, codes = lanes.features.take(line), lanes.at(flat, lanes.codes)
    return Survivors.of(node + batch.first, features, CUT, codes, gain=gain, **extras)


def _unscreened(batch: Batch, lanes: Running, chosen: Array) -> Survivors:
    line, node = np.divmod(chosen, len(lanes.starts))
    return Survivors.of(node + batch.first, lanes.features.take(line), UNSCREENED)


def _penalties(batch: Batch, lanes: Running, found: Candidates) -> Array:
    """What each lane is charged for the number of its cuts."""
    tried = sum(
        np.add.reduceat(w.allowed, lanes.starts, axis=1, dtype=np.int32) for w in found.ways
    )
    scale = (batch.amounts.total / batch.amounts.weight.clip(1e-100))[batch.nodes]
    penalties: Array = np.log2(tried) * scale
    return penalties


def _gains_nothing(left: Sums, right: Sums) -> Array | bool:
    """Whether both sides of each cut hold the classes in just the same proportions."""
    weights = [side.weight.astype(np.int64) for side in (left, right)]
    if max(weight.max() for weight in weights) >= 1 << 31:
        return False
    same = np.ones(len(left.weight), dtype=bool)
    for one, other in zip(left.parts, right.parts, strict=True):
        same &= one * weights[1] == other * weights[0]
    return same
