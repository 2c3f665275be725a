"""Centres and spreads of numbers: the predictions and impurities of regression trees.

Each function takes the values and, optionally, a count, weight or probability for each.
"""

from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate

from dtref.errors import InputError
from dtref.exact import LogSum, Numeric, exact, whole_numbers
from dtref.measures.counts import Counts, distribution, entries
from dtref.measures.formulas import (
    EXACT,
    total_absolute_error,
    total_poisson,
    total_squared_error,
)


def mean(values: Iterable[Numeric], weights: Counts | None = None) -> Fraction:
    """The weighted average, `Σ p·y`.

    >>> mean([1, 2, 4])
    Fraction(7, 3)
    """
    pairs, weight, scale = _weighted(values, weights)
    return Fraction(sum(w * y for y, w in pairs), weight * scale)


def variance(values: Iterable[Numeric], weights: Counts | None = None) -> Fraction:
    """The mean squared distance from the mean, `Σ p·(y − ȳ)²`. It divides by n, not n − 1.

    >>> variance([1_000_000_008, 1_000_000_011])
    Fraction(9, 4)
    """
    pairs, weight, scale = _weighted(values, weights)
    sums = sum(w * y for y, w in pairs), sum(w * y * y for y, w in pairs)
    return Fraction(total_squared_error(sums, weight, EXACT), weight * scale**2)


def medians(values: Iterable[Numeric], weights: Counts | None = None) -> tuple[Fraction, Fraction]:
    """The least and greatest numbers with at most half the weight on either side of them."""
    pairs, weight, scale = _weighted(values, weights)
    pairs.sort()
    running = list(zip(pairs, accumulate(w for _, w in pairs), strict=True))
    low = next(y for (y, _), so_far in running if 2 * so_far >= weight)
    high = next(y for (y, _), so_far in running if 2 * so_far > weight)
    return Fraction(low, scale), Fraction(high, scale)


def median(values: Iterable[Numeric], weights: Counts | None = None) -> Fraction:
    """The middle value, or halfway between the two middle ones.

    >>> median([1, 2, 4, 9])
    Fraction(3, 1)
    """
    low, high = medians(values, weights)
    return (low + high) / 2


def absolute_error(values: Iterable[Numeric], weights: Counts | None = None) -> Fraction:
    """The mean distance from the median, `Σ p·|y − median|`.

    >>> absolute_error([1, 2, 4, 9])
    Fraction(5, 2)
    """
    pairs, weight, scale = _weighted(values, weights)
    lower = upper = 0
    room = weight  # Weights are doubled, so that half of their total is whole.
    for y, w in sorted(pairs):
        below = min(2 * w, room)
        lower, upper, room = lower + below * y, upper + (2 * w - below) * y, room - below
    return Fraction(total_absolute_error((lower, upper), weight, EXACT), 2 * weight * scale)


def poisson_deviance(values: Iterable[Numeric], weights: Counts | None = None) -> LogSum:
    """Half the mean Poisson deviance from the mean, `Σ p·y·ln(y/ȳ)`, for values of at least 0.

    >>> print(poisson_deviance([0, 2]))
    ln(2)
    """
    pairs, weight, scale = _weighted(values, weights)
    if min(pairs)[0] < 0:
        raise InputError("the Poisson deviance needs values of at least 0")
    sums = sum(w * y for y, w in pairs), LogSum.sum(EXACT.xlog(w * y, y) for y, w in pairs)
    total: LogSum = total_poisson(sums, weight, EXACT)
    return (total / (weight * scale)).in_base("e")


def _weighted(
    values: Iterable[Numeric], weights: Counts | None
) -> tuple[list[tuple[int, int]], int, int]:
    """Whole `(value, weight)` pairs, their total weight, and the factor applied to the values."""
    ys, scale = entries(values), 1
    if set(map(type, ys)) != {int}:
        ys, scale = whole_numbers(map(exact, ys))
    if not ys:
        raise InputError("there are no values")
    ws = [1] * len(ys) if weights is None else distribution(weights)
    if len(ws) != len(ys):
        raise InputError(f"there are {len(ys)} values but {len(ws)} weights")
    return list(zip(ys, ws, strict=True)), sum(ws), scale
