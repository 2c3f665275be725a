"""The tree document: a tree as flat JSON, which any program can write."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from attrs import evolve

from dtref.columns import Label
from dtref.errors import InputError
from dtref.exact import exact, spell
from dtref.formats.settings import changed, rules_json
from dtref.formats.values import Json, label_json, read_class, read_label, read_number
from dtref.trees import Cut, Groups, Node, Rules, Tree
from dtref.trees.tree import KNOWN_OR_MISSING, Feature, Surrogate, Test

T = TypeVar("T")
FORMAT = "dtref-tree/1"


def to_document(tree: Tree) -> dict[str, Json]:
    """A tree as a tree document, ready for `json.dumps`.

    >>> to_document(Tree((Node(Cut("x", 5), (1, 2)), Node(prediction="a"), Node(prediction="b"))))
    {'format': 'dtref-tree/1', 'nodes': [{'feature': 'x', 'threshold': '5', 'children': [1, 2]}, \
{'predict': 'a'}, {'predict': 'b'}]}
    """
    about: dict[str, Json] = {
        "target": tree.target,
        "features": [{"name": feature.name, "kind": feature.kind} for feature in tree.features],
        "classes": [label_json(label) for label in tree.classes],
        "rules": rules_json(tree.rules) if tree.rules else None,
        "rounded_weights": tree.rounded,
    }
    nodes: Json = [_node_json(node, tree.task == "regression") for node in tree.nodes]
    return {
        "format": FORMAT,
        **{key: value for key, value in about.items() if value or value == ""},
        "nodes": nodes,
    }


def split_json(test: Test) -> dict[str, Json]:
    """The keys of a node that state its test."""
    keys: dict[str, Json] = {"feature": test.feature}
    if isinstance(test, Groups):
        keys["groups"] = [[label_json(value) for value in group] for group in test.groups]
    else:
        keys["threshold"] = (
            str(test.threshold) if isinstance(test.threshold, float) else spell(test.threshold)
        )
        keys |= {"strict": True} if test.strict else {}
    return keys if test.missing is None else {**keys, "missing": test.missing}


def _node_json(node: Node, regression: bool) -> Json:
    keys: dict[str, Json] = {}
    if node.test is not None:
        keys = {**split_json(node.test), "children": list(node.children)}
    if node.prediction is not None:
        # An inner node's goes under another key, so that "predict" always marks a leaf.
        value = spell(exact(node.prediction)) if regression else label_json(node.prediction)
        keys["predict" if node.test is None else "otherwise"] = value
    if node.weight is not None:
        keys["weight"] = spell(node.weight)
    if node.counts is not None:
        keys["counts"] = [spell(count) for count in node.counts]
    if node.surrogates:
        keys["surrogates"] = [
            {**split_json(s.test), "branches": list(s.branches)} for s in node.surrogates
        ]
    return keys if node.test else {"predict": None, **keys}


def from_document(document: Mapping[str, object]) -> Tree:
    """The tree in a tree document. A malformed one raises `InputError`, naming the node."""
    found: Any = document
    if not isinstance(found, Mapping):
        raise InputError("a tree document is a JSON object")
    if found.get("format", FORMAT) != FORMAT:
        raise InputError(f"this dtref reads the format {FORMAT!r}, not {found['format']!r}")
    rules = None if found.get("rules") is None else changed(Rules(), _of(dict, found, "rules"))
    classes = _each(found, "classes", read_class)
    regression = rules is not None and rules.task == "regression"

    nodes = []
    for place, entry in enumerate(_of(list, found, "nodes")):
        try:
            nodes.append(_read_node(entry, read_number if regression else read_class, len(classes)))
        except InputError as error:
            raise InputError(f"node {place}: {error}") from None
    check_shape(nodes)
    features = _each(found, "features", _read_feature)
    for node in nodes if features else ():
        if node.test and node.test.feature not in {feature.name for feature in features}:
            raise InputError(f"a node tests {node.test.feature!r}, which is not among the features")
    target = None if found.get("target") is None else _of(str, found, "target")
    return Tree(tuple(nodes), features, target, classes, rules, bool(found.get("rounded_weights")))


def check_shape(nodes: Sequence[Node]) -> None:
    """Every node but the root must be the child of exactly one, and lie under the root."""
    if not nodes:
        raise InputError("the tree has no nodes")
    parent: dict[int, int] = {}
    waiting = [0]
    while waiting:
        place = waiting.pop()
        for child in nodes[place].children:
            if not 0 <= child < len(nodes):
                raise InputError(f"node {place} has the child {child}, which does not exist")
            if child == 0 or child in parent:
                ancestor = place
                while ancestor not in (0, child):
                    ancestor = parent[ancestor]
                if ancestor == child:
                    raise InputError(
                        f"the tree has a cycle: node {place} leads back to node {child}"
                    )
                raise InputError(f"node {child} is a child of both {parent[child]} and {place}")
            parent[child] = place
            waiting.append(child)
    if len(parent) + 1 < len(nodes):
        lost = next(place for place in range(1, len(nodes)) if place not in parent)
        raise InputError(f"node {lost} cannot be reached from the root, node 0")


def _read_node(entry: Any, read_prediction: Callable[[object], Label], classes: int) -> Node:
    if not isinstance(entry, Mapping):
        raise InputError("a node is a JSON object")
    prediction = entry.get("predict", entry.get("otherwise"))
    node = Node(
        prediction=None if prediction is None else read_prediction(prediction),
        weight=None if entry.get("weight") is None else read_number(entry["weight"]),
        counts=_each(entry, "counts", read_number) if classes and "counts" in entry else None,
    )
    if node.counts is not None and len(node.counts) != classes:
        raise InputError(f"it has {len(node.counts)} counts for {classes} classes")
    if min((node.weight or 0, *(node.counts or ()))) < 0:
        raise InputError("a weight or count is negative")
    if not entry.get("children") and entry.get("feature") is None:
        if "predict" not in entry:
            raise InputError('it needs either "predict", or "feature" and "children"')
        return node
    test, children = _read_test(entry), _each(entry, "children", _read_place)
    if len(children) != test.arity:
        raise InputError(f"its test has {test.arity} branches, but it has {len(children)} children")
    surrogates = _each(entry, "surrogates", lambda stand_in: _read_surrogate(stand_in, test.arity))
    return evolve(node, test=test, children=children, surrogates=surrogates)


def _read_test(entry: Any) -> Test:
    feature = _of(str, entry, "feature")
    missing = None if entry.get("missing") is None else _read_place(entry["missing"])
    test: Test
    if (entry.get("groups") is None) == (entry.get("threshold") is None):
        raise InputError('a test needs either "threshold" or "groups"')
    if entry.get("groups") is None:
        limit = entry["threshold"]
        threshold = (
            KNOWN_OR_MISSING if limit in ("inf", "Infinity", math.inf) else read_number(limit)
        )
        test = Cut(feature, threshold, missing, "strict" in entry and _of(bool, entry, "strict"))
    else:
        groups = _each(
            entry, "groups", lambda group: _each({"a group": group}, "a group", read_label)
        )
        values = [value for group in groups for value in group]
        if len(set(values)) < len(values) or not groups:
            raise InputError(
                "a value is listed twice in its groups" if groups else "it has no groups"
            )
        test = Groups(feature, groups, missing)
    if missing is not None and not 0 <= missing < test.arity:
        raise InputError(f'"missing" is {missing}, but its branches are 0 to {test.arity - 1}')
    return test


def _read_surrogate(entry: Any, arity: int) -> Surrogate:
    surrogate = Surrogate(_read_test(entry), _each(entry, "branches", _read_place))
    if len(surrogate.branches) != surrogate.test.arity or not {*surrogate.branches} <= {
        *range(arity)
    }:
        raise InputError("a surrogate must name one of the node's branches for each of its own")
    return surrogate


def _read_feature(entry: Any) -> Feature:
    kind = _of(str, entry, "kind")
    if kind not in ("numeric", "categorical"):
        raise InputError(f"a feature is numeric or categorical, not {kind!r}")
    return Feature(_of(str, entry, "name"), "numeric" if kind == "numeric" else "categorical")


def _read_place(value: Any) -> int:
    if isinstance(value, float) and value.is_integer():  # Some languages have no other numbers.
        return int(value)
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InputError(f"{value!r:.40} is not the number of a node or branch")
    return int(value)


def _of(kind: type[T], entry: Any, key: str) -> T:
    value = entry.get(key) if isinstance(entry, Mapping) else None
    value = list(value) if isinstance(value, tuple) else value
    if not isinstance(value, kind):
        name = {dict: "an object", list: "a list", str: "a string", bool: "true or false"}[kind]
        raise InputError(f'"{key}" must be {name}')
    return value


def _each(entry: Any, key: str, read: Callable[[Any], T]) -> tuple[T, ...]:
    return tuple(map(read, _of(list, entry, key))) if key in entry else ()
