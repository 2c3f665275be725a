"""Small random tables full of ties, and the passage between dtref's trees and the naive ones."""

from fractions import Fraction

from attrs import evolve
from hypothesis import settings

from dtref import PRESETS, Cut, Groups, Node, Table, Tree
from tests import naive

TEXTBOOK = ("id3", "c4.5", "cart", "cart-multiway", "cart-regression")
POOLS = ([0, 1], [0, 1, 2], [-1, 0, Fraction(1, 2), 3, 7], "ab", "abc", "abcd")
WEIGHTS = ([1], [1], [1, 2, 3], [Fraction(1, 10), Fraction(1, 2), 1])


def seeds(count):
    """So many seeds, or more under a deeper Hypothesis profile."""
    return range(count * settings().max_examples // settings.get_profile("quick").max_examples)


def random_rows(random, rules, sizes=(2, 4, 6, 8, 10), missing=(0, 0.25), pools=POOLS):
    chosen = random.choices(pools, k=random.randint(1, 3))
    gaps, weights = random.choice(missing), random.choice(WEIGHTS)
    numbers = ([0, 1], [0, 1, 2], [0, Fraction(1, 2), 3, 10])
    targets = random.choice(numbers if rules.task == "regression" else ("pq", "pq", "pqr", "pqrs"))
    return [
        (
            tuple(None if random.random() < gaps else random.choice(pool) for pool in chosen),
            random.choice(targets),
            Fraction(random.choice(weights)),
        )
        for _ in range(random.choice(sizes))
    ]


def with_limits(random, preset):
    depth, least = random.choice([None, None, None, 1, 2]), random.choice([0, 0, 1, 2, 3])
    return evolve(PRESETS[preset], max_depth=depth, min_leaf=least, weight_bits=4096)


def table_of(rows):
    values, targets, weights = map(list, zip(*rows, strict=True))
    return Table.of(values, targets, None if set(weights) == {1} else weights)


def as_test(split):
    name = f"x{split.feature}"
    if split.threshold is None:
        return Groups(name, split.groups, split.missing)
    return Cut(name, split.threshold, split.missing)


def as_tree(tree):
    waiting, nodes = [tree], []
    for node in waiting:
        if isinstance(node, naive.Leaf):
            nodes.append(Node(prediction=node.value))
        else:
            places = range(len(waiting), len(waiting) + len(node.children))
            nodes.append(Node(as_test(node.split), tuple(places)))
            waiting += node.children
    return Tree(tuple(nodes))


def as_split(test, rows):
    feature = int(test.feature[1:])
    if isinstance(test, Groups):
        return naive.Split(feature, test.groups, test.missing)
    values = sorted({x[feature] for x, _, _ in rows} - {None})
    low = tuple(value for value in values if value <= test.threshold)
    return naive.Split(feature, (low, tuple(values[len(low) :])), test.missing, test.threshold)


def as_naive(tree, rows, rules, place=0):
    node = tree.nodes[place]
    if node.test is None:
        return naive.Leaf(node.prediction)
    split = as_split(node.test, rows)
    parts = zip(node.children, naive.branches(rows, split, rules), strict=True)
    return naive.Fork(split, tuple(as_naive(tree, part, rules, child) for child, part in parts))


def altered(tree, rows, rules, random, depth=0, whole=None):
    """The tree with one node changed at random, and all below it regrown. It may still be right."""
    whole = whole or naive.weight(rows)
    if isinstance(tree, naive.Fork) and random.random() < 0.6:
        branch, children = random.randrange(len(tree.children)), list(tree.children)
        part = naive.branches(rows, tree.split, rules)[branch]
        children[branch] = altered(children[branch], part, rules, random, depth + 1, whole)
        return tree._replace(children=tuple(children))
    splits = [s for f in range(len(rows[0][0])) for s in naive.splits_on(rows, f, rules)]
    if not splits or random.random() < 0.3:
        other = Fraction(5, 7) if rules.task == "regression" else "z"
        return naive.Leaf(random.choice([other, *(y for _, y, _ in rows)]))
    split = random.choice(splits)
    parts = naive.branches(rows, split, rules)
    return naive.Fork(
        split, tuple(naive.learn(part, rules, random.choice, depth + 1, whole) for part in parts)
    )
