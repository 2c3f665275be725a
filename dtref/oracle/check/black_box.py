"""Judging a learner that shows no tree, by what it predicts."""

from collections.abc import Sequence
from itertools import islice, product
from typing import Any

import numpy as np

from dtref.columns import Array
from dtref.oracle.check.cases import Cell, FitCase
from dtref.oracle.diagnosis.habits import Habits
from dtref.oracle.diagnosis.scene import Field, Scene
from dtref.trees import Node, Rules, Sample
from dtref.trees.sample import UNKNOWN, UNSEEN

MOST_PROBES = 64


class Probed(dict[str, Any]):
    """An answer with `"rows"` and their `"predictions"`, in place of a tree."""


def probes(case: FitCase) -> list[tuple[Cell, ...]]:
    """The table's rows, and new mixtures of their values, on which different splits disagree."""
    values = [dict.fromkeys(case.column(place)) for place in range(len(case.columns))]
    return list(dict.fromkeys([*case.rows, *islice(product(*values), MOST_PROBES)]))


def some_right_tree_gives(
    case: FitCase, rows: Sequence[Sequence[Cell]], predictions: Sequence[Any], rules: Rules
) -> bool:
    """Whether any tree that is right, to within rounding, makes these predictions.

    A row in the gap between two neighbours, or with a value that a node never saw, may get any.

    >>> case = FitCase.of([[1.0, 2.0]], "pq")
    >>> [some_right_tree_gives(case, case.rows, said, Rules()) for said in ("pq", "pp")]
    [True, False]
    """
    table, habits = case.table().seen_by(rules), Habits()
    codes = {}
    for place, column in enumerate(table.features):
        code_of = dict(zip(case.column(place), column.codes.tolist(), strict=True))
        codes[column.name] = np.array([code_of[row[place]] for row in rows])
    settled: dict[tuple[bytes, bytes, int], bool] = {}

    def gives(sample: Sample, asked: Array) -> bool:
        key = sample.rows.tobytes(), asked.tobytes(), sample.depth
        if key not in settled:
            scene = Scene(Node(), sample, rules)
            may_stop, winners = habits.choices(scene)
            said = {predictions[row] for row in asked}
            settled[key] = (
                may_stop and len(said) < 2 and all(habits.would_predict(scene, s) for s in said)
            ) or any(after(sample, asked, f, place) for f, places in winners for place in places)
        return settled[key]

    def after(sample: Sample, asked: Array, field: Field, place: int) -> bool:
        branch_of = _branch_of_each_code(field, place)
        arity = field.candidates.sums.shape[1]
        parts = sample.divide(branch_of[field.column.codes[sample.rows]], arity, rules)
        taken = branch_of[codes[field.column.name][asked]]
        return all(gives(part, asked[taken == branch]) for branch, part in enumerate(parts))

    return gives(Sample.root(table), np.arange(len(rows)))


def _branch_of_each_code(field: Field, place: int) -> Array:
    branches = np.full(field.column.missing_code + 1, UNSEEN)
    branches[-1] = UNKNOWN
    if field.gaps is None:
        for branch, group in enumerate(field.groupings[place]):
            branches[list(group)] = branch
        return branches
    low, high, side = field.gaps[place]
    branches[:-1][field.column.floats <= low] = 0
    branches[:-1][field.column.floats >= high] = 1
    branches[-1] = UNKNOWN if np.isnan(side) else side
    return branches
