"""The impurities that a split can lower, and what a leaf predicts under each."""

from collections.abc import Callable, Sequence
from types import MappingProxyType
from typing import Any, TypeAlias, TypeVar

from attrs import frozen

from dtref import measures
from dtref.columns import Label
from dtref.exact import Exact, LogSum, Rational
from dtref.exact.ratio import Difference, Ratio
from dtref.measures import formulas
from dtref.measures.formulas import Arithmetic, Number
from dtref.trees.rules import Rules
from dtref.trees.sample import Tally

T = TypeVar("T")
Impurity: TypeAlias = LogSum | Rational


@frozen
class Criterion:
    """One impurity."""

    name: str
    measure: Callable[[Any, Any], Impurity]
    """The impurity of values with these weights."""
    formula: Callable[[Sequence[Number], Number, Arithmetic], Number]
    """The formula that `measure` rests on."""
    strictly_concave: bool = True
    """Whether mixing groups with different class shares, or different means, always raises it."""
    degree: int = 1
    """The power of a numeric target's unit that it is in."""

    def of(self, tally: Tally) -> Impurity:
        impurity: Impurity = tally.measured(self.measure, self.degree) if tally.weight else 0
        return impurity


_ENTROPY = Criterion("entropy", lambda _, counts: measures.entropy(counts), formulas.total_entropy)
CRITERIA = MappingProxyType(
    {
        "entropy": _ENTROPY,
        "gain_ratio": _ENTROPY,
        "gini": Criterion("Gini", lambda _, counts: measures.gini(counts), formulas.total_gini),
        "misclassification": Criterion(
            "error",
            lambda _, counts: measures.misclassification_error(counts),
            formulas.total_misclassified,
            strictly_concave=False,
        ),
        "squared_error": Criterion(
            "variance", measures.variance, formulas.total_squared_error, degree=2
        ),
        "absolute_error": Criterion(
            "absolute error",
            measures.absolute_error,
            formulas.total_absolute_error,
            strictly_concave=False,
        ),
        "poisson": Criterion("Poisson deviance", measures.poisson_deviance, formulas.total_poisson),
    }
)


def prediction(tally: Tally, rules: Rules) -> Label:
    """The plurality class, the first of them on a tie; or the mean or median."""
    if rules.task == "classification":
        return tally.values[plurality(tally.counts, rules)]
    centre = measures.median if rules.criterion == "absolute_error" else measures.mean
    number: Label = tally.measured(centre)
    return number


def plurality(counts: Sequence[Rational], rules: Rules) -> int:
    """The place of the largest count."""
    if all(type(count) is int for count in counts) and rules.tolerance < 1:
        return counts.index(max(counts))
    return first_best(range(len(counts)), counts.__getitem__, rules.tolerance) or 0


def first_best(items: Sequence[T], score: Callable[[T], Exact], tolerance: Rational) -> T | None:
    """The first item with the highest score.

    With a tolerance this is Weka's scan: the best so far starts at zero, and an item replaces it
    only by exceeding it by more than the tolerance. Then there may be no best at all.
    """
    if not tolerance:
        return max(items, key=score, default=None)
    best: T | None = None
    for item in items:
        if difference(score(item), 0 if best is None else score(best)) > tolerance:
            best = item
    return best


def difference(first: Exact, second: Exact) -> Exact:
    """One score less another, in the simplest type that holds it."""
    if isinstance(first, Ratio | Difference) or isinstance(second, Ratio | Difference):
        return Difference(first, second)
    return first - second  # type: ignore[operator]
