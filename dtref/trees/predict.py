"""What a tree says about new rows."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from dtref.columns import Array, Column, Label, encode
from dtref.errors import InputError
from dtref.exact import Rational
from dtref.trees.criteria import plurality
from dtref.trees.keys import distinct_keys
from dtref.trees.lazy import Lazy, routes_of
from dtref.trees.packed import Packed
from dtref.trees.routes import Cells, Channel, Routes
from dtref.trees.rules import Rules
from dtref.trees.sample import UNKNOWN, heaviest
from dtref.trees.table import find_name, named_columns
from dtref.trees.tree import Node, Tree

T = TypeVar("T")
Values = Callable[[str], Label | None]
"""One row: the value of each feature."""
Blend = dict[int, Rational]
"""The nodes at which a row comes to rest, and its share at each."""

_ROWS_AT_ONCE = 1 << 14


def predict(tree: Tree, X: object) -> list[Label]:
    """The class, or the exact number, that the tree gives each row.

    Named columns are matched by name and others by position. A category that a node never saw gets
    that node's own prediction. A missing value takes the branch that the test names; failing that,
    it goes down every branch in proportion under the fractional rule, or else down the heaviest.

    >>> from dtref.trees import Table, fit
    >>> predict(fit(Table.of([[1], [2], [4]], ["a", "a", "b"])), [[3], [3.5]])
    ['a', 'b']
    """
    answers, which = outcomes(tree, X, blended_prediction)
    return list(np.fromiter(answers, dtype=object).take(which).tolist())


def class_shares(tree: Tree, X: object) -> list[tuple[Fraction, ...]]:
    """For each row, the exact share of each of `tree.classes` among the training rows like it.

    >>> from dtref.trees import Table, fit
    >>> class_shares(fit(Table.of([[0], [0], [0], [1]], [0, 0, 1, 1])), [[0]])
    [(Fraction(2, 3), Fraction(1, 3))]
    """
    answers, which = outcomes(tree, X, blended_shares)
    return [answers[place] for place in which.tolist()]


def resting_places(tree: Tree, row: Values, start: int = 0) -> Blend:
    """Follow one row down the tree."""
    rest: Blend = {}
    waiting: list[tuple[int, Rational]] = [(start, 1)]
    while waiting:
        place, share = waiting.pop()
        onward = branch_shares(tree, tree.nodes[place], row)
        waiting += [(tree.nodes[place].children[b], share * part) for b, part in onward.items()]
        if not onward:
            rest[place] = share
    return rest


def branch_shares(tree: Tree, node: Node, row: Values) -> dict[int, Rational]:
    """The share of a row that takes each branch of a node. It is empty if the row stays there."""
    if node.test is None:
        return {}
    value = row(node.test.feature)
    branch = node.test.branch(value)
    if branch is None and (value is None or node.surrogates):
        branch = surrogate_branch(node, row)
    weights = [tree.nodes[child].weight or 0 for child in node.children] if branch is None else []
    if branch is not None:
        reached = tree.nodes[node.children[branch]]
        return {} if reached.weight == 0 else {branch: 1}
    if value is not None or not any(weights) or (tree.rules and tree.rules.missing == "stay"):
        return {}
    if tree.rules and tree.rules.missing == "fractional":
        return {b: Fraction(weight, sum(weights)) for b, weight in enumerate(weights) if weight}
    if tree.rules and tree.rules.missing == "majority":
        return {} if (branch := heaviest(weights)) < 0 else {branch: 1}
    return {max(reversed(range(len(weights))), key=weights.__getitem__): 1}


def surrogate_branch(node: Node, row: Values) -> int | None:
    """The branch named by the first stand-in test that can judge the row."""
    for surrogate in node.surrogates:
        if (branch := surrogate.test.branch(row(surrogate.test.feature))) is not None:
            return surrogate.branches[branch]
    return None


def blended_prediction(tree: Tree, blend: Blend) -> Label:
    if len(blend) == 1:
        (place,) = blend
        nodes = tree.nodes
        answer = nodes.prediction(place) if isinstance(nodes, Packed) else nodes[place].prediction
        if answer is None:
            raise InputError(f"a row stops at node {place}, for which the tree gives no prediction")
        return answer
    if tree.classes:
        return tree.classes[plurality(blended_shares(tree, blend), tree.rules or Rules())]
    parts: list[Any] = [(share, tree.nodes[place].prediction) for place, share in blend.items()]
    return Fraction(sum(share * number for share, number in parts))


def blended_shares(tree: Tree, blend: Blend) -> tuple[Fraction, ...]:
    shares = [Fraction(0)] * len(tree.classes)
    for place, share in blend.items():
        counts = tree.nodes[place].counts
        if not counts or not any(counts):
            raise InputError("class shares need a classification tree that holds its counts")
        each = Fraction(share, sum(counts))
        shares = [total + each * c if c else total for total, c in zip(shares, counts, strict=True)]
    return tuple(shares)


def outcomes(tree: Tree, X: object, answer: Callable[[Tree, Blend], T]) -> tuple[list[T], Array]:
    """The different answers that rows get, and the place among them of each row's."""
    if not isinstance(tree, Tree):
        raise InputError(
            f"expected a Tree, not a {type(tree).__name__}; use from_nested or from_document"
        )
    routes = routes_of(tree)
    channels = all_channels(tree, routes)
    cells = cells_of(tree, X, channels)
    places, lacking = _descend(tree, routes, cells)
    reached, which = distinct_keys(np.delete(places, lacking), len(tree.nodes))
    answers = [answer(tree, {place: 1}) for place in reached.tolist()]
    if len(lacking):
        which = np.insert(
            which, lacking - np.arange(len(lacking)), len(answers) + np.arange(len(lacking))
        )
    for row in lacking.tolist():
        blend = resting_places(tree, row_of(cells, channels, row), int(places[row]))
        answers.append(answer(tree, blend))
    return answers, which


def _descend(tree: Tree, routes: Routes, cells: Cells) -> tuple[Array, Array]:
    """The node at which arrays leave each row, and the rows that must go on from it one by one."""
    route, inner = routes.router(tree.nodes, cells), routes.arities > 0
    nodes = tree.nodes
    empty = (
        nodes.contents.weights == 0
        if isinstance(nodes, Packed)
        else np.array([n.weight == 0 for n in nodes])
    )
    by_hand = not isinstance(nodes, Packed) and any(node.surrogates for node in nodes)
    onward = np.where(empty.take(routes.children), -1, routes.children)
    places, lacking = np.zeros(cells.size, dtype=np.intp), np.zeros(cells.size, dtype=bool)
    for first in range(0, cells.size * bool(inner[0]), _ROWS_AT_ONCE):
        rows = np.arange(first, min(first + _ROWS_AT_ONCE, cells.size))
        at = np.zeros(len(rows), dtype=np.intp)
        while len(rows):
            branches = route(at, rows)
            children = onward.take(routes.firsts.take(at) + branches, mode="clip")
            going = inner.take(children)
            if min(branches.min(), children.min()) < 0:
                staying = (branches < 0) | (children < 0)
                lacking[rows[(branches < 0) if by_hand else (branches == UNKNOWN)]] = True
                children[staying], going[staying] = at[staying], False
            at = children
            if not going.all():
                places[rows] = at
                kept = going.nonzero()[0]
                rows, at = rows.take(kept), at.take(kept)
    return places, lacking.nonzero()[0]


def all_channels(tree: Tree, routes: Routes) -> tuple[Channel, ...]:
    """Those of the tests, and then those that only surrogates read."""
    if isinstance(tree.nodes, Lazy):
        return routes.channels
    spare = [Node(surrogate.test) for node in tree.nodes for surrogate in node.surrogates]
    return routes.channels + (Routes.of(spare).channels if spare else ())


def row_of(cells: Cells, channels: tuple[Channel, ...], row: int) -> Values:
    """One row's exact values, as the tree spells them."""

    def value(feature: str) -> Label | None:
        found = [
            cells.value(row, c) for c, channel in enumerate(channels) if channel.feature == feature
        ]
        return found[0]

    return value


def cells_of(tree: Tree, X: object, channels: tuple[Channel, ...]) -> Cells:
    """The values that the channels read from rows, a mapping, an array, a frame or a table."""
    names = [feature.name for feature in tree.features]
    precision = tree.rules.feature_precision if tree.rules else "exact"
    if isinstance(X, list | tuple) and not X:
        X = {channel.feature: [] for channel in channels}
    given = named_columns(X)
    if names and _unnamed(X, given):
        if len(given) != len(names):
            raise InputError(
                f"the tree was trained on {len(names)} columns, but X has {len(given)}"
            )
        given = dict(zip(names, given.values(), strict=True))
    source = {channel.feature: find_name(channel.feature, given) for channel in channels}

    floats = type(X) is np.ndarray and X.dtype in (np.float32, np.float64) and precision == "exact"
    if isinstance(X, np.ndarray) and floats and all(c.categories is None for c in channels):
        if np.isinf(X).any():
            raise InputError("X holds an infinite number")
        return Cells.of_floats(X, [list(given).index(source[c.feature]) for c in channels])
    columns: dict[str, Column] = {
        feature: encode(given[name], name).rounded_to(precision) for feature, name in source.items()
    }
    sizes = {len(column) for column in columns.values() or map(encode, list(given.values())[:1])}
    if len(sizes) > 1:
        raise InputError(f"the columns of X differ in length: {sorted(sizes)}")
    return Cells.of_columns(columns, channels, sizes.pop() if sizes else len(X))  # type: ignore[arg-type]


def _unnamed(X: object, columns: dict[str, object]) -> bool:
    """Whether the columns' names were made up for want of any."""
    if isinstance(X, np.ndarray):
        return not X.dtype.names
    return isinstance(X, list | tuple) and bool(columns) and not isinstance(X[0], Mapping)
