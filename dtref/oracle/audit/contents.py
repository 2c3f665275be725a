"""Judging what a level's nodes predict."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve, frozen

from dtref.columns import Array, Label, encode
from dtref.errors import InputError
from dtref.exact import Rational
from dtref.exact.real import approximate
from dtref.formats.models.model import Model
from dtref.formats.values import read_number
from dtref.oracle.audit.leaves import judge_class, judge_number, stands_for
from dtref.oracle.audit.levels import Level
from dtref.oracle.audit.report import Finding
from dtref.oracle.audit.splits import Result
from dtref.trees import Rules, Table
from dtref.trees.lazy import Lazy
from dtref.trees.packed import Contents
from dtref.trees.routes import matching


@frozen(eq=False)
class Claims:
    """What a model says, beside the table that it is said of."""

    model: Model
    table: Table
    rules: Rules

    def codes(self, labels: Sequence[Label | None]) -> Array:
        """The table's code for each of these classes, or -1."""
        target = self.table.target
        classes: list[Any] = [target.value(code) for code in range(len(target.levels))]
        named = set(labels) - {None}
        codes: dict[Label | None, int] = {}
        for kind in {type(label) for label in named}:
            alike = [label for label in named if type(label) is kind]
            column = encode(alike)
            codes |= dict(
                zip(alike, matching(column, classes).take(column.codes).tolist(), strict=True)
            )
        return np.array([codes.get(label, -1) for label in labels], dtype=np.intp)

    @cached_property
    def class_codes(self) -> Array:
        return self.codes(self.model.tree.classes)

    @cached_property
    def _held(self) -> Array | None:
        """The predictions, if the tree holds them in an array of the kind that the rules need."""
        tree = self.model.tree
        fitting = bool(tree.classes) == (self.rules.task == "classification")
        return tree.nodes.predictions if isinstance(tree.nodes, Lazy) and fitting else None

    @cached_property
    def _said(self) -> tuple[Array, Array]:
        """Whether each node predicts; and the code of its class, or its number as a float."""
        classified = self.rules.task == "classification"
        if (held := self._held) is not None:
            return np.ones(len(held), bool), self.class_codes.take(held) if classified else held
        labels = [node.prediction for node in self.model.tree.nodes]
        predicts = np.array([label is not None for label in labels])
        if classified:
            return predicts, self.codes(labels)
        return predicts, np.array(
            [np.nan if n is None else approximate(n) for n in map(_number, labels)]
        )

    def predictions(self, level: Level) -> Iterator[Result]:
        """Judge each leaf's prediction, and any that an inner node keeps for unseen values."""
        predicts, said = (facts.take(level.places) for facts in self._said)
        judge = self._classes if self.rules.task == "classification" else self._numbers
        for place, judgement in judge(level, (level.features < 0) | predicts, said):
            if not self.model.tree.nodes[place].children:
                yield place, judgement
            elif isinstance(judgement, Finding) and judgement.severity == "wrong":
                reason = f"its own prediction is off: {judgement.reason}"
                yield place, evolve(judgement, kind="stored-value", reason=reason)
        if self.rules.declared_values and self.rules.quinlan_limits:  # As its parent predicts.
            for place, rows in level.unreached.items():
                if not self.model.tree.nodes[place].children:
                    yield place, judge_class(place, rows, self._said[1][place], self.rules)

    def _classes(self, level: Level, judged: Array, codes: Array) -> Iterator[Result]:
        """A class that is larger than any other is passed over."""
        counts = level.frontier.class_counts
        own = counts[np.arange(len(codes)), codes]
        plain = (codes >= 0) & ((counts >= own[:, None]).sum(axis=1) == 1)
        for node in (judged & ~plain).nonzero()[0]:
            place, sample = int(level.places[node]), level.frontier.sample(node)
            yield place, judge_class(place, sample, codes[node], self.rules)

    def _numbers(self, level: Level, judged: Array, said: Array) -> Iterator[Result]:
        """A number that is plainly the mean is passed over."""
        chosen = (judged & ~self._plain(level, said)).nonzero()[0]
        if not len(chosen):
            return
        nodes = level.frontier.select(chosen)
        contents, scale = Contents.of(nodes, self.rules), self.table.target.integers[1]
        for node, place in enumerate(level.places.take(chosen).tolist()):
            number = _number(self.model.tree.nodes[place].prediction)
            centre = contents.centre(node, scale, self.rules)
            if number is None or not stands_for(number, centre):
                yield place, judge_number(place, nodes.sample(node), number, centre, self.rules)

    @np.errstate(all="ignore")
    def _plain(self, level: Level, said: Array) -> Array:
        """Where floats show a prediction to be right or, at an inner node, off by mere rounding."""
        frontier = level.frontier
        targets = self.table.target.doubles.take(frontier.targets)
        low, high = (
            extreme.reduceat(targets, frontier.starts) for extreme in (np.minimum, np.maximum)
        )
        plain: Array = (
            (low == said) & (high == said) & (self._held is not None) & self.table.target.binary
        )
        if self.rules.criterion != "absolute_error":
            # The error of this mean is within the half of `judge_number`'s allowance not used here.
            size = np.maximum(-low, high)
            error = abs(frontier.sums(frontier.shares * targets) - said)
            near = (
                (error <= size * (frontier.sizes + 64) * 2.0**-53)
                & (size > 1e-250)
                & (size < np.inf)
            )
            plain |= near & (level.features >= 0)
        return plain


def _number(said: Label | None) -> Rational | None:
    if type(said) is Fraction or type(said) is int:
        return said
    try:
        return read_number(said)
    except InputError:
        return None
