"""Entropy and the measures built on logarithms.

Every function takes counts or probabilities and gives an exact number, in bits unless `base` says
otherwise. `0·log 0` is 0. Negative, NaN, empty or all-zero counts raise `InputError`.
Section numbers refer to Cover and Thomas, *Elements of Information Theory*, second edition.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from itertools import chain

from dtref.errors import InputError
from dtref.exact import Base, LogSum, Ratio, log
from dtref.exact.basis import collect
from dtref.measures.counts import (
    Counts,
    Joint,
    aligned,
    column_totals,
    distribution,
    entries,
    joint,
    row_totals,
)
from dtref.measures.formulas import EXACT, divergence, information_terms, total_entropy


def entropy(counts: Counts, *, base: Base | float = 2) -> LogSum:
    """The uncertainty of an outcome: `H = −Σ p·log(p)` (section 2.1).

    >>> format(entropy([9, 5]), ".4f"), entropy([0.5, 0.25, 0.25]) == 1.5
    ('0.9403', True)
    """
    whole = distribution(counts)
    weight = sum(whole)
    total: LogSum = total_entropy(whole, weight, EXACT)
    return (total / weight).in_base(base)


def joint_entropy(counts: Joint, *, base: Base | float = 2) -> LogSum:
    """The uncertainty of a pair: `H(X,Y) = −Σ p(x,y)·log p(x,y)` (section 2.2).

    >>> print(joint_entropy([[1, 1], [1, 1]]))
    2
    """
    return entropy(list(chain.from_iterable(joint(counts))), base=base)


def conditional_entropy(counts: Joint, *, base: Base | float = 2) -> LogSum:
    """What is left of Y's uncertainty once X is known: `H(Y|X) = Σ p(x)·H(Y|X=x)` (section 2.2).

    X runs down the rows and Y across the columns.

    >>> format(conditional_entropy([[2, 3], [4, 0], [3, 2]]), ".4f")
    '0.6935'
    """
    rows = joint(counts)
    weight = sum(row_totals(rows))
    parts = (Fraction(sum(row), weight) * entropy(row) for row in rows if any(row))
    return LogSum.sum(parts).in_base(base)


def mutual_information(counts: Joint, *, base: Base | float = 2) -> LogSum:
    """How far X and Y are from independent: `I = Σ p(x,y)·log(p(x,y) / p(x)p(y))` (section 2.3).

    >>> mutual_information([[2, 3], [4, 6]]) == 0
    True
    """
    rows = joint(counts)
    xs, ys = row_totals(rows), column_totals(rows)
    return LogSum(collect(information_terms(rows, xs, ys)), sum(xs)).in_base(base)


def information_gain(counts: Joint, *, base: Base | float = 2) -> LogSum:
    """How much splitting on X lowers the entropy of the class Y: `H(Y) − H(Y|X)` (Quinlan, 1986).

    >>> format(information_gain([[2, 3], [4, 0], [3, 2]]), ".3f")
    '0.247'
    """
    rows = joint(counts)
    return (entropy(column_totals(rows)) - conditional_entropy(rows)).in_base(base)


def split_information(counts: Joint, *, base: Base | float = 2) -> LogSum:
    """The entropy of the branch sizes, `H(X)`, whatever the classes (Quinlan, 1993).

    >>> format(split_information([[2, 3], [4, 0], [3, 2]]), ".3f")
    '1.577'
    """
    return entropy(row_totals(joint(counts)), base=base)


def gain_ratio(counts: Joint) -> Ratio | None:
    """Information gain divided by split information (Quinlan, 1993). It has no unit.

    It is undefined, and so `None`, when one branch holds everything.

    >>> format(gain_ratio([[2, 3], [4, 0], [3, 2]]), ".4f"), gain_ratio([[2, 3]])
    ('0.1564', None)
    """
    rows = joint(counts)
    divisor = split_information(rows)
    return information_gain(rows) / divisor if divisor else None


def cross_entropy(p: Counts, q: Counts, *, base: Base | float = 2) -> LogSum | float:
    """The cost of coding outcomes of `p` as if they came from `q`: `−Σ p·log(q)`.

    It is `math.inf` if `q` rules out something that `p` allows.

    >>> print(cross_entropy([1, 0], [1, 3]))
    2
    """
    pairs = _possible_outcomes(p, q)
    if any(other == 0 for _, other in pairs):
        return math.inf
    return -LogSum.sum(share * log(other) for share, other in pairs).in_base(base)


def kl_divergence(p: Counts, q: Counts, *, base: Base | float = 2) -> LogSum | float:
    """The relative entropy `D(p‖q) = Σ p·log(p/q)` (section 2.3).

    It is `math.inf` if `q` rules out something that `p` allows.

    >>> print(kl_divergence([1, 0], [1, 1]), kl_divergence([1, 1], [1, 0]))
    1 inf
    """
    pairs = _possible_outcomes(p, q)
    if any(other == 0 for _, other in pairs):
        return math.inf
    total: LogSum = divergence(pairs, EXACT)
    return total.in_base(base)


def _possible_outcomes(p: Counts, q: Counts) -> list[tuple[Fraction, Fraction]]:
    """The probabilities under `p` and `q` of each outcome that `p` allows."""
    first, second = aligned(p, q)
    n, m = sum(first), sum(second)
    return [(Fraction(a, n), Fraction(b, m)) for a, b in zip(first, second, strict=True) if a]


def conditional_mutual_information(counts: Iterable[Joint], *, base: Base | float = 2) -> LogSum:
    """What X tells of Y once Z is known: `I(X;Y|Z) = Σ p(z)·I(X;Y|Z=z)` (section 2.5).

    `counts[z][x][y]` holds one table for each value of Z, as from `crosstab(xs, ys, given=zs)`.

    >>> print(conditional_mutual_information([[[1, 0], [0, 1]], [[0, 1], [1, 0]]]))
    1
    """
    layers = [entries(layer) for layer in entries(counts)]
    rows = joint(list(chain.from_iterable(layers)))
    height, weight = len(layers[0]), sum(row_totals(rows))
    if any(len(layer) != height for layer in layers):
        raise InputError("the tables for the values of Z differ in their number of rows")
    tables = (rows[start : start + height] for start in range(0, len(rows), height))
    shares = ((Fraction(sum(row_totals(table)), weight), table) for table in tables)
    parts = (share * mutual_information(table) for share, table in shares if share)
    return LogSum.sum(parts).in_base(base)
