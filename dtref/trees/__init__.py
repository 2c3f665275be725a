"""Tables, rules and trees: deciding, growing, pruning and predicting."""

from dtref.trees.cuts import thresholds
from dtref.trees.decide import Decision, decide
from dtref.trees.fit import fit, pruning_path
from dtref.trees.predict import class_shares, predict
from dtref.trees.presets import (
    C45,
    CART,
    CART_MULTIWAY,
    CART_REGRESSION,
    ID3,
    J48,
    LIGHTGBM,
    PRESETS,
    RPART,
    SKLEARN,
    WEKA_ID3,
    XGBOOST,
)
from dtref.trees.rules import Rules
from dtref.trees.sample import Sample
from dtref.trees.survey import measure
from dtref.trees.table import Table, rows_with
from dtref.trees.tree import Cut, Groups, Node, Tree

__all__ = [
    "C45",
    "CART",
    "CART_MULTIWAY",
    "CART_REGRESSION",
    "ID3",
    "J48",
    "LIGHTGBM",
    "PRESETS",
    "RPART",
    "SKLEARN",
    "WEKA_ID3",
    "XGBOOST",
    "Cut",
    "Decision",
    "Groups",
    "Node",
    "Rules",
    "Sample",
    "Table",
    "Tree",
    "class_shares",
    "decide",
    "fit",
    "measure",
    "predict",
    "pruning_path",
    "rows_with",
    "thresholds",
]
