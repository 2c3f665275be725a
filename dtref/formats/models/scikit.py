"""scikit-learn's fitted `DecisionTreeClassifier` and `DecisionTreeRegressor`."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from attrs import evolve, frozen

from dtref.columns import Array, Column, Label, frozen_array
from dtref.columns.column import integer_array
from dtref.errors import InputError
from dtref.exact import Rational, exact, whole_numbers
from dtref.formats.models.model import Model, Stored, binary, feature_names, with_only
from dtref.formats.values import read_label
from dtref.trees import SKLEARN, Cut, Groups, Node, Rules, Table, Tree
from dtref.trees.lazy import Lazy
from dtref.trees.routes import Channel, Routes, matching, rounding_error
from dtref.trees.sample import UNKNOWN
from dtref.trees.tree import Feature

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
    table, categories = with_only(names, table), _categories(model, names)
    features = tuple(
        c.as_categorical() if c.name in categories else c.as_numeric() for c in table.features
    )
    classes = tuple(np.asarray(getattr(model, "classes_", ())).tolist())
    table = _with_class_weights(evolve(table, features=features), model, classes)
    rules = _rules(model, table)
    nodes = _Nodes.of(model.tree_, [table.column(name) for name in names], categories, classes)
    stored = _stored(model.tree_, bool(classes))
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


def _stored(arrays: Any, classified: bool) -> Stored:
    weights, values = arrays.weighted_n_node_samples, arrays.value[:, 0]
    counts = values * weights[:, None] if classified else None
    figures = [arrays.n_node_samples, weights, counts, None, arrays.impurity]
    # NaN would mean that nothing is stored, so it becomes a figure that is sure to be wrong.
    stored: Any = [f if f is None else np.where(np.isnan(f), -np.inf, f) for f in figures]
    if not classified:  # Poisson marks a node whose targets are all zero with an infinite impurity.
        stored[-1][(arrays.impurity == np.inf) & (values[:, 0] == 0)] = np.nan
    return Stored(*stored)


@frozen(eq=False, repr=False, slots=False)
class _Nodes(Lazy):
    """scikit-learn's arrays, with an entry for each node."""

    names: tuple[str, ...]
    classes: tuple[Label, ...]
    features: Array
    """Negative for a leaf."""
    children: Array
    thresholds: Array
    missing: Array
    values: Array
    """The place of each node's class, or else its number."""
    groups: Mapping[int, tuple[tuple[Label, ...], ...]]
    """Those of each test of categories."""

    @staticmethod
    def of(
        arrays: Any,
        columns: list[Column],
        categories: dict[str, list[Label]],
        classes: tuple[Label, ...],
    ) -> "_Nodes":
        names, values = tuple(column.name for column in columns), arrays.value[:, 0]
        features = np.where(arrays.children_left < 0, -1, arrays.feature)
        lacking = np.array([*(column.has_missing for column in columns), False]).take(features)
        groups = {}
        for name, levels in categories.items():
            for place in (features == names.index(name)).nonzero()[0].tolist():
                packed = np.ascontiguousarray(arrays._left_cat_bitset[place]).view(np.uint8)
                bits = np.unpackbits(packed, bitorder="little")
                groups[place] = tuple(tuple(compress(levels, bits == side)) for side in (1, 0))
        children = np.stack([arrays.children_left, arrays.children_right], axis=1)
        inner = (features >= 0).nonzero()[0]
        if not ((inner[:, None] < children[inner]) & (children[inner] < len(features))).all():
            raise ValueError("a node's children must come after it")
        if not np.isfinite(values).all():
            raise ValueError("a value is not a finite number")
        missing = np.where(lacking, arrays.missing_go_to_left == 0, UNKNOWN)
        said = values.argmax(axis=1) if classes else values[:, 0].copy()
        return _Nodes(
            names,
            classes,
            frozen_array(features),
            frozen_array(children),
            frozen_array(arrays.threshold.copy()),
            frozen_array(missing),
            frozen_array(said),
            groups,
        )

    def __len__(self) -> int:
        return len(self.features)

    def _node(self, place: int) -> Node:
        value, limit = self.values[place], float(self.thresholds[place])
        said = self.classes[value] if self.classes else binary(value)
        if self.features[place] < 0:
            return Node(None, (), said)
        name, side = self.names[self.features[place]], int(self.missing[place])
        missing = None if side == UNKNOWN else side
        test = (
            Groups(name, self.groups[place], missing)
            if place in self.groups
            else Cut(name, limit if math.isinf(limit) else binary(limit), missing)
        )
        return Node(test, tuple(self.children[place].tolist()), said)

    @property
    def predictions(self) -> Array:
        return self.values

    @cached_property
    def routes(self) -> Routes:
        if self.groups or np.isnan(self.thresholds).any():
            return Routes.of(self)
        inner = self.features >= 0
        used = np.unique(self.features[inner])
        return Routes(
            channels=tuple(Channel(self.names[feature]) for feature in used),
            channel=np.where(inner, used.searchsorted(self.features), -1),
            limit=self.thresholds,
            slack=rounding_error(self.thresholds, np.float64),
            missing=self.missing,
            arities=2 * inner,
            children=self.children[inner].ravel(),
            members=np.empty((3, 0), dtype=np.intp),
        )
