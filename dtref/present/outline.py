"""A tree as indented text, and as if-then rules."""

from collections import deque
from collections.abc import Iterable

from attrs import evolve

from dtref.errors import InputError
from dtref.present.page import visible
from dtref.present.words import class_counts, condition, counted, outcome
from dtref.trees import Cut, Groups, Node, Tree
from dtref.trees.tree import Test

DEEPEST_INDENT = 16


def showing(
    tree: Tree,
    node: int = 0,
    levels: int | None = None,
    most: int | None = None,
    reach: Iterable[int] = (),
) -> set[int]:
    """The nodes to show: the top `levels` under `node`, up to `most`, and the way to `reach`.

    Siblings show together, unless those under `node` are too many on their own.
    """
    if not 0 <= node < len(tree.nodes):
        raise InputError(f"there is no node {node}: the tree has nodes 0 to {len(tree.nodes) - 1}")
    shown, waiting = {node}, deque([(node, 0)])
    while waiting:
        place, depth = waiting.popleft()
        children = tree.nodes[place].children[:most]
        if depth == levels or (most and len(shown) + len(children) > most and place != node):
            break
        shown.update(children)
        waiting += [(child, depth + 1) for child in children]
    for wanted in reach:
        place = 0
        for _, branch in tree.path(wanted):
            children = tree.nodes[place].children
            place = children[branch]
            shown.update(children[:most], [place])
    return shown


def hidden(tree: Tree, place: int, shown: set[int]) -> str:
    """What stands for those of a node's subtrees that are not shown, if there are any."""
    children = tree.nodes[place].children
    count = sum(1 for child in children if child not in shown for _ in tree.walk(child))
    more = "node" if shown.isdisjoint(children) else "more node"
    return f"… {counted(count, more)} below" if count else ""


def contents(tree: Tree, node: Node, digits: int = 4) -> str:
    """The training rows at a node, as far as the tree knows them."""
    if node.counts and any(node.counts):
        return class_counts(tree.classes, node.counts, digits)
    return "" if node.weight is None else counted(node.weight, "row")


def to_text(
    tree: Tree,
    *,
    node: int = 0,
    levels: int | None = None,
    most: int | None = None,
    digits: int = 4,
) -> str:
    """A tree with a line for each node, or for the top `levels` under `node`, or `most` nodes.

    A branch that is too deep to indent is continued further down.

    >>> stump = Tree((Node(Cut("x", 5), (1, 2)), Node(prediction="a"), Node(prediction="b")))
    >>> print(to_text(stump))
    [0] root
    ├─ [1] x ≤ 5 → a
    └─ [2] x > 5 → b
    """
    shown = showing(tree, node, levels, most)
    lines, parts = [], deque([(node, condition(*tree.path(node)[-1]) if node else "root")])
    while parts:
        waiting = [(*parts.popleft(), "", "")]
        while waiting:
            place, name, stem, indent = waiting.pop()
            here = tree.nodes[place]
            held = contents(tree, here, digits)
            result = "" if here.test else f" → {outcome(tree, here.prediction, digits)}"
            line = f"{stem}[{place}] {name}{result}" + f"  ({held})" * bool(held)
            children = [(b, child) for b, child in enumerate(here.children) if child in shown]
            if rest := hidden(tree, place, shown):
                line += f"  {rest}"
            if children and len(indent) >= 3 * DEEPEST_INDENT:
                line += "  … continued below"
                parts.append((place, f"{name}, continued"))
            elif here.test:
                for branch, child in reversed(children):
                    fork, rail = ("└─ ", "   ") if child == children[-1][1] else ("├─ ", "│  ")
                    name = condition(here.test, branch, None)
                    waiting.append((child, name, indent + fork, indent + rail))
            lines.append(visible(line))
        lines.append("")
    return "\n".join(lines[:-1])


def to_if_then(tree: Tree, *, digits: int = 4) -> str:
    """A rule for each leaf. A condition that a later one implies is left out.

    >>> print(to_if_then(Tree((Node(Cut("x", 5), (1, 2)), Node(prediction=0), Node(prediction=1)))))
    if x ≤ 5 then 0
    if x > 5 then 1
    """
    rules = []
    waiting: list[tuple[int, dict[object, tuple[Test, int]]]] = [(0, {})]
    while waiting:
        place, conditions = waiting.pop()
        node = tree.nodes[place]
        if node.test is None:
            texts = [condition(*step, None) for step in conditions.values()]
            clauses = [f"({t})" if t.endswith(" or missing") and texts[1:] else t for t in texts]
            premise = f"if {' and '.join(clauses)} then" if clauses else "always"
            result = f"{tree.target} = " * bool(tree.target) + outcome(
                tree, node.prediction, digits
            )
            held = contents(tree, node, digits)
            rules.append(visible(f"{premise} {result}" + f"  ({held})" * bool(held)))
            continue
        for branch, child in reversed(list(enumerate(node.children))):
            key = (node.test.feature, branch if isinstance(node.test, Cut) else None)
            step = _both(conditions.get(key), node.test, branch)
            waiting.append((child, {**conditions, key: step}))
    return "\n".join(rules)


def _both(earlier: tuple[Test, int] | None, test: Test, branch: int) -> tuple[Test, int]:
    """One condition that says as much as two of the same kind on one feature."""
    if earlier is None:
        return test, branch
    before, taken = earlier
    missing = before.missing == taken and test.missing == branch
    if isinstance(before, Groups) and isinstance(test, Groups):
        values = tuple(value for value in test.groups[branch] if before.branch(value) == taken)
        return Groups(test.feature, (values,), 0 if missing else None), 0
    assert isinstance(before, Cut) and isinstance(test, Cut)
    tighter = (max if branch else min)(before, test, key=lambda c: (c.threshold, not c.strict))
    return evolve(tighter, missing=branch if missing else None), branch
