"""Pruning and the limit on leaves, against a search of every subtree, and audits of the results."""

from fractions import Fraction
from itertools import pairwise, product
from random import Random
from statistics import NormalDist

import pytest
from attrs import evolve

from dtref import CART, PRESETS, InputError, Table, audit, fit, from_nested, pruning_path, to_nested
from dtref.trees import Sample, prune
from dtref.trees.prune.estimates import estimated_errors
from tests import naive, naive_pruning
from tests.tree_cases import (
    TEXTBOOK,
    as_naive,
    as_tree,
    random_rows,
    seeds,
    table_of,
)

KINDS = {name: evolve(PRESETS[name], weight_bits=4096) for name in TEXTBOOK} | {
    "errors": evolve(CART, ccp_cost="errors"),
    "absolute_error": evolve(CART, criterion="absolute_error"),
    "poisson": evolve(CART, criterion="poisson"),
}
ALPHAS = [0, Fraction(1, 50), Fraction(1, 18), Fraction(1, 10), Fraction(1, 8), Fraction(1, 4)]
each_kind = pytest.mark.parametrize("kind", KINDS)


def cases(kind, count, **options):
    for seed in seeds(count):
        random, rules = Random(f"{kind} {seed}"), KINDS[kind]
        rows = random_rows(random, rules, (6, 8, 10), **{"missing": (0, 0, 0.1), **options})
        yield random, rows, table_of(rows), rules


@each_kind
def test_cost_complexity_gives_the_smallest_of_the_cheapest_subtrees(kind):
    for random, rows, table, rules in cases(kind, 10):
        full = as_naive(fit(table, rules), rows, rules)
        rules = evolve(rules, ccp_alpha=random.choice(ALPHAS))
        expected = naive_pruning.cost_complexity(full, rows, rules)
        assert as_naive(fit(table, rules), rows, rules) == expected


@each_kind
def test_the_path_is_the_lower_hull_of_all_subtrees(kind):
    for _, rows, table, rules in cases(kind, 8):
        hull = naive_pruning.path(as_naive(fit(table, rules), rows, rules), rows, rules)
        found = [(float(e.alpha), e.leaves, float(e.cost)) for e in pruning_path(table, rules)]
        assert found == [(float(a), size, float(round(cost, 60))) for a, size, cost in hull]


def test_the_tree_changes_exactly_at_each_alpha():
    table = Table.of([[x] for x in range(12)], list("aaaabaabbbab"))
    path = pruning_path(table)
    assert len(path) > 2
    for before, entry in pairwise(path):
        assert fit(table, evolve(CART, ccp_alpha=entry.alpha)).leaf_count == entry.leaves
        just_under = entry.alpha - Fraction(1, 10**30)
        assert fit(table, evolve(CART, ccp_alpha=just_under)).leaf_count == before.leaves
    assert pruning_path(table, evolve(CART, ccp_alpha=1)) == path


@each_kind
def test_cost_complexity_passes_under_any_ties(kind):
    for random, rows, table, rules in cases(kind, 12):
        rules = evolve(rules, ccp_alpha=random.choice(ALPHAS))
        tree = naive_pruning.cost_complexity(naive.learn(rows, rules, random.choice), rows, rules)
        report = audit(as_tree(tree), table, rules, strict=True)
        assert report.ok, (rows, rules, report.findings)


def every_tree(rows, rules, depth=0):

    trees = []
    for split in naive.options(rows, rules, depth, 1):
        if split is None:
            trees.append(naive.Leaf(naive.leaf_values(rows, rules.criterion)[0]))
        else:
            parts = naive.branches(rows, split, rules)
            below = product(*(every_tree(part, rules, depth + 1) for part in parts))
            trees += [naive.Fork(split, children) for children in below]
    return trees


def small_cases(kind, count):
    """Tables on which every way of breaking ties can be listed."""
    for seed in seeds(count):
        random, rules = Random(f"{kind} {seed}"), KINDS[kind]
        rows = [(x[:2], y, w) for x, y, w in random_rows(random, rules, (5, 6), (0,))]
        yield random, rows, rules, every_tree(rows, rules)


@each_kind
def test_a_subtree_passes_just_when_some_way_of_breaking_ties_prunes_to_it(kind):
    for random, rows, rules, full in small_cases(kind, 6):
        rules = evolve(rules, ccp_alpha=random.choice(ALPHAS))
        right = {naive_pruning.cost_complexity(tree, rows, rules) for tree in full}
        for tree in naive_pruning.subtrees(random.choice(full), rows, rules):
            report = audit(as_tree(tree), table_of(rows), rules, strict=True)
            assert report.verdict == ("conforms" if tree in right else "faulty"), (
                rows,
                rules,
                tree,
            )


@each_kind
def test_max_leaves_makes_the_most_useful_splits_first(kind):
    for random, rows, table, rules in cases(kind, 10):
        full = as_naive(fit(table, rules), rows, rules)
        rules = evolve(rules, max_leaves=random.randint(1, 5))
        assert as_naive(fit(table, rules), rows, rules) == naive_pruning.best_first(
            full, rows, rules
        )


@each_kind
def test_max_leaves_passes_under_any_ties(kind):
    for random, rows, table, rules in cases(kind, 12):
        rules = evolve(rules, max_leaves=random.randint(1, 6))
        full = naive.learn(rows, rules, random.choice)
        tree = naive_pruning.best_first(full, rows, rules, random.choice)
        report = audit(as_tree(tree), table, rules, strict=True)
        assert report.ok, (rows, rules, report.findings)


@each_kind
def test_a_subtree_passes_just_when_best_first_growth_can_reach_it(kind):
    for random, rows, rules, full in small_cases(kind, 5):
        rules = evolve(rules, max_leaves=random.randint(2, 4))
        orders = (naive.first, lambda tied: tied[-1])
        right = {naive_pruning.best_first(t, rows, rules, order) for t in full for order in orders}
        for tree in naive_pruning.subtrees(random.choice(full), rows, rules):
            report = audit(as_tree(tree), table_of(rows), rules, strict=True)
            assert report.verdict == ("conforms" if tree in right else "faulty"), (
                rows,
                rules,
                tree,
            )


@pytest.mark.parametrize("last", [0, 1])
def test_either_of_two_tied_splits_may_be_the_last_that_fits(last):
    """Both halves are XOR, so splitting either gains nothing and uncovers splits that gain much."""
    rows = [[half, a, b] for half in (0, 1) for a in (0, 1) for b in (0, 1)]
    table = Table.of(rows, [2 * half + (a ^ b) for half, a, b in rows])

    def half(low, split):
        inner = {"x2": {0: low, 1: low + 1}}, {"x2": {0: low + 1, 1: low}}
        return {"x1": {0: inner[0], 1: inner[1]} if split else {0: low, 1: low}}

    tree = {"x0": {side: half(2 * side, side != last) for side in (0, 1)}}
    assert audit(tree, table, evolve(CART, max_leaves=6)).ok
    assert audit(tree, table, evolve(CART, max_leaves=7)).verdict == "faulty"
    assert audit(tree, table, evolve(CART, max_leaves=5)).verdict == "faulty"


@pytest.mark.parametrize("categories", ["abcd", "abcdefghijkl"])
def test_a_pruned_leaf_may_rest_on_any_subset_that_gains_nothing(categories):
    """XOR of `x0 = a` with x1, where a weighs as much as the rest, so that nothing gains."""
    rows = [[c, x] for c in categories for x in "uv"]
    weights = [len(categories) - 1 if c == "a" else 1 for c, _ in rows]
    table = Table.of(rows, [int((c == "a") ^ (x == "u")) for c, x in rows], weights)
    # Setting a apart gives 4 pure leaves, which save 1/6 each. Any other subset needs 6.
    rules = evolve(CART, ccp_alpha=Fraction(1, 8))
    assert fit(table, rules).leaf_count == 4
    assert audit(0, table, rules).ok
    if len(categories) == 4:
        assert audit(0, table, evolve(CART, ccp_alpha=Fraction(1, 20))).verdict == "faulty"


@pytest.mark.parametrize("kind", ["id3", "c4.5", "cart", "cart-regression", "absolute_error"])
def test_reduced_error_gives_the_smallest_subtree_with_the_fewest_errors(kind):
    gaps = (0, 0.1) if KINDS[kind].missing == "fractional" else (0,)
    for seed in seeds(12):
        random, rules = Random(f"{kind} {seed}"), KINDS[kind]
        both = random_rows(random, rules, (16,), gaps)
        rows, held_out = both[:8], both[8:]
        full = as_naive(fit(table_of(rows), rules), rows, rules)
        tree = fit(table_of(rows), rules, validation=table_of(held_out))
        expected = naive_pruning.reduced_error(full, rows, held_out, rules)
        assert as_naive(tree, rows, rules) == expected
        report = audit(tree, table_of(rows))
        assert (report.verdict, report.findings) == ("inconclusive", ())


def test_reduced_error_needs_a_validation_table_and_still_has_its_splits_judged():
    table, rules = Table.of([[1], [2], [3]], list("aab")), evolve(CART, pruning="reduced-error")
    with pytest.raises(InputError, match="needs a validation table"):
        fit(table, rules)
    assert audit({"x0": {"<= 1.5": "a", "> 1.5": "a"}}, table, rules).verdict == "faulty"


def test_min_decrease_is_met_by_equality_and_scaled_by_the_share_of_the_node():
    table = Table.of([[x] for x in range(8)], list("aaaabbbc"))
    # Under the root, b b b | c lowers Gini by 3/8 on half the rows.
    enough = fit(table, evolve(CART, min_decrease=Fraction(3, 16)))
    assert enough.leaf_count == 3
    stricter = evolve(CART, min_decrease=Fraction(1, 5))
    assert to_nested(fit(table, stricter)) == {"x0": {"<= 3.5": "a", "> 3.5": "b"}}
    assert [(f.node, f.kind) for f in audit(enough, table, stricter).findings] == [(2, "late-stop")]


@pytest.mark.parametrize("preset", ["id3", "c4.5", "cart", "cart-multiway"])
@pytest.mark.parametrize(
    "changes",
    [{"pruning": "error-based"}, {"collapse": True}, {"max_leaves": 6}, {"ccp_alpha": 0.03}],
    ids=str,
)
def test_a_tree_grown_with_the_columns_reversed_is_never_called_faulty(preset, changes):
    rules = evolve(PRESETS[preset], **changes)
    for seed in (*seeds(6), 32):  # Under ID3, the last raises a branch that a tie chose.
        table = table_of(random_rows(Random(f"{preset} {seed}"), rules, (12, 20, 30)))
        tree = fit(evolve(table, features=table.features[::-1]), rules)
        report = audit(tree, table, strict=True)
        assert report.verdict != "faulty", (seed, report.findings)


@pytest.mark.parametrize("preset", ["id3", "c4.5", "cart"])
def test_raising_a_branch_loses_no_rows(preset):
    rules = evolve(PRESETS[preset], pruning="error-based")
    for seed in seeds(40):
        rows = random_rows(Random(f"{preset} {seed}"), rules, (12, 20, 30))
        tree = fit(table_of(rows), rules)
        assert sum(node.weight for node in tree.nodes if not node.test) == naive.weight(rows)


@pytest.mark.parametrize(("rows", "rate"), [(6, 0.206), (9, 0.143), (1, 0.75)])
def test_quinlans_upper_limits_for_a_leaf_without_errors(rows, rate):
    assert round(float(estimated_errors(rows, 0, Fraction(1, 4))) / rows, 3) == rate


@pytest.mark.parametrize(("rows", "errors"), [(16, 1), (14, 5), (100, 37), (Fraction(7, 2), 2)])
def test_with_errors_the_limit_is_wilsons_with_half_an_error_added(rows, errors):
    limit = float(estimated_errors(rows, errors, Fraction(1, 4)))
    deviation = (limit * (1 - limit / rows)) ** 0.5
    assert (limit - errors - 0.5) / deviation == pytest.approx(NormalDist().inv_cdf(0.75))


def test_estimates_at_the_edges():
    none, half, one = (float(estimated_errors(6, Fraction(e, 2), Fraction(1, 4))) for e in range(3))
    assert half == pytest.approx((none + one) / 2)
    assert float(estimated_errors(0, 0, Fraction(1, 4))) == 0
    assert float(estimated_errors(Fraction(3, 2), 1, Fraction(1, 4))) == 1.5


def test_a_search_of_ties_that_is_cut_short_is_inconclusive(monkeypatch):
    table = Table.of([[x] for x in range(8)], list("aabbaabb"))
    rules = evolve(CART, ccp_alpha=0)
    assert audit("a", table, rules).verdict == "faulty"
    monkeypatch.setattr("dtref.oracle.audit.pruned.MAX_TRIALS", 0)
    assert audit("a", table, rules).verdict == "inconclusive"


def test_a_wide_tolerance_does_not_move_a_threshold_past_the_rows_that_it_parts():
    table = Table.of([[x / 1000] for x in range(20)], ["a"] * 10 + ["b"] * 10)
    tree = fit(table, evolve(PRESETS["j48"], tolerance=0.002))
    assert [node.counts for node in tree.nodes] == [(10, 10), (10, 0), (0, 10)]


def test_a_raised_test_does_not_take_one_spelling_of_a_category_for_another():
    """Under `a`, the row with the other spelling has no branch, so nothing can be raised."""
    rows = [["a", "\xe9"]] * 6 + [["a", "z"]] * 6 + [["b", "e\u0301"]]
    table = Table.of(rows, ["p"] * 6 + ["q"] * 6 + ["p"])
    rules = evolve(PRESETS["id3"], pruning="error-based")
    grown = from_nested({"x0": {"a": {"x1": {"\xe9": "p", "z": "q"}}, "b": "p"}})
    steps = prune.error_based(evolve(grown, classes=("p", "q")), Sample.root(table), rules).steps
    assert (steps[-1].node, steps[-1].as_branch) == (0, None)
