"""One squared-error tree of XGBoost: a fitted model, its saved JSON, or its JSON dump."""

import json
import math
import re
from fractions import Fraction
from typing import Any

import numpy as np
from attrs import evolve

from dtref.errors import InputError
from dtref.exact import Rational, exact
from dtref.formats.models.model import (
    EXACT_BOOSTER,
    Model,
    Stored,
    as_numbers,
    binary,
    feature_names,
    later_trees,
    with_only,
)
from dtref.trees import XGBOOST, Cut, Node, Rules, Table, Tree

NAME = "XGBoost"
_EXACT = {
    "eta": 1,
    "lambda": 0,
    "alpha": 0,
    "gamma": 0,
    "max_delta_step": 0,
    "min_child_weight": 0,
    "max_depth": 0,
    "max_leaves": 0,
    "subsample": 1,
    "colsample_bytree": 1,
    "colsample_bylevel": 1,
    "colsample_bynode": 1,
}
"""The settings under which a tree is CART's."""
LEAST_GAIN = Fraction(1, 10**6)
"""The fall in the sum of squares that a split must exceed."""


def recognises(data: Any) -> bool:
    if isinstance(data, list) and data:
        data = data[0]
    keys = data.keys() if isinstance(data, dict) else ()
    dumped = isinstance(data, str) and data.lstrip().startswith('{ "nodeid"')
    return (
        dumped
        or hasattr(data, "get_booster")
        or hasattr(data, "save_raw")
        or {"learner", "version"} <= {*keys}
        or ("nodeid" in keys and not isinstance(data["nodeid"], dict))
    )


def read(data: Any, table: Table) -> Model:
    table = as_numbers(table)
    booster = data.get_booster() if hasattr(data, "get_booster") else data
    config, monotone = _config(booster), False
    settings: dict[str, Any] = dict(_EXACT)
    marker = getattr(data, "missing", math.nan)
    unjudged: list[str] = []
    if config:
        given = config["tree_train_param"]
        settings = {key: exact(np.float32(given[key])) for key in _EXACT}
        if monotone := "1" in given["monotone_constraints"]:
            unjudged.append("monotone_constraints rules out splits, and bounds the leaves")
        if given["interaction_constraints"].strip("[], "):
            unjudged.append("interaction_constraints rules out splits")
        if re.search('"default_direction": "(left|right)"', json.dumps(config["updater"])):
            unjudged.append("default_direction rules out splits")
    if hasattr(booster, "save_raw"):
        data = json.loads(bytes(booster.save_raw("json")))

    if isinstance(data, dict) and "learner" in data:
        learner = data["learner"]
        forest, shape = learner["gradient_booster"]["model"], learner["learner_model_param"]
        trees = forest["trees"]
        settings["eta"] /= Fraction(forest["gbtree_model_param"].get("num_parallel_tree", 1))
        names = feature_names(learner["feature_names"] or None, int(shape["num_feature"]), table)
        table = with_only(names, table)
        base, entries = (
            _single(shape["base_score"].strip("[]").split(",")[0]),
            _from_arrays(trees[0], names),
        )
        scale = learner["objective"].get("reg_loss_param", {}).get("scale_pos_weight", 1)
        settings["scale_pos_weight"] = exact(scale)
        if (objective := learner["objective"]["name"]) != "reg:squarederror":
            raise InputError(f"dtref judges XGBoost's objective reg:squarederror, not {objective}")
    else:
        trees = data if isinstance(data, list) else [data]
        first = json.loads(trees[0]) if isinstance(trees[0], str) else trees[0]
        base, entries = 0, _from_dump(first, table)

    shrunk = [
        key
        for key in ("lambda", "alpha", "max_delta_step", "subsample")
        if settings[key] != _EXACT[key]
    ]
    if marker == marker:
        raise InputError(
            f"the model takes {marker} for missing; make those cells missing in the table, and pass"
            " model.get_booster()"
        )
    shrunk += ["scale_pos_weight"] * (settings.get("scale_pos_weight", 1) != 1)
    sampled = [key for key in _EXACT if key.startswith("colsample") and settings[key] != 1]
    unjudged += [
        f"{key}={float(settings[key]):g} makes it no CART tree" for key in shrunk + sampled
    ]
    unjudged += [f"{key} prunes in its own way" for key in ("gamma", "max_leaves") if settings[key]]
    nodes = tuple(
        Node(test, children, None if test else base + Fraction(value) / settings["eta"])
        for test, children, value, _ in entries
    )
    stored = Stored() if shrunk else Stored(weight=[entry[3] for entry in entries])
    rules = _rules(settings, table)
    binned = config and "grow_colmaker" not in config["gbtree_train_param"]["updater"]
    return Model(
        Tree(nodes, rules=rules),
        table,
        rules,
        stored,
        assumed=None if config else EXACT_BOOSTER,
        unjudged=tuple(unjudged),
        judge_leaves=not (shrunk or monotone),
        partial=later_trees(trees),
        hidden="binning" if binned else None,
        start=base,
    )


def _config(booster: Any) -> Any:
    """The settings that grew the trees. A file holds none, and loading one resets them."""
    if not hasattr(booster, "save_config"):
        return None
    learner = json.loads(booster.save_config())["learner"]
    config = learner["gradient_booster"]
    if "tree_train_param" not in config:
        raise InputError("dtref reads only XGBoost's gbtree booster")
    defaults = float(config["tree_train_param"]["lambda"]) == 1
    return None if defaults and not learner["metrics"] else config  # Training sets a metric.


def _rules(settings: dict[str, Any], table: Table) -> Rules:
    return evolve(
        XGBOOST,
        max_depth=settings["max_depth"] or None,
        min_leaf=settings["min_child_weight"],
        min_decrease=LEAST_GAIN / table.weight,
    )


def _single(number: Any) -> Rational:
    return binary(np.float32(float(number)))


def _cut(name: str, threshold: Any, missing: int) -> Cut:
    limit = float(threshold)
    return Cut(name, limit if math.isinf(limit) else _single(limit), missing, strict=True)


def _from_arrays(tree: Any, names: list[str]) -> list[Any]:
    """Pruned nodes stay in the arrays, so only those under the root are taken."""
    if any(tree["split_type"]):
        raise InputError("dtref does not read XGBoost's categorical splits")
    order = [0]
    entries: list[Any] = []
    for node in order:  # It grows as children are found.
        left, right, value = (
            tree[key][node] for key in ("left_children", "right_children", "split_conditions")
        )
        weight = float(tree["sum_hessian"][node])
        if left < 0:
            entries.append((None, (), _single(value), weight))
            continue
        if len(order) > len(tree["left_children"]):
            raise InputError("the tree has a cycle")
        test = _cut(
            names[tree["split_indices"][node]], value, 0 if tree["default_left"][node] else 1
        )
        entries.append((test, (len(order), len(order) + 1), 0, weight))
        order += [left, right]
    return entries


def _from_dump(root: Any, table: Table) -> list[Any]:
    order = [root]
    entries: list[Any] = []
    for node in order:  # It grows as children are found.
        if "leaf" in node:
            entries.append((None, (), _single(node["leaf"]), node.get("cover")))
            continue
        name, children = node["split"], {child["nodeid"]: child for child in node["children"]}
        if name not in table.names and re.fullmatch(r"f\d+", name):
            name = table.names[int(name[1:])]
        test = _cut(name, node["split_condition"], 0 if node["missing"] == node["yes"] else 1)
        entries.append((test, (len(order), len(order) + 1), 0, node.get("cover")))
        order += [children[node["yes"]], children[node["no"]]]
    return entries
