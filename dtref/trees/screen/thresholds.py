"""Scoring every threshold of some lanes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dtref.columns import Array
from dtref.measures.formulas import total_entropy
from dtref.trees.sample import UNKNOWN
from dtref.trees.screen.amounts import FLOATS, UNSURE, Sums
from dtref.trees.screen.blocks import least_of, losses_within
from dtref.trees.screen.cuts import Candidates, candidates
from dtref.trees.screen.medians import absolute_errors
from dtref.trees.screen.running import Batch, Running
from dtref.trees.screen.survivors import CUT, UNSCREENED, Survivors
from dtref.trees.screen.tolerance import scan_winners


def best_cuts(batch: Batch, lanes: Running, window: float) -> Iterator[Survivors]:
    """The cuts whose gain is within the margin, and `window` more, of the best.

    A cut's *loss* is the total impurity that it leaves, and is infinite if it is not allowed.
    """
    amounts, rules, found = batch.amounts, batch.amounts.rules, candidates(batch, lanes)
    if found.doubtful is not None:
        yield _unscreened(batch, lanes, found.doubtful.ravel().nonzero()[0])

    margins = (6 if rules.tolerance else 2) * amounts.margin[batch.nodes]
    leeway = (window + float(rules.tolerance)) * amounts.unit_gain[batch.nodes]
    reach = np.fmin(leeway, UNSURE) + margins
    penalty = _penalties(batch, lanes, found) if rules.mdl else None
    ceiling: Any = None
    if rules.criterion == "absolute_error":
        before, losses = absolute_errors(batch, lanes, found.known, [w.side for w in found.ways])
        losses = [np.where(w.allowed, x, np.inf) for w, x in zip(found.ways, losses, strict=True)]
    else:
        before = amounts.impurity(found.divided)
        if penalty is not None and not amounts.every_feature:
            ceiling = before - penalty * (1 - 2.0**-40) + margins  # Past it, a feature drops out.
        losses = [losses_within(batch, lanes, way, reach, ceiling) for way in found.ways]

    least = losses[0] if len(losses) == 1 else np.minimum(*losses)
    pooled = before.ndim == 1 and not amounts.by_feature
    least = np.minimum(least_of(least, lanes.starts, pooled), UNSURE)
    bar = least + reach if ceiling is None else np.where(least > ceiling, -np.inf, least + reach)

    for way, loss in zip(found.ways, losses, strict=True):
        flat = (loss <= lanes.spread(bar)).ravel().nonzero()[0]
        if rules.tolerance:
            flat, given_up = _scanned(batch, lanes, found, flat, loss.take(flat), least, before)
            yield _unscreened(batch, lanes, given_up)
        line, node = lanes.lanes(flat)
        lane = line * len(lanes.starts) + node
        gain = before.take(node if before.ndim == 1 else lane) - loss.take(flat)
        extras: dict[str, Any] = {"side": way.side}
        if found.known is not None and way.side == 1:
            lacks = found.known.rows.take(lane) < batch.sizes.take(node)
            extras["side"] = np.where(lacks, 1, UNKNOWN)
        if rules.criterion == "gain_ratio":
            weight, sizes = batch.totals.weight.take(node), [s.weight for s in way.sides(flat)]
            extras["information"] = total_entropy([*sizes, weight - sum(sizes)], weight, FLOATS)
        if penalty is not None:
            extras["penalty"] = penalty.take(lane)
        counted = amounts.exact and amounts.labels is not None
        if counted and gain.min(initial=np.inf) <= margins.max():
            extras["idle"] = _gains_nothing(*way.sides(flat))
        features, codes = lanes.features.take(line), lanes.at(flat, lanes.codes)
        yield Survivors.of(node + batch.first, features, CUT, codes, gain=gain, **extras)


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


def _scanned(
    batch: Batch,
    lanes: Running,
    found: Candidates,
    flat: Array,
    loss: Array,
    least: Array,
    before: Array,
) -> tuple[Array, Array]:
    """Under a tolerance: the cuts to keep in place of those near the best, and lanes given up on.

    A scan through cuts that are woven from two ways of placing missing rows is left to `decide`.
    """
    amounts = batch.amounts
    margins, units = amounts.margin[batch.nodes], amounts.unit_gain[batch.nodes]
    line, node = lanes.lanes(flat)
    lane = line * len(lanes.starts) + node
    uneven = lane[loss > least.take(lane) + 2 * margins.take(node)]
    if not len(uneven):
        return flat, uneven
    uneven = np.unique(uneven)
    kept = [flat[~np.isin(lane, uneven)]]
    if len(found.ways) > 1:
        return kept[0], uneven
    for last in (lane.searchsorted(uneven, "right") - 1).tolist():  # No later cut can win.
        way, own = found.ways[0], node[last]
        cuts = np.arange(line[last] * way.allowed.shape[1] + lanes.starts[own], flat[last] + 1)
        cuts = cuts.compress(way.allowed.take(cuts))
        gains = before.take(own if before.ndim == 1 else lane[last]) - amounts.loss(
            *way.sides(cuts)
        )
        tolerance = float(amounts.rules.tolerance) * units[own]
        kept.append(cuts.take(scan_winners(gains, tolerance, margins[own])))
    return np.concatenate(kept), uneven[:0]


def _gains_nothing(left: Sums, right: Sums) -> Array | bool:
    """Whether both sides of each cut hold the classes in just the same proportions."""
    weights = [side.weight.astype(np.int64) for side in (left, right)]
    if max(weight.max() for weight in weights) >= 1 << 31:
        return False
    same = np.ones(len(left.weight), dtype=bool)
    for one, other in zip(left.parts, right.parts, strict=True):
        same &= one * weights[1] == other * weights[0]
    return same
