"""The right value of a measure, and how far from it rounding can lead."""

import math
import sys
from typing import Any

from attrs import frozen

from dtref import measures
from dtref.errors import InputError
from dtref.exact import Base, Exact, LogSum
from dtref.exact.real import approximate
from dtref.oracle.check.cases import SPREADS, MeasureCase, binary

TOLERANCE = 1e-10


@frozen
class Expected:
    """A right value, with the distance from it that still counts as right."""

    value: Exact | float | None
    """`None` if it is undefined. The only float is infinity."""
    slack: float = 0

    def admits(self, answer: float | None) -> bool:
        """JSON has no infinity or NaN, so null may stand for either. An undefined ratio may be 0.

        >>> Expected(1, 1e-10).admits(1 - 1e-16), Expected(None).admits(0), Expected(1).admits(None)
        (True, True, False)
        """
        if self.value is None:
            return not answer or not math.isfinite(answer)
        nearest = self.value if isinstance(self.value, float) else approximate(self.value)
        if math.isinf(nearest):
            return answer in (None, nearest)
        return answer is not None and abs(answer - nearest) <= self.slack


def expected(case: MeasureCase, base: Base = 2, tolerance: float = TOLERANCE) -> Expected:
    """The measure of the binary numbers that were sent."""
    try:
        value = getattr(measures, case.op)(*binary(case.arguments))
    except TypeError:
        raise InputError(f"the {case.op} request lacks an argument") from None
    if value is None or isinstance(value, float):
        return Expected(value)
    if isinstance(value, LogSum) and case.op not in SPREADS:
        value = value.in_base(base)
    return Expected(value, _slack(case, abs(approximate(value)), tolerance))


def _slack(case: MeasureCase, size: float, tolerance: float) -> float:
    if case.op == "gain_ratio":  # A small divisor magnifies the rounding of the gain.
        return tolerance / min(1, float(measures.split_information(*binary(case.arguments))))
    if case.op not in SPREADS:
        return tolerance * max(1, size)
    values: Any = case.arguments[0]
    drift: float = 4 * len(values) * sys.float_info.epsilon * max(map(abs, values))  # Of the mean.
    if case.op == "variance":  # Two passes or Welford's update keep to this; raw squares do not.
        return tolerance * size + drift * (math.sqrt(size) + drift)
    return tolerance * size + drift * (50 if case.op == "poisson_deviance" else 1)
