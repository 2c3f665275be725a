"""Entropy and its family, Gini, and the spreads of numbers, each from its own definition."""

from dtref.measures.crosstab import Crosstab, crosstab
from dtref.measures.impurity import conditional_gini, gini, misclassification_error
from dtref.measures.information import (
    conditional_entropy,
    conditional_mutual_information,
    cross_entropy,
    entropy,
    gain_ratio,
    information_gain,
    joint_entropy,
    kl_divergence,
    mutual_information,
    split_information,
)
from dtref.measures.spread import absolute_error, mean, median, poisson_deviance, variance

__all__ = [
    "Crosstab",
    "absolute_error",
    "conditional_entropy",
    "conditional_gini",
    "conditional_mutual_information",
    "cross_entropy",
    "crosstab",
    "entropy",
    "gain_ratio",
    "gini",
    "information_gain",
    "joint_entropy",
    "kl_divergence",
    "mean",
    "median",
    "misclassification_error",
    "mutual_information",
    "poisson_deviance",
    "split_information",
    "variance",
]
