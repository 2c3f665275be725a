"""Every figure and claim in data/printed-values.json, worked out through the public functions."""

import ast
import json
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest
import sympy
from attrs import evolve

import dtref
from dtref import C45, CART, ID3, J48, Cut, Groups, Sample, Table, datasets, decide, fit

DATA = Path(__file__).with_name("data")
VALUES = json.loads((DATA / "printed-values.json").read_text(encoding="utf-8"))["values"]
ENTRY = {entry["id"]: entry for entry in VALUES}
TENNIS, FIGHT = datasets.load("playtennis"), datasets.load("fight")
SURRENDER = dtref.entropy([1, 4, 2])


@cache
def load(name):
    return dtref.read_table(datasets.path(name) if name in datasets.NAMES else DATA / f"{name}.csv")


def column(table, name):
    place = -1 if name == table.target.name else table.names.index(name)
    return [row[place] for row in table.to_rows()]


def compute(table, what, *arguments):
    classes = column(table, table.target.name)
    match what, arguments:
        case "entropy" | "gini", ():
            return getattr(dtref.measure(table), what)
        case "share", (name, value):
            return Fraction(column(table, name).count(value), len(table))
        case "within", (name, value, *recipe):
            return compute(dtref.rows_with(table, name, value), *recipe)
        case "lead", (measure, first, second):
            return compute(table, measure, first) - compute(table, measure, second)
        case "against_rest", (name, value):
            sides = [cell == value for cell in column(table, name)]
            return dtref.conditional_gini(dtref.crosstab(sides, classes))
        case "feature_entropy_given_class", (name,):
            return dtref.conditional_entropy(dtref.crosstab(classes, column(table, name)))
        case "feature_entropy_in_class", (name, label):
            cells = [
                x for x, y in zip(column(table, name), classes, strict=True) if y == str(label)
            ]
            return dtref.entropy([cells.count(x) for x in set(cells)])
    (name,) = arguments
    value = getattr(dtref, what)(dtref.crosstab(column(table, name), classes))
    if what != "mutual_information":
        assert getattr(dtref.measure(table, ID3).features[table.names.index(name)], what) == value
    return value


OTHER_NUMBERS = {
    "playtennis-claim-independence": lambda: dtref.mutual_information([[1, 2], [3, 6]]),
    "playtennis-claim-more-values": lambda: dtref.information_gain(
        dtref.crosstab([i % 3 for i in range(6)], [i % 2 for i in range(6)])
    ),
    "fight-entropy-surrender": lambda: SURRENDER,
    "fight-claim-third-class": lambda: SURRENDER - dtref.measure(FIGHT).entropy,
    "fight-best-index": lambda: FIGHT.names.index(fit(FIGHT, ID3).nodes[0].test.feature),
    "fight-leaves": lambda: fit(FIGHT, ID3).leaf_count,
    "fight-decision-nodes": lambda: sum(bool(node.test) for node in fit(FIGHT, ID3).nodes),
}


@pytest.mark.parametrize("name", [entry["id"] for entry in VALUES if entry["decimal"]])
def test_number(name):
    entry = ENTRY[name]
    recipe = entry.get("recipe")
    value = compute(load(entry["table"]), *recipe) if recipe else OTHER_NUMBERS[name]()
    closed = sympy.sympify(entry["exact"], {"log2": lambda n: sympy.log(n, 2)})
    assert abs(round(value, 70) - Fraction(str(closed.evalf(70)))) < Fraction(1, 10**60)
    assert dtref.check_figure(entry["decimal"], value)

    printed = entry["printed"]
    if name == "fight-entropy-surrender":  # The digits of the nearest float, not of the value.
        assert float(value) == float(printed)
    elif "-claim-" not in name and printed[0].isdigit():
        expected = {"correct": ("exact", "rounded"), "truncated": ("truncated",)}
        verdict = dtref.check_figure(printed, value).verdict
        assert verdict in expected.get(entry["verdict"], ("wrong",))


def c45_leaves_out_features_below_the_average_gain():
    rows = [[i // 2, i == 0] for i in range(8)]
    table = Table.of([["abcd"[x], y] for x, y in rows] * 2, list("pqqqrrss") * 2)
    plain, guarded = (
        decide(Sample.root(t), evolve(C45, average_guard=True)) for t in (TENNIS, table)
    )
    admitted = [c.feature for c in plain.contests if c.nominees[0].gain >= plain.average]
    roots = fit(table, C45).nodes[0].test.feature, guarded.best[0].test.feature
    return (admitted, roots) == (["Outlook", "Humidity"], ("x1", "x0"))


def greedy_is_not_always_shortest():
    rows = [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 1], [1, 1, 0], [0, 0, 1], [0, 1, 1]]
    classes = [a ^ b for a, b, _ in rows]
    without_the_third = Table.of([row[:2] for row in rows], classes)
    return fit(Table.of(rows, classes), ID3).depth > fit(without_the_third, ID3).depth


def literal(name):
    return ast.literal_eval(ENTRY[name]["exact"])


XOR = Table.of([[0, 0], [0, 1], [1, 0], [1, 1]], list("nyyn"))
GAPPED = Table.of([[0, 1], [0, 9], [1, 4], [1, 4], [1, 7]], list("abccc"))
CLAIMS = {
    "playtennis-claim-entropy-bounds": lambda: (
        0 == dtref.entropy([14, 0, 0]) < dtref.entropy([5, 4, 5]) < dtref.entropy([5, 5, 5])
        and dtref.entropy([5, 5, 5]) == dtref.log(3)
    ),
    "playtennis-claim-entropy-labels": lambda: dtref.entropy([9, 5]) == dtref.entropy([5, 9]),
    "playtennis-claim-threshold-count": lambda: dtref.thresholds([4, 2, 2, 8, 4]) == (3, 6),
    "playtennis-claim-threshold-sides": lambda: (
        dtref.predict(fit(Table.of([[2], [4]], ["low", "high"]), C45), [[3]]) == ["low"]
    ),
    "playtennis-claim-c45-threshold": lambda: (
        fit(GAPPED, evolve(C45, threshold=J48.threshold)).nodes[1].test == Cut("x1", 4)
        and fit(GAPPED, C45).nodes[1].test == Cut("x1", 5)
    ),
    "playtennis-claim-c45-rule": c45_leaves_out_features_below_the_average_gain,
    "playtennis-claim-shorter-tree": greedy_is_not_always_shortest,
    "fight-subset-weapon-1": lambda: (
        dtref.rows_with(FIGHT, "weapon", 1).to_rows() == literal("fight-subset-weapon-1")
    ),
    "fight-subset-weapon-0": lambda: (
        dtref.rows_with(FIGHT, "weapon", 0).to_rows() == literal("fight-subset-weapon-0")
    ),
    "fight-tree": lambda: dtref.to_nested(fit(FIGHT, ID3)) == literal("fight-tree"),
    "fight-claim-stopping": lambda: (
        dtref.predict(fit(XOR, ID3), XOR) == list("nyyn")
        and fit(XOR, evolve(ID3, min_gain=0)).leaf_count == 1
    ),
}


@pytest.mark.parametrize("name", [entry["id"] for entry in VALUES if not entry["decimal"]])
def test_claim(name):
    assert CLAIMS[name]()


@pytest.mark.parametrize("rules", ["id3", "c4.5", "cart-multiway"])
def test_playtennis_has_the_textbook_tree(rules):
    sunny, rain = {"High": "No", "Normal": "Yes"}, {"Strong": "No", "Weak": "Yes"}
    assert dtref.to_nested(fit(TENNIS, rules)) == {
        "Outlook": {"Overcast": "Yes", "Rain": {"Wind": rain}, "Sunny": {"Humidity": sunny}}
    }


def test_cart_sets_overcast_apart():
    assert fit(TENNIS, CART).nodes[0].test == Groups("Outlook", (("Overcast",), ("Rain", "Sunny")))


@pytest.mark.parametrize("rules", ["id3", "c4.5"])
def test_the_row_label_wins_if_it_is_left_in(rules):
    assert fit(load("playtennis"), rules).nodes[0].test.feature == "Day"


def test_loan_has_one_best_root_and_a_tie_within_age():
    decision = decide(Sample.root(load("loan")), CART)
    assert [split.test.feature for split in decision.best] == ["有自己的房子"]
    tied = {(min(s.test.groups, key=len), s.after) for s in decision.contests[0].nominees}
    assert tied == {(("青年",), Fraction(11, 25)), (("老年",), Fraction(11, 25))}


def test_the_restaurant_tree_in_the_book_rests_on_a_five_way_and_a_three_way_tie():
    thai = {"Fri": {"No": "No", "Yes": "Yes"}}
    kind = {"Type": {"French": "Yes", "Italian": "No", "Thai": thai, "Burger": "Yes"}}
    book = {"Pat": {"None": "No", "Some": "Yes", "Full": {"Hun": {"No": "No", "Yes": kind}}}}
    report = dtref.audit(book, load("restaurant"), ID3)
    assert (report.verdict, report.findings) == ("conforms", ())
    place = {node.test.feature: at for at, node in enumerate(report.tree.nodes) if node.test}
    tied = {name: [test.feature for test in report.ties(at)] for name, at in place.items()}
    assert tied == {
        "Pat": [],
        "Hun": ["Hun", "Price", "Res", "Type", "Est"],
        "Type": [],
        "Fri": ["Fri", "Rain", "Est"],
    }
    assert dict(report.counts) == {"optimal": 9, "tied": 2, "unchecked": 1}
    assert report.unchecked[0].startswith("1 of 12 nodes")
    full = dtref.rows_with(load("restaurant"), "Pat", "Full")
    assert decide(Sample.root(full), ID3).best[0].gain == dtref.log(3) - Fraction(4, 3)
