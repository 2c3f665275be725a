"""The thresholds of some lanes that the rules allow, with the sums on either side of them."""

import numpy as np
from attrs import evolve, frozen

from dtref.columns import Array
from dtref.trees.limits import least_branch
from dtref.trees.sample import UNKNOWN
from dtref.trees.screen.amounts import GRID, ROUNDOFF, Sums
from dtref.trees.screen.running import Batch, Running
from dtref.trees.screen.survivors import weight_limits


@frozen(eq=False)
class Cuts:
    """A cut after each position of some lanes, all with one way of placing the missing rows."""

    side: int
    """The branch for missing rows, or `UNKNOWN`."""
    left: Sums
    whole: Sums
    """The sums of the rows that are divided."""
    allowed: Array

    def sides(self, flat: Array) -> tuple[Sums, Sums]:
        """The sums on the left and on the right at some places of the flattened arrays."""
        width = self.allowed.shape[1]
        places = {2: flat, 1: flat - flat // width * width}
        left, whole = (s.map(lambda a: a.take(places[a.ndim])) for s in (self.left, self.whole))
        return left, whole - left


@frozen(eq=False)
class Candidates:
    """All the cuts of some lanes."""

    ways: list[Cuts]
    known: Sums | None
    """The sums of each lane's rows that have a value, unless they all have."""
    divided: Sums
    """The sums of the rows that each lane divides."""
    doubtful: Array | None
    """The lanes in which floats cannot tell whether some cut is allowed. None of theirs is."""


def candidates(batch: Batch, lanes: Running) -> Candidates:
    rules, table = batch.amounts.rules, batch.amounts.frontier.table
    ends = lanes.ends & _far_apart(batch, lanes) if rules.min_gap else lanes.ends
    ways, known, divided = [Cuts(UNKNOWN, lanes.left, lanes.whole, ends)], None, batch.totals
    if table.has_missing.take(lanes.features).any():
        is_known = lanes.codes < table.missing_codes.take(lanes.features)[:, None]
        known = _known_sums(lanes, is_known)
        if rules.missing == "best-side":
            lacking = (batch.totals - known).map(lanes.spread)
            ways = [
                Cuts(0, lanes.left + lacking, lanes.whole, ends & is_known & (lacking.rows > 0)),
                Cuts(1, lanes.left, lanes.whole, ends),
            ]
        else:
            ways, divided = [Cuts(UNKNOWN, lanes.left, known.map(lanes.spread), ends)], known

    ways = [_with_enough_rows(batch, way) for way in ways]
    if not rules.min_leaf and not rules.quinlan_limits:
        return Candidates(ways, known, divided, None)
    return _with_enough_weight(batch, lanes, Candidates(ways, known, divided, None))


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
        if (steps := batch.amounts.steps_apart[feature]) is not None:
            codes = lanes.codes[line]
            np.greater_equal(codes[1:] - codes[:-1], steps.take(codes[:-1]), out=apart[line, :-1])
    return apart


def _with_enough_rows(batch: Batch, way: Cuts) -> Cuts:
    rules, left, whole = batch.amounts.rules, way.left, way.whole
    allowed = way.allowed & (np.minimum(left.rows, whole.rows - left.rows) >= rules.min_leaf_rows)
    if rules.positive_means:
        allowed &= np.minimum(left.parts[0], whole.parts[0] - left.parts[0]) > 0
    return Cuts(way.side, left, whole, allowed)


def _with_enough_weight(batch: Batch, lanes: Running, found: Candidates) -> Candidates:
    amounts, rules, divided = batch.amounts, batch.amounts.rules, found.divided
    classes = len(amounts.frontier.table.target.levels)
    least = least_branch(0, 0, classes, rules) if not rules.quinlan_limits else None
    if least is None:
        scale = (amounts.weight / amounts.total)[batch.nodes]
        doubt = amounts.weight[batch.nodes] * (batch.sizes / GRID + 16 * ROUNDOFF)
        weights = (divided.weight * scale + sign * doubt for sign in (-1, 1))
        one, other = (least_branch(w, divided.rows, classes, rules, float) for w in weights)
        least = np.minimum(one, other), np.maximum(one, other)
    maybe, surely = map(lanes.spread, weight_limits(batch, least))

    ways, doubtful = [], np.zeros((len(lanes.features), len(lanes.starts)), dtype=bool)
    for way in found.ways:
        lightest = np.minimum(way.left.weight, way.whole.weight - way.left.weight)
        enough = lightest >= maybe
        ways.append(evolve(way, allowed=way.allowed & enough))
        if (close := enough & (lightest < surely)).any():
            doubtful |= np.logical_or.reduceat(way.allowed & close, lanes.starts, axis=1)
    if not doubtful.any():
        return evolve(found, ways=ways)
    ways = [evolve(way, allowed=way.allowed & ~lanes.spread(doubtful)) for way in ways]
    return evolve(found, ways=ways, doubtful=doubtful)
