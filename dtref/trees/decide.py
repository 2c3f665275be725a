"""The decision at one node: every right answer, with the working that leads to it.

`fit` takes the first answer, `audit` checks that someone else's is among them, and `explain`
prints the working.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from attrs import frozen

from dtref.columns import Column, Label
from dtref.exact import Exact, log
from dtref.measures.formulas import EXACT
from dtref.trees.criteria import CRITERIA, Impurity, difference, first_best, prediction
from dtref.trees.cuts import allowed_cuts, cut_between, has_thresholds
from dtref.trees.groupings import allowed_groups, every_subset
from dtref.trees.limits import GUARD_SLACK, Stop, counts_in_average, early_stops, gain_floor
from dtref.trees.rules import Rules
from dtref.trees.sample import Sample, Tally
from dtref.trees.splits import Split, evaluate
from dtref.trees.tree import Cut, Groups, Test


@frozen
class Contest:
    """The splits on one feature."""

    feature: str
    candidates: tuple[Split, ...]
    nominees: tuple[Split, ...]
    """Those with the highest gain. The first is the one that `fit` puts forward."""


@frozen
class Decision:
    """What the rules allow at a node, and why."""

    tally: Tally
    impurity: Impurity
    prediction: Label
    stop: Stop | None
    """Why the node may be a leaf; `None` if it must be split."""
    best: tuple[Split, ...] = ()
    """Every split that is right here. The first is the one that `fit` takes. Where no subset of a
    feature's categories gains anything, one may stand for them all; `right_tests` lists those."""
    contests: tuple[Contest, ...] = ()
    """One for each feature that has an allowed split."""
    average: Impurity | None = None
    """The average gain, under `Rules.average_guard`."""


def decide(
    sample: Sample, rules: Rules, only: Mapping[str, tuple[Test, ...] | None] | None = None
) -> Decision:
    """Decide whether and how to split the rows at a node.

    `only` narrows the search to some features, and to some of their tests unless it says `None`.

    >>> from dtref.trees import CART, Table
    >>> xor = Table.of([[0, 0], [0, 1], [1, 0], [1, 1]], "n y y n".split())
    >>> [(split.test.feature, split.gain) for split in decide(Sample.root(xor), CART).best]
    [('x0', Fraction(0, 1)), ('x1', Fraction(0, 1))]
    """
    tally = sample.tally(rules.task)
    impurity = CRITERIA[rules.criterion].of(tally)
    node = (tally, impurity, prediction(tally, rules))

    stops = early_stops(impurity > rules.min_impurity, len(sample), sample.depth, rules)
    for reason, holds in stops.items():
        if holds:
            return Decision(*node, stop=reason)

    searched = dict.fromkeys(sample.table.names) if only is None else only
    held = (contest(sample, sample.table.column(name), rules, searched[name]) for name in searched)
    contests = tuple(c for c in held if c.candidates)
    if not contests:
        return Decision(*node, stop="no_split")

    running = [c for c in contests if c.nominees]
    average = None
    if rules.average_guard:
        average = average_gain(sample, running)
        running = [c for c in running if passes_guard(c.nominees[0], average)]

    tied = winners(running, rules)
    best = tuple(split for split in tied if gains_enough(split, sample, rules))
    stop: Stop | None = None if best and best == tied else "no_gain"
    return Decision(*node, stop, best, contests, average)


def right_tests(decision: Decision, sample: Sample, rules: Rules) -> Iterator[Test]:
    """The tests of `decision.best`, and then the other subsets that tie with them at no gain."""
    yield from (split.test for split in decision.best)
    if rules.categories not in ("subset", "by-mean"):
        return
    idle = [s.test for s in decision.best if isinstance(s.test, Groups) and s.gain == 0]
    for column in map(sample.table.column, dict.fromkeys(test.feature for test in idle)):
        if column.kind == "categorical":
            yield from (test for test in every_subset(sample, column, rules) if test not in idle)


def contest(
    sample: Sample, column: Column, rules: Rules, tests: tuple[Test, ...] | None = None
) -> Contest:
    """Score the splits on one feature, and nominate those that gain most."""
    if tests is None:
        tests = allowed_tests(sample, column, rules)
    charged = rules.mdl and has_thresholds(column, rules) and tests
    penalty = log(len(allowed_cuts(sample, column, rules))) / sample.weight if charged else 0
    candidates = tuple(evaluate(sample, test, rules, penalty) for test in tests)

    first = first_best(candidates, lambda split: split.gain + penalty, rules.tolerance)
    if candidates and not isinstance(candidates[0].test, Cut):
        first = first or candidates[0]  # A categorical feature stands even with no gain.
    if first is None or (charged and first.gain <= rules.tolerance):
        return Contest(column.name, candidates, ())
    bar = max(split.gain for split in candidates) - rules.tolerance
    others = (split for split in candidates if split is not first and split.gain >= bar)
    return Contest(column.name, candidates, (first, *others))


def allowed_tests(sample: Sample, column: Column, rules: Rules) -> tuple[Test, ...]:
    """The candidates on one feature, in the order in which ties are broken."""
    if has_thresholds(column, rules):
        return tuple(
            cut_between(column, *cut, rules) for cut in allowed_cuts(sample, column, rules)
        )
    return tuple(allowed_groups(sample, column, rules))


def average_gain(sample: Sample, contests: list[Contest]) -> Impurity | None:
    counted = counts_in_average(sample.table)
    gains = [c.nominees[0].gain for c in contests if counted[sample.table.position[c.feature]]]
    return EXACT.sum(gains) * Fraction(1, len(gains)) if gains else None


def passes_guard(split: Split, average: Impurity | None) -> bool:
    return average is not None and split.gain >= average - GUARD_SLACK


def winners(contests: list[Contest], rules: Rules) -> tuple[Split, ...]:
    """The nominees that win under some way of breaking ties, starting with dtref's way.

    Nominees that tie on gain can differ in gain ratio. So one wins if it scores no less than the
    *weakest* nominee of every feature.
    """
    first = first_best([c.nominees[0] for c in contests], lambda s: s.score, rules.tolerance)
    if first is None:
        return ()
    bar: Exact = max(min(split.score for split in c.nominees) for c in contests)
    others = (split for c in contests for split in c.nominees if split is not first)
    return (first, *(s for s in others if difference(bar, s.score) <= rules.tolerance))


def gains_enough(split: Split, sample: Sample, rules: Rules) -> bool:
    """A split may gain just `min_decrease`, but must gain more than `min_gain`."""
    floor: Fraction = gain_floor(sample.weight, sample.table, rules)
    return split.gain >= floor and split.gain != rules.min_gain
