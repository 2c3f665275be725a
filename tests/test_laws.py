"""Every law of the measures as a property test, and how laws are typeset."""

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from dtref.laws import LAWS, Case, case
from dtref.testing import law_cases


@pytest.mark.parametrize("name", LAWS)
@given(data=st.data())
def test_the_law_holds_exactly(name, data):
    law = LAWS[name]
    drawn = data.draw(law_cases(law))
    assert law.applies(drawn)
    assert law.holds(drawn)


@pytest.mark.parametrize(
    ("name", "text", "latex"),
    [
        ("chain-rule", "H(X,Y) = H(X) + H(Y|X)", r"H(X,Y) = H(X) + H(Y \mid X)"),
        ("entropy-bounds", "0 ≤ H(X) ≤ log n", r"0 \le H(X) \le \log n"),
        (
            "chain-rule-of-information",
            "I(X,Z;Y) = I(Z;Y) + I(X;Y|Z)",
            r"I(X,Z;Y) = I(Z;Y) + I(X;Y \mid Z)",
        ),
        (
            "independence",
            "I(X;Y) = 0 exactly when X and Y are independent",
            r"I(X;Y) = 0 \iff \text{X and Y are independent}",
        ),
        (
            "refinement",
            "Gain(X) ≤ Gain(X,Z)",
            r"\operatorname{Gain}(X) \le \operatorname{Gain}(X,Z)",
        ),
    ],
)
def test_typesetting(name, text, latex):
    assert (LAWS[name].text, LAWS[name].latex) == (text, latex)


def test_all_latex_is_ascii_with_balanced_braces():
    for law in LAWS.values():
        assert law.latex.isascii()
        assert law.latex.count("{") == law.latex.count("}")


def test_a_case_gives_any_margin_in_any_order():
    counts = Case((((1, 2), (3, 4), (5, 6)), ((7, 8), (9, 10), (11, 12))))
    assert counts.table("Y") == [18, 26, 34]
    assert counts.table("Z", "X") == [[9, 27], [12, 30]]
    assert counts.table("XZ", "Y") == [[1, 3, 5], [2, 4, 6], [7, 9, 11], [8, 10, 12]]
    assert counts.table("Z", "X", "Y") == [[[1, 3, 5], [7, 9, 11]], [[2, 4, 6], [8, 10, 12]]]


def test_data_processing_needs_its_premise():
    z_copies_x = Case((((1, 0),), ((0, 1),)))
    assert not LAWS["data-processing"].applies(z_copies_x)
    assert not LAWS["data-processing"].holds(z_copies_x)


def test_exactly_when_is_checked_in_both_directions():
    law = LAWS["least-entropy"]
    wrong = evolve(law, statement=(evolve(law.statement[0], exactly_when=case.UNIFORM),))
    assert not wrong.holds(Case((((1,),), ((1,),))))
    assert not wrong.holds(Case((((1,),), ((0,),))))
