"""A checker of certificates for linear laws of information, for alphabets of any size.

A certificate writes `right − left` as a rational combination of quantities `I(A;B|C)`. Each is at
least 0, by Shannon's basic inequalities, so its coefficient must be too, unless a premise makes
the quantity 0. The checker expands both in joint entropies and compares the coefficients.
"""

from collections import Counter
from fractions import Fraction
from itertools import pairwise

from dtref.laws.terms import information


def normal_form(entropies):
    """The coefficient of each set of variables. The empty set has no entropy."""
    total = Counter()
    for variables, coefficient in entropies:
        total[frozenset(variables)] += Fraction(coefficient)
    return {variables: c for variables, c in total.items() if variables and c}


def certifies(certificate, left, right, vanishing):
    """Whether the certificate shows `left ≤ right`."""
    if any(c < 0 and quantity not in vanishing for quantity, c in certificate.items()):
        return False
    combination = [
        (variables, c * sign)
        for quantity, c in certificate.items()
        for variables, sign in information(*quantity)
    ]
    return normal_form([*left.entropies, *combination]) == normal_form(right.entropies)


def proves(certificates, law):
    """Whether each inequality in the law has a certificate. An equation is two inequalities."""
    if any(t.entropies is None for t in law.terms) or any(c.exactly_when for c in law.statement):
        return False
    vanishing = {quantity for premise in law.premises for quantity in premise.vanishing}
    goals = [pair for claim in law.statement for pair in pairwise(claim.terms)]
    goals += [(b, a) for c in law.statement if c.relation == "=" for a, b in pairwise(c.terms)]
    return all(any(certifies(c, *goal, vanishing) for c in certificates) for goal in goals)
