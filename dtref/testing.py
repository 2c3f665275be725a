"""For the tests of your own code: the laws as one call, and Hypothesis strategies."""

from dtref.oracle.float_laws import LawBroken, check_laws
from dtref.oracle.strategies import (
    counts,
    independent_tables,
    joint_tables,
    law_cases,
    markov_chains,
)

__all__ = [
    "LawBroken",
    "check_laws",
    "counts",
    "independent_tables",
    "joint_tables",
    "law_cases",
    "markov_chains",
]
