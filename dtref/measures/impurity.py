"""The impurities of classes that are plain fractions (Breiman and others, 1984)."""

from fractions import Fraction

from dtref.measures.counts import Counts, Joint, distribution, joint, row_totals
from dtref.measures.formulas import EXACT, total_gini, total_misclassified


def gini(counts: Counts) -> Fraction:
    """The chance that two rows drawn with replacement differ in class: `1 − Σ p²`.

    >>> gini([9, 5])
    Fraction(45, 98)
    """
    whole = distribution(counts)
    return Fraction(total_gini(whole, sum(whole), EXACT), sum(whole))


def conditional_gini(counts: Joint) -> Fraction:
    """The Gini of Y left after splitting on X: `Σ p(x)·Gini(Y|X=x)`, with a row for each x.

    >>> conditional_gini([[2, 3], [4, 0], [3, 2]])
    Fraction(12, 35)
    """
    rows = joint(counts)
    return Fraction(sum(sum(row) * gini(row) for row in rows if any(row)), sum(row_totals(rows)))


def misclassification_error(counts: Counts) -> Fraction:
    """The share of rows outside the largest class: `1 − max p`.

    >>> misclassification_error([9, 5])
    Fraction(5, 14)
    """
    whole = distribution(counts)
    return Fraction(total_misclassified(whole, sum(whole), EXACT), sum(whole))
