"""The suspects: other rules, misread options and tables, and then the known mistakes."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from attrs import evolve, fields_dict, frozen

from dtref.columns import encode
from dtref.oracle.diagnosis.mistakes import mistakes
from dtref.oracle.diagnosis.suspect import Suspect
from dtref.trees import PRESETS, SKLEARN, Rules, Table


@frozen
class Extent:
    """How far the trees that were seen go."""

    depth: int
    leaves: int
    fewest_split: int
    """The rows of the smallest node that was split."""
    fewest_in_leaf: int


def _setting(text: str, **settings: Any) -> Suspect:
    family = next(iter(settings))
    return Suspect(text, lambda rules: evolve(rules, **settings), legitimate=True, family=family)


def _limit(text: str, name: str, value: Any, tighter: Callable[..., Any] = max) -> Suspect:
    """A limit of the program's own, which holds as well as any that it is sent."""

    def limited(rules: Rules) -> Rules:
        sent = getattr(rules, name)
        settings: dict[str, Any] = {name: value if sent is None else tighter(sent, value)}
        return evolve(rules, **settings)

    return Suspect(text, limited, legitimate=True, family=name)


def suspects(rules: Rules, extent: Extent) -> list[Suspect]:
    """All that can apply under these rules: conventions first, and the vaguest last."""
    return [*_conventions(rules, extent), *_misreadings(), *mistakes(rules), *_dialects(rules)]


def _conventions(rules: Rules, extent: Extent) -> Iterator[Suspect]:
    names = {
        "entropy": "information gain",
        "gain_ratio": "gain ratio",
        "gini": "Gini",
        "misclassification": "the misclassification error",
        "squared_error": "squared error",
        "absolute_error": "absolute error",
        "poisson": "Poisson deviance",
    }
    for criterion in list(names)[4:] if rules.task == "regression" else list(names)[:4]:
        text = f"splits are chosen by {names[criterion]}, not {names[rules.criterion]}"
        yield _setting(text, criterion=criterion)
    yield _limit("it stops at zero gain", "min_gain", 0)
    yield _setting("it takes splits that gain nothing", min_gain=None)
    yield _setting("it tries only one category against the rest", categories="one-vs-rest")
    yield _setting("it makes a branch for each category", categories="multiway")
    yield _setting("it splits categories into two groups", categories="subset")
    yield _setting("it tries categories only in the order of their means", categories="by-mean")
    yield _setting("it makes a branch for each number", numbers="multiway")
    yield _setting("it splits numbers at a threshold", numbers="threshold")
    yield _setting("missing values go down every branch in proportion", missing="fractional")
    yield _setting("missing values go to the side that scores best", missing="best-side")
    yield _setting("missing values follow the heaviest branch", missing="majority")
    yield _setting("only features with at least average gain compete", average_guard=True)
    yield _setting("a threshold's gain is charged for the number of thresholds", mdl=True)
    yield _setting("features are rounded to float32", feature_precision="float32")
    yield _limit(f"there is a depth limit of {extent.depth}", "max_depth", extent.depth, min)
    text = f"nodes of fewer than {extent.fewest_split} rows are not split"
    yield _limit(text, "min_split_rows", max(2, extent.fewest_split))
    text = f"a branch needs at least {extent.fewest_in_leaf} rows"
    yield _limit(text, "min_leaf_rows", extent.fewest_in_leaf)
    yield _limit(f"there is a limit of {extent.leaves} leaves", "max_leaves", extent.leaves, min)
    yield _setting("subtrees that make no fewer errors than a leaf are collapsed", collapse=True)
    yield _setting("it prunes by C4.5's estimates of errors", pruning="error-based")
    yield _setting("it does not prune", pruning="none", collapse=False)
    for size in (*(f"1e-{places}" for places in range(15, 1, -1)), "0.02", "0.05", "0.1"):
        yield _limit(f"a split must gain more than {size}", "min_gain", Fraction(size))
        yield _limit(f"values within {size} are not separated", "min_gap", Fraction(size))
        yield _limit(f"an impurity up to {size} counts as pure", "min_impurity", Fraction(size))
    own = ("feature_precision", "min_gap", "min_impurity", "categories", "target_precision")
    text = "it has scikit-learn's float32 features and tolerances"
    yield _setting(text, **{name: getattr(SKLEARN, name) for name in own})


def _dialects(rules: Rules) -> Iterator[Suspect]:
    """These come last, since float32 targets widen the bound for rounding, and so excuse much."""
    if rules.task == "regression":
        yield _setting("targets are rounded to float32", target_precision="float32")
    for name, preset in PRESETS.items():
        if preset.task == rules.task:
            yield _preset(name, preset)


def _preset(name: str, preset: Rules) -> Suspect:
    def adopted(rules: Rules) -> Rules:
        kept = ["max_depth", "max_leaves", "ccp_alpha"]
        kept += [
            n for n in ("feature_precision", "target_precision") if getattr(preset, n) == "exact"
        ]
        return evolve(preset, **{setting: getattr(rules, setting) for setting in kept})

    return Suspect(f"it follows the rules {name}", adopted, legitimate=True, family="preset")


def _misreadings() -> Iterator[Suspect]:
    def moved(name: str, step: int) -> Callable[[Rules], Rules]:
        def change(rules: Rules) -> Rules:
            value, default = getattr(rules, name), fields_dict(Rules)[name].default
            settings: dict[str, Any] = {
                name: value + step if step and value != default else default
            }
            return evolve(rules, **settings)

        return change

    counted = ("max_depth", "max_leaves", "min_leaf", "min_leaf_rows", "min_split_rows")
    for name in (*counted, "min_gain", "min_decrease", "ccp_alpha"):
        yield Suspect(f"{name} is ignored", moved(name, 0))
    for name in counted:
        yield Suspect(f"{name} is off by one: it acts as one more", moved(name, 1), family=name)
        yield Suspect(f"{name} is off by one: it acts as one less", moved(name, -1), family=name)

    def read_as(change: Callable[[Any], Any]) -> Callable[[Table], Table]:
        return lambda table: evolve(
            table,
            features=tuple(
                encode([change(v) for v in c.values()], c.name) if c.kind == "numeric" else c
                for c in table.features
            ),
        )

    def distinct(table: Table) -> Table:
        return table.take(
            np.unique([*table.records.T, table.target.codes], axis=1, return_index=True)[1]
        )

    def complete(table: Table) -> Table:
        return table.take(np.flatnonzero((table.missing_codes != table.records).all(axis=1)))

    yield Suspect("weights are ignored", table=lambda table: evolve(table, weights=None, unit=1))
    yield Suspect("repeated rows count once", table=distinct)
    yield Suspect("the last row is left out", table=lambda t: t.take(np.arange(max(1, len(t) - 1))))
    yield Suspect(
        "the first row is left out", table=lambda t: t.take(np.arange(len(t) > 1, len(t)))
    )
    yield Suspect("rows with a missing value are left out", table=complete)
    yield Suspect("a missing number is read as 0", table=read_as(lambda v: v or 0))
    yield Suspect("0 is read as a missing value", table=read_as(lambda v: v or None))
    yield Suspect("numbers are cut to integers", table=read_as(lambda v: v and int(v)))
