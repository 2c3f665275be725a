"""scikit-learn's fitted `DecisionTreeClassifier` and `DecisionTreeRegressor`."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from attrs import evolve

from dtref.columns import Column, Label
from dtref.columns.column import integer_array
from dtref.errors import InputError
from dtref.exact import Rational, exact, whole_numbers
from dtref.formats.models.model import Model, Stored, binary, feature_names
from dtref.formats.values import read_label
from dtref.trees import SKLEARN, Cut, Groups, Node, Rules, Table, Tree
from dtref.trees.routes import matching
from dtref.trees.tree import Feature, Test

NAME = "scikit-learn"
_CRITERIA: dict[Any, Any] = {"log_loss": "entropy", "friedman_mse": "squared_error"}


def recognises(data: Any) -> bool:
    return hasattr(data, "tree_") or hasattr(data, "splitter")


def read(model: Any, table: Table) -> Model:
    if not hasattr(model, "tree_"):
        raise InputError("the model has not been fitted")
    if isinstance(model.tree_, Tree):  # One of dtref's own estimators.
        names = feature_names([f.name for f in model.tree_.features], model.n_features_in_, table)
        renamed = dict(zip(names, model.tree_.features, strict=True))
        columns = tuple(evolve(table.column(name), name=renamed[name].name) for name in names)
        return Model(model.tree_, evolve(table, features=columns), model.tree_.rules)
    if model.n_outputs_ != 1:
        raise InputError("the model has several outputs, and a table has one target")

    names = feature_names(getattr(model, "feature_names_in_", None), model.n_features_in_, table)
    categories = _categories(model, names)
    features = tuple(
        c.as_categorical() if c.name in categories else c.as_numeric() for c in table.features
    )
    classes = tuple(np.asarray(getattr(model, "classes_", ())).tolist())
    table = _with_class_weights(evolve(table, features=features), model, classes)
    rules = _rules(model, table)
    nodes, stored = _nodes(model.tree_, [table.column(name) for name in names], categories, classes)
    kinds = tuple(Feature(name, table.column(name).kind) for name in names)

    unjudged = [f"splitter={model.splitter!r} draws thresholds at random"] * (
        model.splitter != "best"
    )
    if model.max_features_ < model.n_features_in_:
        unjudged.append(f"max_features={model.max_features!r} samples the features at each node")
    constrained = model.monotonic_cst is not None and any(model.monotonic_cst)
    unjudged += ["monotonic_cst rules out splits and clips leaves"] * constrained
    if model.criterion == "friedman_mse" and model.min_impurity_decrease + (
        model.max_leaf_nodes or 0
    ):
        unjudged += ["friedman_mse measures a decrease on its own scale"] * _has_friedman()
    tree = Tree(nodes, kinds, table.target.name, classes, rules)
    return Model(tree, table, rules, stored, unjudged=tuple(unjudged), judge_leaves=not constrained)


def _has_friedman() -> bool:
    """From 1.9 on, `friedman_mse` is another name for `squared_error`."""
    from sklearn.tree import _criterion

    return hasattr(_criterion, "FriedmanMSE")


def _rules(model: Any, table: Table) -> Rules:
    def rows(limit: Any) -> int:
        return int(limit) if isinstance(limit, int | np.integer) else math.ceil(limit * len(table))

    if not isinstance(model.criterion, str):
        raise InputError("the model has a criterion of its own")
    share = model.min_weight_fraction_leaf  # With whole weights, its product is all that rounds.
    return evolve(
        SKLEARN,
        criterion=_CRITERIA.get(model.criterion, model.criterion),
        max_depth=model.max_depth,
        max_leaves=model.max_leaf_nodes,
        min_leaf=binary(share * float(table.weight))
        if table.unit == 1
        else exact(share) * table.weight,
        min_leaf_rows=rows(model.min_samples_leaf),
        min_split_rows=max(2, rows(model.min_samples_split)),
        min_decrease=model.min_impurity_decrease,
        ccp_alpha=model.ccp_alpha or None,
        positive_means=model.criterion == "poisson",
    )


def _with_class_weights(table: Table, model: Any, classes: tuple[Label, ...]) -> Table:
    chosen, target = getattr(model, "class_weight", None), table.target
    if chosen is None:
        return table
    factors: list[Rational]
    if isinstance(chosen, str):  # "balanced"
        counts = np.bincount(target.codes)[: len(target.levels)].tolist()
        factors = [Fraction(len(table), len(counts) * count) for count in counts]
    else:
        factors = [exact(chosen.get(classes[place], 1)) for place in matching(target, classes)]
    whole, unit = whole_numbers([*factors, 0])
    weights = np.array(whole, dtype=object)[target.codes] * (
        1 if table.weights is None else table.weights
    )
    return evolve(table, weights=integer_array(weights.tolist()), unit=table.unit * unit)


def _categories(model: Any, names: list[str]) -> dict[str, list[Label]]:
    """The levels of each categorical feature, in the order of their codes."""
    encoder = getattr(model, "_categorical_encoder", None)
    if encoder is None:
        return {}
    chosen = (name for name, yes in zip(names, model.is_categorical_, strict=True) if yes)
    levels = (
        [read_label(v) for v in each if v is not None and v == v] for each in encoder.categories_
    )
    return dict(zip(chosen, levels, strict=True))


def _nodes(
    arrays: Any,
    columns: list[Column],
    categories: dict[str, list[Label]],
    classes: tuple[Label, ...],
) -> tuple[tuple[Node, ...], dict[int, Stored]]:
    left, right = arrays.children_left.tolist(), arrays.children_right.tolist()
    features, thresholds = arrays.feature.tolist(), arrays.threshold.tolist()
    missing_left, values = arrays.missing_go_to_left.tolist(), arrays.value[:, 0].tolist()
    rows, impurities = arrays.n_node_samples.tolist(), arrays.impurity.tolist()
    weights = arrays.weighted_n_node_samples.tolist()
    bitsets = arrays._left_cat_bitset if categories else None

    def test(place: int) -> Test:
        column = columns[features[place]]
        name, missing = (
            column.name,
            (0 if missing_left[place] else 1) if column.has_missing else None,
        )
        if bitsets is None or name not in categories:
            limit = thresholds[place]
            return Cut(name, limit if math.isinf(limit) else binary(limit), missing)
        bits = np.unpackbits(np.ascontiguousarray(bitsets[place]).view(np.uint8), bitorder="little")
        sides = (
            tuple(v for v, bit in zip(categories[name], bits, strict=False) if bit == side)
            for side in (1, 0)
        )
        return Groups(name, tuple(sides), missing)

    nodes, stored = [], {}
    for place, (value, weight) in enumerate(zip(values, weights, strict=True)):
        said = classes[value.index(max(value))] if classes else binary(value[0])
        inner = left[place] >= 0
        nodes.append(
            Node(test(place), (left[place], right[place]), said) if inner else Node(None, (), said)
        )
        counts = tuple([share * weight for share in value]) if classes else None
        # Poisson marks a node whose targets are all zero with an infinite impurity.
        impurity = None if impurities[place] == math.inf and not value[0] else impurities[place]
        stored[place] = Stored(rows[place], weight, counts, None, impurity)
    return tuple(nodes), stored
