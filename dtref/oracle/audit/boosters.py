"""A second hearing for what looks wrong in a tree of XGBoost or LightGBM.

Both work on float32 gradients, and neither is sure to see every split that the rules allow. A node
is held to the best split that its program cannot have missed, as nearly as its floats can tell.
What it loses beyond that is the cost of a convention.
"""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any, TypeVar

from attrs import evolve, field, frozen

from dtref.formats.models import Model
from dtref.formats.models.xgboost import LEAST_GAIN
from dtref.measures import mean, variance
from dtref.oracle.audit.judge import rounding_bound
from dtref.oracle.audit.levels import levels
from dtref.oracle.audit.report import Finding
from dtref.oracle.audit.splits import ON_THE_LIMIT
from dtref.trees import Rules, Sample
from dtref.trees.cuts import allowed_cuts, cut_between
from dtref.trees.limits import gain_floor, sizes_by_value
from dtref.trees.prune.steps import children_first
from dtref.trees.screen import decide_quickly
from dtref.trees.splits import evaluate

_FLOATS = "the program's floats cannot tell gains this close, so far from its starting score"
_LEAST_GAIN = "there is a split that gains, but XGBoost takes a total of 1e-6 for none"
_DROPPED = "there is a better split, but LightGBM drops a feature below a node where it has none"
_MISCOUNTED = (
    "there is a better split, but LightGBM estimates from the weights that a branch is too small"
)
_TOO_LIGHT = "XGBoost leaves a node that is lighter than min_child_weight at base_score"

MOST_RECOUNTED = 300
"""The most rows at which every cut is scored exactly, to tell what LightGBM's estimates cost."""

_Answer = TypeVar("_Answer")


def _once(method: Callable[["Appeal", int], _Answer]) -> Callable[["Appeal", int], _Answer]:
    """Work a figure out once for each node, however many nodes below it ask."""

    def remembered(appeal: "Appeal", place: int) -> _Answer:
        if (method, place) not in appeal._known:
            appeal._known[method, place] = method(appeal, place)
        answer: _Answer = appeal._known[method, place]
        return answer

    return remembered


@frozen(eq=False)
class Appeal:
    """A model under a booster's rules. Gains here are totals: falls in the sum of squares."""

    model: Model
    rules: Rules
    _known: dict[object, Any] = field(factory=dict, init=False)

    def reconsider(self, found: Finding) -> Finding:
        """The finding as it stands, or as a convention or rounding if the program explains it."""
        boosted = (self.rules.target_precision, self.rules.criterion) == (
            "float32",
            "squared_error",
        )
        if not boosted or found.severity != "wrong":
            return found
        if found.kind == "wrong-leaf":
            return self._leaf(found)
        habit = self._habit(found)
        return evolve(found, severity="convention", reason=habit) if habit else found

    def _leaf(self, found: Finding) -> Finding:
        if found.shortfall is not None and found.shortfall <= self._reach / 2**20:
            return evolve(found, severity="rounding")
        light = self._samples[found.node].weight < self._tight.min_leaf
        if self._is_xgboost and light and found.score == self.model.start:
            return evolve(found, severity="convention", reason=_TOO_LIGHT)
        return found

    def _habit(self, found: Finding) -> str | None:
        """What explains a split or a stop, if anything does."""
        if found.kind != "early-stop" and found.splits[0] is None:
            return None
        if self.model.hidden and not self.model.estimates_rows and found.kind != "late-stop":
            return None  # What was on offer is not known.
        place, noise = found.node, self._noise(found.node)
        taken = self._bar(place) if found.kind == "early-stop" else self._gain(place)
        if taken + noise < self._floor(place):
            return None
        best: Any = found.best_score or 0
        if (total := self._samples[place].weight * best) <= taken + noise:
            return _LEAST_GAIN if self._is_xgboost and noise < total <= LEAST_GAIN else _FLOATS
        passed_over = {name for name, gain in self._offered(place).items() if gain > taken + noise}
        if not passed_over:
            return ON_THE_LIMIT
        if not (passed_over := passed_over - self._dropped(place)):
            return _DROPPED
        refused = (self._miscounts(place, name, taken + noise) for name in passed_over)
        return _MISCOUNTED if self.model.estimates_rows and all(refused) else None

    def _miscounts(self, place: int, feature: str, bar: Any) -> bool:
        """Whether LightGBM takes a branch for too small in each cut that gains more than the bar.

        It turns each value's share of the weight into a whole number of rows, and adds those up
        from the right.
        """
        sample, rules = self._samples[place], self._tight
        column = sample.table.column(feature)
        if column.has_missing or len(sample) > MOST_RECOUNTED:
            return False
        codes, (_, weights, _) = sizes_by_value(sample, column, rules)
        total, size = sum(weights.tolist()), len(sample)
        rows = [(2 * weight * size + total) // (2 * total) for weight in weights.tolist()]
        from_code = dict(zip(codes[::-1].tolist(), accumulate(rows[::-1]), strict=True))
        tests = (
            cut_between(column, low, high, side, rules)
            for low, high, side in allowed_cuts(sample, column, rules)
            if rules.min_leaf_rows <= from_code[high] <= size - rules.min_leaf_rows
        )
        gains: Any = (evaluate(sample, test, rules).gain for test in tests)
        return all(sample.weight * gain <= bar for gain in gains)

    @_once
    def _offered(self, place: int) -> Mapping[str, Fraction]:
        """Each feature's best gain, among the splits whose branches are surely heavy enough."""
        sample = self._samples[place]
        contests: Any = decide_quickly(sample, self._tight).contests
        return {c.feature: sample.weight * c.nominees[0].gain for c in contests if c.nominees}

    def _dropped(self, place: int) -> set[str]:
        """The features that LightGBM may have given up on the way to a node."""
        dropped: set[str] = set()
        while place and not self._is_xgboost:
            place = self.model.tree.parents[place]
            offers, least = self._offered(place), self._floor(place) + self._noise(place)
            dropped |= {name for name in self.model.table.names if offers.get(name, 0) <= least}
        return dropped

    def _bar(self, leaf: int) -> Any:
        """The gain above which a leaf had to be split.

        Under a limit on leaves, growth is best first. A leaf comes before a split on another
        branch if it, and each node on the way to it from the fork, gains more than that split.
        """
        tree, limit, floor = self.model.tree, self.rules.max_leaves, self._floor(leaf)
        if limit is None or tree.leaf_count < limit:
            return floor
        place, rivals, on_the_way = leaf, [], math.inf
        while place:
            fork = tree.parents[place]
            others = (self._weakest[child] for child in tree.nodes[fork].children if child != place)
            rivals += [gain for gain in others if gain < on_the_way]
            place, on_the_way = fork, min(on_the_way, float(self._gain(fork) - self._noise(fork)))
        return max(floor, min(rivals, default=math.inf))

    @cached_property
    def _weakest(self) -> Mapping[int, Any]:
        """The least gain of a split in each subtree, as high as the program may have put it."""
        weakest: dict[int, Any] = {}
        for place in children_first(self.model.tree):
            below = [weakest[child] for child in self.model.tree.nodes[place].children]
            split = below and place in self._samples
            weakest[place] = (
                min(self._gain(place) + self._noise(place), *below) if split else math.inf
            )
        return weakest

    def _floor(self, place: int) -> Fraction:
        """The gain that a split must exceed."""
        sample = self._samples[place]
        floor: Fraction = sample.weight * gain_floor(sample.weight, sample.table, self.rules)
        return max(floor, LEAST_GAIN) if self._is_xgboost else floor

    @_once
    def _gain(self, place: int) -> Fraction:
        sample, test = self._samples[place], self.model.tree.nodes[place].test
        assert test is not None
        split: Any = evaluate(sample, test, self.rules)
        return Fraction(sample.weight * split.gain)

    @_once
    def _noise(self, place: int) -> Fraction:
        """How far floats can put two gains at a node out of order."""
        tally: Any = self._samples[place].tally("regression")
        spread = tally.measured(variance, 2)
        square = spread + (tally.measured(mean) - self.model.start) ** 2
        if self._is_xgboost:  # A gain is a difference of such squares, in float32.
            return Fraction(tally.weight * square, 2**21)
        # LightGBM's are in float64, from sums that it gets by subtraction from the root's.
        noise = (tally.weight + 1) * square / 2**47
        noise += self._samples[0].weight * self._reach * math.sqrt(square) / 2**50
        if self.model.start or self.model.table.weights is not None:  # Its gradients are rounded.
            noise += tally.weight * math.sqrt(spread * square) / 2**21
        return Fraction(noise)

    @cached_property
    def _reach(self) -> Fraction:
        """How far a target can be from the starting score."""
        target = self._samples[0].table.target
        ends = target.number(0), target.number(len(target.levels) - 1)
        return max(abs(Fraction(end) - self.model.start) for end in ends)

    @property
    def _is_xgboost(self) -> bool:
        return self.rules.feature_precision == "float32"

    @cached_property
    def _tight(self) -> Rules:
        """LightGBM adds 1e-15 to one branch's weight, so even its whole numbers are inexact."""
        whole = self._is_xgboost and self.model.table.unit == 1
        margin = 0 if whole else rounding_bound(self.rules)
        return evolve(self.rules, min_leaf=self.rules.min_leaf * (1 + margin))

    @cached_property
    def _samples(self) -> Mapping[int, Sample]:
        found = levels(self.model.tree, self.model.table.seen_by(self.rules), self.rules)
        return {place: node.sample for level in found for place, node in level.nodes().items()}
