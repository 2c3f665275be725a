"""Pruning by listing every subtree, and best-first growth, for the brute-force learner."""

from itertools import product

from tests import naive
from tests.naive import SAME, Fork, Leaf


def leaves(tree, rows, rules):
    """Each leaf, with its rows."""
    if isinstance(tree, Leaf):
        return [(tree, rows)]
    parts = zip(tree.children, naive.branches(rows, tree.split, rules), strict=True)
    return [leaf for child, part in parts for leaf in leaves(child, part, rules)]


def subtrees(tree, rows, rules):
    """Every tree that cutting branches off can leave."""
    if isinstance(tree, Leaf):
        return [tree]
    parts = zip(tree.children, naive.branches(rows, tree.split, rules), strict=True)
    below = product(*(subtrees(child, part, rules) for child, part in parts))
    alone = Leaf(naive.leaf_values(rows, rules.criterion)[0])
    return [alone, *(Fork(tree.split, children) for children in below)]


def size_and_cost(tree, rows, rules):
    criterion = "misclassification" if rules.ccp_cost == "errors" else rules.criterion
    parts = [part for _, part in leaves(tree, rows, rules)]
    total = sum(naive.weight(part) * naive.impurity(part, criterion) for part in parts)
    return len(parts), total / naive.weight(rows)


def smallest_best(scored):
    """Of `(score, size, tree)`, the smallest among those with the least score."""
    least = min(score for score, _, _ in scored)
    return min((entry for entry in scored if entry[0] - least < SAME), key=lambda e: e[1])[2]


def cost_complexity(tree, rows, rules):
    priced = [(*size_and_cost(sub, rows, rules), sub) for sub in subtrees(tree, rows, rules)]
    return smallest_best([(cost + rules.ccp_alpha * size, size, sub) for size, cost, sub in priced])


def path(tree, rows, rules):
    """`(alpha, leaves, cost)` at each corner of the lower hull of all subtrees."""
    points = {size_and_cost(sub, rows, rules) for sub in subtrees(tree, rows, rules)}
    corners = [smallest_best([(cost, size, (0, size, cost)) for size, cost in points])]
    while corners[-1][1] > 1:
        _, last, paid = corners[-1]
        slopes = [((c - paid) / (last - size), size, c) for size, c in points if size < last]
        corners.append(smallest_best([(slope[0], slope[1], slope) for slope in slopes]))
    return corners


def errors(tree, rows, held_out, rules):
    """The loss on held-out rows. One whose category a node never saw is predicted there."""
    if isinstance(tree, Leaf):
        if rules.criterion not in naive.NUMERIC_TARGET:
            return sum(w for _, y, w in held_out if y != tree.value)
        power = 1 if rules.criterion == "absolute_error" else 2
        return sum(w * abs(y - tree.value) ** power for _, y, w in held_out)
    split, parts = tree.split, naive.branches(rows, tree.split, rules)
    sizes = [naive.weight(part) for part in parts]
    onward, staying = [[] for _ in parts], []
    for x, y, w in held_out:
        value = x[split.feature]
        if value is None:
            for branch, size in zip(onward, sizes, strict=True):
                branch.append((x, y, w * size / sum(sizes)))
        elif split.threshold is not None:
            onward[value > split.threshold].append((x, y, w))
        else:
            found = (b for b, group in zip(onward, split.groups, strict=True) if value in group)
            next(found, staying).append((x, y, w))
    alone = Leaf(naive.leaf_values(rows, rules.criterion)[0])
    below = zip(tree.children, parts, onward, strict=True)
    return errors(alone, rows, staying, rules) + sum(errors(*each, rules) for each in below)


def reduced_error(tree, rows, held_out, rules):
    return smallest_best(
        [
            (errors(sub, rows, held_out, rules), len(leaves(sub, rows, rules)), sub)
            for sub in subtrees(tree, rows, rules)
        ]
    )


def best_first(tree, rows, rules, choose=naive.first):
    """Make a full tree's splits one at a time, the most useful first, while the leaves fit."""
    waiting, made, count = {(): (tree, rows)}, set(), 1
    while waiting := {at: entry for at, entry in waiting.items() if isinstance(entry[0], Fork)}:
        worth = {
            at: naive.weight(part) * naive.gain(part, node.split, rules)
            for at, (node, part) in waiting.items()
        }
        level_by_level = sorted(worth, key=lambda at: (len(at), at))
        at = choose([at for at in level_by_level if max(worth.values()) - worth[at] < SAME])
        node, part = waiting.pop(at)
        if count + len(node.children) - 1 <= rules.max_leaves:
            made.add(at)
            count += len(node.children) - 1
            below = zip(node.children, naive.branches(part, node.split, rules), strict=True)
            waiting |= {(*at, branch): entry for branch, entry in enumerate(below)}

    def kept(node, part, at):
        if at not in made:
            return Leaf(naive.leaf_values(part, rules.criterion)[0])
        below = zip(node.children, naive.branches(part, node.split, rules), strict=True)
        return Fork(node.split, tuple(kept(*entry, (*at, b)) for b, entry in enumerate(below)))

    return kept(tree, rows, ())
