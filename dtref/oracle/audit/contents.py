"""Judging what a level's nodes say of their rows: predictions, and stored counts and impurities."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from attrs import frozen

from dtref.columns import Array, Label, encode
from dtref.errors import InputError
from dtref.exact import Rational
from dtref.exact.real import approximate
from dtref.formats.models.model import Model
from dtref.formats.values import read_number
from dtref.measures.formulas import total_squared_error
from dtref.oracle.audit.judge import judge_class, judge_number, rounding_bound
from dtref.oracle.audit.levels import Level
from dtref.oracle.audit.report import Finding
from dtref.oracle.audit.splits import Result
from dtref.trees import Rules, Sample, Table
from dtref.trees.criteria import CRITERIA
from dtref.trees.frontier import Frontier
from dtref.trees.packed import Contents
from dtref.trees.routes import matching
from dtref.trees.screen.amounts import FLOATS, true_weights


@frozen(eq=False)
class Claims:
    """What a model says, beside the table that it is said of."""

    model: Model
    table: Table
    rules: Rules

    @cached_property
    def codes(self) -> Mapping[Label | None, int]:
        """The table's code for each class that the tree names, or -1."""
        tree, target = self.model.tree, self.table.target
        classes: list[Any] = [target.value(code) for code in range(len(target.levels))]
        named = {*tree.classes, *(node.prediction for node in tree.nodes if not node.children)}
        codes: dict[Label | None, int] = {None: -1}
        for kind in {type(label) for label in named - {None}}:
            labels = [label for label in named if type(label) is kind]
            column = encode(labels)
            codes |= zip(labels, matching(column, classes).take(column.codes).tolist(), strict=True)
        return codes

    def leaves(self, level: Level) -> Iterator[Result]:
        """Judge each leaf's prediction. Plainly right ones are passed over."""
        frontier, places = level.frontier, level.places.take(level.leaves).tolist()
        said = [self.model.tree.nodes[place].prediction for place in places]
        if self.rules.task == "classification":
            codes = np.array([self.codes[label] for label in said], dtype=np.intp)
            counts = frontier.class_counts.take(level.leaves, axis=0)
            own = counts[np.arange(len(codes)), codes]
            plain = (codes >= 0) & ((counts >= own[:, None]).sum(axis=1) == 1)
            for leaf in (~plain).nonzero()[0]:
                sample = frontier.sample(level.leaves[leaf])
                yield places[leaf], judge_class(places[leaf], sample, codes[leaf], self.rules)
            return

        leaves = frontier.select(level.leaves)
        contents, scale = Contents.of(leaves, self.rules), self.table.target.integers[1]
        for leaf, (place, number) in enumerate(zip(places, map(_number, said), strict=True)):
            if number is not None and self.rules.criterion != "absolute_error":
                top, bottom = contents.outcomes[leaf], int(contents.weights[leaf]) * scale
                if top * number.denominator == bottom * number.numerator:
                    continue
            yield place, judge_number(place, leaves.sample(leaf), number, self.rules)

    @cached_property
    def _root_impurity(self) -> float:
        return approximate(
            CRITERIA[self.rules.criterion].of(Sample.root(self.table).tally(self.rules.task))
        )

    def stored(self, level: Level) -> Iterator[Result]:
        """Compare what the model stores with what the rows give, to within the bound for rounding.

        Programs get an impurity by subtracting from its parent's sums, so its bound is the root's.
        """
        frontier, bound = level.frontier, float(rounding_bound(self.rules))
        claims = [self.model.stored.get(place) for place in level.places.tolist()]
        if not any(claims):
            return
        weights = true_weights(frontier)
        facts: dict[str, Any] = {"rows": frontier.sizes, "weight": weights}
        if self.rules.task == "classification":
            counts = (
                np.asarray(frontier.class_counts / frontier.totals[:, None], float)
                * weights[:, None]
            )
            facts["errors"] = weights - counts.max(axis=1)
            order = [self.codes[label] for label in self.model.tree.classes]
            facts["counts"] = np.append(counts, np.zeros((len(counts), 1)), axis=1).take(
                order, axis=1
            )
        if any(claim and claim.impurity is not None for claim in claims):
            facts["impurity"] = self._impurities(frontier)

        for name, fact in facts.items():
            nodes = [
                node for node, claim in enumerate(claims) if getattr(claim, name, None) is not None
            ]
            if not nodes:
                continue
            said = np.array([_floats(getattr(claims[node], name)) for node in nodes])
            allowed = bound * weights.take(nodes) + float(self.model.printed)
            if name in ("rows", "impurity"):
                allowed = np.full(len(nodes), bound * self._root_impurity * (name == "impurity"))
                allowed += (name == "impurity") * self._impurity_noise
            with np.errstate(invalid="ignore"):
                error = abs(said - fact.take(nodes, axis=0)).reshape(len(nodes), -1).max(axis=1)
            for wrong in (error > allowed).nonzero()[0]:
                claims[nodes[wrong]] = None  # One wrong figure often drags the next along.
                place, right = int(level.places[nodes[wrong]]), fact[nodes[wrong]]
                shown = (
                    np.array2string(np.asarray(x, float), precision=10, separator=", ")
                    for x in (said[wrong], right)
                )
                reason = "it stores the {} {}, but its rows give {}".format(
                    name.replace("rows", "row count"), *shown
                )
                yield place, Finding(place, "stored-value", "wrong", reason, measure=name)

    @cached_property
    def _impurity_noise(self) -> float:
        """A table with one target value has no impurity to scale by, so its square stands in."""
        target = self.table.target
        constant = self.rules.task == "regression" and not self._root_impurity
        return (
            float(rounding_bound(self.rules)) * float(abs(target.floats).max()) ** 2
            if constant
            else 2.0**-40 * (self.rules.task != "regression")
        )

    def _impurities(self, frontier: Frontier) -> Array:
        criterion = CRITERIA[self.rules.criterion]
        if self.rules.task == "classification":
            shares = np.asarray(frontier.class_counts / frontier.totals[:, None], float) * 2.0**60
            impurities: Array = (
                criterion.formula(list(shares.T), np.full(len(shares), 2.0**60), FLOATS) / 2.0**60
            )
        elif self.rules.criterion == "squared_error":
            y = self.table.target.floats.take(frontier.targets)
            y = y - y.take(frontier.starts).repeat(frontier.sizes)
            each = np.asarray(
                (1 if frontier.weights is None else frontier.weights)
                / frontier.totals.take(frontier.nodes),
                float,
            )
            sums = [np.add.reduceat(each * y**power, frontier.starts) for power in (1, 2)]
            impurities = total_squared_error(sums, 1, FLOATS)
        else:
            tallies = (
                frontier.sample(node).tally(self.rules.task) for node in range(len(frontier))
            )
            impurities = np.array([approximate(criterion.of(tally)) for tally in tallies])
        return impurities


def _number(said: Label | None) -> Rational | None:
    try:
        return (
            said if isinstance(said, Rational) and not isinstance(said, bool) else read_number(said)
        )
    except InputError:
        return None


def _floats(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_floats(part) for part in value]
    return value if isinstance(value, float) else approximate(value)
