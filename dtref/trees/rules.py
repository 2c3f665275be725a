"""Every choice that tells one tree learner from another, as one record."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, Literal, TypeAlias, get_args, get_origin

from attrs import Attribute, field, fields, frozen

from dtref.columns.column import Precision
from dtref.errors import InputError
from dtref.exact import Numeric, Rational, exact

CriterionName: TypeAlias = Literal[
    "entropy",
    "gain_ratio",
    "gini",
    "misclassification",
    "squared_error",
    "absolute_error",
    "poisson",
]
Task: TypeAlias = Literal["classification", "regression"]


def _amount(number: Numeric) -> Rational:
    return exact(number)


def _optional_amount(number: Numeric | None) -> Rational | None:
    return None if number is None else exact(number)


def _whole(least: int) -> Callable[[object, "Attribute[Any]", Any], None]:
    def check(_: object, setting: "Attribute[Any]", value: Any) -> None:
        if value is None and setting.default is None:
            return
        if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
            raise InputError(f"{setting.name} must be a whole number from {least}, not {value!r}")

    return check


@frozen(kw_only=True)
class Rules:
    """How a tree is grown and pruned. ID3, C4.5, CART and each library's dialect are values of it.

    The defaults are CART's. Change a preset with `attrs.evolve`.

    >>> from attrs import evolve
    >>> evolve(Rules(), max_depth=3).max_depth
    3
    """

    criterion: CriterionName = "gini"
    """What a split should lower. `gain_ratio` picks each feature's best split by information gain,
    and then the feature by gain ratio."""

    categories: Literal["multiway", "subset", "one-vs-rest", "by-mean"] = "subset"
    """A branch for each value; any two groups; one value against the others; or, with two classes
    or a numeric target, only two groups whose means do not interleave."""
    numbers: Literal["threshold", "multiway"] = "threshold"
    """Two branches at a threshold, or a branch for each value."""
    threshold: Literal["midpoint", "lower", "training-value"] = "midpoint"
    """Halfway between two neighbours; at the lower one; or at the largest value in the whole table
    that is not above the midpoint."""
    missing: Literal["fractional", "best-side", "majority", "stay"] = "best-side"
    """Rows that lack the value go down every branch in proportion; go wherever scores best; or do
    not count in the score and then follow the heaviest branch, or stay at the node."""
    weight_bits: int = field(default=256, validator=_whole(16))
    """Fractional weights double in length at each level. They are exact until their denominator
    passes `2**weight_bits`, and are then rounded to that many binary places. The tree says so."""

    max_depth: int | None = field(default=None, validator=_whole(0))
    """The most tests on any path."""
    max_leaves: int | None = field(default=None, validator=_whole(1))
    """The most leaves. The splits that lower the total impurity most are made first."""
    min_leaf: Rational = field(default=0, converter=_amount)
    """The least weight in a branch. Without weights, that is its number of rows."""
    min_leaf_rows: int = field(default=1, validator=_whole(1))
    """The fewest rows in a branch, whatever they weigh."""
    min_split_rows: int = field(default=2, validator=_whole(2))
    """The fewest rows in a node that is split."""
    min_gain: Rational | None = field(default=None, converter=_optional_amount)
    """A split must gain more than this. `None` takes splits that gain nothing; 0 refuses them."""
    min_decrease: Rational = field(default=0, converter=_amount)
    """The least gain times the node's share of the whole table's weight."""

    pruning: Literal["none", "error-based", "reduced-error"] = "none"
    """By C4.5's estimates of errors, or by the errors on a validation table."""
    confidence: Rational = field(default=Fraction(1, 4), converter=_amount)
    """The confidence level of error-based pruning, at most 1/2. Less prunes more."""
    raising: bool = True
    """Whether error-based pruning may put a node's heaviest branch in its place."""
    collapse: bool = False
    """Whether a subtree that makes no fewer training errors than a leaf becomes one."""
    ccp_alpha: Rational | None = field(default=None, converter=_optional_amount)
    """The price of a leaf in cost-complexity pruning; `None` for no such pruning."""
    ccp_cost: Literal["impurity", "errors"] = "impurity"
    """What a leaf costs in that pruning: its share of the impurity, or of the misclassified."""

    quinlan_limits: bool = False
    """C4.5's reading of `min_leaf`: only two branches need reach it, and at a threshold it rises to
    a tenth of the known weight per class, up to 25."""
    mdl: bool = False
    """Whether a threshold's gain is charged `log(number of thresholds tried) / weight`."""
    average_guard: bool = False
    """Whether only the features with at least average gain, less 0.001, compete."""
    tolerance: Rational = field(default=0, converter=_amount)
    """Weka's slack: a later candidate wins only if it is better by more than this."""
    declared_values: bool = False
    """Whether categories and classes keep their declared order, and each declared value gets a
    branch even when no row has it."""

    feature_precision: Precision = "exact"
    """The type that numeric features are rounded to before anything else."""
    target_precision: Precision = "exact"
    """The type that a numeric target is rounded to."""
    min_gap: Rational = field(default=0, converter=_amount)
    """No threshold separates `a` from `b` unless `b > a + min_gap`, worked out in binary floats as
    the programs with such a rule do."""
    min_impurity: Rational = field(default=0, converter=_amount)
    """A node whose impurity is at most this counts as pure."""
    positive_means: bool = False
    """Whether, under the Poisson criterion, each branch needs a target above zero."""

    def __attrs_post_init__(self) -> None:
        for setting in fields(Rules):
            value = getattr(self, setting.name)
            choices = _CHOICES.get(setting.name)
            if choices and value not in choices:
                listed = ", ".join(map(str, choices))
                raise InputError(f"{setting.name} must be one of {listed}, not {value!r}")
            if isinstance(value, int | Fraction) and value < 0:
                raise InputError(f"{setting.name} must not be negative")
        if not 0 < self.confidence <= Fraction(1, 2):
            raise InputError("confidence must be above 0 and at most 0.5")
        if self.mdl and self.criterion not in ("entropy", "gain_ratio"):
            raise InputError(f"mdl is a charge in bits, so it cannot apply to {self.criterion}")
        if self.positive_means and self.criterion != "poisson":
            raise InputError("positive_means applies only to the Poisson criterion")
        counts_errors = self.pruning == "error-based" or self.collapse or self.ccp_cost == "errors"
        if self.task == "regression" and (counts_errors or self.quinlan_limits):
            raise InputError(f"these rules count classes, so they cannot use {self.criterion}")

    @property
    def compares_features(self) -> bool:
        """Whether a feature's best split can win even though another feature's gains more."""
        return (
            self.criterion == "gain_ratio" or self.mdl or self.average_guard or self.tolerance > 0
        )

    @property
    def counts_rows(self) -> bool:
        """Whether two equal rows can give another tree than one row of twice the weight."""
        limited = self.min_leaf_rows > 1 or self.min_split_rows > 2
        return limited or self.quinlan_limits or self.average_guard

    @property
    def task(self) -> Task:
        numeric = self.criterion in ("squared_error", "absolute_error", "poisson")
        return "regression" if numeric else "classification"


_CHOICES = {
    setting.name: (False, True) if setting.type is bool else get_args(setting.type)
    for setting in fields(Rules)
    if setting.type is bool or get_origin(setting.type) is Literal
}
