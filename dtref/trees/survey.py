"""Every measure for every feature of a table."""

from fractions import Fraction
from typing import Any

from attrs import evolve, frozen

from dtref import measures
from dtref.columns import Column, Kind
from dtref.exact import LogSum, Ratio, Rational
from dtref.trees.decide import allowed_tests, contest
from dtref.trees.presets import C45, as_rules
from dtref.trees.rules import Rules
from dtref.trees.sample import Sample, Tally
from dtref.trees.screen import decide_quickly
from dtref.trees.splits import Split
from dtref.trees.table import Table, checked
from dtref.trees.tree import Cut


@frozen
class FeatureMeasures:
    """One feature against the class. Rows that lack its value count only where a field says so."""

    name: str
    kind: Kind
    threshold: Rational | None
    """For a number: the lowest cut with the highest gain, at which the rest is measured."""
    conditional_entropy: LogSum | None
    """`None`, like `joint_entropy` and `conditional_gini`, if no row has a value."""
    joint_entropy: LogSum | None
    information_gain: LogSum
    """That of the known rows, times their share of the weight."""
    split_information: LogSum
    """With the rows that lack the value as one more branch."""
    gain_ratio: Ratio | None
    """`None` if the split information is zero."""
    conditional_gini: Fraction | None


@frozen
class Measures:
    """The class on its own, and each feature against it."""

    rows: Rational
    """The weight of the rows that count, which without weights is their number."""
    target: str
    tally: Tally
    entropy: LogSum
    gini: Fraction
    features: tuple[FeatureMeasures, ...]


def measure(table: Table, rules: Rules | str = C45) -> Measures:
    """Measure a table whose target is a class. Of the rules, only `numbers` is used.

    >>> table = Table.of({"x": [1, 2, 3, 4], "y": list("aaab")}, "y")
    >>> (x,) = measure(table).features
    >>> x.threshold, x.information_gain == measure(table).entropy
    (Fraction(7, 2), True)
    """
    rules = evolve(C45, criterion="entropy", numbers=as_rules(rules).numbers)
    sample = Sample.root(checked(table).seen_by(rules))
    tally = sample.tally("classification")
    contests = decide_quickly(sample, rules).contests
    if max(tally.counts) == tally.weight:  # With one class, every split ties: take the first.
        firsts = ((c, allowed_tests(sample, c, rules)[:1]) for c in table.features)
        contests = tuple(contest(sample, column, rules, tests) for column, tests in firsts if tests)
    best = {held.feature: held.nominees[0] for held in contests}
    features = tuple(_against_class(sample, c, best.get(c.name)) for c in table.features)
    impurities = measures.entropy(tally.counts), measures.gini(tally.counts)
    return Measures(tally.weight, table.target.name, tally, *impurities, features)


def _against_class(sample: Sample, column: Column, split: Split | None) -> FeatureMeasures:
    if split is None:  # The feature has one value, or none.
        known = sample.where(column.codes[sample.rows] != column.missing_code)
        branches = [known.tally("classification")]
    else:
        branches = list(split.branches)
    counts = [branch.counts for branch in branches]
    sizes = [branch.weight for branch in branches]
    information = measures.entropy([*sizes, sample.weight - sum(sizes)])
    if not sum(sizes):
        return FeatureMeasures(
            column.name, column.kind, None, None, None, LogSum(), information, None, None
        )
    gain = Fraction(sum(sizes), sample.weight) * measures.information_gain(counts)
    threshold: Any = split.test.threshold if split and isinstance(split.test, Cut) else None
    return FeatureMeasures(
        column.name,
        column.kind,
        threshold,
        measures.conditional_entropy(counts),
        measures.joint_entropy(counts),
        gain,
        information,
        gain / information if information else None,
        measures.conditional_gini(counts),
    )
