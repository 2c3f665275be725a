"""Comparing the counts and impurities that a model stores with those that its rows give.

The programs store floats, so floats are enough to hold them to the bound for rounding.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dtref.columns import Array
from dtref.exact.real import approximate
from dtref.measures.formulas import total_squared_error
from dtref.oracle.audit.contents import Claims
from dtref.oracle.audit.judge import rounding_bound
from dtref.oracle.audit.levels import Level
from dtref.oracle.audit.report import Finding, Severity
from dtref.oracle.audit.splits import Result
from dtref.trees import Rules
from dtref.trees.criteria import CRITERIA
from dtref.trees.frontier import Frontier
from dtref.trees.screen.amounts import FLOATS, GRID, true_weights


def impurity_scale(claims: Claims) -> float:
    """The size of the sums from which a program gets any node's impurity by subtraction."""
    if claims.rules.task == "classification" or claims.model.stored.impurity is None:
        return 1.0
    (root,) = _impurities(Frontier.root(claims.table), claims.rules)
    return float(root or claims.table.target.floats[0] ** 2)


def judge_stored(claims: Claims, level: Level, scale: float) -> Iterator[Result]:
    """A node's first wrong figure is reported, since that one often drags the others along."""
    if (weights := claims.model.stored.weight) is not None:
        for place in (p for p in level.unreached if weights[p] > claims.model.printed):
            reason = f"it stores the weight {_text(weights[place])}, but no row reaches it"
            yield place, Finding(place, "stored-value", "wrong", reason, measure="weight")
    places, unreported = level.places, np.ones(len(level.places), dtype=bool)
    for name, right, allowed in _facts(claims, level.frontier, scale):
        said = getattr(claims.model.stored, name).take(places, axis=0)
        with np.errstate(invalid="ignore"):
            errors = abs(said - right).reshape(len(places), -1).max(axis=1)
        given = ~np.isnan(said.reshape(len(places), -1)[:, 0])
        for node in (unreported & given & ~(errors <= allowed)).nonzero()[0]:
            unreported[node] = False
            place, what = int(places[node]), name.replace("rows", "row count")
            reason = (
                f"it stores the {what} {_text(said[node])}, but its rows give {_text(right[node])}"
            )
            near = name == "impurity" and errors[node] <= _cancellation(claims, scale)
            severity: Severity = "rounding" if near else "wrong"
            yield place, Finding(place, "stored-value", severity, reason, measure=name)


def _facts(claims: Claims, frontier: Frontier, scale: float) -> Iterator[tuple[str, Array, Any]]:
    """Each stored figure's name, its true value at each node, and how far off it may be."""
    stored, bound = claims.model.stored, float(rounding_bound(claims.rules))
    if stored.rows is not None:
        yield "rows", frontier.sizes, 0
    if any(figure is not None for figure in (stored.weight, stored.errors, stored.counts)):
        weights = true_weights(frontier)
        allowed = bound * weights + float(claims.model.printed)
    if stored.weight is not None:
        yield "weight", weights, allowed
    if stored.errors is not None and claims.rules.task == "classification":
        yield "errors", weights * (1 - _class_shares(frontier).max(axis=1)), allowed
    if stored.counts is not None and claims.rules.task == "classification":
        order, counts = claims.class_codes, _class_shares(frontier) * weights[:, None]
        yield "counts", counts[:, order] * (order >= 0), allowed
    if stored.impurity is not None:
        yield "impurity", _impurities(frontier, claims.rules), bound * scale


def _cancellation(claims: Claims, scale: float) -> float:
    """What a mean square less a squared mean can lose in floats, while that is still slight."""
    if claims.rules.task == "classification":
        return 0
    largest = float(abs(claims.table.target.floats[[0, -1]]).max())
    noise = (len(claims.table) + 64) * 2.0**-52 * largest * max(largest, 64)
    return min(noise, 1e-3 * scale)


def _class_shares(frontier: Frontier) -> Array:
    return np.asarray(frontier.class_counts / frontier.totals[:, None], dtype=float)


def _impurities(frontier: Frontier, rules: Rules) -> Array:
    criterion = CRITERIA[rules.criterion]
    if rules.task == "classification":
        totals = criterion.formula(list(GRID * _class_shares(frontier).T), GRID, FLOATS)
        return np.asarray(totals / GRID)
    if rules.criterion == "squared_error":
        targets = frontier.table.target.floats.take(frontier.targets)
        centred = targets - targets.take(frontier.starts).take(frontier.nodes)
        sums = [frontier.sums(frontier.shares * centred**power) for power in (1, 2)]
        return np.asarray(total_squared_error(sums, 1, FLOATS))
    tallies = (frontier.sample(node).tally(rules.task) for node in range(len(frontier)))
    return np.array([approximate(criterion.of(tally)) for tally in tallies])


def _text(figure: Array) -> str:
    return ", ".join(f"{number:.12g}" for number in np.ravel(figure))
