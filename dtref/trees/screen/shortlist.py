"""What the screen leaves at each node of a frontier."""

from functools import cached_property

import numpy as np
from attrs import evolve, frozen
from toolz import groupby

from dtref.columns import Array
from dtref.trees.cuts import cut_between
from dtref.trees.decide import Decision, decide
from dtref.trees.frontier import Frontier
from dtref.trees.groupings import as_test
from dtref.trees.rules import Rules
from dtref.trees.sample import UNKNOWN, Sample
from dtref.trees.screen.amounts import amounts_of
from dtref.trees.screen.scan import BATCH_ROWS, scan
from dtref.trees.screen.sift import Sifted, sift
from dtref.trees.screen.survivors import CUT, MULTIWAY, SUBSET, UNSCREENED, Survivors
from dtref.trees.screen.twins import resolution, twins
from dtref.trees.tree import Test


@frozen(eq=False)
class Shortlist:
    """A node with no survivors must be a leaf. At a settled one, every survivor is a best split."""

    frontier: Frontier
    rules: Rules
    survivors: Survivors
    counts: Array
    """How many survivors each node has."""
    settled: Array
    guarded: Array

    @cached_property
    def firsts(self) -> Array:
        firsts: Array = self.counts.cumsum() - self.counts
        return firsts

    def select(self, nodes: Array) -> "Shortlist":
        """The part for some of the nodes, given in order."""
        kept = self.survivors.take(np.isin(self.survivors.node, nodes).nonzero()[0])
        kept = kept.at_nodes(nodes.searchsorted(kept.node))
        by_node = (facts.take(nodes) for facts in (self.counts, self.settled, self.guarded))
        return Shortlist(self.frontier.select(nodes), self.rules, kept, *by_node)

    def tests(self, node: int) -> dict[str, tuple[Test, ...] | None]:
        """A node's survivors by feature, as `decide` takes them."""
        sample, first = self.frontier.sample(node), self.firsts[node]
        names = self.survivors.names[1:, first : first + self.counts[node]].T.tolist()
        return {
            sample.table.names[feature]: _tests(sample, splits, self.rules)
            for feature, splits in groupby(lambda name: int(name[0]), names).items()
        }

    def decide(self, node: int) -> Decision:
        """The exact decision at a node, looking only at its survivors."""
        rules = evolve(self.rules, average_guard=False) if self.guarded[node] else self.rules
        return decide(self.frontier.sample(node), rules, self.tests(node))


def shortlist(frontier: Frontier, rules: Rules, *, screen: bool = True) -> Shortlist:
    """Screen nodes that all have rows. With the screen off, every split of every node survives."""
    nodes, features = len(frontier), len(frontier.table.features)
    if not screen or not features:
        node, feature = np.divmod(np.arange(nodes * features), max(features, 1))
        everything = Survivors.of(node, feature, UNSCREENED)
        return Shortlist(
            frontier, rules, everything, np.full(nodes, features), *np.zeros((2, nodes), bool)
        )

    sifted, resolved = _sifted(frontier, rules)
    survivors, node = sifted.survivors, sifted.survivors.node
    counts = np.bincount(node, minlength=nodes)
    settled = counts > 0
    settled[node[~sifted.sure]] = False
    if len(node) > np.count_nonzero(counts):
        resolved[node[survivors.kind == MULTIWAY]] = False
        idle = np.bincount(node, survivors.idle, nodes)
        doubtful = (counts > 1) & ~resolved & (idle < counts)
        settled &= ~doubtful | (counts <= 4 * features + 64)  # Past that, twins cost too much.
        rivals = (settled & doubtful).take(node).nonzero()[0]
        if len(rivals):
            tied = node.take(rivals)
            alike = twins(frontier, survivors.take(rivals), tied.searchsorted(tied), rules)
            settled[tied[~alike]] = False
    return Shortlist(frontier, rules, survivors, counts, settled, sifted.guarded)


def decide_quickly(sample: Sample, rules: Rules, within: float = 0) -> Decision:
    """As `decide`, but each contest keeps only the splits that gain about as much as its best.

    Thresholds that gain up to `within` less are among them.
    """
    frontier = Frontier.of([sample])
    if not frontier.may_split(rules)[0] or not sample.table.features:
        return decide(sample, rules)
    found, _ = _sifted(frontier, rules, within, every_feature=True)
    counts, never = np.array([len(found.survivors)]), np.zeros(1, dtype=bool)
    return Shortlist(frontier, rules, found.survivors, counts, never, never).decide(0)


def decide_best(sample: Sample, rules: Rules) -> Decision:
    """As `decide`, but with only the contests and splits that may win."""
    frontier = Frontier.of([sample])
    return (
        shortlist(frontier, rules).decide(0)
        if frontier.may_split(rules)[0]
        else decide(sample, rules)
    )


def _sifted(
    frontier: Frontier, rules: Rules, window: float = 0, every_feature: bool = False
) -> tuple[Sifted, Array]:
    """The survivors, and the nodes at which two-way splits that are this close must be equal."""
    many_classes = rules.task == "classification" and len(frontier.table.target.levels) > 3
    if many_classes and len(frontier.rows) > 2 * BATCH_ROWS:
        order = np.count_nonzero(frontier.class_counts, axis=1).argsort(kind="stable")
        if (np.diff(order) < 0).any():  # A batch costs as much as its node with the most classes.
            sifted, resolved = _sifted(frontier.select(order), rules, window, every_feature)
            node, back = order.take(sifted.survivors.node), order.argsort()
            places = node.argsort(kind="stable")
            survivors, sure = sifted.survivors.at_nodes(node).take(places), sifted.sure.take(places)
            return Sifted(survivors, sure, sifted.guarded.take(back)), resolved.take(back)
    with np.errstate(all="ignore"):  # Empty branches divide by zero, and are masked afterwards.
        amounts = amounts_of(frontier, rules, every_feature)
        return sift(scan(amounts, window), amounts), resolution(amounts) > 4 * amounts.margin


def _tests(sample: Sample, splits: list[list[int]], rules: Rules) -> tuple[Test, ...] | None:
    feature, kind, _, _ = splits[0]
    if kind not in (CUT, SUBSET):
        return None
    column = sample.table.features[feature]
    present, _ = sample.levels(column)
    if kind == CUT:
        highs = present[present.searchsorted([low for _, _, low, _ in splits], "right")].tolist()
        return tuple(
            cut_between(column, low, high, None if side == UNKNOWN else side, rules)
            for (_, _, low, side), high in zip(splits, highs, strict=True)
        )
    codes = [
        c for c in present.tolist() if c != column.missing_code or rules.missing == "best-side"
    ]
    return tuple(
        as_test(
            column,
            tuple(tuple(c for i, c in enumerate(codes) if mask >> i & 1 == bit) for bit in (1, 0)),
        )
        for _, _, mask, _ in splits
    )
