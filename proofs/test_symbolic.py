"""The laws for fixed sizes and all positive real counts."""

from fractions import Fraction

import pytest
import z3
from attrs import evolve

from dtref.laws import LAWS, SHIPPED, Case
from dtref.measures import formulas
from proofs.exhaustive import cubes, nested
from proofs.false_variants import FALSE
from proofs.scopes import BY_ALGEBRA, BY_SOLVER
from proofs.symbolic import library, proved_by_algebra, solver_verdict


@pytest.mark.parametrize("name", BY_ALGEBRA)
def test_sympy_proves_the_identity(name):
    assert proved_by_algebra(LAWS[name], BY_ALGEBRA[name])


@pytest.mark.parametrize("name", BY_SOLVER)
def test_z3_proves_the_inequality(name):
    assert solver_verdict(LAWS[name], BY_SOLVER[name]) == z3.unsat


@pytest.mark.parametrize("name", sorted(FALSE.keys() & BY_ALGEBRA))
def test_sympy_rejects_a_false_variant(name):
    assert not proved_by_algebra(FALSE[name], (2, 2, 1))


@pytest.mark.parametrize("name", BY_SOLVER)
def test_z3_rejects_a_false_variant(name):
    assert solver_verdict(FALSE[name], BY_SOLVER[name]) == z3.sat


def test_the_proofs_read_the_shipped_formulas(monkeypatch):
    monkeypatch.setattr(formulas, "total_gini", lambda counts, weight, using: weight)
    assert not proved_by_algebra(LAWS["gini-forms"], (2, 1, 1))
    assert solver_verdict(LAWS["gini-bounds"], (2, 1, 1)) == z3.sat


@pytest.mark.parametrize("name", BY_ALGEBRA | BY_SOLVER)
def test_the_formulas_are_put_together_as_in_the_public_functions(name):
    assembled = library(evolve(formulas.EXACT, divide=lambda a, b: a * Fraction(1, b)))
    for cube in cubes((2, 2, 2), 2):
        counts = [5 * count + 1 for count in Case(cube).table("XYZ")]
        case = Case(nested(counts, (2, 2, 2)), (-1, 2), 3)
        for term in LAWS[name].terms:
            assert term.value(case, assembled) == term.value(case, SHIPPED)
