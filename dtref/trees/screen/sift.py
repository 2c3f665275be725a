"""Comparing features: `decide`'s choice among them, with bounds in place of numbers."""

import numpy as np
from attrs import frozen

from dtref.columns import Array
from dtref.exact.real import approximate
from dtref.trees.limits import GUARD_SLACK, counts_in_average, gain_floor
from dtref.trees.screen.amounts import SLIGHT, Amounts
from dtref.trees.screen.survivors import CUT, UNSCREENED, Survivors


@frozen(eq=False)
class Sifted:
    """The splits that may win, in order, and what is known of each node."""

    survivors: Survivors
    sure: Array
    """Whether each split is screened, passes the guard and gains enough, beyond doubt."""
    guarded: Array
    """Whether a node's features that fail the average guard are gone, and all the rest pass."""


def sift(found: Survivors, amounts: Amounts) -> Sifted:
    rules, nodes = amounts.rules, len(amounts.total)
    if amounts.by_feature:
        sifted = _by_feature(found.in_order(), amounts)
    else:
        node, kind, gain = found.node, found.kind, found.gain
        best = _largest(node, np.where(kind == UNSCREENED, -np.inf, gain), nodes)
        kept = found.take((gain >= (best - 2 * amounts.margin).take(node)).nonzero()[0]).in_order()
        sifted = Sifted(kept, kept.kind != UNSCREENED, np.zeros(nodes, dtype=bool))

    if rules.min_gain is None and not rules.min_decrease and not rules.min_impurity:
        return sifted
    table, (gain, _, penalty, _) = amounts.frontier.table, sifted.survivors.scores
    # A split gains no more than its node's impurity, so a large gain shows that to be large too.
    floor = gain_floor(amounts.weight, table, rules, approximate)
    floor = np.maximum(floor, approximate(rules.min_impurity))
    needed = floor * amounts.unit_gain * (1 + SLIGHT) + amounts.margin
    sure = sifted.sure & (gain - penalty > needed.take(sifted.survivors.node))
    return Sifted(sifted.survivors, sure, sifted.guarded)


def _by_feature(found: Survivors, amounts: Amounts) -> Sifted:
    rules, nodes, tolerance = amounts.rules, len(amounts.total), float(amounts.rules.tolerance)
    if not len(found):
        return Sifted(found, np.zeros(0, dtype=bool), np.zeros(nodes, dtype=bool))
    node, feature, kind = found.names[:3]
    total, information, penalty, _ = found.scores
    unit, margin = amounts.unit_gain.take(node), amounts.margin.take(node) + penalty * SLIGHT
    screened = kind != UNSCREENED
    least_gain = np.where(screened, total - penalty - margin, -np.inf) / unit
    most_gain = (total - penalty + margin) / unit
    low, high = least_gain, most_gain
    if rules.criterion == "gain_ratio":
        low = np.where(screened, np.maximum(least_gain, 0) * unit / (information + margin), -np.inf)
        high = np.where(information > margin, most_gain * unit / (information - margin), np.inf)

    # A lane's nominee is one of its survivors, so their bounds together are bounds on it.
    fresh = np.ones(len(node), dtype=bool)
    fresh[1:] = (node[1:] != node[:-1]) | (feature[1:] != feature[:-1])
    firsts, lane = fresh.nonzero()[0], fresh.cumsum() - 1
    least_gain, low = (np.minimum.reduceat(bound, firsts) for bound in (least_gain, low))
    most_gain, high = (np.maximum.reduceat(bound, firsts) for bound in (most_gain, high))
    node, feature, screened = node.take(firsts), feature.take(firsts), screened.take(firsts)

    must_gain = (kind.take(firsts) == CUT) & (rules.mdl or tolerance > 0)
    may_run = ~must_gain | (most_gain > tolerance)
    runs = screened & (~must_gain | (least_gain > tolerance))
    guarded = np.full(nodes, rules.average_guard)
    if rules.average_guard:
        counted = may_run & counts_in_average(amounts.frontier.table).take(feature)
        least_average, most_average = (
            np.bincount(node, np.where(counted, bound, 0), nodes)
            / np.bincount(node, counted, nodes)
            for bound in (least_gain, most_gain)
        )
        guarded[node[may_run != runs]] = False
        slack = float(GUARD_SLACK)
        runs = runs & (least_gain >= most_average.take(node) - slack) & guarded.take(node)
        may_pass = may_run & (most_gain >= least_average.take(node) - slack)
        may_run = np.where(guarded.take(node), may_pass, may_run)

    bar = _largest(node, np.where(runs, low, -np.inf), nodes).take(node)
    kept = may_run & (high >= bar - tolerance)
    if tolerance:  # Each comparison depends on the one before, so only a gap makes it safe to drop.
        dropped = _largest(node, np.where(may_run & ~kept, high, -np.inf), nodes)
        weakest = -_largest(node, np.where(kept, -low, -np.inf), nodes)
        kept |= may_run & (weakest - dropped <= tolerance).take(node)
    if rules.average_guard:  # In doubt, `decide` needs every feature to work out the average.
        guarded[node[kept & ~runs]] = False
        kept |= ~guarded.take(node)
    if tolerance:
        kept &= (_largest(node, np.where(kept, high, -np.inf), nodes) > tolerance).take(node)
        runs = runs & (low > tolerance)
    if amounts.every_feature:
        kept[:], guarded[:], runs = True, False, runs & False
    places = kept.take(lane).nonzero()[0]
    return Sifted(found.take(places), runs.take(lane.take(places)), guarded)


def _largest(node: Array, scores: Array, nodes: int) -> Array:
    largest = np.full(nodes, -np.inf)
    np.maximum.at(largest, node, scores)
    return largest
