"""Comparing the counts and impurities that a model stores with those that its rows give.

The programs store floats, so floats are enough to hold them to the bound for rounding.
"""

from collections.abc import Iterator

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
    stored = claims.model.stored.get(0)
    if claims.rules.task == "classification" or stored is None or stored.rows is None:
        return 1.0
    (root,) = _impurities(Frontier.root(claims.table), claims.rules)
    return float(root or claims.table.target.floats[0] ** 2)


def judge_stored(claims: Claims, level: Level, scale: float) -> Iterator[Result]:
    """A node's first wrong figure is reported, since that one often drags the others along."""
    places = level.places.tolist()
    stored = [claims.model.stored.get(place) for place in places]
    if not any(stored):
        return
    with_impurity = any(figures and figures.impurity is not None for figures in stored)
    for name, right, allowed in _facts(claims, level.frontier, scale if with_impurity else None):
        nodes = [n for n, figures in enumerate(stored) if getattr(figures, name, None) is not None]
        if not nodes:
            continue
        said = _floats([getattr(stored[node], name) for node in nodes])
        with np.errstate(invalid="ignore"):
            errors = abs(said - right[nodes]).reshape(len(nodes), -1).max(axis=1)
        for wrong in (~(errors <= allowed[nodes])).nonzero()[0]:
            node, what = nodes[wrong], name.replace("rows", "row count")
            stored[node] = None
            reason = (
                f"it stores the {what} {_text(said[wrong])}, but its rows give {_text(right[node])}"
            )
            near = name == "impurity" and errors[wrong] <= _cancellation(claims, scale)
            severity: Severity = "rounding" if near else "wrong"
            yield (
                places[node],
                Finding(places[node], "stored-value", severity, reason, measure=name),
            )


def _facts(
    claims: Claims, frontier: Frontier, scale: float | None
) -> Iterator[tuple[str, Array, Array]]:
    """Each figure's name, its value at each node, and how far off a stored one may be."""
    bound, weights = float(rounding_bound(claims.rules)), true_weights(frontier)
    allowed = bound * weights + float(claims.model.printed)
    yield "rows", frontier.sizes, np.zeros(len(frontier))
    yield "weight", weights, allowed
    if claims.rules.task == "classification":
        counts = _class_shares(frontier) * weights[:, None]
        yield "errors", weights - counts.max(axis=1), allowed
        order = np.array([claims.codes[label] for label in claims.model.tree.classes], dtype=int)
        yield "counts", counts[:, order] * (order >= 0), allowed
    if scale is not None:
        allowed = np.full(len(frontier), bound * scale)
        yield "impurity", _impurities(frontier, claims.rules), allowed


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
        weights = 1 if frontier.weights is None else frontier.weights
        shares = np.asarray(weights / frontier.totals.take(frontier.nodes), dtype=float)
        sums = [np.add.reduceat(shares * centred**power, frontier.starts) for power in (1, 2)]
        return np.asarray(total_squared_error(sums, 1, FLOATS))
    tallies = (frontier.sample(node).tally(rules.task) for node in range(len(frontier)))
    return np.array([approximate(criterion.of(tally)) for tally in tallies])


def _floats(figures: list[object]) -> Array:
    try:
        return np.array(figures, dtype=float)
    except OverflowError:
        return np.asarray(np.frompyfunc(approximate, 1, 1)(np.array(figures)), dtype=float)


def _text(figure: Array) -> str:
    return ", ".join(f"{number:.12g}" for number in np.ravel(figure))
