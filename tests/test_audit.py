"""What an audit reports: each kind of finding, its figures, and rounding as against wrong."""

from fractions import Fraction

import pytest
from attrs import evolve

import dtref
from dtref import C45, CART, CART_REGRESSION, ID3, SKLEARN, Cut, InputError, Table, audit, datasets

TENNIS = datasets.load("playtennis")


def line(labels, weights=None):
    return Table.of([[x] for x in range(len(labels))], list(labels), weights)


def stump(threshold, low, high, feature="x0"):
    return {feature: {f"<= {threshold}": low, f"> {threshold}": high}}


def found(*arguments):
    return [(f.node, f.kind, f.severity) for f in audit(*arguments).findings]


def test_a_finding_gives_the_path_the_choices_the_scores_and_the_shortfall():
    tree = dtref.to_nested(dtref.fit(TENNIS, ID3))
    tree["Outlook"]["Sunny"] = {"Wind": {"Weak": "No", "Strong": "No"}}
    report = audit(tree, TENNIS, evolve(ID3, max_depth=2))
    (finding,) = report.findings
    ((test, branch),) = finding.path
    assert (test.feature, test.groups[branch]) == ("Outlook", ("Sunny",))
    assert (finding.chosen.feature, [t.feature for t in finding.best]) == ("Wind", ["Humidity"])
    assert finding.measure == "information gain"
    assert finding.score == dtref.information_gain([[2, 1], [1, 1]])
    assert finding.best_score == dtref.entropy([3, 2])
    assert finding.shortfall == dtref.conditional_entropy([[2, 1], [1, 1]])
    assert (report.verdict, report.ok, bool(report)) == ("faulty", False, False)
    assert dict(report.counts) == {"optimal": 6, "wrong": 1, "tied": 1}


@pytest.mark.parametrize(
    ("tree", "changes", "kind", "reason"),
    [
        ("a", {}, "early-stop", "the rules split it"),
        (stump(0.5, "a", "b"), {"max_depth": 1}, "suboptimal-split", "scores higher"),
        (stump(1.5, "a", "a"), {}, "wrong-leaf", "another class is larger"),
        (stump(1.5, "a", "z"), {}, "wrong-leaf", "no class of the table"),
        (stump(1.5, "a", "b"), {"max_depth": 0}, "late-stop", "greatest depth"),
        (stump(1.5, "a", "b"), {"min_split_rows": 5}, "late-stop", "too few rows"),
        (stump(1.5, "a", "b"), {"min_gain": 0.6}, "late-stop", "no split gains enough"),
        (stump(1.5, stump(0.5, "a", "a"), "b"), {}, "late-stop", "the same target"),
        (stump(1.5, "a", "b"), {"min_leaf": 3}, "illegal-split", "smaller than"),
        (stump(0.5, "a", "b"), {"min_gap": 1, "max_depth": 1}, "illegal-split", "take for equal"),
        (stump(9, "a", "b"), {"max_depth": 1}, "illegal-split", "the same way"),
        (stump(1.5, "a", "b"), {"numbers": "multiway"}, "illegal-split", "a branch of its own"),
        ({"x0": {(0, 1): "a", 2: "b", 3: "b"}}, {}, "illegal-split", "3 branches"),
        ({"x0": {(0, 3): "a", (1, 2): "a"}}, {"max_depth": 1}, "illegal-split", "no threshold"),
        ({"x0": {(0, 1): "a", 2: "b"}}, {}, "unrouted-rows", "no branch for the value 3"),
    ],
)
def test_each_kind_of_fault(tree, changes, kind, reason):
    (finding,) = audit(tree, line("aabb"), evolve(CART, **changes)).findings
    assert (finding.kind, finding.severity) == (kind, "wrong")
    assert reason in finding.reason


@pytest.mark.parametrize("threshold", [1, 1.0001, 1.5, 1.9999])
def test_any_threshold_that_divides_the_rows_alike_passes(threshold):
    assert audit(stump(threshold, "a", "b"), line("aabb"), CART, strict=True).ok


def test_a_strict_test_sends_the_threshold_the_other_way():
    assert audit({"x0": {"< 2": "a", ">= 2": "b"}}, line("aabb"), CART).ok
    assert not audit({"x0": {"< 1": "a", ">= 1": "b"}}, line("aabb"), CART).ok


def test_missing_values_must_be_routed_as_the_rules_say():
    table = Table.of([[0], [1], [None]], list("abb"))
    sided, plain = {"x0": {"<= 0.5": "a", "> 0.5 or missing": "b"}}, stump(0.5, "a", "b")
    assert found(sided, table, CART) == found(plain, table, C45) == []
    assert found(plain, table, CART) == found(sided, table, C45) == [(0, "unrouted-rows", "wrong")]


@pytest.mark.parametrize("criterion", ["gini", "entropy", "gain_ratio", "squared_error"])
@pytest.mark.parametrize(("extra", "severity"), [(1, "rounding"), (10**5, "wrong")])
def test_a_loss_of_a_part_in_a_trillion_is_rounding_unless_strict(criterion, extra, severity):
    table = line([0, 1, 0], [10**12, 10**12, 10**12 + extra])
    rules = evolve(CART, criterion=criterion, max_depth=1)
    tree = stump(0.5, 0, Fraction(10**12, 2 * 10**12 + extra) if rules.task == "regression" else 0)
    assert found(tree, table, rules) == [(0, "suboptimal-split", severity)]
    assert audit(tree, table, rules).ok == (severity == "rounding")
    assert audit(tree, table, rules, strict=True).verdict == "faulty"


def test_the_bound_for_rounding_is_a_share_of_the_nodes_impurity():
    table, tree = line("ab"), stump(0.5, "a", "b")  # Gini is 1/2, and all of it is gained.
    step, hair = audit(tree, table, CART).rounding_bound / 2, Fraction(1, 10**30)
    assert step == Fraction(1, 2 * 10**9)
    for off, severity in ((step, "rounding"), (step + hair, "wrong")):
        high, low = (evolve(CART, min_decrease=Fraction(1, 2) + sign * off) for sign in (1, -1))
        assert found(tree, table, high) == [(0, "late-stop", severity)]
        assert found("a", table, low) == [(0, "early-stop", severity)]


def test_stopping_at_no_gain_is_wrong_unless_the_rules_say_so():
    xor = Table.of([[0, 0], [0, 1], [1, 0], [1, 1]], list("nyyn"))
    (finding,) = audit("y", xor, CART).findings
    assert (finding.severity, finding.shortfall, len(finding.best)) == ("wrong", 0, 2)
    assert finding.reason.endswith("even for no gain")
    assert audit("y", xor, evolve(CART, min_gain=0)).ties(0) == ("n", "y")
    assert found(dtref.fit(xor), xor, evolve(CART, min_gain=0)) == [(0, "late-stop", "wrong")]


@pytest.mark.parametrize(
    ("said", "severities"),
    [
        (Fraction(1, 3), []),
        (1 / 3, []),
        (Fraction(1 / 3), []),
        (Fraction(1, 3) + Fraction(1, 10**30), ["rounding"]),
        (0.3333333333, ["rounding"]),
        (0.3333, ["wrong"]),
        ("a", ["wrong"]),
    ],
)
def test_a_mean_may_be_exact_or_the_nearest_float(said, severities):
    report = audit(said, line([0, 0, 1]), evolve(CART_REGRESSION, max_depth=0))
    assert [finding.severity for finding in report.findings] == severities


@pytest.mark.parametrize(
    ("said", "ok"), [(1.9, False), (2, True), (3, True), (6, True), (7, False)]
)
def test_any_median_passes(said, ok):
    rules = evolve(CART, criterion="absolute_error", max_depth=0)
    assert audit(said, line([0, 2, 6, 50]), rules).ok == ok


@pytest.mark.parametrize(("extra", "severity"), [(1, "rounding"), (10**4, "wrong")])
def test_a_class_that_loses_by_a_hair_of_weight(extra, severity):
    table = line("ab", [10**12, 10**12 + extra])
    (finding,) = audit("a", table, evolve(CART, max_depth=0)).findings
    assert (finding.severity, finding.shortfall, finding.best) == (severity, extra, ("b",))


def test_gain_ratio_picks_a_threshold_by_gain():
    table, rules = line("aaabab"), evolve(C45, max_depth=1)
    (finding,) = audit(stump(4.5, "a", "b"), table, rules).findings
    assert (finding.reason, finding.measure) == (
        "another split of the same feature gains more",
        "information gain",
    )
    assert finding.best == (Cut("x0", Fraction(5, 2)),)
    gains = (dtref.information_gain(c) for c in ([[3, 0], [1, 2]], [[4, 1], [0, 1]]))
    assert finding.shortfall == next(gains) - next(gains)


def test_under_gain_ratio_each_way_of_resolving_a_tie_on_gain_passes():
    """Two cuts of x0 gain the same, with ratios of 0.60 and 1. That of x1 is 0.75."""
    table = Table.of(list(enumerate("uuvuvww")), list("aababbc"))
    rules = evolve(C45, max_depth=1)
    tree = dtref.fit(table, rules)
    assert audit(tree, table).ties(0) == (tree.nodes[0].test, Cut("x0", Fraction(11, 2)))
    assert tree.nodes[0].test.feature == "x1"
    assert found(stump(5.5, "a", "c"), table, rules) == []
    assert found(stump(3.5, "a", "b"), table, rules) == [(0, "suboptimal-split", "wrong")]


def test_a_feature_below_the_average_gain_is_refused():
    table = Table.of([["abcd"[i // 2], i == 0] for i in range(8)] * 2, list("pqqqrrss") * 2)
    rules = evolve(C45, max_depth=1)
    (finding,) = audit(dtref.fit(table, rules), table, evolve(rules, average_guard=True)).findings
    assert (finding.severity, finding.reason) == ("wrong", "its gain is below the average gain")


def test_what_a_convention_costs_is_named_and_passes():
    table = Table.of([[16777216], [16777217]], [0, 1])
    report = audit(0, table, SKLEARN, strict=True)
    (finding,) = report.findings
    assert (report.ok, finding.severity) == (True, "convention")
    assert "float32" in finding.reason


def test_findings_come_gravest_first_and_then_from_the_root_down():
    table = line([0, 0, 1, 5, 5, 8])
    tree = stump(2.5, 0.3333333333, 7)
    rules = evolve(CART_REGRESSION, max_depth=1)
    assert found(tree, table, rules) == [(2, "wrong-leaf", "wrong"), (1, "wrong-leaf", "rounding")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("a", line("ab")), "which rules"),
        (("a", [[0]], CART), "expected a Table"),
        ((stump(1, "a", "b", "size"), line("ab"), CART), "size"),
        ((dtref.from_nested(stump(1, "No", "Yes", "Wind")), TENNIS, CART), "Wind"),
    ],
)
def test_what_cannot_be_audited_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        audit(*arguments)


@pytest.mark.parametrize("limit", [{"min_impurity": 0.4}, {"min_gap": 2}])
def test_limits_bind_whatever_the_precision(limit):
    table = dtref.Table.of([[x] for x in range(5)], list("aaaab"))
    rules = dtref.Rules(feature_precision="float64", **limit)
    assert dtref.audit(dtref.fit(table), table, rules).verdict == "faulty"


def test_tests_that_tie_on_a_node_may_differ_once_raised():
    columns = {"a": "0111101001101100001", "b": "3031202131200201112", "c": "0568128603164436051"}
    columns = {name: list(map(int, digits)) for name, digits in columns.items()}
    targets, rules = list("pqppqppqqpqpqqpqppq"), evolve(dtref.C45, pruning="error-based")
    tree = dtref.fit(dtref.Table.of(dict(reversed(columns.items())), targets), rules)
    assert dtref.audit(tree, dtref.Table.of(columns, targets)).verdict != "faulty"


def test_rows_that_stay_behind_in_training_do_so_in_prediction():
    table = dtref.Table.of([[1], [2], [None], [None], [None]], list("abaaa"))
    assert dtref.predict(dtref.fit(table, dtref.Rules(missing="majority")), [[None]]) == ["a"]
