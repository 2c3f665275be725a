"""Prediction: which branch a value takes, and how columns are found."""

from fractions import Fraction
from random import Random

import numpy as np
import pandas as pd
import pytest
from attrs import evolve

import dtref
from dtref import (
    C45,
    CART,
    CART_REGRESSION,
    ID3,
    SKLEARN,
    Cut,
    InputError,
    Node,
    Table,
    Tree,
    class_shares,
    fit,
    predict,
)
from tests import naive_pruning
from tests.tree_cases import TEXTBOOK, as_naive, random_rows, seeds, table_of, with_limits

FRUIT = Table.of({"size": [1, 2, 3, 4], "colour": list("rgrg")}, list("abaa"))


def stump(threshold, strict=False):
    test = Cut("x0", threshold, strict=strict)
    return Tree((Node(test, (1, 2)), Node(prediction="low"), Node(prediction="high")))


def both_forms(tree):
    return tree, dtref.from_document(dtref.to_document(tree))


@pytest.mark.parametrize("preset", TEXTBOOK)
def test_new_rows_get_what_the_brute_force_tree_gives_them(preset):
    for seed in seeds(15):
        random = Random(f"{preset} {seed}")
        rules = with_limits(random, preset)
        rows = random_rows(random, rules, (16,), (0,))
        tree = fit(table_of(rows[:7]), rules)
        same = as_naive(tree, rows[:7], rules)
        for form in both_forms(tree):
            said = predict(form, [x for x, _, _ in rows])
            answers = [(x, y, 1) for (x, _, _), y in zip(rows, said, strict=True)]
            assert naive_pruning.errors(same, rows[:7], answers, rules) == 0


def test_an_unseen_category_gets_the_prediction_of_the_node_that_meets_it():
    rows = ["au", "au", "av", "bu", "bu", "bu", "bw", "bw"]
    for tree in both_forms(fit(Table.of(list(map(list, rows)), list("ppqrrrrr")), ID3)):
        assert predict(tree, [["a", "w"], ["a", "z"], ["z", "v"]]) == ["p", "p", "r"]
        assert class_shares(tree, [["a", "w"]]) == [(Fraction(2, 3), Fraction(1, 3), 0)]


@pytest.mark.parametrize(
    "X",
    [
        [[2, "g"], [4, "g"]],
        np.array([[2, "g"], [4, "g"]], dtype=object),
        {"colour": ["g", "g"], "other": [0, 0], "size": [2, 4]},
        [{"colour": "g", "size": 2}, {"size": 4, "colour": "g"}],
        pd.DataFrame({"colour": ["g", "g"], "size": [2.0, 4.0]}),
    ],
)
def test_columns_go_by_name_where_they_have_one_and_else_by_position(X):
    assert predict(fit(FRUIT), X) == ["b", "a"]


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        ([[2]], "trained on 2 columns, but X has 1"),
        ({"weight": [2], "colour": ["g"]}, "size"),
        ([["big", "g"]], "size"),
        ([[float("inf"), "g"]], "inf"),
    ],
)
def test_rows_that_do_not_fit_are_refused(X, cause):
    with pytest.raises(InputError, match=cause):
        predict(fit(FRUIT), X)


def test_no_rows_and_no_tests():
    assert predict(fit(FRUIT), []) == []
    assert predict(fit(FRUIT, evolve(CART, max_depth=0)), [[1, "r"], [2, "g"]]) == ["a", "a"]


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize("wrap", [np.array, list])
@pytest.mark.parametrize("text", ["0.1", "0.3", "0.7", "-2.5", "0", "1e-30", "1e30"])
def test_a_float_at_a_threshold_is_the_decimal_that_it_spells(kind, wrap, text):
    at = kind(text)
    X = wrap([[np.nextafter(at, kind("-inf"))], [at], [np.nextafter(at, kind("inf"))]])
    threshold, hair = Fraction(text), Fraction(1, 10**400)
    assert predict(stump(threshold), X) == ["low", "low", "high"]
    assert predict(stump(threshold + hair, strict=True), X) == ["low", "low", "high"]
    assert predict(stump(threshold, strict=True), X) == ["low", "high", "high"]
    assert predict(stump(threshold - hair), X) == ["low", "high", "high"]


@pytest.mark.parametrize(
    "pair",
    [
        np.array([2**53, 2**53 + 1]),
        np.array([2**64 - 2, 2**64 - 1], dtype=np.uint64),
        np.array([10**400, 10**400 + 1], dtype=object),
        np.array([1, 1 + 2**-52]),
        np.array([1, 1 + 2**-23], dtype=np.float32),
        np.array([0, 5e-324]),
        np.array([1.7e308, 1.79e308]),
    ],
)
def test_neighbouring_numbers_are_told_apart(pair):
    X = pair.reshape(2, 1)
    for tree in both_forms(fit(Table.of(X, ["low", "high"]))):
        assert predict(tree, X) == predict(tree, [[x] for x in pair]) == ["low", "high"]


def test_a_dialect_rounds_new_values_as_it_rounded_the_old():
    table = Table.of([[1], [3]], ["low", "high"])
    assert predict(fit(table, CART), [[2 + 1e-9]]) == ["high"]
    assert predict(fit(table, SKLEARN), np.array([[2 + 1e-9]])) == ["low"]


def test_a_missing_value_takes_the_named_side_or_the_heaviest_or_a_share_of_each():
    X, y = [[0], [1], [1]], [0, 3, 3]
    for gap in ([[None]], np.array([[np.nan]])):
        assert predict(fit(Table.of([*X, [None]], [*y, 0]), CART_REGRESSION), gap) == [0]
        assert predict(fit(Table.of(X, y), CART_REGRESSION), gap) == [3]
        assert predict(fit(Table.of(X, y), evolve(CART_REGRESSION, missing="fractional")), gap) == [
            2
        ]
        assert class_shares(fit(Table.of(X, y), C45), gap) == [(Fraction(1, 3), Fraction(2, 3))]


def test_known_against_missing():
    for tree in both_forms(fit(Table.of([[1], [1], [None]], list("aab")))):
        assert predict(tree, [[1e300], [None], [-5]]) == ["a", "b", "a"]


def test_a_tree_without_counts_says_what_it_cannot_answer():
    with pytest.raises(InputError, match="node 0"):
        predict(stump(1), [[None]])
    with pytest.raises(InputError, match="holds its counts"):
        class_shares(stump(1), [[0]])
