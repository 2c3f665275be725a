"""A tree to be judged, with all that its maker said about how it was grown."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from attrs import evolve, field, frozen

from dtref.columns import Array
from dtref.errors import InputError
from dtref.exact import Rational
from dtref.exact.rational import quotient
from dtref.exact.real import approximate
from dtref.trees import Rules, Table, Tree


def _figures(figures: Any) -> Array | None:
    if figures is None or isinstance(figures, np.ndarray):
        return figures
    nearest = np.frompyfunc(lambda n: np.nan if n is None else approximate(Fraction(n)), 1, 1)
    return np.asarray(nearest(np.array(figures, dtype=object)), dtype=float)


@frozen(eq=False)
class Stored:
    """What a model records of each node beyond its test and prediction, as floats; NaN for none."""

    rows: Array | None = field(default=None, converter=_figures)
    weight: Array | None = field(default=None, converter=_figures)
    counts: Array | None = field(default=None, converter=_figures)
    """A line for each node, with the weight of each of the tree's classes."""
    errors: Array | None = field(default=None, converter=_figures)
    """The weight outside the largest class."""
    impurity: Array | None = field(default=None, converter=_figures)


@frozen
class Complexity:
    """rpart's pruning, which its shortcuts set apart from true cost-complexity pruning."""

    grown: Rational
    """The `cp` that it was grown with."""
    pruned: Rational
    """The `cp` that it was later pruned to, or else the same."""
    swapped: frozenset[int]
    """The nodes whose branch 1 is rpart's left."""
    surrogates: int
    """The most surrogates that a split asks."""
    styles: tuple[int, ...]
    """Its `surrogatestyle`, or both if the model does not say."""


@frozen
class Assumed:
    """What stands in for the settings of a tree that comes without them."""

    settings: str
    causes: Mapping[str, str]
    """For each kind of finding that other settings could cause, what they might be."""


EXACT_BOOSTER = Assumed(
    "the exact ones",
    {
        "suboptimal-split": "binning, a least size of leaf or sampling",
        "early-stop": "a limit on depth, leaves, size or gain",
        "late-stop": "sampling",
        "wrong-leaf": "a learning rate, a penalty or a starting score",
        "stored-value": "sampling",
    },
)


@frozen
class Model:
    """Any program's tree, in dtref's terms."""

    tree: Tree
    table: Table
    """The table as the program weighed it."""
    rules: Rules | None
    stored: Stored = Stored()
    printed: Rational = 0
    """How far a stored weight may be off because it was printed with few digits."""
    unchecked: tuple[str, ...] = ()
    """Parts of the model that are not read, and do not affect the tree."""
    unjudged: tuple[str, ...] = ()
    """Settings under which no split or stop can be called wrong. The audit is inconclusive."""
    judge_leaves: bool = True
    """False if those settings change the leaves too."""
    partial: tuple[str, ...] = ()
    """What else the model needs checked. The tree is judged, but the audit is inconclusive."""
    hidden: str | None = None
    """What may have changed the splits on offer, such as bins, that dtref does not replay."""
    estimates_rows: bool = False
    """Whether all that is hidden is LightGBM's estimate of the rows in a branch."""
    assumed: Assumed | None = None
    start: Rational = 0
    """The score that a booster starts from. Its gradients are the targets' distances from it."""
    complexity: Complexity | None = None


def binary(number: Any) -> Rational:
    """The exact value of a float that a program computed."""
    try:
        return quotient(*float(number).as_integer_ratio())
    except (ValueError, OverflowError):
        raise InputError(f"the model holds the number {number}") from None


def feature_names(given: Any, count: int, table: Table) -> list[str]:
    """The table's name for each of a model's features: by name if it can be, else by position."""
    names = [] if given is None else list(map(str, given))
    if names and set(names) <= set(table.names):
        return names
    if count != len(table.names):
        raise InputError(f"the model has {count} features, but the table has {len(table.names)}")
    if clash := [
        a for a, b in zip(names, table.names, strict=False) if a != b and a in table.names
    ]:
        raise InputError(
            f"the model's features are {names}, and {clash[0]!r} is elsewhere in the table"
        )
    return list(table.names)


def with_only(names: list[str], table: Table) -> Table:
    """The table without the features that a model was not given."""
    return evolve(table, features=tuple(c for c in table.features if c.name in names))


def as_numbers(table: Table) -> Table:
    """The table with its truth values and numbered categories taken for numbers."""
    return evolve(table, features=tuple(column.as_numeric() for column in table.features))


def later_trees(trees: list[Any]) -> tuple[str, ...]:
    """What is left unjudged of a booster, for `Model.partial`."""
    return (f"the {len(trees) - 1} later trees: only the first is judged",) * (len(trees) > 1)
