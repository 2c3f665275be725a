"""`dtref.testing`: right float code passes, and wrong code fails readably."""

import math

import numpy as np
import pytest
from hypothesis import given

import dtref
from dtref import InputError
from dtref.laws import LAWS, Case, case
from dtref.testing import (
    LawBroken,
    check_laws,
    counts,
    independent_tables,
    joint_tables,
    markov_chains,
)


def entropy(drawn):
    return -sum(c / sum(drawn) * math.log2(c / sum(drawn)) for c in drawn if c)


def test_scipy_and_scikit_learn_pass():
    stats, metrics = pytest.importorskip("scipy.stats"), pytest.importorskip("sklearn.metrics")
    checked = check_laws(
        entropy=stats.entropy,
        kl_divergence=stats.entropy,
        mutual_information=lambda rows: metrics.mutual_info_score(None, None, contingency=rows),
        base="e",
        examples=12,
    )
    assert {"chain-rule", "gibbs", "data-processing"} <= set(checked)
    assert "gini-forms" not in checked


def test_every_measure_can_be_checked():
    names = {name for law in LAWS.values() for name in law.measures}
    functions = {name: lambda *a, name=name: float(getattr(dtref, name)(*a)) for name in names}
    assert check_laws(examples=5, probabilities=True, **functions) == tuple(LAWS)


def test_functions_of_probabilities_get_probabilities():
    def gini(shares):
        return 1 - sum(p * p for p in shares)

    def variance(values, shares):
        return np.dot(shares, np.square(values)) - np.dot(shares, values) ** 2

    assert "total-variance" in check_laws(
        gini=gini, variance=variance, probabilities=True, examples=10
    )
    with pytest.raises(LawBroken):
        check_laws(gini=gini, examples=10)


def test_the_wrong_base_is_shown_on_the_smallest_input():
    with pytest.raises(LawBroken) as raised:
        check_laws(entropy=lambda drawn: entropy(drawn) * math.log(2))
    assert str(raised.value) == (
        "the law 'entropy-as-surprise' is broken: H(X) = −Σ p·log p\n"
        "H(X) is 0.6931471805599453 and −Σ p·log p is 1.0, because\n"
        "  your entropy([1, 1]) returned 0.6931471805599453"
    )


@pytest.mark.parametrize(
    ("functions", "shown"),
    [
        ({"entropy": lambda c: -sum(x / sum(c) * math.log2(x / sum(c)) for x in c)}, "ValueError"),
        ({"entropy": lambda c: math.nan}, "returned nan"),
        ({"entropy": lambda c: None}, "gave no number"),
        ({"entropy": lambda c: entropy(c) + 1e-7}, "returned 1e-07"),
        ({"mutual_information": lambda rows: 0.0}, "dtref's conditional_mutual_information"),
        ({"gain_ratio": lambda rows: 0.5}, "if X takes at least two values"),
        ({"mean": lambda values, weights: math.nan}, "returned nan"),
    ],
)
def test_wrong_code_fails(functions, shown):
    with pytest.raises(LawBroken, match=shown):
        check_laws(**functions)


def test_a_fault_that_does_not_repeat_is_still_reported():
    answers = iter([9.0])
    with pytest.raises(LawBroken, match=r"returned 9\.0"):
        check_laws(entropy=lambda drawn: next(answers, entropy(drawn)))


def test_a_function_may_change_its_argument():
    def clearing(drawn):
        result = float(dtref.gini(drawn))
        drawn.clear()
        return result

    assert "gini-is-concave" in check_laws(gini=clearing, examples=10)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "nothing to check"),
        ({"entrpy": entropy}, "no law speaks of 'entrpy'"),
        ({"entropy": 0.94}, "must be a function"),
        ({"entropy": entropy, "examples": 0}, "at least 1"),
        ({"entropy": entropy, "tolerance": math.inf}, "below 1"),
        ({"entropy": entropy, "base": 1}, "base"),
    ],
)
def test_checking_nothing_is_an_error(arguments, message):
    with pytest.raises(InputError, match=message):
        check_laws(**arguments)


@given(
    counts(min_size=2, max_size=3, max_count=2),
    joint_tables(max_rows=2, max_columns=3, max_count=5),
)
def test_strategies_keep_their_limits(drawn, rows):
    assert 2 <= len(drawn) <= 3 and min(drawn) >= 0 and 1 <= max(drawn) <= 2
    assert len(rows) <= 2 and np.shape(rows)[1] <= 3 and 1 <= np.max(rows) <= 5


@given(markov_chains(), independent_tables())
def test_premises_hold_by_construction(chain, rows):
    assert dtref.conditional_mutual_information(np.transpose(chain, (1, 0, 2))) == 0
    assert case.MARKOV.holds(Case(chain))
    assert dtref.mutual_information(rows) == 0


def test_some_chains_carry_information_from_end_to_end():
    seen = []
    given(markov_chains())(lambda chain: seen.append(chain))()
    assert any(dtref.mutual_information(np.sum(chain, axis=1)) > 0 for chain in seen)


def test_zeros_and_ties_are_common():
    seen = []
    given(counts(min_size=3))(lambda drawn: seen.append(drawn))()
    assert sum(0 in drawn for drawn in seen) > len(seen) / 4
    assert sum(len({*drawn}) < len(drawn) for drawn in seen) > len(seen) / 4
