"""The linear laws, for alphabets of any size."""

import pytest

from dtref import entropy
from dtref.laws import LAWS, SHIPPED, Case
from proofs.certificates import CERTIFICATES
from proofs.exhaustive import cubes, nested
from proofs.false_variants import FALSE
from proofs.shannon import normal_form, proves


@pytest.mark.parametrize("name", CERTIFICATES)
def test_the_certificates_prove_the_law(name):
    assert proves(CERTIFICATES[name], LAWS[name])


@pytest.mark.parametrize("name", FALSE)
def test_no_certificate_proves_a_false_variant(name):
    assert not proves([c for own in CERTIFICATES.values() for c in own], FALSE[name])


def test_a_negative_coefficient_needs_a_premise():
    assert not proves([{("X", "Y", ""): -1}], FALSE["conditioning"])


def test_a_wrong_coefficient_is_rejected():
    assert not proves([{("X", "Y", ""): 2}], LAWS["conditioning"])


@pytest.mark.parametrize("name", CERTIFICATES)
def test_the_assumed_expansions_match_the_shipped_measures(name):
    case = Case(nested([2, 3, 5, 7, 11, 13, 17, 19], (2, 2, 2)))
    for term in LAWS[name].terms:
        parts = normal_form(term.entropies).items()
        assert term.value(case, SHIPPED) == sum(
            c * entropy(case.table("".join(v))) for v, c in parts
        )


@pytest.mark.parametrize("premise", [p for name in CERTIFICATES for p in LAWS[name].premises])
def test_what_a_premise_is_assumed_to_cancel_is_zero(premise):
    for case in filter(premise.holds, map(Case, cubes((2, 2, 2), 3))):
        for a, b, c in premise.vanishing:
            ac, bc, abc = (entropy(case.table("".join({*v}))) for v in (a + c, b + c, a + b + c))
            assert ac + bc == abc + entropy(case.table(c))
