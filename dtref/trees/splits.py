"""The score of one test on the rows of one node."""

from fractions import Fraction

import numpy as np
from attrs import frozen

from dtref.exact import Exact, LogSum, Rational
from dtref.exact.logsum import lift
from dtref.measures import entropy
from dtref.measures.formulas import EXACT
from dtref.trees.criteria import CRITERIA, Impurity
from dtref.trees.rules import Rules
from dtref.trees.sample import Sample, Tally
from dtref.trees.tree import Test


@frozen
class Split:
    """A test with every step of its score."""

    test: Test
    branches: tuple[Tally, ...]
    """The rows in each branch. Those that the test gives no branch are in none."""
    unknown: Rational
    """The weight of those rows."""
    before: Impurity
    """The impurity of the rows in the branches, taken together."""
    after: Impurity
    """The weighted mean of the branches' impurities."""
    penalty: Impurity
    """What `Rules.mdl` charges."""
    gain: Impurity
    """`before − after`, times the share of the weight that is known, less the penalty."""
    information: LogSum | None
    """Under gain ratio: the entropy of the branch weights, with the unknown as one more branch."""
    score: Exact
    """What features are compared by: the gain, or the gain ratio."""


def evaluate(sample: Sample, test: Test, rules: Rules, penalty: Impurity = 0) -> Split:
    """Score a test that sends rows down at least two branches."""
    impurity = CRITERIA[rules.criterion].of
    taken = sample.branches(test)
    (known,) = sample.tallies(np.minimum(taken, 0), 1, rules.task)
    branches = tuple(sample.tallies(taken, test.arity, rules.task))
    unknown = sample.weight - known.weight

    before = impurity(known)
    after = EXACT.sum(Fraction(b.weight, known.weight) * impurity(b) for b in branches)
    gain = Fraction(known.weight, sample.weight) * (before - after) - penalty

    if rules.criterion != "gain_ratio":
        return Split(test, branches, unknown, before, after, penalty, gain, None, gain)
    information = entropy([*(branch.weight for branch in branches), unknown])
    ratio = lift(gain) / information
    return Split(test, branches, unknown, before, after, penalty, gain, information, ratio)
