"""Judging what a level's nodes predict."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve, frozen

from dtref.columns import Array, Label, encode
from dtref.errors import InputError
from dtref.exact import Rational
from dtref.exact.rational import nearest_float
from dtref.exact.real import approximate
from dtref.formats.models.model import Model
from dtref.formats.values import read_number
from dtref.oracle.audit.leaves import judge_class, judge_number
from dtref.oracle.audit.levels import Level
from dtref.oracle.audit.report import Finding
from dtref.oracle.audit.splits import Result
from dtref.trees import Rules, Table
from dtref.trees.packed import Contents
from dtref.trees.routes import matching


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
        named = {*tree.classes, *(node.prediction for node in tree.nodes)}
        codes: dict[Label | None, int] = {None: -1}
        for kind in {type(label) for label in named - {None}}:
            labels = [label for label in named if type(label) is kind]
            column = encode(labels)
            codes |= zip(labels, matching(column, classes).take(column.codes).tolist(), strict=True)
        return codes

    def predictions(self, level: Level) -> Iterator[Result]:
        """Judge each leaf's prediction, and any that an inner node keeps for unseen values."""
        nodes = self.model.tree.nodes
        predicting = [nodes[place].prediction is not None for place in level.places.tolist()]
        for place, judgement in self._judge(
            level, ((level.features < 0) | predicting).nonzero()[0]
        ):
            if not nodes[place].children:
                yield place, judgement
            elif isinstance(judgement, Finding) and judgement.severity == "wrong":
                reason = f"its own prediction is off: {judgement.reason}"
                yield place, evolve(judgement, kind="stored-value", reason=reason)

    def _judge(self, level: Level, chosen: Array) -> Iterator[Result]:
        """Plainly right predictions are passed over."""
        frontier, places = level.frontier, level.places.take(chosen).tolist()
        said = [self.model.tree.nodes[place].prediction for place in places]
        if self.rules.task == "classification":
            codes = np.array([self.codes[label] for label in said], dtype=np.intp)
            counts = frontier.class_counts.take(chosen, axis=0)
            own = counts[np.arange(len(codes)), codes]
            plain = (codes >= 0) & ((counts >= own[:, None]).sum(axis=1) == 1)
            for leaf in (~plain).nonzero()[0]:
                sample = frontier.sample(chosen[leaf])
                yield places[leaf], judge_class(places[leaf], sample, codes[leaf], self.rules)
            return

        leaves = frontier.select(chosen)
        contents, scale = Contents.of(leaves, self.rules), self.table.target.integers[1]
        for leaf, (place, number) in enumerate(zip(places, map(_number, said), strict=True)):
            if number is not None and self.rules.criterion != "absolute_error":
                top, bottom = contents.outcomes[leaf], int(contents.weights[leaf]) * scale
                if top * number.denominator == bottom * number.numerator:
                    continue
                inner = level.features[chosen[leaf]] >= 0  # There, rounding is not reported.
                if inner and math.isclose(
                    nearest_float(top, bottom), approximate(number), rel_tol=1e-13
                ):
                    continue
            yield place, judge_number(place, leaves.sample(leaf), number, self.rules)


def _number(said: Label | None) -> Rational | None:
    if type(said) is Fraction or type(said) is int:
        return said
    try:
        return read_number(said)
    except InputError:
        return None
