"""Planted mistakes are caught, shrunk and named, and right learners pass."""

from random import Random

import pytest
from attrs import evolve

import dtref
from dtref.oracle.check.cases import FitCase, MeasureCase
from dtref.oracle.check.generate import Scope, fit_case
from dtref.oracle.check.judge import judge
from dtref.oracle.check.plan import Plan
from dtref.oracle.check.run import run
from dtref.oracle.diagnosis.trees import Sighting, diagnose, diagnose_audit
from tests import planted
from tests.campaign import check_mistake, check_right, program
from tests.running import run as command

SAMPLE = Random(0).sample(sorted(planted.TREE_MISTAKES), 3)


@pytest.mark.parametrize("name", [*SAMPLE, *planted.MEASURE_MISTAKES])
def test_the_search_alone_catches_shrinks_and_names_a_mistake(name):
    result, words = check_mistake(name, seed=1, vectors=False)
    assert result.verdict == "faulty"
    assert result.failures[0].outcome.case.size[0] <= 10
    assert words in str(result.failures[0].diagnosis)


@pytest.mark.parametrize("turn", range(5))
def test_a_right_learner_passes(turn):
    result = check_right(turn, seed=turn, cases=60)
    assert (result.verdict, result.notes) == ("conforms", ())
    assert result.counts["fit"] > 100


def test_rounded_shares_of_rows_at_a_limit_in_the_rules_raise_no_alarm():
    """In floats, shares of rows that add up to 2 can fall short of it."""
    plan = Plan(rules=evolve(dtref.C45, min_leaf=2), cases=700, vectors=False)
    learner = program("c4.5", [], accepts=planted.ACCEPTS)
    result = run(evolve(learner, greeting=evolve(learner.greeting, ops=("fit",))), plan)
    assert result.verdict == "conforms"
    assert "were not sent" in result.notes[0]


def test_a_convention_comes_with_options_under_which_the_program_passes():
    learner = program("cart", ["stops-at-zero-gain"], accepts=["numeric"])
    (cause, *_) = run(learner, Plan(cases=20)).failures[0].diagnosis.causes
    assert cause.options == "--rules cart --set min_gain=0"
    assert run(learner, Plan(rules=evolve(dtref.CART, min_gain=0), cases=20)).ok


def sightings(switches, count=40):
    random, learner, plan = Random(0), program("cart", switches), Plan()
    cases = [fit_case(random, Scope(plan.rules, frozenset(["numeric"])), 10) for _ in range(count)]
    outcomes = [judge(case, learner.ask(case.request()), plan) for case in cases]
    return [
        Sighting(o.report.tree, o.case.table(), o.case.rules(plan.rules), not o.failed)
        for o in outcomes
    ]


def test_two_causes_are_named_together():
    found = str(diagnose(sightings(["hidden-min-split", "float32-features"]), dtref.CART))
    assert "float32" in found
    assert "fewer than 3 rows" in found


def test_a_cause_that_the_right_answers_refute_is_not_named():
    wrong = [sighting for sighting in sightings(["unweighted-children"]) if not sighting.ok]
    assert "without their sizes" in str(diagnose(wrong, dtref.CART))
    assert str(diagnose(wrong + sightings([]), dtref.CART)) == "no known cause fits"


def test_a_diagnosis_says_when_its_time_ran_out():
    table = dtref.datasets.load("playtennis")
    report = dtref.audit(dtref.fit(table, evolve(dtref.ID3, max_depth=1)), table, "id3")
    assert "time" in str(diagnose_audit(report, table, seconds=-1))


def test_audit_prints_a_diagnosis(tmp_path):
    tree = str(tmp_path / "stump.json")
    command("fit", "playtennis", "--rules", "id3", "--max-depth", "1", "-o", tree)
    assert (
        "--rules id3 --set max_depth=1" in command("audit", tree, "playtennis", "--rules=id3").out
    )
    found = command("audit", tree, "playtennis", "--rules=id3", "--json").json
    assert "depth limit of 1" in found["diagnosis"]
    assert command("audit", tree, "playtennis", "--json").json["diagnosis"] is None


def stump(**test):
    return {
        "nodes": [{"feature": "a", "children": [1, 2], **test}, {"predict": "p"}, {"predict": "q"}]
    }


@pytest.mark.parametrize(
    ("values", "test", "status"),
    [
        ((0.1, 0.2), {"threshold": 0.1}, "right"),  # The binary 0.1 is above 1/10.
        ((0.1, 0.2), {"threshold": "0.1"}, "right"),
        ((0.1, 0.3), {"threshold": 0.3}, "wrong"),  # The binary 0.3 is below 3/10.
        ((0.1, 0.2), {"threshold": 0.2, "strict": True}, "right"),
        ((0.1, 0.2), {"threshold": "1/7"}, "right"),
        ((1.2345678901234568e20, 2e20), {"threshold": 123456789012345680000}, "right"),
        ((0.1, 0.2), {"threshold": float("nan")}, "malformed"),
        ((0.1, 0.2), {"threshold": 0.15, "feature": "z"}, "malformed"),
        ((0.1, 0.2), {"threshold": 0.15, "children": [0, 1]}, "malformed"),
        (("u", "v"), {"groups": [[{}], ["v"]]}, "malformed"),
    ],
)
def test_an_answer_is_read_as_binary_values(values, test, status):
    assert judge(FitCase.of([values], "pq"), stump(**test), Plan()).status == status


@pytest.mark.parametrize(
    ("op", "arguments", "value", "status"),
    [
        ("gain_ratio", (((2, 3),),), None, "right"),
        ("gain_ratio", (((2, 3),),), 0, "right"),
        ("gain_ratio", (((2, 3),),), 1, "wrong"),
        ("kl_divergence", ((1, 1), (1, 0)), "inf", "right"),
        ("kl_divergence", ((1, 1), (1, 0)), 1e9, "wrong"),
        ("mutual_information", (((2, 3), (2, 3)),), -2.2e-16, "right"),
        ("variance", ((0, 2e-9),), 0, "wrong"),
        ("entropy", ((1, 1),), float("nan"), "wrong"),
        ("entropy", ((1, 1),), True, "malformed"),
        ("entropy", ((1, 1),), [1], "malformed"),
    ],
)
def test_the_edges_of_a_measure(op, arguments, value, status):
    assert judge(MeasureCase(op, arguments), {"value": value}, Plan()).status == status


def test_a_seed_repeats_a_run_and_only_what_is_accepted_is_sent():
    def requests(seed):
        learner, sent = program("cart", [], accepts=["categorical", "max_depth"]), []
        answer = learner.answerers["fit"]
        learner.answerers["fit"] = lambda request: sent.append(request) or answer(request)
        run(
            learner, Plan(rules=evolve(dtref.CART, max_depth=2), seed=seed, cases=20, vectors=False)
        )
        return sent

    sent = requests(3)
    assert sent == requests(3) != requests(4)
    assert {key for r in sent for key in r} == {
        "op",
        "task",
        "columns",
        "rows",
        "targets",
        "max_depth",
    }
    assert all("max_depth" in request for request in sent)
    assert {type(cell) for r in sent for row in r["rows"] for cell in row} == {str}


def test_extreme_inputs_are_sent_only_when_asked_for():
    learner = program("cart", [], accepts=["numeric"])
    assert run(learner, Plan(cases=0)).ok
    assert "cart/adjacent-floats" in run(learner, Plan(cases=0, extreme=True)).failing


def test_a_large_table_is_not_audited_under_rules_that_floats_refute(monkeypatch):
    random, criteria = Random(0), set()
    rows = [[random.random(), random.random()] for _ in range(400)]
    table = dtref.Table.of(rows, [int(a + b > 2 * random.random()) for a, b in rows])
    rules = evolve(dtref.CART, max_depth=3)
    report = dtref.audit(dtref.fit(table, evolve(rules, criterion="entropy")), table, rules)

    def audit(tree, table, rules, **keywords):
        criteria.add(rules.criterion)
        return dtref.audit(tree, table, rules, **keywords)

    monkeypatch.setattr("dtref.oracle.diagnosis.trees.audit", audit)
    assert "by information gain" in str(diagnose_audit(report, table, seconds=60))
    assert criteria == {"gini", "entropy"}
