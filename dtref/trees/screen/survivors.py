"""The splits that the screen has not ruled out, and the rows that they send each way."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import frozen

from dtref.columns import Array
from dtref.exact.real import approximate
from dtref.trees.frontier import Frontier
from dtref.trees.keys import distinct_keys
from dtref.trees.rules import Rules
from dtref.trees.sample import UNKNOWN
from dtref.trees.screen.amounts import ROUNDOFF, UNSURE
from dtref.trees.screen.running import Batch

UNSCREENED, CUT, MULTIWAY, SUBSET = range(-1, 3)


@frozen(eq=False)
class Survivors:
    """Splits, one to a column."""

    names: Array
    """Five lines of integers, which sort in the order in which ties are broken.

    They are the node; the feature; the kind of split; a cut's last code on the left, or a bit for
    each value present that a subset sends left; and the side for missing rows, or `UNKNOWN`. An
    `UNSCREENED` entry stands for every split of its feature, and sorts before any others of it.
    """
    scores: Array
    """Three lines of totals on the screen's scale: gain, split information and penalty. The gain of
    an unscreened feature is an upper bound. A fourth line is 1 where the gain is surely zero."""

    @staticmethod
    def of(
        node: Array, feature: Array, kind: int, key: Any = 0, side: Any = UNKNOWN, *,
        gain: Any = UNSURE, information: Any = 0, penalty: Any = 0, idle: Any = 0,
    ) -> "Survivors":  # fmt: skip
        names, scores = np.empty((5, len(node)), np.intp), np.empty((4, len(node)))
        names[0], names[1], names[2], names[3], names[4] = node, feature, kind, key, side
        scores[0], scores[1], scores[2], scores[3] = gain, information, penalty, idle
        return Survivors(names, scores)

    @staticmethod
    def joined(parts: Sequence["Survivors"]) -> "Survivors":
        if len(parts) == 1:
            return parts[0]
        names = np.concatenate([np.empty((5, 0), np.intp), *[part.names for part in parts]], axis=1)
        return Survivors(
            names, np.concatenate([np.empty((4, 0)), *[p.scores for p in parts]], axis=1)
        )

    def __len__(self) -> int:
        return int(self.names.shape[1])

    @property
    def node(self) -> Array:
        line: Array = self.names[0]
        return line

    @property
    def feature(self) -> Array:
        line: Array = self.names[1]
        return line

    @property
    def kind(self) -> Array:
        line: Array = self.names[2]
        return line

    @property
    def gain(self) -> Array:
        line: Array = self.scores[0]
        return line

    @property
    def penalty(self) -> Array:
        line: Array = self.scores[2]
        return line

    @property
    def idle(self) -> Array:
        line: Array = self.scores[3]
        return line

    def at_nodes(self, node: Array) -> "Survivors":
        """The same splits, with their nodes numbered otherwise."""
        return Survivors(np.concatenate([node[None], self.names[1:]]), self.scores)

    def take(self, places: Array) -> "Survivors":
        return Survivors(self.names.take(places, axis=1), self.scores.take(places, axis=1))

    def in_order(self) -> "Survivors":
        if len(self) > 1000:  # One key sorts far sooner than five.
            spans = (self.names.max(axis=1) + 2).tolist()
            if math.prod(spans) < 1 << 62:
                return self.take(np.ravel_multi_index(tuple(self.names + 1), spans).argsort())
        return self.take(np.lexsort(self.names[::-1]))

    def branches(
        self, copies: Frontier, rules: Rules, codes: Array | None = None
    ) -> tuple[Array, Array]:
        """The branch of each row and the arity of each node, where node `i` takes split `i`."""
        _, feature, kind, key, side = self.names
        table, codes = copies.table, copies.codes(feature) if codes is None else codes
        taken = (codes > key.repeat(copies.sizes)).astype(np.intp)
        arities = np.full(len(self), 2)
        if kind.any():
            width = int(table.missing_codes.take(feature).max()) + 1
            present, places = distinct_keys(copies.nodes * width + codes, len(self) * width)
            nodes, values = np.divmod(present, width)
            rank = np.arange(len(present)) - nodes.searchsorted(np.arange(len(self))).take(nodes)
            declared = rules.declared_values & table.is_categorical.take(feature)
            rank = np.where(declared.take(nodes) & (kind.take(nodes) == MULTIWAY), values, rank)
            choices = [values > key.take(nodes), rank, 1 - (key.take(nodes) >> rank & 1)]
            branch = np.choose(kind.take(nodes), choices, mode="clip")
            if rules.missing != "best-side":
                branch[values == table.missing_codes.take(feature).take(nodes)] = UNKNOWN
            np.maximum.at(arities, nodes, branch + 1)
            everything = np.where(
                declared & (kind == MULTIWAY), table.missing_codes.take(feature), 0
            )
            taken, arities = branch.take(places), np.maximum(arities, everything)
        if table.has_missing.any():
            lacking = copies.lacking(np.where(kind == CUT, feature, -1))
            taken[lacking] = side.take(copies.nodes[lacking])
        return taken, arities


def weight_limits(batch: Batch, least: Any) -> tuple[Any, Any]:
    """On the screen's scale, the weights that may reach a true weight, and that surely do.

    `least` is an exact limit for all nodes, or a pair of float bounds for each lane.
    """
    amounts, nodes = batch.amounts, batch.nodes
    if amounts.exact and not isinstance(least, tuple):
        whole = min(-(-least * amounts.frontier.table.unit // 1), 1 << 53)
        return (np.full(len(batch.sizes), whole),) * 2
    low, high = least if isinstance(least, tuple) else (approximate(least),) * 2
    total, weight = amounts.total[nodes], amounts.weight[nodes]
    doubt = 16 * ROUNDOFF * total + (0 if amounts.exact else batch.sizes)
    doubt = np.where((weight > 1e-200) & (weight < 1e200), doubt, np.inf)
    scale = total / weight.clip(1e-200, 1e200)
    return low * scale - doubt, high * scale + doubt
