"""Growth at its edges: XOR, great depth, fractional rows and each named rule."""

import math
import pickle
from fractions import Fraction
from itertools import combinations
from random import Random

import numpy as np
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
from dtref.exact import Difference
from dtref.trees.criteria import CRITERIA, difference, plurality
from dtref.trees.cuts import cut_between, thresholds, widened
from dtref.trees.decide import Contest, passes_guard, right_tests, winners
from dtref.trees.groupings import allowed_groups, every_subset
from dtref.trees.limits import counts_in_average
from dtref.trees.sample import UNKNOWN, Tally
from dtref.trees.splits import evaluate
from tests.tree_cases import TEXTBOOK, seeds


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


@pytest.mark.parametrize("held", [lambda nodes: nodes, tuple], ids=["in arrays", "as records"])
def test_the_shape_of_mitchells_tree(held):
    tree = fit(datasets.load("playtennis"), ID3)
    tree = evolve(tree, nodes=held(tree.nodes))
    assert (tree.depth, tree.leaf_count) == (2, 5)
    assert tree.parents == {1: 0, 2: 0, 3: 0, 4: 2, 5: 2, 6: 3, 7: 3}
    paths = [[test.groups[branch][0] for test, branch in tree.path(p)] for p in (7, 4, 6, 1, 0)]
    assert paths == [["Sunny", "Normal"], ["Rain", "Strong"], ["Sunny", "High"], ["Overcast"], []]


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


def test_only_a_column_of_numbers_has_thresholds():
    with pytest.raises(InputError, match="only numbers have thresholds"):
        thresholds(["a", "b"])
    with pytest.raises(InputError, match="column 'values'"):
        thresholds("12")
    with pytest.raises(InputError, match="compares 'x0' with a number, but it is categorical"):
        Sample.root(categories("p", "q")).branches(Cut("x0", 1))


def test_every_number_is_on_one_side_of_an_infinite_threshold():
    sample = Sample.root(line("ab"))
    assert sample.branches(Cut("x0", math.inf)).tolist() == [0, 0]
    assert sample.branches(Cut("x0", -math.inf)).tolist() == [1, 1]


def test_under_a_tolerance_the_training_value_is_the_last_that_a_scan_of_the_rows_takes():
    rules = evolve(C45, threshold="training-value", tolerance=2, min_gap=8)
    for seed in seeds(20):
        values = Random(seed).sample(range(-8, 16), 9)
        (column,) = Table.of([[value] for value in values], list("aaaabbbbb")).features
        for (low, below), (high, above) in combinations(enumerate(sorted(values)), 2):
            if above - below >= 4:
                taken = -math.inf
                for value in values:
                    if taken + 2 < value < (below + above) / 2 + 2:
                        taken = value
                cut = cut_between(column, low, high, None, rules)
                assert cut.threshold == max(below, taken)
                passing = [value for value in values if value < taken + 2 or value == below]
                assert widened(column, cut, rules) == Cut("x0", max(passing))


def test_only_a_training_value_under_a_tolerance_is_widened():
    (column,) = Table.of([[1], [2], [9]], list("aab")).features
    rules = evolve(C45, threshold="training-value", tolerance=2, min_gap=8)
    assert widened(column, Cut("x0", 1), rules) == Cut("x0", 2)
    for cut, changes in [
        (Cut("x0", 1), {"threshold": "lower"}),
        (Cut("x0", 1), {"tolerance": 0}),
        (Cut("x0", 1), {"tolerance": 1}),
        (Cut("x0", 1), {"min_gap": 7.9}),
        (Cut("x0", 9), {}),
        (Cut("x0", math.inf), {}),
    ]:
        assert widened(column, cut, evolve(rules, **changes)) is cut


@pytest.mark.parametrize("quinlan_limits", [False, True])
def test_a_branch_may_fall_short_of_min_leaf_by_the_tolerance(quinlan_limits):
    rules = evolve(C45, min_leaf=2.125, quinlan_limits=quinlan_limits)
    for table in (line("aabb"), categories("pp", "qq")):
        assert root(table, rules, tolerance=0.25).stop is None
        assert root(table, rules, tolerance=0.12).stop == "no_split"
        assert root(table, rules, min_leaf=1.5).stop is None


def test_quinlan_cuts_only_where_there_are_rows_for_two_branches_whatever_they_weigh():
    rules = evolve(C45, quinlan_limits=True, min_leaf=2)
    assert cuts(line("aab", [10] * 3), rules) == cuts(line("ab", [0.5] * 2), rules) == []
    assert len(cuts(line("aabb", [10] * 4), rules)) == 3


def test_quinlans_cap_of_25_applies_only_once_a_tenth_passes_min_leaf():
    rules = evolve(C45, quinlan_limits=True, min_leaf=30, max_depth=1)
    assert [fit(line("a" + "b" * n), rules).nodes[1].weight for n in (599, 600)] == [30, 25]


def test_mdl_is_charged_after_the_scan_and_a_threshold_must_still_gain():
    (split,) = root(line("aaaab"), C45, mdl=True, tolerance=1e-6).best
    assert split.gain == dtref.log(5) - 2
    idle = Table.of([[0], [0], [1], [1]], list("abab"))
    assert (root(idle, C45).stop, root(idle, C45, mdl=True).stop) == (None, "no_gain")


def test_under_a_tolerance_only_a_categorical_feature_stands_with_no_gain():
    table = Table.of([[0, "u"], [0, "u"], [1, "v"], [1, "v"]], list("abab"))
    assert [len(c.nominees) for c in root(table, C45, tolerance=0.01).contests] == [0, 1]


def test_thresholds_within_the_tolerance_of_the_best_are_nominated():
    (contest,) = root(line("abba"), CART, tolerance=0.01).contests
    assert [2 * split.test.threshold for split in contest.nominees] == [1, 5]


def test_the_guard_lets_a_gain_be_a_thousandth_below_the_average():
    (split,) = root(line("ab"), C45).best
    averages = Fraction("1.001"), Fraction("1.0010001"), None
    assert [passes_guard(split, average) for average in averages] == [True, False, False]


@pytest.mark.parametrize(("rows", "counted"), [(10, False), (11, True)])
def test_three_categories_to_ten_rows_are_too_many_for_the_average(rows, counted):
    table = Table.of([["abc"[n % 3], n] for n in range(rows)], ["p"] * rows)
    assert counts_in_average(table).tolist() == [counted, True]


def test_a_feature_wins_if_it_beats_the_weakest_nominee_of_another():
    (split,) = root(line("ab"), C45).best
    one, two, three = (evolve(split, score=score) for score in (1, 2, 3))
    contests = [Contest("x0", (), (three, one)), Contest("x1", (), (two,))]
    assert winners(contests, C45) == (three, two)


def test_the_parts_of_a_score():
    assert evaluate(Sample.root(line("ab")), Cut("x0", 0), CART).gain == Fraction(1, 2)
    assert CRITERIA["gini"].of(Tally(("a", "b"), (0, 0), 0)) == 0
    assert plurality([1, 3, 3], CART) == 1
    assert difference(3, 1) + 1 == 3
    assert difference(Difference(5, 1), 1) == 3


@pytest.mark.parametrize(
    ("criterion", "name"),
    [
        ("gini", "Gini"),
        ("misclassification", "error"),
        ("squared_error", "variance"),
        ("absolute_error", "absolute error"),
        ("poisson", "Poisson deviance"),
    ],
)
def test_the_working_names_the_criterion(criterion, name):
    working = dtref.explain(line([0, 1]), evolve(CART, criterion=criterion))
    assert f"decrease in {name}" in " ".join(str(working).split())


def categories(*targets):
    """Category a has the first targets, b the next, and so on."""
    pairs = [(chr(ord("a") + n), y) for n, some in enumerate(targets) for y in some]
    return Table.of([[x] for x, _ in pairs], [y for _, y in pairs])


def spelt(tests):
    return ["|".join(map("".join, test.groups)) for test in tests]


def groupings(table, rules=CART, **changes):
    return spelt(allowed_groups(Sample.root(table), table.features[0], evolve(rules, **changes)))


def test_subsets_come_in_the_order_of_counting_in_binary():
    table = categories(*"pqpqp")
    order = "a ab ac abc ad abd acd abcd ae abe ace abce ade abde acde"
    every = spelt(every_subset(Sample.root(table), table.features[0], CART))
    assert " ".join(text.split("|")[0] for text in every) == order
    assert groupings(table, criterion="misclassification") == every
    runs = groupings(categories([2], [1], [0], [3]), criterion="squared_error")
    assert runs == ["abc|d", "ad|bc", "abd|c"]
    assert groupings(categories(*"pqr"), categories="one-vs-rest") == ["a|bc", "b|ac", "c|ab"]


def test_only_runs_are_tried_where_the_node_has_two_classes():
    assert groupings(categories("p", "pq", "q")) == ["a|bc", "ab|c"]
    table = categories("p", "pq", "q", "r")
    node = Sample.root(table).where(np.arange(4))
    assert spelt(allowed_groups(node, table.features[0], CART)) == ["a|bc", "ab|c"]


def test_runs_are_enough_if_a_limit_spares_the_best():
    table = categories([0], [1, 1], [8, 8], [9, 9])
    assert groupings(table, criterion="squared_error", min_leaf=2) == ["ab|cd", "abc|d"]


@pytest.mark.parametrize(
    "limit", [{"min_leaf": 2}, {"min_leaf_rows": 2}, {"min_leaf": 2.25, "tolerance": 0.25}]
)
@pytest.mark.parametrize(
    ("table", "criterion"),
    [(categories("p", "pq", "q"), "gini"), (categories([0], [1, 1], [2]), "squared_error")],
)
def test_where_a_limit_bars_every_run_only_by_mean_gives_up(table, criterion, limit):
    assert groupings(table, criterion=criterion, **limit) == ["ac|b"]
    assert groupings(table, criterion=criterion, categories="by-mean", **limit) == []


@pytest.mark.parametrize("limit", ["min_leaf", "min_leaf_rows"])
def test_a_node_too_small_for_two_branches_needs_no_search_of_subsets(limit):
    table = categories(*([y] for y in range(21)))
    assert groupings(table, criterion="squared_error", **{limit: 11}) == []


def test_the_subsets_of_20_categories_are_tried_and_those_of_21_refused():
    def first(count):
        table = categories(*["p"] * count)
        return next(every_subset(Sample.root(table), table.features[0], CART))

    assert first(20).groups[0] == ("a",)
    with pytest.raises(InputError, match="21 categories, and the limit is 20"):
        first(21)


@pytest.mark.parametrize("rule", ["subset", "by-mean"])
def test_where_nothing_gains_one_subset_stands_for_all(rule):
    sample, rules = Sample.root(categories("pq", "pq", "pq")), evolve(CART, categories=rule)
    decision = decide(sample, rules)
    assert spelt(split.test for split in decision.best) == ["a|bc"]
    assert spelt(right_tests(decision, sample, rules)) == ["a|bc", "ab|c", "ac|b"]


def test_a_declared_category_gets_a_branch_with_no_rows():
    table = categories(*"pqp")
    node, rules = Sample.root(table).where(np.arange(2)), evolve(ID3, declared_values=True)
    assert spelt(allowed_groups(node, table.features[0], rules)) == ["a|b|c"]


@pytest.mark.parametrize(
    ("rule", "branches", "weights"),
    [
        ("majority", [0, 1, 1, UNKNOWN], [1, 3]),
        ("majority", [0, 1, UNKNOWN], [1, 1]),
        ("majority", [0, 1, 2, 2, UNKNOWN], [1, 1, 3]),
        ("fractional", [0, 0, UNKNOWN], [3, 0]),
        ("fractional", [UNKNOWN] * 4, [2, 2]),
    ],
)
def test_where_rows_without_a_branch_go(rule, branches, weights):
    sample = Sample.root(line("a" * len(branches)))
    children = sample.divide(np.array(branches), len(weights), evolve(CART, missing=rule))
    assert [child.weight for child in children] == weights


def test_some_rows_of_a_node_are_at_its_depth_and_weigh_the_same():
    some = Sample(line("aab"), np.arange(3), np.array([1, 2, 4])).where(np.array([0, 2]))
    assert (some.depth, some.weight) == (0, 5)


def test_shared_weights_are_in_lowest_terms_and_rounded_only_past_the_finest_step():
    table, rules = line("aab"), evolve(ID3, weight_bits=16)
    sizes = (1, 2, 3, 6, 10, 300, 2**16 - 1)
    for left, right, lacking in combinations(sizes * 2, 3):
        for unit in (1, 3, 6):
            node = Sample(table, np.arange(3), np.array([left, right, lacking]), unit)
            child, _ = node.divide(np.array([0, 1, UNKNOWN]), 2, rules)
            weights = [Fraction(left, unit), Fraction(lacking * left, unit * (left + right))]
            least = math.lcm(*(weight.denominator for weight in weights))
            assert (child.unit, child.rounded) == (min(least, 2**16), least > 2**16)
            assert child.rounded or child.weights.tolist() == [w * least for w in weights]


@pytest.mark.parametrize(("weight", "kind"), [(2**61 - 1, np.int64), (2**61, object)])
def test_shared_weights_leave_machine_integers_before_they_can_overflow(weight, kind):
    node = Sample(line("ab"), np.arange(2), np.array([weight, weight]))
    child, _ = node.divide(np.array([0, UNKNOWN]), 2, ID3)
    assert (child.weights.dtype, child.weight) == (kind, 2 * weight)


def test_a_tally_of_decimals_is_measured_in_their_own_unit():
    tally = Sample.root(line([0.1, 0.7])).tally("regression")
    assert tally.values == (Fraction(1, 10), Fraction(7, 10))
    assert CRITERIA["squared_error"].of(tally) == Fraction(9, 100)
    assert CRITERIA["absolute_error"].of(tally) == Fraction(3, 10)
    assert CRITERIA["entropy"].name == "entropy"


@pytest.mark.parametrize(
    ("counts", "tolerance", "first"),
    [
        ((2, 3), 0.5, 1),
        ((2, 3), 1, 0),
        ((2, Fraction(9, 4)), 0.5, 0),
        ((Fraction(9, 4), Fraction(5, 2)), 0.5, 0),
    ],
)
def test_a_later_class_must_lead_by_more_than_the_tolerance(counts, tolerance, first):
    assert plurality(counts, evolve(CART, tolerance=tolerance)) == first


def test_a_slight_tolerance_widens_a_threshold_too():
    (column,) = Table.of([[1], [1.05], [9]], list("aab")).features
    rules = evolve(C45, threshold="training-value", tolerance=0.1, min_gap=1)
    assert widened(column, Cut("x0", 1), rules) == Cut("x0", Fraction(105, 100))
