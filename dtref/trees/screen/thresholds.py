"""Scoring every threshold of some lanes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dtref.columns import Array
from dtref.measures.formulas import total_entropy
from dtref.trees.criteria import CRITERIA
from dtref.trees.limits import least_branch
from dtref.trees.sample import UNKNOWN
from dtref.trees.screen.amounts import FLOATS, GRID, ROUNDOFF, UNSURE, Sums
from dtref.trees.screen.medians import absolute_errors
from dtref.trees.screen.running import Batch, Running
from dtref.trees.screen.survivors import CUT, UNSCREENED, Survivors, weight_limits
from dtref.trees.screen.tolerance import scan_winners


def best_cuts(batch: Batch, lanes: Running, window: float) -> Iterator[Survivors]:
    """The cuts whose gain is within the margin, and `window` more, of the best."""
    amounts, rules, table = batch.amounts, batch.amounts.rules, batch.amounts.frontier.table
    divided, whole = batch.totals, lanes.whole
    ends = lanes.ends & _far_apart(batch, lanes) if rules.min_gap else lanes.ends
    ways = [(UNKNOWN, lanes.left, ends)]
    known = None
    if table.has_missing.take(lanes.features).any():
        is_known = lanes.codes < table.missing_codes.take(lanes.features)[:, None]
        known = _known_sums(lanes, is_known)
        if rules.missing == "best-side":
            lacking = (batch.totals - known).map(lanes.spread)
            ways = [
                (0, lanes.left + lacking, ends & is_known & (lacking.rows > 0)),
                (1, lanes.left, ends),
            ]
        else:
            divided, whole = known, known.map(lanes.spread)

    rights = [whole - left for _, left, _ in ways]
    allowed, doubtful = _allowed(batch, lanes, divided, ways, rights)
    if doubtful is not None:
        line, node = doubtful.nonzero()
        yield Survivors.of(node + batch.first, lanes.features.take(line), UNSCREENED)

    if rules.criterion == "absolute_error":
        before, losses = absolute_errors(batch, lanes, known, [side for side, _, _ in ways])
        losses = [np.where(mask, loss, np.inf) for loss, mask in zip(losses, allowed, strict=True)]
    else:
        before = amounts.impurity(divided)
        plain = known is None and not window and not rules.tolerance
        losses = [
            _losses(batch, lanes, way[1], right, mask, skipping=plain)
            for way, right, mask in zip(ways, rights, allowed, strict=True)
        ]

    least = losses[0] if len(ways) == 1 else np.minimum(*losses)
    if before.ndim == 1 and not amounts.by_feature:
        least = least.min(axis=0)
    least = np.minimum(np.minimum.reduceat(least, lanes.starts, axis=-1), UNSURE)
    margins = (6 if rules.tolerance else 2) * amounts.margin[batch.nodes]
    reach = (window + float(rules.tolerance)) * amounts.unit_gain[batch.nodes] + margins
    bar = lanes.spread(least + reach)

    for (side, left, _), right, loss in zip(ways, rights, losses, strict=True):
        flat = (loss <= bar).ravel().nonzero()[0]
        if rules.tolerance:
            flat, unsure = _scanned(batch, lanes, flat, loss, least, before, len(ways) > 1)
            yield unsure
        line, node = lanes.lanes(flat)
        lane = line * len(lanes.starts) + node
        extras: dict[str, Any] = {"side": side}
        if known is not None and side == 1:
            extras["side"] = np.where(known.rows.take(lane) < batch.sizes.take(node), 1, UNKNOWN)
        if rules.criterion == "gain_ratio":
            weight = batch.totals.weight.take(node)
            sizes = [lanes.at(flat, left.weight), lanes.at(flat, right.weight)]
            sizes.append(weight - sizes[0] - sizes[1])
            extras["information"] = total_entropy(sizes, weight, FLOATS)
        if rules.mdl:
            tried = sum(
                np.add.reduceat(mask, lanes.starts, axis=1, dtype=np.intp) for mask in allowed
            )
            scale = (amounts.total / amounts.weight.clip(1e-100))[batch.nodes].take(node)
            extras["penalty"] = np.log2(np.take(tried, lane)) * scale
        gain = before.take(node if before.ndim == 1 else lane) - loss.take(flat)
        if (
            amounts.exact
            and amounts.labels is not None
            and gain.min(initial=np.inf) <= margins.max()
        ):
            extras["idle"] = _gains_nothing(lanes, flat, left, right)
        features, codes = lanes.features.take(line), lanes.at(flat, lanes.codes)
        yield Survivors.of(node + batch.first, features, CUT, codes, gain=gain, **extras)


def _losses(
    batch: Batch, lanes: Running, left: Sums, right: Sums, allowed: Array, skipping: bool
) -> Array:
    """The total impurity that each cut leaves; infinite if it is not allowed, or cannot be best.

    As rows of one class move from right to left, a strictly concave total is strictly concave. So a
    cut between two such rows is worse than one of its neighbours, provided that both are allowed.
    """
    amounts, labels = batch.amounts, lanes.labels
    if (
        skipping
        and labels is not None
        and allowed.size > 4096
        and CRITERIA[amounts.rules.criterion].strictly_concave
    ):
        wanted = allowed.copy()
        wanted[:, 1:-1] &= ~(allowed[:, :-2] & allowed[:, 2:] & (labels[:, 1:-1] == labels[:, 2:]))
        worthwhile = 1 / 6 if amounts.rules.criterion == "gini" else 1 / 3  # Logarithms cost more.
        if np.count_nonzero(wanted) < worthwhile * wanted.size:
            flat = wanted.ravel().nonzero()[0]
            places = {2: flat, 1: flat % wanted.shape[1]}
            sides = (side.map(lambda sums: sums.take(places[sums.ndim])) for side in (left, right))
            loss = np.full(wanted.shape, np.inf)
            loss.ravel()[flat] = np.add(*map(amounts.impurity, sides))
            return loss
    loss = np.add(amounts.impurity(left), amounts.impurity(right), dtype=float)
    np.copyto(loss, np.inf, where=~allowed)
    return loss


def _scanned(
    batch: Batch, lanes: Running, flat: Array, loss: Array, least: Array, before: Array, woven: bool
) -> tuple[Array, Survivors]:
    """Under a tolerance: the cuts to keep in place of those near the best, and lanes given up on.

    A scan through cuts that are `woven` from two ways of placing missing rows is left to `decide`.
    """
    amounts = batch.amounts
    margins, units = amounts.margin[batch.nodes], amounts.unit_gain[batch.nodes]
    line, node = lanes.lanes(flat)
    lane = line * len(lanes.starts) + node
    uneven = np.unique(lane[loss.take(flat) > least.take(lane) + 2 * margins.take(node)])
    line, node = np.divmod(uneven, len(lanes.starts))
    kept = [flat[~np.isin(lane, uneven)] if len(uneven) else flat]
    if woven or not len(uneven):
        return kept[0], Survivors.of(node + batch.first, lanes.features.take(line), UNSCREENED)
    for row, own in zip(line.tolist(), node.tolist(), strict=True):
        start = row * loss.shape[1] + lanes.starts[own]
        gains = (
            before[own if before.ndim == 1 else (row, own)]
            - loss.ravel()[start : start + lanes.widths[own]]
        )
        kept.append(
            start + scan_winners(gains, float(amounts.rules.tolerance) * units[own], margins[own])
        )
    return np.concatenate(kept), Survivors.joined([])


def _gains_nothing(lanes: Running, flat: Array, left: Sums, right: Sums) -> Array | bool:
    """Whether both sides of each cut hold the classes in just the same proportions."""
    weights = [lanes.at(flat, side.weight).astype(np.int64) for side in (left, right)]
    if max(weight.max() for weight in weights) >= 1 << 31:
        return False
    same = np.ones(len(flat), dtype=bool)
    for one, other in zip(left.parts, right.parts, strict=True):
        same &= lanes.at(flat, one) * weights[1] == lanes.at(flat, other) * weights[0]
    return same


def _known_sums(lanes: Running, is_known: Array) -> Sums:
    """The sums of each lane's rows that have a value. They come first in it."""
    count = np.add.reduceat(is_known, lanes.starts, axis=1, dtype=np.intp)
    lines = np.arange(len(count))[:, None] * is_known.shape[1]
    last = lines + lanes.starts + np.maximum(count - 1, 0)
    return lanes.left.map(lambda sums: lanes.at(last, sums) * (count > 0))


def _far_apart(batch: Batch, lanes: Running) -> Array:
    """Whether each position's value is clear of the next. Only sorted lanes hold close ones."""
    apart = np.ones(lanes.ends.shape, dtype=bool)
    for line, feature in enumerate(lanes.features.tolist()):
        if (firsts := batch.amounts.first_apart[feature]) is not None:
            codes = lanes.codes[line]
            np.greater_equal(codes[1:], firsts.take(codes[:-1]), out=apart[line, :-1])
    return apart


def _allowed(
    batch: Batch,
    lanes: Running,
    divided: Sums,
    ways: list[tuple[int, Sums, Array]],
    rights: list[Sums],
) -> tuple[list[Array], Array | None]:
    """The cuts that keep to the limits on size, and the lanes where floats cannot tell."""
    amounts, rules = batch.amounts, batch.amounts.rules
    allowed = [
        ends & (np.minimum(left.rows, right.rows) >= rules.min_leaf_rows)
        for (_, left, ends), right in zip(ways, rights, strict=True)
    ]
    if rules.positive_means:
        for mask, (_, left, _), right in zip(allowed, ways, rights, strict=True):
            mask &= np.minimum(left.parts[0], right.parts[0]) > 0
    if not rules.min_leaf and not rules.quinlan_limits:
        return allowed, None

    classes = len(amounts.frontier.table.target.levels)
    least = least_branch(0, 0, classes, rules) if not rules.quinlan_limits else None
    if least is None:
        scale = (amounts.weight / amounts.total)[batch.nodes]
        doubt = amounts.weight[batch.nodes] * (batch.sizes / GRID + 16 * ROUNDOFF)
        weights = (divided.weight * scale + sign * doubt for sign in (-1, 1))
        one, other = (least_branch(w, divided.rows, classes, rules, float) for w in weights)
        least = np.minimum(one, other), np.maximum(one, other)
    maybe, surely = map(lanes.spread, weight_limits(batch, least))

    close = np.zeros(lanes.ends.shape, dtype=bool)
    for mask, (_, left, _), right in zip(allowed, ways, rights, strict=True):
        lightest = np.minimum(left.weight, right.weight)
        mask &= lightest >= maybe
        close |= mask & (lightest < surely)
    if not close.any():
        return allowed, None
    doubtful = np.logical_or.reduceat(close, lanes.starts, axis=1)
    return [mask & ~lanes.spread(doubtful) for mask in allowed], doubtful
