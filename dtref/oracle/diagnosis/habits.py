"""A learner's departures from the rules, and whether a node is what such a learner would make."""

import math
from collections.abc import Callable, Iterable

import numpy as np
from attrs import frozen

from dtref.columns import Array
from dtref.oracle.diagnosis import scores
from dtref.oracle.diagnosis.scene import Field, Scene
from dtref.oracle.diagnosis.scores import Candidates, Impurity, Score
from dtref.trees.sample import UNKNOWN

NOISE = 1e-9
"""Two floats this close, relative to their size, may be equal."""


def right_leaves(scene: Scene) -> Iterable[float]:
    """The mean, or the code of each most frequent class."""
    if scene.rules.task == "regression":
        return [float(np.average(scene.targets, weights=scene.weights))]
    counts = scene.sums.sum(0)
    return np.flatnonzero(counts >= counts.max() * (1 - NOISE)).tolist()


@frozen(kw_only=True)
class Habits:
    """Each default keeps to the rules."""

    impurity: Impurity | None = None
    gain: Score = scores.gain
    """Picks each feature's split and, unless features are compared otherwise, the feature."""
    rank: Score | None = None
    """Compares features."""
    offers: Callable[[Scene, Field], Array | bool] = lambda scene, field: True
    """Which of a feature's splits are tried."""
    stops: Callable[[Scene], bool] = lambda scene: False
    stops_when_pure: bool = True
    idles: bool = False
    """Whether it makes tests that send every row one way, where nothing gains."""
    slack: Callable[[Scene], float] = lambda scene: 0
    """How far scores can be out."""
    gives_up: bool = False
    """Whether a gain within the slack may be taken for a loss."""
    leaves: Callable[[Scene], Iterable[float]] = right_leaves

    def winners(self, scene: Scene) -> tuple[list[tuple[Field, Array]], float]:
        """The places of the splits that can win on each feature, and the highest gain."""
        impurity = self.impurity or scores.impurity_of(scene.rules)
        rank = self.rank or (self._ratio if scene.rules.criterion == "gain_ratio" else self.gain)
        nominees, most = [], -math.inf
        for field in scene.fields:
            tried = np.flatnonzero(np.broadcast_to(self.offers(scene, field), field.marks.shape))
            if len(tried):
                gains = self.gain(field.candidates, impurity)[tried]
                places = tried[gains >= self._just_under(gains.max(), scene)]
                nominees.append((field, places, rank(field.candidates, impurity)[places]))
                most = max(most, gains.max())
        bar = self._just_under(max((ranks.min() for *_, ranks in nominees), default=0), scene)
        return [(field, places[ranks >= bar]) for field, places, ranks in nominees], most

    def _ratio(self, candidates: Candidates, impurity: Impurity) -> Array:
        return scores.over(self.gain(candidates, impurity), scores.split_information(candidates))

    def _just_under(self, score: float, scene: Scene) -> float:
        return score - NOISE * max(abs(score), scene.impurity) - self.slack(scene)

    def choices(self, scene: Scene) -> tuple[bool, list[tuple[Field, Array]]]:
        """Whether the node may be a leaf, and the splits that it may make."""
        rules, sample, slack = scene.rules, scene.sample, self.slack(scene)
        pure = scene.impurity <= rules.min_impurity
        if (
            (pure and self.stops_when_pure and not self.gives_up)
            or sample.depth == rules.max_depth
            or len(sample) < rules.min_split_rows
            or self.stops(scene)
        ):
            return True, []
        winners, most = self.winners(scene)
        share = scene.weights.sum() * sample.table.unit / sample.table.total_weight
        limits = [float(rules.min_decrease) / share] if rules.min_decrease else []
        limits += [] if rules.min_gain is None else [float(rules.min_gain)]
        margin = NOISE * scene.impurity + slack
        if limits and most < max(limits) - margin:
            return True, []
        weak = most <= max([*limits, 0 if self.gives_up else -math.inf]) + margin
        pruned = rules.pruning != "none" or rules.collapse or rules.ccp_alpha or rules.max_leaves
        return bool(weak or pruned or not winners or (pure and self.gives_up)), winners

    def would_make(self, scene: Scene) -> bool:
        may_stop, winners = self.choices(scene)
        if (test := scene.node.test) is None:
            return may_stop and self.would_predict(scene, scene.node.prediction)
        branches = scene.sample.branches(test)
        if len(set(branches.tolist()) - {UNKNOWN}) < 2:
            return self.idles and self.winners(scene)[1] <= NOISE * scene.impurity
        mark = scene.mark(branches)
        return any(
            f.column.name == test.feature and mark in f.marks[p].tolist() for f, p in winners
        )

    def would_predict(self, scene: Scene, prediction: object) -> bool:
        if scene.rules.task == "classification":
            labels = scene.sample.table.target.labels
            return any(str(labels[int(code)]) == str(prediction) for code in self.leaves(scene))
        margin = 1e-13 * abs(scene.targets).max() + NOISE * np.ptp(scene.targets)
        try:
            return any(abs(float(prediction) - value) <= margin for value in self.leaves(scene))  # type: ignore[arg-type]
        except (TypeError, ValueError):
            return False
