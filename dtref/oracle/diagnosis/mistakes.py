"""The known mistakes that no setting of the rules describes."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from dtref.columns import Array
from dtref.oracle.diagnosis import scores
from dtref.oracle.diagnosis.habits import right_leaves
from dtref.oracle.diagnosis.scene import Field, Scene
from dtref.oracle.diagnosis.scores import divided, entropy, gain, mixed, over, shares
from dtref.oracle.diagnosis.suspect import Suspect
from dtref.trees import Rules


def mistakes(rules: Rules) -> list[Suspect]:
    """Those that can apply under these rules, the vaguest last."""
    if rules.criterion in ("absolute_error", "poisson"):
        return []
    return [*_formulas(rules), *_searches(), *_leaves(rules), *_arithmetic(rules)]


def _habit(text: str, family: str = "", **habits: Any) -> Suspect:
    return Suspect(text, habits=tuple(habits.items()), family=family)


def _formulas(rules: Rules) -> Iterator[Suspect]:
    def branches(c: scores.Candidates) -> Array:
        return np.asarray((c.sizes > 0).sum(1))

    yield _habit(
        "children are averaged without their sizes", gain=mixed(lambda c: 1 / branches(c)[:, None])
    )
    yield _habit("children are summed without their sizes", gain=mixed(lambda c: np.ones(1)))
    yield _habit(
        "each child is weighted by the other's size", gain=mixed(lambda c: shares(c.sizes)[:, ::-1])
    )
    yield _habit("children's sizes are not divided by the parent's", gain=mixed(lambda c: c.sizes))
    yield _habit("the worst split is taken, not the best", gain=lambda c, i: -gain(c, i))
    yield _habit("only the first child's impurity counts", gain=lambda c, i: -i(c.sums[:, 0]))
    yield _habit("only the purest child counts", gain=lambda c, i: -i(c.sums).min(1))
    yield _habit("only the least pure child counts", gain=lambda c, i: -i(c.sums).max(1))
    yield _habit(
        "a gain is not scaled by the share of rows whose value is known",
        gain=lambda c, i: over(gain(c, i), c.known_share),
    )
    if rules.task == "regression":
        yield _habit("it uses the sample variance, over n − 1", impurity=scores.sample_variance)
        yield _habit(
            "it uses the standard deviation for the variance",
            impurity=lambda sums: np.sqrt(scores.variance(sums)),
        )
        yield _habit(
            "sums of squares are weighted by size a second time",
            impurity=lambda sums: scores.variance(sums) * sums[..., 0],
        )
        return
    right = scores.impurity_of(rules)
    yield _habit("the conditioning is swapped: H(X|Y) for H(Y|X)", gain=scores.swapped)
    yield _habit(
        "it uses the joint entropy for the conditional",
        gain=lambda c, i: -i(c.sums.reshape(len(c.sums), -1)),
    )
    yield _habit("Gini is divided by n − 1, as for a sample", impurity=scores.sample_gini)
    yield _habit("only two classes are counted", impurity=lambda sums: right(sums[..., :2]))
    yield _habit(
        "the first class is set against all the others",
        impurity=lambda sums: right(np.stack([sums[..., 0], sums[..., 1:].sum(-1)], -1)),
    )
    yield _habit(
        "entropy is divided by the logarithm of the number of classes present",
        impurity=lambda sums: over(entropy(sums), np.log2(np.maximum((sums > 0).sum(-1), 1))),
    )
    if rules.criterion != "gain_ratio":
        return
    yield _habit(
        "thresholds are chosen by gain ratio, not by gain",
        gain=scores.gain_ratio,
        rank=scores.gain_ratio,
    )
    divisors: dict[str, Callable[[scores.Candidates], Array]] = {
        "the number of branches": branches,
        "the logarithm of the number of branches": lambda c: np.log2(branches(c)),
        "the joint entropy": lambda c: entropy(c.sums.reshape(len(c.sums), -1)),
        "the sum of both entropies": lambda c: scores.split_information(c) + entropy(c.whole),
        "1 + the split information": lambda c: 1 + scores.split_information(c),
        "the Gini of the branch sizes": lambda c: scores.gini(c.sizes),
        "a split information that leaves out missing values": lambda c: entropy(c.sizes),
    }
    for name, divisor in divisors.items():
        yield _habit(f"gain ratio has the wrong denominator: {name}", rank=divided(divisor))
    yield _habit(
        "the gain is multiplied by the split information",
        rank=lambda c, i: gain(c, i) * scores.split_information(c),
    )


def _searches() -> Iterator[Suspect]:
    def features(text: str, tried: Callable[[int, int], bool], family: str = "") -> Suspect:
        def offers(scene: Scene, field: Field) -> bool:
            table = scene.sample.table
            return tried(table.position[field.column.name], len(table.features))

        return _habit(text, family, offers=offers)

    def sides(text: str, tried: Callable[[Array, Array], Any]) -> Suspect:
        return _habit(text, offers=lambda _, f: f.gaps is None or tried(*f.gaps.T[1:]))

    def between_numbers(text: str, tried: Callable[[Array, Array, Array], Any]) -> Suspect:
        def offers(scene: Scene, field: Field) -> Array | bool:
            if field.gaps is None:
                return True
            low, high, _ = field.gaps.T
            return np.asarray(np.isinf(high) | tried(scene.values(field.column), low, high))

        return _habit(text, offers=offers)

    def at(text: str, thresholds: Callable[[Array], Any]) -> Suspect:
        def tried(values: Array, low: Array, high: Array) -> Any:
            found = np.sort(np.ravel(thresholds(values)))
            return found.searchsorted(low) < found.searchsorted(high)

        return between_numbers(text, tried)

    def between(values: Any) -> Array:
        return np.asarray(np.asarray(values)[:-1] / 2 + np.asarray(values)[1:] / 2)

    def changes(scene: Scene, field: Field) -> Array | bool:
        if field.gaps is None:
            return True
        order = np.lexsort((scene.sample.rows, codes := field.column.codes[scene.sample.rows]))
        lows = codes[order][:-1][np.diff(scene.targets[order]) != 0]
        return np.isin(field.gaps[:, 0], np.append(field.column.floats, np.nan)[lows])

    def runs(_: Scene, field: Field) -> Array | bool:
        return not field.groupings or np.array([max(g[0]) < min(g[1]) for g in field.groupings])

    def pairs(_: Scene, field: Field) -> Array | bool:
        return not field.groupings or np.array([min(map(len, g)) <= 2 for g in field.groupings])

    yield _habit(
        "a feature is used only once on a path", offers=lambda s, f: f.column.name not in s.used
    )
    yield _habit(
        "a numeric feature is used only once on a path",
        offers=lambda s, f: f.gaps is None or f.column.name not in s.used,
    )
    yield _habit(
        "a categorical feature is used only once on a path",
        offers=lambda s, f: f.gaps is not None or f.column.name not in s.used,
    )
    yield features("the last feature is never tried", lambda place, n: place < n - 1)
    yield features("the first feature is never tried", lambda place, n: place > 0)
    yield features("the last of several features is not tried", lambda p, n: p < max(1, n - 1))
    yield features("the first of several features is not tried", lambda p, n: p > 0 or n == 1)
    yield _habit("the first feature that can split is taken", offers=lambda s, f: f is s.fields[0])
    yield _habit("the last feature that can split is taken", offers=lambda s, f: f is s.fields[-1])
    for most in range(1, 11):
        text = f"only the first {most} of the features are tried"
        yield features(text, lambda place, _, most=most: place < most, "features")  # type: ignore[misc]
    yield between_numbers("the highest threshold is never tried", lambda v, _, high: high < v.max())
    yield between_numbers("the lowest threshold is never tried", lambda v, low, _: low > v.min())
    yield between_numbers("only the lowest threshold is tried", lambda v, low, _: low == v.min())
    yield between_numbers("only the highest threshold is tried", lambda v, _, high: high == v.max())
    yield between_numbers("negative thresholds are not tried", lambda _, low, high: low + high >= 0)
    yield sides("missing values always go left", lambda _, side: side != 1)
    yield sides("missing values always go right", lambda _, side: side != 0)
    yield sides("known values are never split from missing ones", lambda high, _: high < np.inf)
    for add in (sum, math.fsum, np.sum):  # A mean may fall on a value, so its last bit counts.
        yield at("the only threshold tried is the mean", lambda v, add=add: add(v) / len(v))  # type: ignore[misc]
    yield at("the only threshold tried is the median", np.median)
    yield at(
        "the only threshold tried is the middle of the range", lambda v: (v.min() + v.max()) / 2
    )
    yield at("values are not sorted before midpoints are taken", between)
    yield at(
        "values are not sorted before midpoints are taken",
        lambda v: between(list(dict.fromkeys(v))),
    )
    yield at(
        "numbers are sorted as text",
        lambda v: between(sorted(set(v.tolist()), key=lambda x: repr(x).removesuffix(".0"))),
    )
    yield at("midpoints are rounded down to integers", lambda v: np.floor(between(np.unique(v))))
    yield at("midpoints are cut to integers", lambda v: np.trunc(between(np.unique(v))))
    for places in range(1, 9):
        text = f"thresholds are rounded to {places} decimal places"
        yield at(text, lambda v, places=places: between(np.unique(v)).round(places))  # type: ignore[misc]
    yield _habit("only rows that differ in target from the next one offer a cut", offers=changes)
    yield _habit("categories are split as if they were ordered numbers", offers=runs)
    yield _habit("only groups of one or two categories are tried", offers=pairs)
    idle = "it tests a feature that sends every row the same way, where no other gains"
    yield _habit(idle, "idle", idles=True)
    yield _habit("pure nodes are split", "idle", stops_when_pure=False)
    yield _habit(f"pure nodes are split, and {idle}", "idle", stops_when_pure=False, idles=True)
    yield _habit(
        "it stops as soon as any feature is constant",
        stops=lambda s: len(s.fields) < len(s.sample.table.features),
    )
    yield _habit(
        "it stops when one feature is left",
        stops=lambda s: len(s.used) + 1 >= len(s.sample.table.features),
    )
    yield _habit(
        "it goes no deeper than the number of features",
        stops=lambda s: s.sample.depth >= len(s.sample.table.features),
    )


def _leaves(rules: Rules) -> Iterator[Suspect]:
    def leaf(text: str, values: Callable[[Scene], Iterable[float]]) -> Suspect:
        return _habit(f"a leaf predicts {text}", leaves=values)

    def inherited(scene: Scene) -> Iterable[float]:
        return right_leaves(scene.parent if scene.parent and scene.impurity else scene)

    def counts(scene: Scene) -> Array:
        return np.asarray(np.bincount(scene.targets))

    yield leaf("the target of its first row", lambda s: [s.targets[s.sample.rows.argmin()]])
    yield leaf("the target of its last row", lambda s: [s.targets[s.sample.rows.argmax()]])
    yield leaf("the target that sorts first", lambda s: [s.targets.min()])
    yield leaf("the target that sorts last", lambda s: [s.targets.max()])
    yield leaf("from its parent's rows, unless it is pure", inherited)
    if rules.task == "classification":
        yield leaf(
            "its rarest class", lambda s: np.flatnonzero(counts(s) == counts(s)[s.targets].min())
        )
        yield leaf("without the weights", lambda s: np.flatnonzero(counts(s) == counts(s).max()))
        return
    yield leaf("the median, not the mean", lambda s: [np.median(s.targets)])
    yield leaf(
        "the upper median, not the mean", lambda s: [np.sort(s.targets)[len(s.targets) // 2]]
    )
    yield leaf("without the weights", lambda s: [s.targets.mean()])
    yield leaf("the sum, not the mean", lambda s: [float(s.targets @ s.weights)])
    yield leaf("the middle of its range", lambda s: [(s.targets.min() + s.targets.max()) / 2])
    yield leaf("a mean rounded down to an integer", lambda s: np.floor([*right_leaves(s)]))
    yield leaf("a mean cut to an integer", lambda s: np.trunc([*right_leaves(s)]))
    for places in range(9):
        yield leaf(
            f"a mean rounded to {places} decimal places",
            lambda s, places=places: [round(mean, places) for mean in right_leaves(s)],  # type: ignore[misc]
        )


def _arithmetic(rules: Rules) -> Iterator[Suspect]:
    yield _habit("a gain of zero is sometimes taken for a loss", "noise", gives_up=True)
    if rules.task == "regression":
        yield _habit(
            "variances come from raw sums of squares, which cancel when the targets have an offset",
            "noise",
            slack=lambda s: 1e-15 * len(s.targets) * float((s.targets**2).max()),
            gives_up=True,
        )
    yield _habit(
        "scores are only as precise as float32", "noise", slack=lambda s: 5e-7 * s.impurity
    )
    for places in range(12, 1, -1):
        yield _habit(
            f"scores are compared only to about {places} decimal places",
            "noise",
            slack=lambda _, places=places: 10.0**-places,
        )
