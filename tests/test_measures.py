"""The measures against mpmath and the standard library, and the input that they take or refuse."""

import math
import statistics
import sys
from collections import Counter
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtref
from dtref import InputError, crosstab, entropy, log
from dtref.measures.counts import entries
from dtref.measures.formulas import EXACT
from dtref.measures.spread import medians
from dtref.testing import counts, joint_tables, markov_chains

mp = mpmath.mp.clone()
mp.dps = 80
bases = st.sampled_from([2, "e", 10])
OUTLOOK = [[2, 3], [4, 0], [3, 2]]
OF_COUNTS = [entropy, dtref.gini, dtref.misclassification_error]
OF_TABLES = [
    dtref.joint_entropy,
    dtref.conditional_entropy,
    dtref.mutual_information,
    dtref.information_gain,
    dtref.split_information,
    dtref.gain_ratio,
    dtref.conditional_gini,
]
OF_PAIRS = [dtref.cross_entropy, dtref.kl_divergence]
OF_VALUES = [dtref.mean, dtref.median, dtref.variance, dtref.absolute_error, dtref.poisson_deviance]


def nats(array):
    cells = [int(cell) for cell in np.ravel(array) if cell]
    return -mp.fsum(cell * mp.log(mp.mpf(cell) / sum(cells)) for cell in cells) / sum(cells)


def nearest(value, base="e"):
    return float(mp.nstr(mp.chop(value if base == "e" else value / mp.log(base), 1e-60), 60))


@given(counts(max_count=10**15), bases)
def test_entropy_is_correctly_rounded(drawn, base):
    assert float(entropy(drawn, base=base)) == nearest(nats(drawn), base)


@given(joint_tables(), bases)
def test_measures_of_tables_are_correctly_rounded(rows, base):
    x, y, both = nats(np.sum(rows, 1)), nats(np.sum(rows, 0)), nats(rows)
    shared = x + y - both
    for measure, value in zip(OF_TABLES, [both, both - x, shared, shared, x], strict=False):
        assert float(measure(rows, base=base)) == nearest(value, base)
    ratio = dtref.gain_ratio(rows)
    assert float(ratio) == nearest(shared / x) if x else ratio is None


@given(markov_chains(), bases)
def test_conditional_mutual_information_is_correctly_rounded(cube, base):
    value = nats(np.sum(cube, 1)) + nats(np.sum(cube, 2)) - nats(cube) - nats(np.sum(cube, (1, 2)))
    assert float(dtref.conditional_mutual_information(cube, base=base)) == nearest(value, base)


@given(counts(min_size=3, max_size=3), counts(min_size=3, max_size=3), bases)
def test_divergences_are_correctly_rounded(p, q, base):
    cost = -mp.fsum(a * mp.log(mp.mpf(b) / sum(q)) for a, b in zip(p, q, strict=True) if a) / sum(p)
    assert float(dtref.cross_entropy(p, q, base=base)) == nearest(cost, base)
    assert float(dtref.kl_divergence(p, q, base=base)) == nearest(cost - nats(p), base)


@given(joint_tables())
def test_identities_and_bounds_need_no_tolerance(rows):
    xs = np.sum(rows, axis=1)
    assert dtref.joint_entropy(rows) == entropy(xs) + dtref.conditional_entropy(rows)
    assert dtref.mutual_information(rows) == dtref.mutual_information(np.transpose(rows))
    assert 0 <= entropy(xs) <= log(len(xs))


def test_bits_are_the_default():
    assert [measure([[1, 0], [0, 1]]) for measure in OF_TABLES] == [1, 0, 1, 1, 1, 1, 0]
    assert [measure([1, 1], [1, 1]) for measure in OF_PAIRS] == [1, 0]
    assert [measure([1, 0], [1, 3]) for measure in OF_PAIRS] == [2, 2]
    assert [measure([1, 1], [1, 0]) for measure in OF_PAIRS] == [math.inf, math.inf]
    assert dtref.conditional_mutual_information([[[1, 0], [0, 1]], [[0, 0], [0, 0]]]) == 1


@given(counts(max_count=5))
def test_impurities_by_counting_rows(drawn):
    rows = [label for label, count in enumerate(drawn) for _ in range(count)]
    assert dtref.gini(drawn) == Fraction(sum(a != b for a in rows for b in rows), len(rows) ** 2)
    wrong = sum(label != statistics.mode(rows) for label in rows)
    assert dtref.misclassification_error(drawn) == Fraction(wrong, len(rows))


def test_conditional_gini_skips_an_empty_branch():
    assert dtref.conditional_gini([*OUTLOOK, [0, 0]]) == Fraction(12, 35)


@given(counts(max_count=4), st.data())
def test_spreads_against_the_standard_library(weights, data):
    values = [data.draw(st.fractions(-5, 5, max_denominator=4)) for _ in weights]
    rows = [y for y, weight in zip(values, weights, strict=True) for _ in range(weight)]
    middle = statistics.median(rows)
    for arguments in ((values, weights), (rows,)):
        assert dtref.mean(*arguments) == statistics.mean(rows)
        assert dtref.variance(*arguments) == statistics.pvariance(rows)
        assert dtref.median(*arguments) == middle
        assert medians(*arguments) == (statistics.median_low(rows), statistics.median_high(rows))
        assert dtref.absolute_error(*arguments) == statistics.mean(abs(y - middle) for y in rows)


def test_poisson_deviance():
    # The mean is 3/4, so the terms are 0, (1/2)·ln(2/3) twice, and 2·ln(8/3).
    expected = (log(Fraction(2, 3), "e") + 2 * log(Fraction(8, 3), "e")) / 4
    assert dtref.poisson_deviance([0, 0.5, 2], [1, 2, 1]) == expected
    assert dtref.poisson_deviance([0, 0]) == dtref.poisson_deviance([1, 1]) == 0


def test_inputs_that_break_float_programs():
    huge = np.array([[4, 1], [1, 4]]) * 10**9
    fractional = [[1.5, 1], [1, 1.5]]
    assert [f"{dtref.mutual_information(t, base='e'):.50g}" for t in (huge, fractional)] == [
        "0.19274475702175742988404418256507143747069899506815",
        "0.020135513550688873420512778968774978568593168529489",
    ]
    for independent in ([[2, 3], [2, 3]], [[1, 1], [3, 3]]):
        assert repr(float(dtref.mutual_information(independent))) == "0.0"
    assert entropy([1e308, 1e308]) == 1
    assert dtref.split_information(crosstab([-1, -1, 1, 1], [0] * 4)) == 1
    assert dtref.variance([10**9 + 2, 10**9 + 2, 10**9 + 8]) == 8


@pytest.mark.parametrize(
    "form",
    [
        (1, 3),
        range(1, 4, 2),
        [0.25, 0.75],
        [0.1, 0.3],
        ["1/4", Fraction(3, 4)],
        [1, 0, 3.0],
        np.array([60, 180], np.uint8),
        np.array([0.1, 0.3], np.float32),
        Counter("abbb"),
        pd.Series([1, 3], index=[7, 9]),
    ],
)
def test_forms_of_counts(form):
    assert entropy(form) == 2 - log(27) / 4


@pytest.mark.parametrize(
    "form",
    [
        np.array(OUTLOOK),
        np.array(OUTLOOK) / 10,
        pd.DataFrame(OUTLOOK),
        {"sun": Counter("yynnn"), "cloud": Counter("yyyy"), "rain": Counter("nnyyy")},
        [{"y": 2, "n": 3}, {"n": 0, "y": 4}, {"n": 2, "y": 3}],
    ],
)
def test_forms_of_tables(form):
    assert [measure(form) for measure in OF_TABLES] == [measure(OUTLOOK) for measure in OF_TABLES]
    assert dtref.conditional_mutual_information([form]) == dtref.mutual_information(OUTLOOK)


@pytest.mark.parametrize("count", [Counter, lambda text: pd.Series(list(text)).value_counts()])
def test_labelled_distributions_are_matched_by_label(count):
    assert dtref.kl_divergence(count("aaab"), count("bbba")) == log(3) / 2
    assert dtref.kl_divergence(count("a"), count("ba")) == 1
    assert dtref.kl_divergence(count("ab"), count("a")) == math.inf
    assert dtref.kl_divergence(count("aaab"), [3, 1]) == 0


def test_repeated_labels_are_matched_only_when_they_line_up():
    repeated = pd.Series([1, 3], index=["a", "a"])
    assert dtref.kl_divergence(repeated, repeated) == 0
    with pytest.raises(InputError, match="a label is repeated"):
        dtref.kl_divergence(repeated, {"a": 1})


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ([2, -1], "^a count is negative, at position 1$"),
        ([-0.5, 1], "^a count is negative, at position 0$"),
        ([1, math.nan], "not a finite number"),
        ([1, math.inf], "not a finite number"),
        ([], "^there are no counts$"),
        ([0, 0.0], "^every count is zero$"),
        (
            ["yes", "no"],
            "^'yes' is not a number: give counts or probabilities; crosstab counts raw labels$",
        ),
        ("12", "^expected a sequence of counts, not str$"),
        ({1, 2}, "not set"),
        (3, "not int"),
        (np.array(3), "^expected a sequence of counts, not a single number$"),
        (pd.DataFrame([[1, 2], [3, 4]]), "is not a number"),
    ],
)
def test_bad_counts_are_refused_by_every_measure(bad, message):
    calls = [(f, bad) for f in OF_COUNTS] + [(f, [bad]) for f in OF_TABLES]
    calls += [(f, *pair) for f in OF_PAIRS for pair in ((bad, [1, 1]), ([1, 1], bad))]
    calls += [(f, [1, 2], bad) for f in OF_VALUES] + [
        (dtref.conditional_mutual_information, [[bad]])
    ]
    for function, *arguments in calls:
        with pytest.raises(InputError, match=message):
            function(*arguments)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (dtref.joint_entropy, ([[1, 2], [3]],), r"differ in length: \[1, 2\]"),
        (dtref.joint_entropy, ([],), "no counts"),
        (dtref.conditional_mutual_information, ([],), "no counts"),
        (dtref.conditional_mutual_information, ([[[1]], [[1], [1]]],), "number of rows$"),
        (dtref.kl_divergence, ([1], [1, 1]), "have 1 and 2 outcomes"),
        (dtref.mean, ([],), "^there are no values$"),
        (dtref.mean, ([1, 2], [1]), "2 values but 1 weights"),
        (dtref.poisson_deviance, ([2, -1],), "^the Poisson deviance needs values of at least 0$"),
        (crosstab, ([1, 2], [1]), r"one length above zero, not \[2, 1\]"),
        (crosstab, ([], []), r"one length above zero, not \[0, 0\]"),
        (crosstab, ("ab", [1, 2]), "column 'X'"),
        (crosstab, ([1, 2], "ab"), "column 'Y'"),
        (lambda: crosstab([1], [1], given="a"), (), "column 'Z'"),
        (lambda: crosstab("a", [1], given=[1]), (), "column 'X'"),
        (lambda: crosstab([1], "a", given=[1]), (), "column 'Y'"),
        (lambda: crosstab("a", [1], data={"a": [1]}), (), "give the names of its columns"),
        (crosstab, (np.arange(5001), np.arange(5001)), "limit of 25,000,000 cells"),
    ],
)
def test_bad_shapes(function, arguments, message):
    with pytest.raises(InputError, match=message):
        function(*arguments)


@given(st.lists(st.tuples(*[st.sampled_from(["b", "a", 3, None])] * 3), min_size=1))
def test_crosstab_counts_each_combination(rows):
    xs, ys, zs = zip(*rows, strict=True)
    x_labels, y_labels, z_labels = (
        tuple(v for v in (3, "a", "b", None) if v in column) for column in (xs, ys, zs)
    )
    table = crosstab(xs, ys)
    assert (table.xs, table.ys) == (x_labels, y_labels)
    assert table == [[[r[:2] for r in rows].count((x, y)) for y in y_labels] for x in x_labels]
    for z, layer in zip(z_labels, crosstab(xs, ys, given=zs), strict=True):
        assert (layer.xs, layer.ys) == (x_labels, y_labels)
        assert layer == [[rows.count((x, y, z)) for y in y_labels] for x in x_labels]


def test_a_crosstab_behaves_as_its_rows():
    table = crosstab(["a", "b", "a"], [0, 0, 1])
    assert (len(table), table[1], list(table)) == (2, (1, 0), [(1, 1), (1, 0)])
    assert table in {((1, 1), (1, 0))}
    assert table == crosstab([5, 6, 5], ["p", "p", "q"])
    assert table not in ([[1, 1], [0, 1]], 3)


def test_a_crosstab_may_reach_the_limit(monkeypatch):
    monkeypatch.setattr(sys.modules["dtref.measures.crosstab"], "MAX_CELLS", 4)
    assert crosstab([0, 1], [0, 1]) == [[1, 0], [0, 1]]


@pytest.mark.parametrize("kind", [np.int8, np.uint8])
def test_machine_integers_become_pythons_own(kind):
    assert sum(entries(np.array([100, 100, 100], kind))) == 300


def test_xlog_takes_whole_numbers_and_fractions():
    half = Fraction(1, 2)
    found = [EXACT.xlog(x, y) for x, y in ((3, 3), (half, 3), (3, half), (half, half), (0, 0))]
    assert list(map(str, found)) == ["3*log2(3)", "log2(3)/2", "-3", "-1/2", "0"]
    assert EXACT.xlog(0, 0).terms == EXACT.xlog(3, 1).terms == ()


def test_conditional_gini_counts_a_row_that_lacks_only_some_classes():
    """Half the weight is in a row with a Gini of 1/2, and the rest is pure."""
    assert dtref.conditional_gini([[1, 1, 0], [0, 0, 2]]) == Fraction(1, 4)
