"""Laws of trees, and the theorems behind each shortcut with the cases where they stop holding."""

import json
from fractions import Fraction

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import dtref
from dtref import (
    CART,
    CART_REGRESSION,
    PRESETS,
    Cut,
    Groups,
    InputError,
    Sample,
    Table,
    decide,
    fit,
)
from dtref.testing import training_tables
from tests import naive
from tests.tree_cases import TEXTBOOK


@st.composite
def problems(draw, missing=True, weights=True, limits=True):
    rules = PRESETS[draw(st.sampled_from(TEXTBOOK))]
    if limits:
        depths, sizes = st.sampled_from([None, 1, 2]), st.sampled_from([0, 1, 2])
        rules = evolve(rules, max_depth=draw(depths), min_leaf=draw(sizes))
    return draw(training_tables(task=rules.task, missing=missing, weights=weights)), rules


@given(problems(), st.data())
def test_row_order_does_not_matter(problem, data):
    table, rules = problem
    order = data.draw(st.permutations(range(len(table))))
    rows = [table.to_rows()[place] for place in order]
    weights = table.weights is not None and [
        Fraction(w, table.unit) for w in table.weights[order].tolist()
    ]
    shuffled = Table.of(rows, "y", weights or None, names=[*table.names, "y"])
    assert tuple(fit(shuffled, rules).nodes) == tuple(fit(table, rules).nodes)


@given(problems(weights=False), st.data())
def test_whole_weights_are_repeated_rows(problem, data):
    table, rules = problem
    times = [1, *(data.draw(st.integers(0, 3)) for _ in range(len(table) - 1))]
    repeated = table.take(np.arange(len(table)).repeat(times))
    weighted, plain = fit(evolve(table, weights=np.array(times)), rules), fit(repeated, rules)
    if weighted.classes == plain.classes:  # A class can lose all its weight and stay listed.
        assert weighted == plain
    assert dtref.to_nested(weighted) == dtref.to_nested(plain)


@given(problems())
def test_an_increasing_map_of_the_features_keeps_the_partitions(problem):
    table, rules = problem

    def mapped(column):
        return [x if x is None or isinstance(x, str) else x**3 + 2 * x - 7 for x in column.values()]

    other = Table.of({c.name: mapped(c) for c in table.features}, table.target)
    other = evolve(table, features=other.features)
    before, after = fit(table, rules), fit(other, rules)
    assert [evolve(node, test=node.test and node.test.feature) for node in before.nodes] == [
        evolve(node, test=node.test and node.test.feature) for node in after.nodes
    ]
    assert dtref.predict(before, table) == dtref.predict(after, other)


@given(problems(missing=False, weights=False, limits=False))
def test_a_full_tree_fits_any_consistent_table(problem):
    table, rules = problem
    places = {tuple(row[:-1]): place for place, row in enumerate(table.to_rows())}
    table = table.take(np.array([places[tuple(row[:-1])] for row in table.to_rows()]))
    exactly = (lambda y: Fraction(str(y))) if rules.task == "regression" else str
    assert dtref.predict(fit(table, rules), table) == [exactly(row[-1]) for row in table.to_rows()]


@given(problems())
def test_children_partition_their_parent(problem):
    table, rules = problem
    tree = fit(table, evolve(rules, weight_bits=4096))
    assert tree.nodes[0].weight == Fraction(table.total_weight, table.unit)
    for node in (node for node in tree.nodes if node.test):
        children = [tree.nodes[child] for child in node.children]
        assert all(child.weight > 0 for child in children)
        assert sum(child.weight for child in children) == node.weight
        if tree.classes:
            assert tuple(map(sum, zip(*(c.counts for c in children), strict=True))) == node.counts
        else:
            assert sum(c.weight * c.prediction for c in children) == node.weight * node.prediction


@given(problems())
def test_a_fitted_tree_passes_its_own_audit_in_every_form(problem):
    table, rules = problem
    tree = fit(table, rules)
    for form in (tree, dtref.to_document(tree), dtref.to_nested(tree)):
        report = dtref.audit(form, table, rules, strict=True)
        assert (report.verdict, report.findings, report.unchecked) == ("conforms", (), ())


@given(problems())
def test_saving_and_loading_changes_nothing(problem):
    table, rules = problem
    tree = fit(table, rules)
    loaded = dtref.from_document(json.loads(json.dumps(dtref.to_document(tree))))
    assert loaded == tree
    assert dtref.predict(loaded, table) == dtref.predict(tree, table)


def rows_of(counts, values):
    """A row for each value and class, weighing its count."""
    return [
        ((value,), label, Fraction(count))
        for value, row in zip(values, counts, strict=False)
        for label, count in enumerate(row)
        if count
    ]


def best_sides(rows, rules):
    """The brute-force best splits of the one feature, each as its first group."""
    return {"".join(map(str, s.groups[0])) for s in naive.options(rows, rules, 0, 1) if s}


def found_sides(rows, rules):
    values, labels, weights = map(list, zip(*rows, strict=True))
    best = decide(Sample.root(Table.of(values, labels, weights)), rules).best
    return {"".join(split.test.groups[0]) for split in best}


def runs_by_mean(rows):
    """Each split of the categories, sorted by mean, into a first part and the rest."""
    means = {x: naive.mean([r for r in rows if r[0] == (x,)]) for (x,), _, _ in rows}
    parts = (
        "".join(sorted(x for x in means if (means[x] <= limit) == side))
        for limit in means.values()
        for side in (True, False)
    )
    return set(parts)


def count_tables(classes):
    row = st.lists(st.integers(0, 4), min_size=classes, max_size=classes).filter(any)
    return st.lists(row, min_size=2, max_size=5)


def gains_something(rows, rules):
    return naive.options(rows, evolve(rules, min_gain=0), 0, 1) != [None]


@given(count_tables(2), st.sampled_from(["gini", "entropy", "squared_error", "poisson"]))
def test_with_two_classes_or_numbers_the_best_subsets_are_runs_by_mean(counts, criterion):
    rows, rules = rows_of(counts, "abcde"), evolve(CART, criterion=criterion)
    if gains_something(rows, rules):
        assert found_sides(rows, rules) == best_sides(rows, rules) <= runs_by_mean(rows)


def test_ordering_by_mean_fails_under_a_leaf_size():
    rows = [(("a",), 2, 1), (("b",), 7, 1), (("b",), 8, 1), (("c",), 9, 1)]
    rules = evolve(CART_REGRESSION, min_leaf=2)
    assert found_sides(rows, rules) == best_sides(rows, rules) == {"ac"}
    assert "ac" not in runs_by_mean(rows)
    assert found_sides(rows, evolve(rules, categories="by-mean")) == set()


def test_ordering_by_mean_fails_with_three_classes():
    rows = rows_of([[1, 0, 0], [0, 3, 0], [0, 0, 1]], "abc")
    assert found_sides(rows, CART) == best_sides(rows, CART) == {"ac"}
    assert "ac" not in runs_by_mean(rows)


def test_ordering_by_mean_fails_for_absolute_error():
    pairs = {"a": [0, 0, 0], "b": [0, 0, 90], "c": [9, 9, 9]}
    rows = [((x,), y, 1) for x, ys in pairs.items() for y in ys]
    rules = evolve(CART, criterion="absolute_error")
    assert found_sides(rows, rules) == best_sides(rows, rules) == {"ab"}
    assert "ab" not in runs_by_mean(rows)


@given(count_tables(3), st.integers(1, 3), st.sampled_from(["gini", "entropy"]))
def test_categories_with_equal_shares_stay_together(counts, factor, criterion):
    rows = rows_of([[factor * count for count in counts[0]], *counts[:4]], "abcde")
    rules = evolve(CART, criterion=criterion)
    if gains_something(rows, rules):
        assert found_sides(rows, rules) == best_sides(rows, rules)
        assert all("b" in side for side in best_sides(rows, rules))


def test_equal_shares_are_parted_under_a_leaf_size_or_a_flat_criterion():
    rows = rows_of([[2, 0, 0], [1, 0, 0], [0, 1, 0]], "abc")
    rules = evolve(CART, min_leaf=2)
    assert found_sides(rows, rules) == best_sides(rows, rules) == {"a"}
    rows = rows_of([[1, 1], [1, 1], [2, 0], [0, 2]], "abcd")
    rules = evolve(CART, criterion="misclassification")
    assert found_sides(rows, rules) == best_sides(rows, rules) == {"ac", "ad", "abc", "abd"}


def test_many_categories_are_sorted_merged_or_refused():
    def table(shares):
        rows = rows_of(shares, [f"v{place:02}" for place in range(len(shares))])
        return Table.of(*map(list, zip(*rows, strict=True)))

    stump, names = evolve(CART, max_depth=1), tuple(f"v{place:02}" for place in range(40))
    two_classes = table([[place, 39 - place] for place in range(40)])
    assert fit(two_classes, stump).nodes[0].test == Groups("x0", (names[:20], names[20:]))
    two_kinds = table([[1, 1, 0], [0, 0, 1]] * 20)
    assert fit(two_kinds, stump).nodes[0].test == Groups("x0", (names[::2], names[1::2]))
    all_unlike = table([[place, 1, 1] for place in range(21)])
    with pytest.raises(InputError, match=r"21 categories.*one-vs-rest"):
        fit(all_unlike, stump)
    assert fit(all_unlike, evolve(stump, categories="one-vs-rest")).leaf_count == 2


@given(count_tables(3), st.sampled_from(["gini", "entropy"]))
def test_no_best_cut_lies_inside_a_run_of_one_class(counts, criterion):
    """Fayyad and Irani (1992). dtref does not rely on it, for the reason in the next test."""
    rows, rules = rows_of(counts, range(5)), evolve(CART, criterion=criterion)
    for split in filter(None, naive.options(rows, rules, 0, 1)):
        neighbours = split.groups[0][-1], split.groups[1][0]
        assert len({label for (x,), label, _ in rows if x in neighbours}) > 1


def test_under_a_leaf_size_the_best_cut_can_lie_inside_a_run():
    table = Table.of([[x] for x in range(5)], list("abbbb"))
    assert fit(table, evolve(CART, min_leaf=2)).nodes[0].test == Cut("x0", Fraction(3, 2))
