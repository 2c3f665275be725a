"""Small tables on which other programs have gone wrong, with their right answers."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from attrs import evolve

import dtref
from dtref import CART, CART_REGRESSION, Cut, Sample, Table, audit, decide, fit, predict
from tests import naive
from tests.tree_cases import as_naive, table_of

CASES = json.loads((Path(__file__).with_name("data") / "awkward-tables.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_predictions_and_a_tree_that_stops_at_the_root(case):
    columns = dict(zip(case["columns"], map(list, zip(*case["rows"], strict=True)), strict=True))
    weights = columns.pop("weight", None)
    table = Table.of(columns, "y", weights, categorical=case.get("categorical", ()))
    rules = evolve(CART, criterion=case["criterion"], **case.get("rules", {}))
    tree = fit(table, rules)
    right = [y if isinstance(y, str) else Fraction(str(y)) for y in case["predictions"]]
    assert predict(tree, columns) == right
    assert audit(tree, table, strict=True).ok
    (finding,) = audit(tree.nodes[0].prediction, table, rules).findings
    assert (finding.kind, finding.severity) == ("early-stop", "wrong")


@pytest.mark.parametrize(("offsets", "variance"), [([2, 2, 8], 8), ([8, 11], Fraction(9, 4))])
def test_an_offset_of_a_billion_does_not_touch_the_variance(offsets, variance):
    table = Table.of([[x] for x in range(len(offsets))], [10**9 + y for y in offsets])
    assert decide(Sample.root(table), CART_REGRESSION).impurity == variance


def test_an_unseen_category_gets_the_plurality():
    assert predict(fit(Table.of([["u"], ["v"], ["v"]], list("ABB")), "id3"), [["z"]]) == ["B"]


def test_no_alpha_is_negative():
    table = Table.of([[0], [0], [1], [2], [2], [3]], [1, 1, 1, 0, 2, 0])
    assert [e.alpha for e in dtref.pruning_path(table, CART_REGRESSION)] == [0, Fraction(5, 36)]


@pytest.mark.parametrize("weights", [None, [0.1] * 4])
def test_equal_weights_do_not_move_a_tie(weights):
    table = Table.of([[0], [1], [2], [3]], [0, 1, 1, 0], weights)
    assert fit(table, evolve(CART, max_depth=1)).nodes[0].test == Cut("x0", Fraction(1, 2))


@pytest.mark.parametrize(
    ("criterion", "rows"),
    [
        (
            "absolute_error",
            [((0, 3), 3, 2), ((0, 1), 5, 1), ((3, 3), 3, 2), ((0, 2), 6, 4), ((0, 1), 2, 2)],
        ),
        ("squared_error", [((2, None), 9, 1), ((3, 0), 2, 1), ((1, 2), 4, 1)]),
        ("gini", [((None, 3), 2, 1), ((3, 3), 1, 1), ((2, 2), 0, 1), ((0, 0), 2, 1)]),
        ("gini", [((2, 2), 0, 1), ((None, 0), 0, 1), ((3, 0), 1, 1)]),
    ],
)
def test_weights_and_gaps_leave_every_node_right(criterion, rows):
    rules, table = evolve(CART, criterion=criterion), table_of(rows)
    tree = fit(table, rules)
    assert as_naive(tree, rows, rules) == naive.learn(rows, rules)
    assert audit(tree, table, strict=True).ok
    if criterion != "absolute_error":
        assert predict(tree, table) == [y for _, y, _ in rows]


def test_unsorted_rows_are_counted_once():
    tree = fit(Table.of([[5.0], [2.0], [4.0]], [0, 1, 1]), evolve(dtref.C45, threshold="lower"))
    assert tree.nodes[0].test == Cut("x0", 4)
    assert [node.weight for node in tree.nodes] == [3, 2, 1]


def test_a_mixed_leaf_keeps_its_shares():
    tree = fit(Table.of([[0], [0], [0], [1]], [0, 0, 1, 1]), "c4.5")
    assert dtref.class_shares(tree, [[0]]) == [(Fraction(2, 3), Fraction(1, 3))]


def test_rows_without_a_value_add_no_gain():
    table = Table.of(
        [[None, "p"], [None, "p"], [None, "q"], [None, "q"], ["u", "q"]], list("AABBA")
    )
    assert fit(table, "id3").nodes[0].test.feature == "x1"
    assert [f"{f.information_gain:.3f}" for f in dtref.measure(table).features] == [
        "0.000",
        "0.420",
    ]
