"""`fit`, `decide` and `audit` against a learner and a judge that share no code with them."""

from collections import Counter
from fractions import Fraction
from random import Random

import pytest
from attrs import evolve

from dtref import Sample, audit, decide, fit
from dtref.trees.decide import right_tests
from tests import naive
from tests.tree_cases import (
    TEXTBOOK,
    altered,
    as_naive,
    as_split,
    as_tree,
    random_rows,
    seeds,
    table_of,
    with_limits,
)

CRITERIA = ("entropy", "gain_ratio", "gini", "misclassification", *naive.NUMERIC_TARGET)
OTHER_RULES = {
    "categories": ["multiway", "subset", "one-vs-rest"],
    "numbers": ["multiway"],
    "missing": ["fractional", "best-side", "majority", "stay"],
    "min_leaf_rows": [2, 3],
    "min_split_rows": [3, 4],
    "min_gain": [0, Fraction(1, 8)],
    "min_decrease": [Fraction(1, 18), Fraction(1, 8)],
}
each_kind = pytest.mark.parametrize("kind", [*TEXTBOOK, *CRITERIA])


def cases(kind, count):
    """A preset with limits, or a criterion with any mixture of the other rules."""
    for seed in seeds(count):
        random = Random(f"{kind} {seed}")
        if kind in TEXTBOOK:
            rules = with_limits(random, kind)
        else:
            others = {k: random.choice(v) for k, v in OTHER_RULES.items() if random.random() < 0.3}
            rules = evolve(with_limits(random, "cart"), criterion=kind, **others)
        yield random, random_rows(random, rules), rules


def assert_first_choices(tree, rows, rules, depth, whole):
    """The earlier column, the lower threshold, the first class. Subsets have no stated order."""
    right = naive.options(rows, rules, depth, whole)
    if isinstance(tree, naive.Leaf):
        assert (right[0], tree.value) == (None, naive.leaf_values(rows, rules.criterion)[0])
        return
    assert naive.division(tree.split) in map(naive.division, filter(None, right))
    if rules.criterion != "gain_ratio" or rules.categories == "multiway":
        assert tree.split.feature == right[0].feature
        assert tree.split.threshold is None or tree.split == right[0]
    for child, part in zip(tree.children, naive.branches(rows, tree.split, rules), strict=True):
        assert_first_choices(child, part, rules, depth + 1, whole)


@each_kind
def test_fit_grows_the_brute_force_tree(kind):
    for _, rows, rules in cases(kind, 30):
        grown = as_naive(fit(table_of(rows), rules), rows, rules)
        assert_first_choices(grown, rows, rules, 0, naive.weight(rows))


@each_kind
def test_decide_lists_every_best_split_with_its_score(kind):
    for _, rows, rules in cases(kind, 30):
        root = Sample.root(table_of(rows))
        decision = decide(root, rules)
        right = naive.options(rows, rules, 0, naive.weight(rows))
        assert (decision.stop is not None) == (None in right)
        assert float(decision.impurity) == float(naive.impurity(rows, rules.criterion))
        listed = [as_split(test, rows) for test in right_tests(decision, root, rules)]
        expected = set(map(naive.division, filter(None, right)))
        assert set(map(naive.division, listed)) == expected
        assert len(listed) == len(expected)
        score = naive.gain_ratio if rules.criterion == "gain_ratio" else naive.gain
        for split, same in zip(decision.best, listed, strict=False):
            assert float(split.score) == float(round(score(rows, same, rules), 60))


@each_kind
def test_any_way_of_breaking_ties_passes(kind):
    for random, rows, rules in cases(kind, 25):
        tree = as_tree(naive.learn(rows, rules, random.choice))
        report = audit(tree, table_of(rows), rules, strict=True, screen=random.random() < 0.7)
        assert (report.verdict, report.findings) == ("conforms", ()), (rows, rules)


@each_kind
def test_audit_and_the_naive_judge_agree_on_altered_trees(kind):
    verdicts = Counter()
    for random, rows, rules in cases(kind, 20):
        table, right = table_of(rows), naive.learn(rows, rules, random.choice)
        for _ in range(3):
            tree = altered(right, rows, rules, random)
            expected = "conforms" if naive.is_right(tree, rows, rules) else "faulty"
            report = audit(as_tree(tree), table, rules, strict=True, screen=random.random() < 0.7)
            assert report.verdict == expected, (rows, rules, tree, report.findings)
            verdicts[expected] += 1
    assert min(verdicts["conforms"], verdicts["faulty"]) >= 5
