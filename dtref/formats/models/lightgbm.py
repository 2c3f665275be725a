"""One squared-error tree of LightGBM: a fitted model, or the JSON of `dump_model()`."""

import math
import re
from fractions import Fraction
from typing import Any

from attrs import evolve

from dtref.errors import InputError
from dtref.exact import exact
from dtref.formats.models.model import Model, Stored, as_numbers, binary, feature_names
from dtref.measures import mean
from dtref.trees import LIGHTGBM, Cut, Node, Sample, Table, Tree

NAME = "LightGBM"
_NEUTRAL = {
    "lambda_l1": "0",
    "lambda_l2": "0",
    "max_delta_step": "0",
    "path_smooth": "0",
    "linear_tree": "0",
    "reg_sqrt": "0",
    "use_quantized_grad": "0",
    "boosting": "gbdt",
    "data_sample_strategy": "bagging",
    "monotone_constraints": "",
    "use_missing": "1",
    "zero_as_missing": "0",
    "bagging_freq": "0",
}
"""Other values of these change the leaves as well as the splits."""
_UNSAMPLED = {
    "feature_fraction": "1",
    "feature_fraction_bynode": "1",
    "extra_trees": "0",
    "interaction_constraints": "",
    "feature_contri": "",
    "forcedsplits_filename": "",
    "cegb_penalty_split": "0",
}
_EXACT = {
    "min_data_in_leaf": "1",
    "min_sum_hessian_in_leaf": "0",
    "min_gain_to_split": "0",
    "max_depth": "-1",
    "num_leaves": str(2**31),
    "max_bin": str(2**31),
    "min_data_in_bin": "1",
    "bin_construct_sample_cnt": str(2**31),
}


def recognises(data: Any) -> bool:
    dumped = isinstance(data, dict) and isinstance(data.get("tree_info"), list)
    return dumped or hasattr(data, "dump_model") or hasattr(type(data), "booster_")


def read(data: Any, table: Table) -> Model:
    table = as_numbers(table)
    booster = getattr(data, "booster_", data)
    settings, assumed = {**_NEUTRAL, **_UNSAMPLED, **_EXACT}, not hasattr(booster, "dump_model")
    if not assumed:
        settings |= re.findall(r"^\[(\w+): (.*)\]$", booster.model_to_string(), re.MULTILINE)
        data = booster.dump_model()

    if data.get("objective") != "regression":
        raise InputError(
            f"dtref judges LightGBM's objective regression, not {data.get('objective')}"
        )

    names = feature_names(data["feature_names"], data["max_feature_idx"] + 1, table)
    first, rate = (
        data["tree_info"][0],
        exact(settings.get("learning_rate", data["tree_info"][0]["shrinkage"])),
    )
    changed = [key for key, value in _NEUTRAL.items() if settings[key] != value]
    unjudged = changed + [key for key, value in _UNSAMPLED.items() if settings[key] != value]
    nodes, stored = _nodes(first["tree_structure"], names)
    if rate != 1:  # A leaf is the starting value, plus the rate times the mean's distance from it.
        start = 0 if first["shrinkage"] != 1 else _mean(table)
        nodes = [
            n
            if n.test
            else evolve(n, prediction=start + (exact(n.prediction) - start) / Fraction(rate))
            for n in nodes
        ]

    leaves = int(settings["num_leaves"])
    rules = evolve(
        LIGHTGBM,
        max_depth=int(settings["max_depth"]) if int(settings["max_depth"]) > 0 else None,
        max_leaves=leaves if 2 * leaves - 1 <= len(nodes) else None,
        min_leaf=settings["min_sum_hessian_in_leaf"],
        min_leaf_rows=max(1, int(settings["min_data_in_leaf"])),
        min_decrease=exact(settings["min_gain_to_split"]) / table.weight,
    )
    most = int(table.missing_codes.max(initial=0)) + 2  # Zero and missing have bins of their own.
    binned = (
        int(settings["max_bin"]) < most
        or int(settings["min_data_in_bin"]) > 1
        or int(settings["bin_construct_sample_cnt"]) < len(table)
    )
    if assumed and len(nodes) > 1:  # Only a leaf too small for a default bin speaks against bins.
        binned = all(figures.rows is None or figures.rows >= 3 for figures in stored.values())
    hidden = "binning" if binned or settings.get("max_bin_by_feature") else None
    if table.weights is not None and len(set(table.weights.tolist())) > 1:
        hidden = (
            f"{hidden} or " * bool(hidden)
            + "LightGBM's habit of estimating row counts from weights"
        )
    count = len(data["tree_info"]) - 1
    return Model(
        Tree(tuple(nodes), rules=rules),
        table,
        rules,
        {} if changed or table.weights is not None else stored,
        assumed=assumed,
        unjudged=tuple(f"{key}={settings[key]} makes it no CART tree" for key in unjudged),
        judge_leaves=not changed,
        partial=(f"the {count} later trees, which fit what the first leaves over",) * (count > 0),
        hidden=hidden,
    )


def _mean(table: Table) -> Fraction:
    tally: Any = Sample.root(table.seen_by(LIGHTGBM)).tally("regression")
    return mean(tally.values, tally.counts)


def _nodes(root: Any, names: list[str]) -> tuple[list[Node], dict[int, Stored]]:
    order, nodes, stored = [root], [], {}
    for place, node in enumerate(order):  # It grows as children are found.
        stored[place] = Stored(
            rows=node.get("leaf_count", node.get("internal_count")) if place else None
        )
        if "leaf_value" in node:
            nodes.append(Node(prediction=binary(node["leaf_value"])))
            continue
        if node["decision_type"] != "<=":
            raise InputError("dtref does not read LightGBM's categorical splits")
        limit = float(node["threshold"])
        left = (
            node["default_left"] if node["missing_type"] == "NaN" else limit >= 0
        )  # Else NaN is 0.
        test = Cut(
            names[node["split_feature"]],
            math.inf if limit >= 1e300 else binary(limit),
            0 if left else 1,
        )
        nodes.append(Node(test, (len(order), len(order) + 1)))
        order += [node["left_child"], node["right_child"]]
    return nodes, stored
