"""Exact judgements of one leaf's prediction."""

from fractions import Fraction
from typing import Any

import numpy as np
from attrs import evolve

from dtref.exact import Rational, exact
from dtref.exact.real import approximate
from dtref.measures import mean, variance
from dtref.measures.spread import medians
from dtref.oracle.audit.judge import Judgement, Ties, rounding_bound
from dtref.oracle.audit.report import Finding, Severity
from dtref.trees import Rules, Sample


def judge_class(place: int, sample: Sample, code: int, rules: Rules) -> Judgement:
    """Is the class with this code, or -1 for none of the table's, one of the largest?"""
    tally = sample.tally(rules.task)
    own, most = tally.counts[code] if code >= 0 else 0, max(tally.counts)
    best = tuple(
        v
        for v, count in zip(tally.values, tally.counts, strict=True)
        if count >= most - rules.tolerance
    )
    if code >= 0 and own >= most - rules.tolerance:
        return best
    weighted = sample.table.weights is not None or bool(sample.table.has_missing.any())
    near = weighted and most - own <= rounding_bound(rules) * (tally.weight - most)
    reason = "another class is larger" if code >= 0 else "it predicts no class of the table"
    return _wrong_leaf(place, near, reason, best, "weight", own, most)


def judge_number(place: int, sample: Sample, said: Rational | None, rules: Rules) -> Judgement:
    """Is this the mean, or a median? The nearest float to it is."""
    tally: Any = sample.tally(rules.task)
    name = "median" if rules.criterion == "absolute_error" else "mean"
    low = high = tally.measured(mean)
    if name == "median":
        low, high = medians(tally.values, tally.counts)
    if said is None:
        return Finding(place, "wrong-leaf", "wrong", "it predicts no number", best=(low,))
    right = min(max(Fraction(said), low), high)
    nearest = approximate(right)
    if said == right or (np.isfinite(nearest) and said in (Fraction(nearest), exact(nearest))):
        return ()
    # A sum in floats errs in proportion to the size of its terms, however alike they are.
    target, error = sample.table.target, abs(right - said)
    size = Fraction(max(-tally.scaled[0], tally.scaled[-1]) * (len(sample) + 64), tally.scale << 52)
    if rules.target_precision == "float32":
        size = Fraction(max(-target.number(0), target.number(len(target.levels) - 1)), 2**20)
    near = error <= size or error**2 <= rounding_bound(rules) ** 2 * tally.measured(variance, 2)
    return _wrong_leaf(place, near, f"it is not the {name}", (right,), name, said, right)


def _wrong_leaf(
    place: int, near: bool, reason: str, best: Ties, measure: str, own: Rational, right: Rational
) -> Finding:
    severity: Severity = "rounding" if near else "wrong"
    found = Finding(place, "wrong-leaf", severity, reason, best=best, measure=measure)
    return evolve(found, score=own, best_score=right, shortfall=max(own, right) - min(own, right))
