"""The diagnosis of a measure: the mistaken formula that gives every value seen."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from dtref import measures
from dtref.errors import InputError
from dtref.exact import Base
from dtref.measures.spread import medians
from dtref.oracle.check.cases import DIVERGENCES, OF_ONE, OF_TWO, SPREADS, MeasureCase, binary, flat
from dtref.oracle.check.values import TOLERANCE, expected
from dtref.oracle.diagnosis.trees import MOST_NAMED, Cause, Diagnosis

Formula = Callable[..., Any]
Seen = Sequence[tuple[MeasureCase, float | None]]
"""Each case with its answer. That is `None` if no number came."""

_UNITS: dict[Base, tuple[str, float]] = {
    2: ("bits", 1),
    "e": ("nats", math.log(2)),
    10: ("hartleys", math.log10(2)),
}
_UNITLESS = ("gini", "conditional_gini", "misclassification_error", "gain_ratio", *SPREADS)


def diagnose_measure(seen: Seen, base: Base, tolerance: float) -> Diagnosis:
    """What explains all the answers for one measure.

    >>> diagnose_measure([(MeasureCase("entropy", ((1, 1),)), math.log(2))], 2, 1e-10).causes[0]
    Cause(text='the value is in nats, not bits', options='--base e')
    """
    op = seen[0][0].op

    def gives(formula: Formula, case: MeasureCase, answer: float | None) -> bool | None:
        """`None` where the formula has no value, since a program may guard that in any way."""
        try:
            value = float(formula(*binary(case.arguments)))
        except (ArithmeticError, InputError, TypeError, ValueError):
            return None
        if answer is None or not math.isfinite(answer):
            return not math.isfinite(value)
        slack = expected(case).slack or TOLERANCE * (op not in SPREADS)
        return math.isclose(value, answer, abs_tol=slack)

    def fits(formula: Formula) -> bool:
        refuted = any(gives(formula, *pair) is False for pair in (*wrong, *seen))
        return not refuted and 2 * sum(bool(gives(formula, *pair)) for pair in wrong) > len(wrong)

    def right(case: MeasureCase, answer: float | None, tolerance: float = tolerance) -> bool:
        return expected(case, base, tolerance).admits(answer)

    wrong = [(case, answer) for case, answer in seen if not right(case, answer)]
    causes = [cause for cause, formula in _suspects(op, base) if fits(formula)]
    return Diagnosis(tuple(causes[:MOST_NAMED]) or tuple(_symptoms(op, seen, wrong, right))[:1])


def _symptoms(op: str, seen: Seen, wrong: Seen, right: Callable[..., bool]) -> Iterator[Cause]:
    """Causes that fix where or how far the values are out, but not the values."""
    if op not in SPREADS and all(0 in flat(case.arguments) for case, _ in wrong):
        yield Cause("a count of zero is mishandled: 0·log 0 is 0, and an empty row weighs nothing")
    numbers = [(c, a) for c, a in seen if a is not None and math.isfinite(a)]
    if not {case for case, _ in wrong} <= {case for case, _ in numbers}:
        return
    errors = [(c, abs(a - float(expected(c).value or 0))) for c, a in wrong if a is not None]
    for places in range(10):
        if all(round(a, places) == a for _, a in numbers) and all(
            error <= 10.0**-places for _, error in errors
        ):
            yield Cause(f"the value is rounded to {places} decimal places")
    if op == "variance" and all(
        e <= 1e-14 * max(np.square(c.arguments[0], dtype=float)) for c, e in errors
    ):
        yield Cause("it is the mean square less the squared mean, which cancel at an offset")
    with np.errstate(over="ignore"):
        single = all(float(np.float32(answer)) == answer for _, answer in numbers)
    for tolerance in ("1e-8", "1e-6", "1e-5", "1e-4"):
        if all(right(*pair, float(tolerance)) for pair in wrong):
            text = "it computes in float32" if single else f"the value is right only to {tolerance}"
            yield Cause(text, f"--tolerance {tolerance}")


def _suspects(op: str, base: Base) -> Iterator[tuple[Cause, Formula]]:
    def measure(name: str, unit: Base = base) -> Formula:
        factor = 1 if name in _UNITLESS else _UNITS[unit][1]
        return lambda *arguments: float(getattr(measures, name)(*arguments)) * factor

    right = measure(op)
    for unit in _UNITS if op not in _UNITLESS else ():
        text = f"the value is in {_UNITS[unit][0]}, not {_UNITS[base][0]}"
        yield Cause(text, f"--base {unit}"), measure(op, unit)
    yield Cause("the sign is wrong"), lambda *arguments: -right(*arguments)
    if op in OF_TWO:
        text = "the conditioning is swapped: X runs down the rows, and Y across the columns"
        yield Cause(text), lambda rows: right(list(zip(*rows, strict=True)))
    if op in DIVERGENCES:
        yield Cause("p and q are swapped"), lambda p, q: right(q, p)
    if op in SPREADS:
        yield Cause("weights are ignored"), lambda values, weights=None: right(values)
    for family in (OF_ONE, OF_TWO, DIVERGENCES, SPREADS):
        for other in family if op in family else ():
            yield Cause(f"it computes {other}, not {op}"), measure(other)
    for text, formula in _particular(op, right, measure).items():
        yield Cause(text), formula


def _particular(op: str, right: Formula, measure: Callable[[str], Formula]) -> dict[str, Formula]:
    entropy, gain = measure("entropy"), measure("information_gain")

    def columns(rows: Any) -> list[Any]:
        return [sum(column) for column in zip(*rows, strict=True)]

    def children(rows: Any) -> list[float]:
        impurity = measure("gini") if op == "conditional_gini" else entropy
        return [impurity(row) for row in rows if any(row)]

    def unweighted(finish: Callable[[Any, float], float]) -> dict[str, Formula]:
        averaged = "children are averaged without their sizes"
        return {
            "children are summed without their sizes": lambda r: finish(r, sum(children(r))),
            averaged: lambda r: finish(r, sum(children(r)) / len(children(r))),
            f"{averaged}, empty ones too": lambda r: finish(r, sum(children(r)) / len(r)),
        }

    def size(values: Any, weights: Any = None) -> Any:
        return len(values) if weights is None else sum(weights)

    if op in OF_ONE:
        return {
            "only two classes are counted": lambda c: right(c[:2]),
            "the last class is left out": lambda c: right(c[:-1]),
            "equal counts are taken once": lambda c: right(list(set(c))),
            "counts are cut to integers": lambda c: right([int(count) for count in c]),
            "one is added to every count": lambda c: right([count + 1 for count in c]),
            "it is 1 less the right value": lambda c: 1 - right(c),
            "it is half the right value": lambda c: right(c) / 2,
            "it is twice the right value": lambda c: right(c) * 2,
            "it is a total, not divided by the count": lambda c: right(c) * sum(c),
            "it divides by n − 1, as for a sample": lambda c: right(c) * sum(c) / float(sum(c) - 1),
            "it is divided by its greatest possible value": lambda c: (
                right(c) / right([1] * len(c))
            ),
            "it is divided by its greatest value for the classes present": lambda c: (
                right(c) / right([int(count > 0) for count in c])
            ),
        }
    if op in ("conditional_entropy", "conditional_gini"):
        return unweighted(lambda _, after: after)
    if op in ("information_gain", "mutual_information"):
        return unweighted(lambda rows, after: entropy(columns(rows)) - after) | {
            "the conditioning is swapped: it is H(Y) − H(X|Y)": lambda r: (
                entropy(columns(r)) - measure("conditional_entropy")(list(zip(*r, strict=True)))
            ),
            "it starts from the entropy of X, not of Y": lambda r: (
                measure("split_information")(r) - measure("conditional_entropy")(r)
            ),
            "counts are cut to integers": lambda r: right([[int(c) for c in row] for row in r]),
        }
    if op == "joint_entropy":
        return {"it is H(X) + H(Y)": lambda r: right(r) + gain(r)}
    if op == "gain_ratio":
        wrong = "the denominator is wrong: it is"
        return {
            f"{wrong} the joint entropy": lambda r: gain(r) / measure("joint_entropy")(r),
            f"{wrong} the number of branches": lambda r: gain(r) / len(r),
            f"{wrong} the logarithm of the number of branches": lambda r: (
                gain(r) / math.log2(len(r))
            ),
            f"{wrong} in nats, and the gain in bits": lambda r: right(r) / math.log(2),
            "the gain is in nats, and the denominator in bits": lambda r: right(r) * math.log(2),
        }
    if op == "variance":
        return {
            "it is the sample variance, over n − 1": lambda *a: (
                right(*a) * size(*a) / float(size(*a) - 1)
            ),
            "it is the standard deviation": lambda *a: math.sqrt(right(*a)),
            "it is the sum of squares, not their mean": lambda *a: right(*a) * size(*a),
        }
    if op == "median":
        return {
            "it takes the lower of the two middle values": lambda *a: medians(*a)[0],
            "it takes the upper of the two middle values": lambda *a: medians(*a)[1],
            "the values are not sorted": lambda v: (v[len(v) // 2] + v[(len(v) - 1) // 2]) / 2,
        }
    return {}
