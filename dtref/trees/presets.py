"""The textbook algorithms and the dialects of real programs, as values of `Rules`."""

from fractions import Fraction
from types import MappingProxyType

from attrs import evolve

from dtref.errors import InputError
from dtref.trees.rules import Rules

ID3 = Rules(criterion="entropy", categories="multiway", numbers="multiway", missing="fractional")
C45 = evolve(ID3, criterion="gain_ratio", numbers="threshold")
CART = Rules(criterion="gini", categories="subset", numbers="threshold", missing="best-side")
CART_MULTIWAY = evolve(C45, criterion="gini")
CART_REGRESSION = evolve(CART, criterion="squared_error")

WEKA_ID3 = evolve(ID3, declared_values=True, min_gain="1e-6")
J48 = evolve(
    C45,
    declared_values=True,
    threshold="training-value",
    min_leaf=2,
    quinlan_limits=True,
    mdl=True,
    average_guard=True,
    tolerance="1e-6",
    min_gap="1e-5",
    collapse=True,
    pruning="error-based",
    weight_bits=40,
)
SKLEARN = evolve(
    CART,
    categories="by-mean",
    feature_precision="float32",
    target_precision="float64",
    min_gap="1e-7",
    min_impurity=Fraction(1, 2**52),
)
RPART = evolve(
    CART,
    categories="by-mean",
    missing="majority",
    feature_precision="float64",
    target_precision="float64",
    min_split_rows=20,
    min_leaf_rows=7,
    max_depth=30,
    min_gain=0,
)
LIGHTGBM = evolve(
    CART_REGRESSION, feature_precision="float64", target_precision="float32", min_gain=0
)
XGBOOST = evolve(LIGHTGBM, feature_precision="float32")

PRESETS = MappingProxyType(
    {
        "id3": ID3,
        "c4.5": C45,
        "cart": CART,
        "cart-multiway": CART_MULTIWAY,
        "cart-regression": CART_REGRESSION,
        "j48": J48,
        "weka-id3": WEKA_ID3,
        "sklearn": SKLEARN,
        "rpart": RPART,
        "xgboost": XGBOOST,
        "lightgbm": LIGHTGBM,
    }
)


def as_rules(rules: Rules | str) -> Rules:
    """The rules themselves, or the preset of that name.

    >>> as_rules("C4.5") is C45
    True
    """
    if isinstance(rules, Rules):
        return rules
    name = str(rules).lower().replace("_", "-").replace("c45", "c4.5")
    if name not in PRESETS:
        raise InputError(f"no rules are called {rules!r}; choose from {', '.join(PRESETS)}")
    return PRESETS[name]
