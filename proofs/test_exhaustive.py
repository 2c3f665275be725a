"""The laws for the shipped code, on every table up to a stated size."""

from fractions import Fraction
from itertools import product
from math import comb

import pytest

from dtref import kl_divergence, mean, measures, poisson_deviance
from dtref.laws import LAWS, SHIPPED, Case
from proofs.exhaustive import cases, counterexample, cubes
from proofs.false_variants import FALSE

MEASURES = sorted(set(measures.__all__) - {"Crosstab", "crosstab", "poisson_deviance"})


@pytest.mark.parametrize("name", LAWS)
def test_the_law_holds_on_every_small_table(name):
    assert counterexample(LAWS[name]) is None


@pytest.mark.parametrize("name", FALSE)
def test_a_false_variant_has_a_counterexample(name):
    assert counterexample(FALSE[name]) is not None


@pytest.mark.parametrize("name", LAWS)
def test_the_scope_meets_the_premises_and_both_sides_of_each_equality_case(name):
    for claim in LAWS[name].statement:
        for side in {True, not claim.exactly_when}:
            assert any(claim.expected(case) == side for case in cases(LAWS[name]))


def test_no_table_is_left_out():
    assert len(set(cubes((2, 3, 1), 4))) == comb(6 + 4, 4) - 1


@pytest.mark.parametrize("name", MEASURES)
def test_a_measure_that_is_wrong_in_the_thirtieth_digit_breaks_a_law(name, monkeypatch):
    right, factor = SHIPPED.measure(name), 1 + Fraction(1, 10**30)
    monkeypatch.setattr(measures, name, lambda *arguments: right(*arguments) * factor)
    laws = sorted((law for law in LAWS.values() if name in law.measures), key=_inequalities)
    assert any(counterexample(law) for law in laws)


def _inequalities(law):
    return sum(claim.relation == "≤" or bool(claim.exactly_when) for claim in law.statement)


def test_the_poisson_deviance_is_a_divergence_from_the_weights():
    """It is in nats whatever the base, so it is outside the catalogue."""
    for cube, values in product(cubes((3, 1, 1), 3), product((0, 1, 3), repeat=3)):
        weights = Case(cube).table("X")
        tilted = [y * w for y, w in zip(values, weights, strict=True)]
        divergence = kl_divergence(tilted, weights, base="e") if any(tilted) else 0
        assert poisson_deviance(values, weights) == mean(values, weights) * divergence
