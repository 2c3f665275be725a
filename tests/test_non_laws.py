"""Each counterexample refutes its claim, and no table of fewer rows does."""

from functools import cache
from itertools import combinations, product

import pytest

import dtref
from dtref.laws import NON_LAWS


@cache
def table(xs, ys):
    return [
        [[*zip(xs, ys, strict=True)].count((x, y)) for y in sorted({*ys})] for x in sorted({*xs})
    ]


@cache
def gain(xs, ys):
    return dtref.information_gain(table(xs, ys))


@cache
def gini(xs, ys):
    return dtref.conditional_gini(table(xs, ys))


def fewest_leaves(features, ys, greedy):
    """Among the trees that fit, or the greedy ones with every way of breaking ties."""
    if len({*ys}) == 1:
        return 1
    splits = [xs for xs in features if len({*xs}) > 1]
    if greedy:
        splits = [xs for xs in splits if all(gain(xs, ys) >= gain(rival, ys) for rival in splits)]

    def below(xs, x):
        *kept, labels = (
            tuple(v for v, own in zip(c, xs, strict=True) if own == x) for c in (*features, ys)
        )
        return fewest_leaves(kept, labels, greedy)

    return min((sum(below(xs, x) for x in {*xs}) for xs in splits), default=float("inf"))


def asymmetric_divergence(a, y):
    pairs = combinations(table(a, y), 2)
    return any(dtref.kl_divergence(p, q) != dtref.kl_divergence(q, p) for p, q in pairs)


def identifier_wins(i, a, y):
    ratios = [dtref.gain_ratio(table(xs, y)) for xs in (i, a)]
    return len({*i}) == len(i) and gain(a, y) > 0 and ratios[0] > ratios[1]


def greedy_is_larger(*columns):
    *features, y = columns
    return fewest_leaves(features, y, True) > fewest_leaves(features, y, False)


def learnable_without_gain(*columns):
    *features, y = columns
    return not any(gain(xs, y) for xs in features) and 1 < fewest_leaves(features, y, False) <= len(
        y
    )


# Each with the number of features that the claim compares; None if it speaks of all of them.
REFUTES = {
    "more-values-gain-more": (2, lambda a, b, y: len({*a}) > len({*b}) and gain(a, y) < gain(b, y)),
    "every-branch-is-purer": (
        1,
        lambda a, y: max(map(dtref.entropy, table(a, y))) > dtref.entropy(map(y.count, {*y})),
    ),
    "conditioning-lowers-information": (
        2,
        lambda a, b, y: (
            dtref.conditional_mutual_information(dtref.crosstab(a, y, given=b)) > gain(a, y)
        ),
    ),
    "conditional-entropy-is-symmetric": (
        1,
        lambda a, y: (
            dtref.conditional_entropy(table(a, y)) != dtref.conditional_entropy(table(y, a))
        ),
    ),
    "divergence-is-symmetric": (1, asymmetric_divergence),
    "gain-ratio-ignores-identifiers": (2, identifier_wins),
    "gini-agrees-with-entropy": (
        2,
        lambda a, b, y: gini(a, y) > gini(b, y) and gain(a, y) > gain(b, y),
    ),
    "greedy-is-smallest": (None, greedy_is_larger),
    "zero-gain-means-nothing-to-learn": (None, learnable_without_gain),
}


def columns_of(rows):
    """Every column of so many rows, up to the names of its values."""
    found = [()]
    for _ in range(rows):
        found = [(*column, v) for column in found for v in range(len({*column}) + 1)]
    return found


def refuted_with(rows, name):
    width, refutes = REFUTES[name]
    columns = columns_of(rows)
    # Rows can be put in any order, so the largest class may as well come first, and so on.
    targets = [y for y in columns if list(y) == sorted(y, key=lambda v: (-y.count(v), v))]
    if width:
        features = product(columns, repeat=width)
    else:
        features = (some for k in range(1, len(columns) + 1) for some in combinations(columns, k))
    return any(refutes(*xs, y) for xs in features for y in targets)


def test_the_search_sees_every_partition():
    assert [len(columns_of(rows)) for rows in range(1, 6)] == [1, 2, 5, 15, 52]


@pytest.mark.parametrize("name", NON_LAWS)
def test_the_table_refutes_the_claim(name):
    non_law = NON_LAWS[name]
    assert REFUTES[name][1](*map(non_law.column, non_law.columns))


@pytest.mark.parametrize("name", NON_LAWS)
def test_the_search_first_succeeds_at_the_size_of_the_table(name):
    size = len(NON_LAWS[name].rows)
    assert not any(refuted_with(rows, name) for rows in range(1, size))
    assert refuted_with(size, name)
