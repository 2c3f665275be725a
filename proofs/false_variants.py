"""Statements that are nearly laws. Every kind of proof must reject those that it can read."""

from attrs import evolve

from dtref.laws import LAWS, case
from dtref.laws.catalogue import ascending, equal
from dtref.laws.quantities import DIVERGENCE, ERROR, GINI, MISMATCH, MOST_GINI, VARIANCE
from dtref.laws.quantities import entropy as H
from dtref.laws.quantities import mutual as I
from dtref.laws.terms import ONE, ZERO, average, measure

_STATEMENTS = {
    "chain-rule": equal(H("XY"), H("X") + H("X", "Y")),
    "conditioning": ascending(H("Y"), H("Y", "X")),
    "subadditivity": equal(H("XY"), H("X") + H("Y")),
    "refinement": ascending(I("X", "Y", "Z"), I("X", "Y")),
    "independence": equal(I("X", "Y"), ZERO, exactly_when=case.CONSTANT),
    "gibbs": ascending(ONE, DIVERGENCE),
    "gini-forms": equal(GINI, ONE - MISMATCH),
    "gini-bounds": ascending(MOST_GINI, GINI),
    "gini-is-concave": ascending(measure("gini", "Y"), average("gini")),
    "error-below-gini": ascending(GINI, ERROR),
    "total-variance": equal(VARIANCE, average("variance", of_values=True)),
}

FALSE = {name: evolve(LAWS[name], statement=(claim,)) for name, claim in _STATEMENTS.items()} | {
    name: evolve(LAWS[name], premises=()) for name in ("data-processing", "relabelling")
}
"""Each under the name of the law that it resembles."""
