"""Each impurity, written once for any arithmetic: exact numbers, float arrays or symbols.

Each function gives the *total* impurity of a group of rows, which is its impurity times its
weight. Totals simply add over the branches of a split.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from attrs import frozen

from dtref.exact import LogSum, Rational, log

Number: TypeAlias = Any
"""A number of whichever arithmetic is in use. It has `+`, `-` and `*`."""


@frozen
class Arithmetic:
    """The operations that differ from one kind of number to another."""

    sum: Callable[[Iterable[Number]], Number]
    max: Callable[[Iterable[Number]], Number]
    divide: Callable[[Number, Number], Number]
    xlog: Callable[[Number, Number], Number]
    """`xlog(x, y)` is `x·log₂(y)`, and 0 when `x` is 0."""


def total_entropy(counts: Iterable[Number], weight: Number, using: Arithmetic) -> Number:
    """`−Σ c·log(c/n)`, which is `n·log(n) − Σ c·log(c)`."""
    return using.xlog(weight, weight) - using.sum(using.xlog(count, count) for count in counts)


def total_gini(counts: Iterable[Number], weight: Number, using: Arithmetic) -> Number:
    """`n·(1 − Σ (c/n)²)`."""
    return weight - using.divide(using.sum(count * count for count in counts), weight)


def total_misclassified(counts: Iterable[Number], weight: Number, using: Arithmetic) -> Number:
    """`n − max c`."""
    return weight - using.max(counts)


def total_squared_error(sums: Iterable[Number], weight: Number, using: Arithmetic) -> Number:
    """`Σ (y − ȳ)²`, from the sums of `y` and of `y²`."""
    first, second = sums
    return second - using.divide(first * first, weight)


def total_absolute_error(sums: Iterable[Number], weight: Number, using: Arithmetic) -> Number:
    """`Σ |y − median|`, from the sums of `y` over the lower and the upper half of the weight."""
    lower, upper = sums
    return upper - lower


def total_poisson(sums: Iterable[Number], weight: Number, using: Arithmetic) -> Number:
    """`Σ y·log(y/ȳ)`, from the sums of `y` and of `y·log(y)`."""
    first, with_logarithms = sums
    return with_logarithms - using.xlog(first, first) + using.xlog(first, weight)


def information_terms(
    rows: Sequence[Sequence[Number]], xs: Sequence[Number], ys: Sequence[Number]
) -> Iterator[tuple[Number, Number]]:
    """`Σ c·log(c·n / (x·y))` as pairs `(argument, coefficient)`, from a table and its margins."""
    weight = sum(xs)
    for row, x in zip(rows, xs, strict=True):
        for cell, y in zip(row, ys, strict=True):
            if cell:
                yield from ((cell, cell), (weight, cell), (x, -cell), (y, -cell))


def divergence(pairs: Iterable[tuple[Number, Number]], using: Arithmetic) -> Number:
    """`Σ p·log(p/q)`, from pairs of probabilities."""
    return using.sum(using.xlog(p, using.divide(p, q)) for p, q in pairs)


def _exact_sum(parts: Iterable[LogSum | Rational]) -> LogSum | Rational:
    parts = list(parts)
    return LogSum.sum(parts) if LogSum in map(type, parts) else sum(parts)


def _exact_xlog(x: Rational, y: Rational) -> LogSum:
    if not x or y == 1:
        return _ZERO
    return LogSum(((y, x),)) if type(x) is int and type(y) is int else x * log(y)


_ZERO = LogSum()
EXACT = Arithmetic(sum=_exact_sum, max=max, divide=Fraction, xlog=_exact_xlog)
