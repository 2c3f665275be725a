"""Many samples side by side, so that a whole level of a tree is handled in a few array steps."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from dtref.columns import Array
from dtref.trees.keys import ranges, sum_by
from dtref.trees.limits import early_stops
from dtref.trees.rules import Rules
from dtref.trees.sample import UNKNOWN, Sample
from dtref.trees.table import Table


@frozen(eq=False, slots=False)
class Frontier:
    """The samples at one depth. Each node's rows follow those of the node before it."""

    table: Table
    rows: Array
    sizes: Array
    """How many rows each node has. It may have none."""
    weights: Array | None
    """As in a `Sample`; `None` if they are all 1."""
    units: Array | None
    """Each node's unit; `None` if they are all the table's."""
    depth: int = 0
    rounded: bool = False

    @staticmethod
    def root(table: Table) -> "Frontier":
        weights = None if table.weights is None else table.weights[table.rows]
        return Frontier(table, table.rows, np.array([len(table.rows)]), weights, None)

    @staticmethod
    def of(samples: Sequence[Sample]) -> "Frontier":
        table, units = samples[0].table, [sample.unit for sample in samples]
        whole = set(units) == {table.unit}
        weights = np.concatenate([sample.weights for sample in samples])
        return Frontier(
            table,
            np.concatenate([sample.rows for sample in samples]),
            np.array([len(sample) for sample in samples]),
            None if whole and table.weights is None else weights,
            None if whole else np.array(units, dtype=object),
            samples[0].depth,
            any(sample.rounded for sample in samples),
        )

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def ends(self) -> Array:
        return self.sizes.cumsum()

    @cached_property
    def starts(self) -> Array:
        starts: Array = self.ends - self.sizes
        return starts

    @cached_property
    def nodes(self) -> Array:
        """The node of each row."""
        return np.arange(len(self.sizes)).repeat(self.sizes)

    @cached_property
    def targets(self) -> Array:
        """The target's code in each row."""
        return self.table.target.codes.take(self.rows)

    def span(self, node: int) -> slice:
        return slice(self.starts[node], self.ends[node])

    def sample(self, node: int) -> Sample:
        span = self.span(node)
        rows = self.rows[span]
        weights = np.ones(len(rows), np.int64) if self.weights is None else self.weights[span]
        unit = self.table.unit if self.units is None else self.units[node]
        return Sample(self.table, rows, weights, unit, self.depth, self.rounded)

    def places(self, nodes: Array) -> Array:
        """Where the rows of the given nodes are, one node after another."""
        return ranges(self.starts.take(nodes), self.sizes.take(nodes))

    def select(self, nodes: Array) -> "Frontier":
        """The given nodes, in that order, as often as they are given."""
        places = self.places(nodes)
        weights = None if self.weights is None else self.weights.take(places)
        units = None if self.units is None else self.units.take(nodes)
        rows, sizes = self.rows.take(places), self.sizes.take(nodes)
        return Frontier(self.table, rows, sizes, weights, units, self.depth, self.rounded)

    def where(self, chosen: Array) -> "Frontier":
        """The same nodes, with only some of their rows."""
        places = chosen.nonzero()[0]
        sizes = np.diff(places.searchsorted(self.ends), prepend=0)
        weights = None if self.weights is None else self.weights.take(places)
        return evolve(self, rows=self.rows.take(places), sizes=sizes, weights=weights)

    def without_empty(self) -> "Frontier":
        """The nodes that have rows."""
        filled = self.sizes > 0
        units = None if self.units is None else self.units[filled]
        return evolve(self, sizes=self.sizes[filled], units=units)

    def total_by(self, keys: Array, size: int) -> Array:
        """The weight, in units, of the rows with each key."""
        if self.weights is None:
            return np.bincount(keys, minlength=size)
        return sum_by(keys, self.weights, size)

    def sums(self, amounts: Array) -> Array:
        """The sum at each node of an amount for each row."""
        sums, filled = np.zeros(len(self), dtype=amounts.dtype), self.sizes.nonzero()[0]
        sums[filled] = np.add.reduceat(amounts, self.starts.take(filled))
        return sums

    @cached_property
    def totals(self) -> Array:
        """Each node's weight, in units."""
        return self.sizes if self.weights is None else self.sums(self.weights)

    @property
    def shares(self) -> Array:
        """Each row's share of its node's weight, to within three roundings."""
        weights, totals = self.weights, self.totals
        if weights is None:
            return np.asarray(1 / totals.repeat(self.sizes))
        if int(totals.max()) < 1 << 1000:  # Floats hold them, and divide sooner than long integers.
            weights, totals = weights.astype(float), totals.astype(float)
        return np.asarray(weights / totals.repeat(self.sizes), dtype=float)

    @cached_property
    def class_counts(self) -> Array:
        """The weight of each class in each node, in units."""
        classes = len(self.table.target.levels)
        counts = self.total_by(self.nodes * classes + self.targets, len(self) * classes)
        return counts.reshape(len(self), classes)

    def may_split(self, rules: Rules) -> Array:
        """Whether each node is clear of the stops that need no look at the features."""
        if rules.task == "classification":
            mixed = self.class_counts.max(axis=1) < self.totals
        else:
            differs = self.targets != self.targets.take(self.starts.take(self.nodes))
            mixed = np.bincount(self.nodes.compress(differs), minlength=len(self)) > 0
        clear = np.ones(len(self), dtype=bool)
        for holds in early_stops(mixed, self.sizes, self.depth, rules).values():
            clear &= np.logical_not(holds)
        return clear

    def codes(self, features: Array) -> Array:
        """Each row's code in the feature given for its node."""
        places: Array = self.rows * len(self.table.features) + features.repeat(self.sizes)
        return self.table.records.take(places).astype(np.int32)

    def lacking(self, features: Array) -> Array:
        """Whether each row lacks the feature given for its node, which may be -1 for none."""
        missing = np.append(self.table.missing_codes, np.int32(-1)).take(features)
        lacks: Array = self.codes(features.clip(0)) == missing.repeat(self.sizes)
        return lacks

    def divide(self, branches: Array, arities: Array, rules: Rules) -> "Frontier":
        """The next level: `Sample.divide` for every node. A leaf has arity 0 and no branches."""
        going = branches >= 0
        if not going.all() and (branches == UNKNOWN).any():
            return Frontier.of(
                [
                    child
                    for node in arities.nonzero()[0].tolist()
                    for child in self.sample(node).divide(
                        branches[self.span(node)], arities[node], rules
                    )
                ]
            )
        places = going.nonzero()[0]
        children = (arities.cumsum() - arities).repeat(self.sizes) + branches
        keys = (children if len(places) == len(going) else children.take(places)) << 32 | places
        keys.sort()
        places, bounds = keys & 0xFFFFFFFF, keys.searchsorted(np.arange(arities.sum() + 1) << 32)
        return Frontier(
            self.table,
            self.rows.take(places),
            bounds[1:] - bounds[:-1],
            None if self.weights is None else self.weights.take(places),
            None if self.units is None else self.units.repeat(arities),
            self.depth + 1,
            self.rounded,
        )
