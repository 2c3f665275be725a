"""Growth at its edges: XOR, great depth, fractional rows and each named rule."""

import pickle
from fractions import Fraction
from random import Random

import pytest
from attrs import evolve

import dtref
from dtref import (
    C45,
    CART,
    ID3,
    J48,
    Cut,
    InputError,
    Rules,
    Sample,
    Table,
    audit,
    datasets,
    decide,
    fit,
    predict,
)
from tests.tree_cases import TEXTBOOK


def line(labels, weights=None):
    return Table.of([[x] for x in range(len(labels))], list(labels), weights)


def root(table, rules, **changes):
    return decide(Sample.root(table), evolve(rules, **changes))


def cuts(table, rules, **changes):
    contests = root(table, rules, **changes).contests
    return [split.test.threshold for contest in contests for split in contest.candidates]


@pytest.mark.parametrize("preset", TEXTBOOK)
@pytest.mark.parametrize("values", [(0, 1), "ab"])
def test_xor_is_solved(preset, values):
    table = Table.of([[a, b] for a in values for b in values], [0, 1, 1, 0])
    tree = fit(table, preset)
    assert (predict(tree, table), tree.nodes[0].test.feature) == ([0, 1, 1, 0], "x0")
    assert [test.feature for test in audit(tree, table).ties(0)] == ["x0", "x1"]


def test_a_tree_2500_levels_deep(tmp_path):
    labels = [x % 2 for x in range(2501)]
    table = line(labels)
    tree = fit(table, CART)
    assert (tree.depth, tree.leaf_count) == (2500, 2501)
    dtref.save(tree, tmp_path / "deep.json")
    loaded = dtref.load(tmp_path / "deep.json")
    assert loaded == tree == pickle.loads(pickle.dumps(tree))
    assert hash(loaded) == hash(tree)
    assert repr(tree).count("Cut(") == 2500
    assert "x0" in str(tree)
    assert (
        predict(loaded, table) == predict(dtref.from_nested(dtref.to_nested(tree)), table) == labels
    )
    damaged = evolve(loaded, nodes=(*loaded.nodes[:-1], evolve(loaded.nodes[-1], prediction=1)))
    assert damaged != tree
    (finding,) = audit(damaged, table).findings
    assert (finding.node, finding.kind, len(finding.path)) == (5000, "wrong-leaf", 2500)


def quinlan():
    """Quinlan (1993), chapter 3: the twelfth day has lost its Outlook."""
    days = datasets.load("playtennis").to_rows()
    days[11][0] = None
    humidity = [85, 90, 78, 96, 80, 70, 65, 95, 70, 80, 70, 90, 75, 80]
    rows = [[day[0], wet, day[3]] for day, wet in zip(days, humidity, strict=True)]
    return Table.of(rows, [day[-1] for day in days], names=["Outlook", "Humidity", "Wind"])


def test_quinlans_measures_with_a_missing_outlook():
    outlook = dtref.measure(quinlan()).features[0]
    split = root(quinlan(), C45).contests[0].nominees[0]
    figures = split.before, split.after, split.gain, split.information, split.score
    assert [f"{figure:.3f}" for figure in figures] == ["0.961", "0.747", "0.199", "1.809", "0.110"]
    assert figures[1:] == (
        outlook.conditional_entropy,
        outlook.information_gain,
        outlook.split_information,
        outlook.gain_ratio,
    )
    assert (split.unknown, [branch.weight for branch in split.branches]) == (1, [3, 5, 5])


def test_quinlans_tree_and_prediction_with_missing_values():
    tree = fit(quinlan(), evolve(C45, criterion="entropy", max_depth=2, min_leaf=2))
    sunny = tree.nodes[3]
    assert (tree.nodes[0].test.feature, sunny.test) == (
        "Outlook",
        Cut("Humidity", Fraction(155, 2)),
    )
    assert [node.weight for node in tree.nodes[1:4]] == [n + Fraction(n, 13) for n in (3, 5, 5)]
    assert [tree.nodes[child].counts for child in sunny.children] == [(0, 2), (3, Fraction(5, 13))]
    # The book gives 56% for No and 44% for Yes.
    case = [["Sunny", None, "Weak"]]
    assert dtref.class_shares(tree, case) == [(Fraction(39, 70), Fraction(31, 70))]
    assert predict(tree, case) == ["No"]
    assert not tree.rounded


def test_rounded_weights_are_recorded_and_stay_close():
    random = Random(1)
    rows = [[random.choice([None, 0, 1, 2]) for _ in range(4)] for _ in range(30)]
    table = Table.of(rows, random.choices("pq", k=30))
    exact, coarse = (fit(table, evolve(ID3, weight_bits=bits)) for bits in (4096, 16))
    assert (exact.rounded, coarse.rounded) == (False, True)
    assert dtref.from_document(dtref.to_document(coarse)).rounded
    assert audit(exact, table).unchecked == ()
    assert "2^-16" in audit(coarse, table).unchecked[0]


def test_a_weight_is_rounded_to_the_nearest_step_only_when_it_must_be_and_never_to_nothing():
    def shared(left, right):
        table = Table.of([["a"], ["b"], [None]], list("pqp"), [left, right, 1])
        tree = fit(table, evolve(ID3, weight_bits=16))
        return tree.rounded, (tree.nodes[1].weight - left) * 2**16

    assert shared(1, 2**16 - 1) == (False, 1)
    assert shared(2, 2**16 - 1) == (True, 2)
    assert shared(3, 2**17 - 4) == (True, 2)
    assert shared(3, 2**17 - 1) == (True, 1)
    assert shared(1, 2**20) == (True, 1)


def test_each_reason_to_stop():
    assert root(line("aa"), CART).stop == "pure"
    assert root(line("ab"), CART, min_impurity=0.5).stop == "pure"
    assert root(line("ab"), CART, min_impurity=0.49).stop is None
    assert root(line("ab"), CART, max_depth=0).stop == "max_depth"
    assert root(line("ab"), CART, min_split_rows=3).stop == "min_split_rows"
    assert root(line("ab"), CART, min_leaf=2).stop == "no_split"
    assert root(line("ab"), CART, min_gain=0.5).stop == "no_gain"
    assert root(line("ab"), CART, min_decrease=0.5).stop is None


def test_rows_without_a_target_or_weight_are_left_out():
    table = line(["a", None, "b", "b"], [1, 1, 0, 1])
    assert (table.unlabelled, fit(table).nodes[0].test) == (1, Cut("x0", Fraction(3, 2)))


@pytest.mark.parametrize(
    ("rule", "threshold"), [("midpoint", 5), ("lower", 1), ("training-value", 5)]
)
def test_where_a_threshold_sits(rule, threshold):
    table = Table.of([[0, 1], [0, 9], [1, 4], [1, 5], [1, 7]], list("abccc"))
    assert fit(table, evolve(C45, threshold=rule)).nodes[1].test == Cut("x1", threshold)


def test_neighbours_must_differ_by_more_than_min_gap():
    table = Table.of([[0], [1], [3], [4]], list("abab"))
    assert (cuts(table, CART, min_gap=1), len(cuts(table, CART, min_gap=0.999))) == ([2], 3)


def test_poisson_can_refuse_a_branch_of_zeros():
    rules = evolve(CART, criterion="poisson")
    assert len(cuts(line([0, 1, 5, 0]), rules)) == 3
    assert cuts(line([0, 1, 5, 0]), rules, positive_means=True) == [Fraction(3, 2)]
    table = Table.of([["a"], ["b"], ["c"]], [0, 4, 5])
    assert root(table, rules).best[0].test.groups == (("a",), ("b", "c"))
    assert root(table, rules, positive_means=True).best[0].test.groups == (("a", "b"), ("c",))


@pytest.mark.parametrize(("rows", "least"), [(20, 2), (60, 3), (62, 4), (600, 25)])
def test_quinlans_least_branch_is_a_tenth_per_class_between_min_leaf_and_25(rows, least):
    table = line("a" + "b" * (rows - 1))
    tree = fit(table, evolve(C45, quinlan_limits=True, min_leaf=2, max_depth=1))
    assert tree.nodes[1].weight == least


def test_quinlan_asks_only_two_branches_to_reach_min_leaf():
    table = Table.of([[x] for x in "aabbc"], list("ppqqq"))
    assert root(table, C45, min_leaf=2).stop == "no_split"
    assert root(table, C45, min_leaf=2, quinlan_limits=True).stop is None
    assert root(table, C45, min_leaf=3, quinlan_limits=True).stop == "no_split"


def test_mdl_charges_for_the_thresholds_tried():
    (split,) = root(line("aaabbb"), C45, mdl=True).best
    assert (split.penalty, split.gain) == (dtref.log(5) / 6, 1 - dtref.log(5) / 6)
    assert root(line("abab"), C45, mdl=True).stop == "no_gain"
    assert root(Table.of([["u"], ["v"]], list("ab")), C45, mdl=True).best[0].penalty == 0


def test_the_average_gain_leaves_out_row_labels_unless_nothing_else_is_left():
    table = dtref.read_table(datasets.path("playtennis"))
    gains = [feature.information_gain for feature in dtref.measure(table).features]
    assert root(table, C45, average_guard=True).average == sum(gains[1:]) / 4
    only_days = evolve(table, features=table.features[:1])
    assert root(only_days, C45, average_guard=True).average == gains[0]


def test_under_a_tolerance_a_later_split_must_win_by_more():
    table = Table.of([[0, 0]] * 4 + [[0, 1]] + [[1, 1]] * 3, list("aaaabbbb"))  # Gains 3/10, 1/2.
    assert [s.test.feature for s in root(table, CART, tolerance=0.19).best] == ["x1"]
    assert [s.test.feature for s in root(table, CART, tolerance=0.2).best] == ["x0", "x1"]
    assert root(table, CART, tolerance=0.5).stop == "no_gain"


def test_the_pruning_of_quinlans_voting_example():
    """Quinlan (1993), chapter 4: pure leaves of 6, 9 and 1 rows give way to one leaf."""
    table = Table.of([["n"]] * 6 + [["y"]] * 9 + [["u"]], ["democrat"] * 15 + ["republican"])
    assert fit(table, C45).leaf_count == 3
    rules = evolve(C45, pruning="error-based")
    assert dtref.to_nested(fit(table, rules)) == "democrat"
    assert audit("democrat", table, rules).ok
    assert audit(fit(table, C45), table, rules).verdict == "faulty"
    assert fit(table, J48).leaf_count == 1


def test_collapse_drops_a_split_that_saves_no_error():
    table = Table.of([[0], [0], [1], [1], [1]], list("aaaab"))
    assert (fit(table).leaf_count, fit(table, evolve(CART, collapse=True)).leaf_count) == (2, 1)
    assert fit(line("aab"), evolve(CART, collapse=True)).leaf_count == 2


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"criterion": "chi"}, "criterion must be one of"),
        ({"raising": "yes"}, "raising must be one of"),
        ({"max_depth": -1}, "whole number from 0"),
        ({"max_depth": True}, "whole number"),
        ({"max_leaves": 0}, "whole number from 1"),
        ({"min_leaf_rows": None}, "whole number from 1"),
        ({"min_split_rows": 2.5}, "whole number from 2"),
        ({"min_leaf": -0.5}, "must not be negative"),
        ({"confidence": 0}, "above 0"),
        ({"confidence": 0.51}, "at most 0.5"),
        ({"mdl": True}, "in bits"),
        ({"positive_means": True}, "only to the Poisson"),
        ({"criterion": "poisson", "collapse": True}, "count classes"),
        ({"criterion": "poisson", "quinlan_limits": True}, "count classes"),
    ],
)
def test_rules_that_make_no_sense_are_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        Rules(**changes)


@pytest.mark.parametrize(
    ("table", "rules", "cause"),
    [
        (line("ab"), "cart-regression", "regression needs numbers"),
        (line([-1, 2]), evolve(CART, criterion="poisson"), "at least 0"),
        (line(range(2001)), CART, "2,000 classes"),
        (line("ab"), "c5", "no rules are called 'c5'"),
    ],
)
def test_a_target_that_the_rules_cannot_learn_is_refused(table, rules, cause):
    with pytest.raises(InputError, match=cause):
        fit(table, rules)


def test_measures_of_one_class_and_of_a_column_with_no_values():
    number, empty = dtref.measure(Table.of([[1, None], [2, None], [4, None]], list("aaa"))).features
    assert (number.threshold, number.information_gain) == (Fraction(3, 2), 0)
    assert (empty.information_gain, empty.conditional_entropy, empty.gain_ratio) == (0, None, None)


def test_progress_rises_from_zero_with_each_level():
    shares = []
    tree = fit(line("abababab"), progress=shares.append)
    assert (len(shares), shares[0]) == (tree.depth, 0)
    assert shares == sorted(set(shares)) and shares[-1] < 1
