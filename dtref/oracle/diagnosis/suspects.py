"""The known conventions and mistakes of tree learners."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from attrs import evolve, fields_dict, frozen

from dtref.columns import Array, encode
from dtref.oracle.diagnosis import scores
from dtref.oracle.diagnosis.habits import right_leaves
from dtref.oracle.diagnosis.scene import Field, Scene
from dtref.oracle.diagnosis.scores import divided, entropy, gain, mixed, over, shares
from dtref.trees import PRESETS, SKLEARN, Rules, Table


@frozen(eq=False)
class Suspect:
    """One way to differ: in the rules, in what is made of the table, or in `Habits`."""

    text: str
    rules: Callable[[Rules], Rules] = lambda rules: rules
    table: Callable[[Table], Table] = lambda table: table
    habits: tuple[tuple[str, Any], ...] = ()
    legitimate: bool = False
    """Whether it is a convention, which some options select."""
    family: str = ""
    """Of those that differ only in degree, the first that fits is named."""

    def __add__(self, other: "Suspect") -> "Suspect":
        return Suspect(
            f"{self.text}, and {other.text}",
            lambda rules: other.rules(self.rules(rules)),
            lambda table: other.table(self.table(table)),
            self.habits + other.habits,
            self.legitimate and other.legitimate,
        )


@frozen
class Extent:
    """How far the trees that were seen go."""

    depth: int
    leaves: int
    fewest_split: int
    """The rows of the smallest node that was split."""
    fewest_in_leaf: int


def _setting(text: str, **settings: Any) -> Suspect:
    family = next(iter(settings))
    return Suspect(text, lambda rules: evolve(rules, **settings), legitimate=True, family=family)


def _limit(text: str, name: str, value: Any, tighter: Callable[..., Any] = max) -> Suspect:
    """A limit of the program's own, which holds as well as any that it is sent."""

    def limited(rules: Rules) -> Rules:
        sent = getattr(rules, name)
        settings: dict[str, Any] = {name: value if sent is None else tighter(sent, value)}
        return evolve(rules, **settings)

    return Suspect(text, limited, legitimate=True, family=name)


def _habit(text: str, family: str = "", **habits: Any) -> Suspect:
    return Suspect(text, habits=tuple(habits.items()), family=family)


def suspects(rules: Rules, extent: Extent) -> list[Suspect]:
    """All that can apply under these rules: conventions first, and the vaguest last."""
    modelled = rules.criterion not in ("absolute_error", "poisson")
    habits = [*_formulas(rules), *_searches(), *_leaves(rules), *_arithmetic(rules)]
    return [*_conventions(rules, extent), *_misreadings(), *habits * modelled]


def _conventions(rules: Rules, extent: Extent) -> Iterator[Suspect]:
    names = {
        "entropy": "information gain",
        "gain_ratio": "gain ratio",
        "gini": "Gini",
        "misclassification": "the misclassification error",
        "squared_error": "squared error",
        "absolute_error": "absolute error",
        "poisson": "Poisson deviance",
    }
    for criterion in list(names)[4:] if rules.task == "regression" else list(names)[:4]:
        text = f"splits are chosen by {names[criterion]}, not {names[rules.criterion]}"
        yield _setting(text, criterion=criterion)
    yield _limit("it stops at zero gain", "min_gain", 0)
    yield _setting("it takes splits that gain nothing", min_gain=None)
    yield _setting("it tries only one category against the rest", categories="one-vs-rest")
    yield _setting("it makes a branch for each category", categories="multiway")
    yield _setting("it splits categories into two groups", categories="subset")
    yield _setting("it tries categories only in the order of their means", categories="by-mean")
    yield _setting("it makes a branch for each number", numbers="multiway")
    yield _setting("it splits numbers at a threshold", numbers="threshold")
    yield _setting("missing values go down every branch in proportion", missing="fractional")
    yield _setting("missing values go to the side that scores best", missing="best-side")
    yield _setting("missing values follow the heaviest branch", missing="majority")
    yield _setting("only features with at least average gain compete", average_guard=True)
    yield _setting("a threshold's gain is charged for the number of thresholds", mdl=True)
    yield _setting("features are rounded to float32", feature_precision="float32")
    yield _setting("targets are rounded to float32", target_precision="float32")
    yield _limit(f"there is a depth limit of {extent.depth}", "max_depth", extent.depth, min)
    text = f"nodes of fewer than {extent.fewest_split} rows are not split"
    yield _limit(text, "min_split_rows", max(2, extent.fewest_split))
    text = f"a branch needs at least {extent.fewest_in_leaf} rows"
    yield _limit(text, "min_leaf_rows", extent.fewest_in_leaf)
    yield _limit(f"there is a limit of {extent.leaves} leaves", "max_leaves", extent.leaves, min)
    yield _setting("subtrees that make no fewer errors than a leaf are collapsed", collapse=True)
    yield _setting("it prunes by C4.5's estimates of errors", pruning="error-based")
    yield _setting("it does not prune", pruning="none", collapse=False)
    for size in (*(f"1e-{places}" for places in range(15, 1, -1)), "0.02", "0.05", "0.1"):
        yield _limit(f"a split must gain more than {size}", "min_gain", Fraction(size))
        yield _limit(f"values within {size} are not separated", "min_gap", Fraction(size))
        yield _limit(f"an impurity up to {size} counts as pure", "min_impurity", Fraction(size))
    own = ("feature_precision", "min_gap", "min_impurity", "categories", "target_precision")
    text = "it has scikit-learn's float32 features and tolerances"
    yield _setting(text, **{name: getattr(SKLEARN, name) for name in own})
    for name, preset in PRESETS.items():
        if preset.task == rules.task:
            yield _preset(name, preset)


def _preset(name: str, preset: Rules) -> Suspect:
    def adopted(rules: Rules) -> Rules:
        kept = ("max_depth", "max_leaves", "ccp_alpha")
        kept += tuple(n for n in _PRECISIONS if getattr(preset, n) == "exact")  # type: ignore[assignment]
        return evolve(preset, **{setting: getattr(rules, setting) for setting in kept})

    return Suspect(f"it follows the rules {name}", adopted, legitimate=True, family="preset")


_PRECISIONS = ("feature_precision", "target_precision")


def _misreadings() -> Iterator[Suspect]:
    def moved(name: str, step: int) -> Callable[[Rules], Rules]:
        def change(rules: Rules) -> Rules:
            value, default = getattr(rules, name), fields_dict(Rules)[name].default
            settings: dict[str, Any] = {
                name: value + step if step and value != default else default
            }
            return evolve(rules, **settings)

        return change

    counted = ("max_depth", "max_leaves", "min_leaf", "min_leaf_rows", "min_split_rows")
    for name in (*counted, "min_gain", "min_decrease", "ccp_alpha"):
        yield Suspect(f"{name} is ignored", moved(name, 0), family=name)
    for name in counted:
        yield Suspect(f"{name} is off by one: it acts as one more", moved(name, 1), family=name)
        yield Suspect(f"{name} is off by one: it acts as one less", moved(name, -1), family=name)

    def read_as(change: Callable[[Any], Any]) -> Callable[[Table], Table]:
        return lambda table: evolve(
            table,
            features=tuple(
                encode([change(v) for v in c.values()], c.name) if c.kind == "numeric" else c
                for c in table.features
            ),
        )

    def distinct(table: Table) -> Table:
        return table.take(
            np.unique([*table.codes, table.target.codes], axis=1, return_index=True)[1]
        )

    def complete(table: Table) -> Table:
        return table.take(np.flatnonzero((table.missing_codes != table.codes.T).all(axis=1)))

    yield Suspect("weights are ignored", table=lambda table: evolve(table, weights=None, unit=1))
    yield Suspect("repeated rows count once", table=distinct)
    yield Suspect("the last row is left out", table=lambda t: t.take(np.arange(max(1, len(t) - 1))))
    yield Suspect(
        "the first row is left out", table=lambda t: t.take(np.arange(len(t) > 1, len(t)))
    )
    yield Suspect("rows with a missing value are left out", table=complete)
    yield Suspect("a missing number is read as 0", table=read_as(lambda v: v or 0))
    yield Suspect("0 is read as a missing value", table=read_as(lambda v: v or None))
    yield Suspect("numbers are cut to integers", table=read_as(lambda v: v and int(v)))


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

    def cuts(text: str, tried: Callable[[Array, Array, Array], Any]) -> Suspect:
        return _habit(text, offers=lambda _, f: f.gaps is None or tried(*f.gaps.T))

    def at(text: str, thresholds: Callable[[Array], Any]) -> Suspect:
        def offers(scene: Scene, field: Field) -> Array | bool:
            if field.gaps is None:
                return True
            tried = np.sort(np.ravel(thresholds(scene.values(field.column))))
            return np.asarray(
                tried.searchsorted(field.gaps[:, 0]) < tried.searchsorted(field.gaps[:, 1])
            )

        return _habit(text, offers=offers)

    def between(values: Any) -> Array:
        return np.asarray(np.asarray(values)[:-1] / 2 + np.asarray(values)[1:] / 2)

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
    yield cuts("the highest threshold is never tried", lambda low, *_: low < low.max())
    yield cuts("the lowest threshold is never tried", lambda low, *_: low > low.min())
    yield cuts("only the lowest threshold is tried", lambda low, *_: low == low.min())
    yield cuts("only the highest threshold is tried", lambda low, *_: low == low.max())
    yield cuts("negative thresholds are not tried", lambda low, high, _: low + high >= 0)
    yield cuts("missing values always go left", lambda low, high, side: side != 1)
    yield cuts("missing values always go right", lambda low, high, side: side != 0)
    yield cuts("known values are never split from missing ones", lambda _, high, s: high < np.inf)
    yield at("the only threshold tried is the mean", np.mean)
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
    yield _habit("categories are split as if they were ordered numbers", offers=runs)
    yield _habit("only groups of one or two categories are tried", offers=pairs)
    yield _habit("pure nodes are split", stops_when_pure=False)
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
