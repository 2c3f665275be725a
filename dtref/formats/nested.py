"""The nested-dict form that tutorials use: `{feature: {branch: subtree or label}}`."""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

from dtref.columns import Label
from dtref.errors import InputError
from dtref.exact import exact, spell
from dtref.formats.values import read_class, read_label
from dtref.trees import Cut, Groups, Node, Tree
from dtref.trees.tree import KNOWN_OR_MISSING, Test

Nested: TypeAlias = (
    "Label | dict[str, dict[Label | tuple[Label | None, ...] | None, Nested]] | None"
)

MAX_UNFOLDED = 1_000_000

_SCIENTIFIC = re.compile(r"[-+]?[\d.]+[eE][-+]?\d+")
_COMPARISON = re.compile(r"\s*(<=|>=|<|>|≤|≥)\s*([-+\w./]+)\s*(or missing)?\s*")
_SIDES = {("<=", ">"): False, ("<", ">="): True}
"""Whether each pair of signs makes a strict test."""


def to_nested(tree: Tree) -> Nested:
    """A tree as nested dicts. Its counts and rules are left out.

    A branch's key is its value, a tuple of several values, or a comparison such as `"<= 2.5"`.
    Missing values show as `None` among the values, or as `"> 2.5 or missing"`.

    >>> to_nested(Tree((Node(Cut("x", 5), (1, 2)), Node(prediction="a"), Node(prediction="b"))))
    {'x': {'<= 5': 'a', '> 5': 'b'}}
    """
    built: dict[int, Nested] = {}
    for place, _ in reversed(list(tree.walk())):
        node = tree.nodes[place]
        if node.test is None:
            built[place] = node.prediction
        else:
            subtrees = map(built.pop, node.children)
            built[place] = {node.test.feature: dict(zip(_keys(node.test), subtrees, strict=True))}
    return built[0]


def _keys(test: Test) -> list[Any]:
    if isinstance(test, Cut):
        limit = "inf" if isinstance(test.threshold, float) else spell(test.threshold)
        signs = ("<", ">=") if test.strict else ("<=", ">")
        return [
            f"{sign} {limit}" + " or missing" * (test.missing == b) for b, sign in enumerate(signs)
        ]
    groups = [(*group, None) if test.missing == b else group for b, group in enumerate(test.groups)]
    singles = [group[0] if len(group) == 1 else group for group in groups]
    return groups if _as_cut(test.feature, singles) else singles  # Categories may look like "<=30".


def from_nested(nested: object, categorical: frozenset[str] = frozenset()) -> Tree:
    """The tree that nested dicts describe. Keys of `categorical` features are never comparisons.

    >>> from_nested({"x": {0: "a", 1: "b"}}).nodes[0].test
    Groups(feature='x', groups=((0,), (1,)), missing=None)
    """
    entries: list[Any] = [nested]
    nodes, depths, seen = [], [0], set()
    for entry, depth in zip(entries, depths, strict=True):  # They grow as children are found.
        if not isinstance(entry, Mapping):
            nodes.append(Node(prediction=None if entry is None else read_class(entry)))
            continue
        if id(entry) in seen and len(entries) > MAX_UNFOLDED:
            raise InputError(f"the nested dict repeats its subtrees past {MAX_UNFOLDED:,} nodes")
        seen.add(id(entry))
        if depth >= len(seen):  # Some dict is on this path twice.
            raise InputError("the nested dict contains itself")
        branches = next(iter(entry.values()), None)
        if len(entry) != 1 or not isinstance(branches, Mapping) or not branches:
            raise InputError(
                "a nested tree is {feature: {value: subtree or label}} and a tree document has"
                f' "nodes", but this has the keys {list(entry)!r:.80}'
            )
        feature, keys = str(*entry), list(branches)
        cut = None if feature in categorical else _as_cut(feature, keys)
        test, keys = cut or (_as_groups(feature, keys), keys)
        nodes.append(Node(test, tuple(range(len(entries), len(entries) + len(keys)))))
        entries += [branches[key] for key in keys]
        depths += [depth + 1] * len(keys)
    return Tree(tuple(nodes))


def _as_cut(feature: str, keys: list[Any]) -> tuple[Test, list[Any]] | None:
    """The cut that two keys state, and those keys in the order of its branches."""
    found = [m for key in keys if isinstance(key, str) and (m := _COMPARISON.fullmatch(key))]
    if len(keys) != 2 or len(found) != 2:
        return None
    left, right = sorted(found, key=lambda match: match[1][0] in ">≥")
    signs = tuple(match[1].replace("≤", "<=").replace("≥", ">=") for match in (left, right))
    try:
        (threshold,) = {KNOWN_OR_MISSING if m[2] == "inf" else exact(m[2]) for m in found}
    except ValueError as error:
        if isinstance(error, InputError) and all(_SCIENTIFIC.fullmatch(m[2]) for m in found):
            raise  # They are meant as numbers, and are out of range.
        return None
    if signs not in _SIDES:
        return None
    if left[3] and right[3]:
        raise InputError(f"the rows that lack {feature!r} are in two branches")
    missing = 0 if left[3] else 1 if right[3] else None
    return Cut(feature, threshold, missing, _SIDES[signs]), [left.string, right.string]


def _as_groups(feature: str, keys: list[Any]) -> Test:
    listed = [tuple(key) if isinstance(key, tuple | frozenset) else (key,) for key in keys]
    groups = tuple(
        tuple(read_label(v) for v in group if v is not None and v == v) for group in listed
    )
    if len({value for group in groups for value in group}) < sum(map(len, groups)):
        raise InputError(f"a value of {feature!r} is in two branches")
    lacking = [b for b, group in enumerate(listed) if len(group) > len(groups[b])]
    if len(lacking) > 1:
        raise InputError(f"the rows that lack {feature!r} are in two branches")
    return Groups(feature, groups, lacking[0] if lacking else None)
