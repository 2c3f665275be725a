"""One squared-error tree of LightGBM: a fitted model, or the JSON of `dump_model()`."""

import math
import re
from fractions import Fraction
from typing import Any

import numpy as np
from attrs import evolve

from dtref.columns import Column
from dtref.errors import InputError
from dtref.exact import exact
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
    "forcedbins_filename": "",
    "cegb_penalty_split": "0",
    "cegb_penalty_feature_lazy": "",
    "cegb_penalty_feature_coupled": "",
    "categorical_feature": "",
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
    held = []
    if hasattr(booster, "dump_model"):
        held = re.findall(r"^\[(\w+): (.*)\]$", booster.model_to_string(), re.MULTILINE)
        data = booster.dump_model()
    settings = _NEUTRAL | _UNSAMPLED | _EXACT | dict(held)

    if data.get("objective") != "regression":
        raise InputError(
            f"dtref judges LightGBM's objective regression, not {data.get('objective')}"
        )

    spelt = {name.replace(" ", "_"): name for name in table.names}  # As LightGBM rewrites them.
    given = [spelt.get(name, name) for name in data["feature_names"]]
    names = feature_names(given, data["max_feature_idx"] + 1, table)
    table = with_only(names, table)
    first, rate = (
        data["tree_info"][0],
        exact(settings.get("learning_rate", data["tree_info"][0]["shrinkage"])),
    )
    nodes, stored, zero_is_missing = _nodes(first["tree_structure"], names)
    if zero_is_missing:
        settings["zero_as_missing"] = "1"
    changed = [key for key, value in _NEUTRAL.items() if settings[key] != value]
    unjudged = changed + [key for key, value in _UNSAMPLED.items() if settings[key] != value]
    from_mean = settings.get("boost_from_average") == "1" or len(nodes) == 1
    start = _mean(table) if from_mean else 0
    if rate != 1:  # A leaf is the starting value, plus the rate times the mean's distance from it.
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
    binned = (
        any(_shares_bins(column, int(settings["max_bin"])) for column in table.features)
        or int(settings["min_data_in_bin"]) > 1
        or int(settings["bin_construct_sample_cnt"]) < len(table)
    )
    hidden = "binning" if binned or settings.get("max_bin_by_feature") else None
    uneven = table.weights is not None and len(set(table.weights.tolist())) > 1
    estimates_rows = uneven and not hidden
    if uneven:
        hidden = (
            f"{hidden} or " * bool(hidden)
            + "LightGBM's habit of estimating row counts from weights"
        )
    return Model(
        Tree(tuple(nodes), rules=rules),
        table,
        rules,
        Stored() if changed or table.weights is not None else stored,
        assumed=None if held else EXACT_BOOSTER,
        unjudged=tuple(f"{key}={settings[key]} makes it no CART tree" for key in unjudged),
        judge_leaves=not changed,
        partial=later_trees(data["tree_info"]),
        hidden=hidden,
        estimates_rows=estimates_rows,
        start=start,
    )


def _shares_bins(column: Column, bins: int) -> bool:
    """Whether two values of a feature may have fallen into one bin.

    Zero and missing have bins of their own. The negative values get their share of the rest by
    rows. A bin ends at the float after a midpoint, and anything within 1e-35 of zero is zero.
    """
    if column.kind != "numeric":
        return False
    values, bins = column.doubles, bins - 1 - column.has_missing
    rows = np.bincount(column.codes, minlength=len(values))[: len(values)]
    negative, nonzero = values < 0, values != 0
    share = rows[negative].sum() / max(1, rows[nonzero].sum())
    return bool(
        nonzero.sum() > bins
        or negative.sum() > max(1, int(share * bins))
        or (values[1:] <= np.nextafter(values[:-1] / 2 + values[1:] / 2, np.inf)).any()
        or (abs(values[nonzero]) <= 1.1e-35).any()
    )


def _mean(table: Table) -> Fraction:
    tally: Any = Sample.root(table.seen_by(LIGHTGBM)).tally("regression")
    return mean(tally.values, tally.counts)


def _nodes(root: Any, names: list[str]) -> tuple[list[Node], Stored, bool]:
    """The nodes, their sizes, and whether a test takes zero for missing."""
    order, nodes = [root], []
    for node in order:  # It grows as children are found.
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
    stored = Stored([node.get("leaf_count", node.get("internal_count")) or None for node in order])
    return nodes, stored, any(node.get("missing_type") == "Zero" for node in order)
