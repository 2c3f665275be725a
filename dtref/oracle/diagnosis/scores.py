"""The scores of many candidate splits at once, right and mistaken. A higher score is better."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from attrs import frozen

from dtref.columns import Array
from dtref.trees import Rules
from dtref.trees.rules import Task

Impurity: TypeAlias = Callable[[Array], Array]
"""From sums along the last axis to one number."""


@frozen(eq=False)
class Candidates:
    """`sums[candidate, branch]` is the weight of each class or, for numbers, Σw, Σw·y and Σw·y²."""

    sums: Array
    unknown: float
    """The weight of the rows that are in no branch."""
    task: Task

    @property
    def sizes(self) -> Array:
        return self.sums[..., 0] if self.task == "regression" else self.sums.sum(-1)

    @property
    def whole(self) -> Array:
        return np.asarray(self.sums.sum(1))

    @property
    def known_share(self) -> Array:
        return over(self.sizes.sum(1), self.sizes.sum(1) + self.unknown)


Score: TypeAlias = Callable[[Candidates, Impurity], Array]


def over(top: Array, bottom: Array) -> Array:
    """A quotient that is 0 where the divisor is not positive."""
    return np.where(bottom > 0, top / np.where(bottom > 0, bottom, 1), 0)


def shares(sums: Array) -> Array:
    return over(sums, sums.sum(-1, keepdims=True))


def entropy(sums: Array) -> Array:
    p = shares(sums)
    return np.asarray(-(p * np.log2(np.where(p > 0, p, 1))).sum(-1))


def gini(sums: Array) -> Array:
    p = shares(sums)
    return np.asarray((p * (1 - p)).sum(-1))


def misclassified(sums: Array) -> Array:
    p = shares(sums)
    return np.asarray(p.sum(-1) - p.max(-1))


def variance(sums: Array) -> Array:
    square = over(sums[..., 2], sums[..., 0])
    spread = square - over(sums[..., 1], sums[..., 0]) ** 2
    return np.where(spread > 1e-14 * square, spread, 0)


def sample_variance(sums: Array) -> Array:
    return over(variance(sums) * sums[..., 0], sums[..., 0] - 1)


def sample_gini(sums: Array) -> Array:
    return over(gini(sums) * sums.sum(-1), sums.sum(-1) - 1)


def impurity_of(rules: Rules) -> Impurity:
    """Squared error stands in for the other criteria of regression."""
    others = {"gini": gini, "misclassification": misclassified}
    return variance if rules.task == "regression" else others.get(rules.criterion, entropy)


def mixed(weigh: Callable[[Candidates], Array]) -> Score:
    """The gain, with each branch's impurity counted by the given weight."""
    return lambda c, impurity: (
        c.known_share * (impurity(c.whole) - (weigh(c) * impurity(c.sums)).sum(1))
    )


gain = mixed(lambda c: shares(c.sizes))


def split_information(c: Candidates) -> Array:
    return entropy(np.column_stack([c.sizes, np.full(len(c.sums), c.unknown)]))


def divided(divisor: Callable[[Candidates], Array]) -> Score:
    """The gain over something."""
    return lambda c, impurity: over(gain(c, impurity), divisor(c))


gain_ratio = divided(split_information)


def swapped(c: Candidates, impurity: Impurity) -> Array:
    """Less is left of the branch once the class is known: H(X|Y) in place of H(Y|X)."""
    return np.asarray(-(shares(c.whole) * impurity(c.sums.swapaxes(1, 2))).sum(1))
