"""Worked solutions. The figures are the textbook examples', computed apart from dtref."""

import csv
from fractions import Fraction

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer

import dtref
from dtref import InputError, Table, datasets


def solved(name, rules, **options):
    return " ".join(dtref.explain(datasets.load(name), rules, **options).text().split())


@pytest.mark.parametrize(
    ("rules", "step"),
    [
        ("id3", "14 rows (No: 5, Yes: 9)"),
        ("id3", "H(PlayTennis) = −9/14·log₂(9/14) − 5/14·log₂(5/14) = 0.9403"),
        ("id3", "High 7/14 No: 4, Yes: 3 −4/7·log₂(4/7) − 3/7·log₂(3/7) = 0.9852"),
        ("id3", "Normal 7/14 No: 1, Yes: 6 −6/7·log₂(6/7) − 1/7·log₂(1/7) = 0.5917"),
        ("id3", "Sunny 5/14 No: 3, Yes: 2 −3/5·log₂(3/5) − 2/5·log₂(2/5) = 0.9710"),
        ("id3", "Overcast 4/14 Yes: 4 −4/4·log₂(4/4) = 0 "),
        ("id3", "Rain 5/14 No: 2, Yes: 3 −3/5·log₂(3/5) − 2/5·log₂(2/5) = 0.9710"),
        ("id3", "H(PlayTennis | Humidity) = 7/14·0.9852 + 7/14·0.5917 = 0.7885"),
        ("id3", "H(PlayTennis | Outlook) = 4/14·0 + 5/14·0.9710 + 5/14·0.9710 = 0.6935"),
        ("id3", "Gain(Outlook) = 0.9403 − 0.6935 = 0.2467"),
        ("id3", "Gain(Temperature) = 0.9403 − 0.9111 = 0.0292"),
        ("id3", "Gain(Humidity) = 0.9403 − 0.7885 = 0.1518"),
        ("id3", "Gain(Wind) = 0.9403 − 0.8922 = 0.0481"),
        (
            "id3",
            "Outlook: its information gain, 0.2467, is the highest, ahead of Humidity by 0.0949",
        ),
        ("id3", "A leaf, since all its rows have the same class. It predicts Yes."),
        ("c4.5", "(Outlook) = −4/14·log₂(4/14) − 5/14·log₂(5/14) − 5/14·log₂(5/14) = 1.5774"),
        ("c4.5", "(Temperature) = −4/14·log₂(4/14) − 4/14·log₂(4/14) − 6/14·log₂(6/14) = 1.5567"),
        ("c4.5", "SplitInfo(Humidity) = −7/14·log₂(7/14) − 7/14·log₂(7/14) = 1 "),
        ("c4.5", "SplitInfo(Wind) = −6/14·log₂(6/14) − 8/14·log₂(8/14) = 0.9852"),
        ("c4.5", "GainRatio(Outlook) = 0.2467 / 1.5774 = 0.1564"),
        ("c4.5", "GainRatio(Humidity) = 0.1518 / 1 = 0.1518"),
        ("c4.5", "Split on Outlook: its gain ratio, 0.1564"),
        ("cart-multiway", "Gini(PlayTennis) = 1 − (9/14)² − (5/14)² = 0.4592"),
        ("cart-multiway", "Sunny 5/14 No: 3, Yes: 2 1 − (3/5)² − (2/5)² = 0.4800"),
        ("cart-multiway", "Overcast 4/14 Yes: 4 1 − (4/4)² = 0 "),
        ("cart-multiway", "Rain 5/14 No: 2, Yes: 3 1 − (3/5)² − (2/5)² = 0.4800"),
        ("cart-multiway", "| Outlook) = 4/14·0 + 5/14·0.4800 + 5/14·0.4800 = 0.3429"),
        ("cart-multiway", "| Temperature) = 4/14·0.3750 + 4/14·0.5000 + 6/14·0.4444 = 0.4405"),
        ("cart-multiway", "| Humidity) = 7/14·0.4898 + 7/14·0.2449 = 0.3673"),
        ("cart-multiway", "| Wind) = 6/14·0.5000 + 8/14·0.3750 = 0.4286"),
        ("cart-multiway", "is the highest, ahead of Humidity by 0.0245"),
        ("cart", "Gini after the split = 4/14·0 + 10/14·0.5000 = 0.3571"),
        ("cart", "Outlook = Sunny No: 3, Yes: 2 No: 2, Yes: 7 0.3937"),
        ("cart", "Outlook = Rain No: 2, Yes: 3 No: 3, Yes: 6 0.4571"),
        ("cart", "Split on Outlook = Overcast"),
    ],
)
def test_playtennis_has_each_step(rules, step):
    assert step in solved("playtennis", rules)


@pytest.mark.parametrize(
    "step",
    [
        "H(action) = −5/7·log₂(5/7) − 2/7·log₂(2/7) = 0.86312056857",
        "H(action | weapon) = 3/7·0.91829583405 + 4/7·0 = 0.39355535745",
        "Gain(weapon) = 0.86312056857 − 0.39355535745 = 0.46956521111",
        "Gain(bullet) = 0.86312056857 − 0.85714285714 = 0.00597771142",
        "Gain(blood) = 0.86312056857 − 0.69353613890 = 0.16958442967",
        "Split on weapon",
        "weapon = 0 ────────────────── Row bullet blood action 5 0 1 run 6 1 0 fight 7 1 1 run",
        "Row bullet blood action 1 1 0 fight 2 0 1 fight 3 0 1 fight 4 0 1 fight",
        "Gain(bullet) = 0.91829583405 − 0.66666666667 = 0.25162916739",
        "Gain(blood) = 0.91829583405 − 0 = 0.91829583405",
        "2 decision nodes, 3 leaves",
        "{'weapon': {0: {'blood': {0: 'fight', 1: 'run'}}, 1: 'fight'}}",
    ],
)
def test_fight_or_run_has_each_step(step):
    assert step in solved("fight", None, digits=11)


def test_a_third_class_and_the_day_column():
    header, *rows = csv.reader(datasets.path("fight").read_text().splitlines())
    rows[0][-1] = "surrender"
    assert "= 1.3788" in str(dtref.explain(Table.of(rows, "action", names=header)))
    days = str(dtref.explain(dtref.read_table(datasets.path("playtennis")), "c4.5"))
    assert "GainRatio(Day) = 0.9403 / 3.8074 = 0.2470" in days
    assert "--ignore Day" in days


def test_closed_forms_on_request():
    assert "= 45/98 = 0.4592" in solved("playtennis", "cart-multiway", exact=True)
    assert "= 12/35 = 0.3429" in solved("playtennis", "cart-multiway", exact=True)
    assert "= (3*log2(3) - 2)/7 = 0.3936" in solved("fight", "id3", exact=True)


def test_ties_and_the_reasons_for_leaves():
    assert "Any of these 5 splits is right" in solved("restaurant", "id3")
    stump = solved("playtennis", evolve(dtref.ID3, max_depth=1))
    assert "the greatest depth allowed, 1. It predicts No, the commonest class" in stump
    assert "more than 2 leaves" in solved("playtennis", evolve(dtref.CART, max_leaves=2))
    clash = str(dtref.explain(Table.of([[0], [0]], ["a", "b"])))
    assert "no feature divides its rows. It predicts a: a, b tie" in clash
    xor = str(dtref.explain(Table.of([[0, 0], [0, 1], [1, 0], [1, 1]], list("nyyn"))))
    assert "It gains nothing, but the rules take it" in xor


def test_thresholds_missing_values_and_regression():
    table = Table.of({"x": [1, 2, 4, 8, None], "y": list("aabbb")}, "y")
    text = str(dtref.explain(table, "c4.5"))
    assert "Of 3 candidate thresholds, the best is x ≤ 3." in text
    assert "x ≤ 1.5" in text and "x ≤ 6" in text
    assert "Gain(x ≤ 3) = 4/5·(1 − 0) = 0.8000" in text
    numbers = str(dtref.explain(Table.of([[0], [1]], [-1, 4]), "cart-regression"))
    assert "Var(y) = 1/2·((-1) − 1.5)² + 1/2·(4 − 1.5)² = 6.2500" in numbers


def test_pruning_steps_are_shown():
    # The root's Gini is 3/8, and the two splits that remove it are pruned together.
    table = Table.of([[1], [2], [3], [4]], list("aaba"))
    text = " ".join(str(dtref.explain(table, evolve(dtref.CART, ccp_alpha="0.2"))).split())
    assert "0 x0 ≤ 2.5 0.3750 0.0000 0.1875 make a leaf" in text
    assert "0 decision nodes, 1 leaf" in text
    held_back = Table.of([[3]], ["a"])
    assert "Reduced-error pruning" in str(dtref.explain(table, "cart", validation=held_back))


def test_a_large_tree_shows_its_top_and_any_node_on_request():
    table = Table.of(*load_breast_cancer(return_X_y=True))
    solution = dtref.explain(table)
    assert sorted(working.place for working in solution.nodes) == list(range(7))
    assert "the working for 7 of 43 nodes" in solution.text()
    assert [working.place for working in dtref.explain(table, nodes=[30]).nodes] == [30]
    assert solution.html().count("<polyline") >= 30
    with pytest.raises(InputError, match="no node 43"):
        dtref.explain(table, nodes=[43])


_ROW = st.tuples(
    st.sampled_from([None, 0, 1, 2, Fraction(7, 2)]),
    st.sampled_from([None, "p", "q", "r"]),
    st.integers(0, 2),
    st.sampled_from([1, 1, 2, Fraction(1, 3)]),
)
_RULES = [
    *dtref.PRESETS.values(),
    *(evolve(dtref.CART, criterion=c) for c in ("misclassification", "absolute_error", "poisson")),
    evolve(dtref.CART, categories="one-vs-rest", max_leaves=2, ccp_alpha="0.01"),
]


@given(st.lists(_ROW, min_size=1, max_size=10), st.sampled_from(_RULES))
def test_the_working_leads_to_the_tree_that_fit_grows(rows, rules):
    table = Table.of(rows, "y", "w", names=["x", "c", "y", "w"])
    solution = dtref.explain(table, rules, exact=True)
    assert solution.tree == dtref.fit(table, rules)
    for working in solution.nodes:
        first = next((split.test for split in working.decision.best), None)
        no_room = len(working.path) + 1 == rules.max_leaves
        assert working.node.test == (None if no_room else first)
    for page in (solution.text(), solution.markdown(), solution.latex(), solution.html()):
        assert all(f"Node {working.place}:" in page for working in solution.nodes)
    assert len(solution.json()["nodes"]) == len(solution.grown.nodes)


@pytest.mark.parametrize(
    ("printed", "value", "verdict", "right"),
    [
        ("0.693", dtref.conditional_entropy([[2, 3], [4, 0], [3, 2]]), "truncated", "0.694"),
        ("0.940", dtref.entropy([9, 5]), "rounded", "0.940"),
        ("1.575", dtref.entropy([5, 4, 5]), "wrong", "1.577"),
        ("15.64%", dtref.gain_ratio([[2, 3], [4, 0], [3, 2]]), "rounded", "15.64%"),
        ("0.3314", Fraction(12, 35), "wrong", "0.3429"),
        ("0.4800", Fraction(12, 25), "exact", "0.4800"),
        ("5/15", Fraction(5, 14), "wrong", "5/14"),
        ("0.13", Fraction(1, 8), "rounded", "0.12"),
        ("−0.66", Fraction(-2, 3), "truncated", "-0.67"),
        ("-0.68", Fraction(-2, 3), "wrong", "-0.67"),
        ("-0.01", Fraction(-1, 1000), "wrong", "0.00"),
        ("1.2e3", 1290, "truncated", "1300"),
    ],
)
def test_a_printed_figure_is_judged(printed, value, verdict, right):
    found = dtref.check_figure(printed, value)
    assert (found.verdict, found.right) == (verdict, right)
