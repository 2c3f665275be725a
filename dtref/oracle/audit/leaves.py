"""Exact judgements of one leaf's prediction."""

import math
from fractions import Fraction
from typing import Any

from attrs import evolve

from dtref.exact import Rational, exact
from dtref.exact.real import approximate
from dtref.measures import variance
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


def judge_number(
    place: int, sample: Sample, said: Rational | None, centre: Rational, rules: Rules
) -> Judgement:
    """Is this the rows' `centre`: their mean, or one of their medians?"""
    name, low, high = "mean", centre, centre
    if rules.criterion == "absolute_error":
        tally: Any = sample.tally(rules.task)
        name, (low, high) = "median", medians(tally.values, tally.counts)
    if said is None:
        return Finding(place, "wrong-leaf", "wrong", "it predicts no number", best=(low,))
    right = Fraction(min(max(said, low), high))
    if stands_for(said, right):
        return ()
    near = _is_rounding(abs(right - said), sample, rules)
    return _wrong_leaf(place, near, f"it is not the {name}", (right,), name, said, right)


def stands_for(said: Rational, right: Rational) -> bool:
    """Whether it is the right number, the float nearest to that, or the decimal of that float."""
    nearest = approximate(right)
    if approximate(said) != nearest or not math.isfinite(nearest):
        return said == right
    return said.as_integer_ratio() == nearest.as_integer_ratio() or said in (right, exact(nearest))


def _is_rounding(error: Rational, sample: Sample, rules: Rules) -> bool:
    """A sum in floats errs in proportion to the size of its terms, however alike they are."""
    target = sample.table.target
    integers, scale = target.integers
    if rules.target_precision == "float32":
        size = Fraction(max(-integers[0], integers[-1]), scale << 20)
    else:
        largest = max(map(abs, integers.take(target.codes.take(sample.rows)).tolist()))
        size = Fraction(largest * (len(sample) + 64), scale << 52)
    bound = rounding_bound(rules)
    return error <= size or error**2 <= bound**2 * sample.tally(rules.task).measured(variance, 2)


def _wrong_leaf(
    place: int, near: bool, reason: str, best: Ties, measure: str, own: Rational, right: Rational
) -> Finding:
    severity: Severity = "rounding" if near else "wrong"
    found = Finding(place, "wrong-leaf", severity, reason, best=best, measure=measure)
    return evolve(found, score=own, best_score=right, shortfall=max(own, right) - min(own, right))
