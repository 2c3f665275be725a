"""A brute-force learner and judge that share no code with dtref.

It tries every split of every feature and scores each from the textbook definition. Logarithms
are taken to 100 digits, and two scores tie when they agree to 60.

A row is `(values, target, weight)`, with `None` for a missing value. A tree is a `Leaf` or a
`Fork`. `rules` is anything with the attributes of `dtref.Rules`.
"""

from collections import Counter
from decimal import Context
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise
from math import inf
from typing import NamedTuple

DIGITS = Context(prec=100)
SAME = Fraction(1, 10**60)
NUMERIC_TARGET = ("squared_error", "absolute_error", "poisson")


class Split(NamedTuple):
    feature: int
    groups: tuple  # the known values that go down each branch
    missing: int | None  # the branch for rows without a value, if the split names one
    threshold: Fraction | float | None = None


class Leaf(NamedTuple):
    value: object


class Fork(NamedTuple):
    split: Split
    children: tuple


@cache
def _ln_integer(number):
    return Fraction(DIGITS.ln(number))


def ln(number):
    return _ln_integer(number.numerator) - _ln_integer(number.denominator)


def weight(rows):
    return sum((w for _, _, w in rows), Fraction(0))


def class_weights(rows):
    totals = Counter()
    for _, target, w in rows:
        totals[target] += w
    return totals


def mean(rows):
    return sum(y * w for _, y, w in rows) / weight(rows)


def bits(amounts):
    shares = [Fraction(amount) / sum(amounts) for amount in amounts if amount]
    return -sum(share * ln(share) for share in shares) / ln(2)


def impurity(rows, criterion):
    total = weight(rows)
    amounts = list(class_weights(rows).values())
    match criterion:
        case "entropy" | "gain_ratio":
            return bits(amounts)
        case "gini":
            return sum(a / total * (1 - a / total) for a in amounts)
        case "misclassification":
            return 1 - max(amounts) / total
        case "squared_error":
            centre = mean(rows)
            return sum(w * (y - centre) ** 2 for _, y, w in rows) / total
        case "absolute_error":
            return min(distance(rows, centre) for _, centre, _ in rows) / total
        case "poisson":
            centre = mean(rows)
            return sum(w * y * ln(y / centre) for _, y, w in rows if y) / total


def distance(rows, centre):
    return sum(w * abs(y - centre) for _, y, w in rows)


def leaf_values(rows, criterion):
    """The right predictions, the preferred one first. Of the medians, the middle and both ends."""
    if criterion == "absolute_error":
        medians = sorted(_greatest({y for _, y, _ in rows}, lambda y: -distance(rows, y)))
        return [Fraction(medians[0] + medians[-1], 2), medians[0], medians[-1]]
    if criterion in NUMERIC_TARGET:
        return [mean(rows)]
    totals = class_weights(rows)
    return sorted(label for label in totals if totals[label] == max(totals.values()))


def _greatest(things, score):
    scored = [(thing, score(thing)) for thing in things]
    top = max((value for _, value in scored), default=0)
    return [thing for thing, value in scored if top - value < SAME]


def known_branches(rows, split):
    return [[row for row in rows if row[0][split.feature] in group] for group in split.groups]


def branches(rows, split, rules):
    """The rows of each child."""
    parts = known_branches(rows, split)
    lacking = [row for row in rows if row[0][split.feature] is None]
    sizes = [weight(part) for part in parts]
    if rules.missing == "fractional":
        return [
            part + [(x, y, w * size / sum(sizes)) for x, y, w in lacking]
            for part, size in zip(parts, sizes, strict=True)
        ]
    side = split.missing
    if rules.missing == "majority" and sizes.count(max(sizes)) == 1:
        side = sizes.index(max(sizes))
    return [part + lacking * (i == side) for i, part in enumerate(parts)]


def scored_branches(rows, split, rules):
    if rules.missing == "best-side":
        return branches(rows, split, rules)
    return known_branches(rows, split)


def gain(rows, split, rules):
    parts = scored_branches(rows, split, rules)
    whole = [row for part in parts for row in part]
    before = weight(whole) * impurity(whole, rules.criterion)
    after = sum(weight(part) * impurity(part, rules.criterion) for part in parts)
    return (before - after) / weight(rows)


def gain_ratio(rows, split, rules):
    """Rows that are left out of the gain count as one more branch in the split information."""
    sizes = [weight(part) for part in scored_branches(rows, split, rules)]
    return gain(rows, split, rules) / bits([*sizes, weight(rows) - sum(sizes)])


def _groupings(values, how):
    if how == "multiway":
        return [[(value,) for value in values]] * (len(values) > 1)
    sides = (
        (values[0], *others)
        for size in range(len(values) - 1)
        for others in combinations(values[1:], size)
    )
    pairs = ([first, tuple(value for value in values if value not in first)] for first in sides)
    return [pair for pair in pairs if how == "subset" or 1 in map(len, pair)]


def splits_on(rows, feature, rules):
    """Every split of one feature, lower thresholds first, whatever the limits."""
    values = sorted({x[feature] for x, _, _ in rows} - {None})
    placed = rules.missing == "best-side" and any(x[feature] is None for x, _, _ in rows)
    if not values:
        return
    how = rules.categories if isinstance(values[0], str) else rules.numbers
    if how != "threshold":
        for groups in _groupings(values + [None] * placed, how):
            side = next((i for i, group in enumerate(groups) if None in group), None)
            known = tuple(tuple(value for value in group if value is not None) for group in groups)
            yield Split(feature, known, side)
        return
    for i, (low, high) in enumerate(pairwise(values), 1):
        groups = tuple(values[:i]), tuple(values[i:])
        for side in (0, 1) if placed else (None,):
            yield Split(feature, groups, side, Fraction(low + high) / 2)
    if placed:
        yield Split(feature, (tuple(values), ()), 1, inf)


def large_enough(rows, split, rules):
    return all(
        weight(part) >= rules.min_leaf and len(part) >= rules.min_leaf_rows
        for part in scored_branches(rows, split, rules)
    )


def _winners(rows, rules):
    gains = cache(lambda split: gain(rows, split, rules))
    allowed = (
        [split for split in splits_on(rows, feature, rules) if large_enough(rows, split, rules)]
        for feature in range(len(rows[0][0]))
    )
    by_feature = [_greatest(splits, gains) for splits in allowed if splits]
    everything = [split for splits in by_feature for split in splits]
    if rules.criterion != "gain_ratio":
        return _greatest(everything, gains)
    # Each feature puts forward any one of its best, so a split need only match the worst of each.
    ratio = {split: gain_ratio(rows, split, rules) for split in everything}
    to_beat = max((min(ratio[split] for split in splits) for splits in by_feature), default=0)
    preferred = _greatest([splits[0] for splits in by_feature], ratio.get)[:1]
    return preferred + [s for s in everything if to_beat - ratio[s] < SAME and s not in preferred]


def options(rows, rules, depth, whole):
    """Every right split, the preferred one first, and then `None` if the node may be a leaf."""
    pure = len({y for _, y, _ in rows}) == 1
    if pure or depth == rules.max_depth or len(rows) < rules.min_split_rows:
        return [None]

    def worth_it(split):
        gained = gain(rows, split, rules)
        if rules.min_gain is not None and gained < rules.min_gain + SAME:
            return False
        return gained * weight(rows) / whole > rules.min_decrease - SAME

    winners = _winners(rows, rules)
    splits = list(filter(worth_it, winners))
    return splits if splits and splits == winners else [*splits, None]


def first(choices):
    return choices[0]


def learn(rows, rules, choose=first, depth=0, whole=None):
    whole = whole or weight(rows)
    split = choose(options(rows, rules, depth, whole))
    if split is None:
        return Leaf(choose(leaf_values(rows, rules.criterion)))
    parts = branches(rows, split, rules)
    return Fork(split, tuple(learn(part, rules, choose, depth + 1, whole) for part in parts))


def division(split):
    """What a split does to the rows, however it orders its branches."""
    sides = (
        frozenset([*group, *[None] * (i == split.missing)]) for i, group in enumerate(split.groups)
    )
    return split.feature, frozenset(sides)


def is_right(tree, rows, rules, depth=0, whole=None):
    whole = whole or weight(rows)
    right = options(rows, rules, depth, whole)
    if isinstance(tree, Leaf):
        values = leaf_values(rows, rules.criterion)
        if rules.criterion == "absolute_error":
            return None in right and min(values) <= tree.value <= max(values)
        return None in right and tree.value in values
    return division(tree.split) in map(division, filter(None, right)) and all(
        is_right(child, part, rules, depth + 1, whole)
        for child, part in zip(tree.children, branches(rows, tree.split, rules), strict=True)
    )
