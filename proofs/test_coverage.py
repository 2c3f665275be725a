"""No law without a proof and a property test, and no proof without a law."""

import pytest

from dtref.laws import LAWS
from proofs import test_exhaustive
from proofs.certificates import CERTIFICATES
from proofs.scopes import BY_ALGEBRA, BY_SOLVER, proofs_of
from proofs.shannon import proves
from tests import test_laws


@pytest.mark.parametrize(
    "test",
    [test_laws.test_the_law_holds_exactly, test_exhaustive.test_the_law_holds_on_every_small_table],
)
def test_every_law_is_run(test):
    (names,) = (mark.args[1] for mark in test.pytestmark)
    assert set(names) == set(LAWS)


def test_every_proof_belongs_to_a_law():
    assert {*CERTIFICATES, *BY_ALGEBRA, *BY_SOLVER} <= LAWS.keys()


def test_every_linear_law_has_a_certificate():
    for name, law in LAWS.items():
        linear = all(term.entropies is not None for term in law.terms)
        if linear and not any(claim.exactly_when for claim in law.statement):
            assert proves(CERTIFICATES.get(name, []), law), name


def test_each_proof_is_labelled_with_its_scope_and_assumptions():
    certificate, symbolic, exhaustive = proofs_of(LAWS["chain-rule"])
    assert "any size" in certificate.scope
    assert "3 × 3, by SymPy" in symbolic.scope
    assert "2 × 2 up to a total of 9" in exhaustive.scope
    assert "ln t ≥ 1 − 1/t" in proofs_of(LAWS["gibbs"])[0].assumptions
    assert "I(X;Z|Y) = 0" in proofs_of(LAWS["data-processing"])[0].assumptions[-1]
    assert [proof.kind for proof in proofs_of(LAWS["independence"])] == ["exhaustive"]
